"""What passes between the panel's steps, and its file of runs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd
import yaml

from streambasis.analysis.io.csv_files import read_csv
from streambasis_bench.running.discovery import Origin
from streambasis_bench.running.isolation import Limits

RIVALS = yaml.safe_load(Path(__file__).with_name("rivals.yaml").read_text(encoding="utf-8"))
COMMITTED_RUNS = Path("paper_tables/panel_runs.csv")
TRACKS = {"given": "given k", "found": "without k"}
# A `point` is the JSON of a grid's settings, and empty for the method's default.
RUN = ["dataset", "track", "method", "point", "seed"]
COLUMNS = [*RUN, "family", "part", "label", "status", "reason", "ari", "n_found", "commit"]
NUMBERS = ("seed", "ari", "n_found")


@dataclass(frozen=True)
class Entrant:
    """A method as the panel runs it. Both mappings go by family, and then by track.

    `grids` has the points to try on the design part, and `chosen` the best of them, if it is
    known from committed runs. A rival's point may name a view of the rows.
    """

    name: str
    origin: Origin
    settings: Mapping[str, Any]
    grids: Mapping[str, Mapping[str, Sequence[str]]]
    chosen: Mapping[str, Mapping[str, str]]
    seeds: Mapping[str, int]  # By part.
    is_rival: bool = False
    ignores_k: bool = False


@dataclass(frozen=True)
class Job:
    """`status` names the prepared data. The `journal` keeps each run as soon as it ends."""

    scale: str
    entrants: Sequence[Entrant]
    datasets: Sequence[str]
    status: str
    journal: str
    limits: Limits

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text(encoding="utf-8"))
        entrants = [
            Entrant(**e | {"origin": Origin.parse(e["origin"])}) for e in fields["entrants"]
        ]
        return cls(**fields | {"entrants": entrants, "limits": Limits(**fields["limits"])})


@dataclass(frozen=True)
class Outline:
    """What the tables are made from: the jobs' `listings`, and `committed` runs for the rest.

    `subjects` are tested against the others. An `objection` is why nothing may be published.
    """

    scale: str
    datasets: Sequence[str]
    listings: Sequence[str]
    status: str
    subjects: Sequence[str]
    committed: str | None
    committed_digest: str | None
    objection: str | None
    notes: Sequence[str]


def read_runs(path: Path) -> pd.DataFrame:
    return read_csv(path, [name for name in COLUMNS if name not in NUMBERS])


def counted(runs: pd.DataFrame) -> pd.DataFrame:
    """A run that failed scores 0, so that none gains by failing. A skipped one is left out."""
    runs = runs[runs["status"] != "skipped"]
    return runs.assign(ari=runs["ari"].astype(float).fillna(0))


def best_points(runs: pd.DataFrame) -> dict[tuple[str, str, str], str]:
    """By method, family and track: the point with the best mean on the design part."""
    design = counted(runs[runs["part"] == "design"])
    means = design.groupby(["method", "family", "track", "point"])["ari"].mean().round(9)
    # The default sorts first, and so wins a tie.
    return {best[:3]: best[3] for best in means.groupby(level=[0, 1, 2]).idxmax()}
