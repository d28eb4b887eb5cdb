"""Sort runs into cells, so that the runs of one cell differ only in their seed.

Three other things multiply runs. A sweep or a grid of an experiment gives each of its points a
row of the table, named in `part`. A method's own grid gives one more column. The problems of a
collection are joined into one run.
"""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from streambasis_bench.settings.records import Experiment
from streambasis_bench.tables.metrics import METRICS

TUNED = "+tuned"  # No method's name can hold a +.
CELL = ["dataset", "part", "method"]
_ONE_RUN = ["experiment", "dataset", "method", "point", "sequence", "seed"]
_NOT_SWEPT = (
    *(*_ONE_RUN, *METRICS, "requested", "label", "status", "reason", "largest_share", "error"),
    *("settings", "own_settings", "warnings", "cpu", "blas", "versions", "commit", "record"),
    *("other_machine", "borrowed", "protocol", "comparable", "dtype", "row_scaling"),
    "cpu_seconds",
)


def with_defaults(runs: pd.DataFrame) -> pd.DataFrame:
    """Fill the columns that a plain table of runs lacks."""
    defaults: dict[str, Any] = dict.fromkeys(["experiment", "point", "sequence", "dtype"], "")
    defaults |= dict.fromkeys([*METRICS, "largest_share"], np.nan)
    defaults |= {"other_machine": False, "comparable": True, "status": "ok"}
    defaults |= {"label": runs["method"], "requested": runs["dataset"]}
    defaults["row_scaling"] = ""
    runs = runs.assign(**{name: value for name, value in defaults.items() if name not in runs})
    if "row_length" in runs:  # Files of version 1 have only that.
        designs = (Experiment((), 0, row_length=each) for each in runs["row_length"].fillna(0))
        words = pd.Series([each.row_scaling for each in designs], runs.index, dtype=object)
        runs["row_scaling"] = runs["row_scaling"].fillna("").where(lambda own: own != "", words)
    runs["total_seconds"] = runs["total_seconds"].fillna(
        runs["fit_seconds"] + runs["label_seconds"]
    )
    if "seed" not in runs:
        runs["seed"] = runs.groupby(_ONE_RUN[:-1]).cumcount()
    return runs.reset_index(drop=True)


def with_parts(runs: pd.DataFrame) -> pd.DataFrame:
    """Name each run's `part`: its point in a sweep or a grid of the experiment, if there is one."""
    runs = with_defaults(runs)
    parts = pd.Series("", runs.index)
    for _, rows in runs.groupby(["experiment", "dataset"], sort=False):
        if swept := _swept_columns(rows):
            parts[rows.index] = [spell(point) for point in rows[swept].to_dict("records")]
    return runs.assign(part=parts)


def _swept_columns(runs: pd.DataFrame) -> list[str]:
    """The columns that tell a seed's runs apart, and do not change with the seed."""
    if not runs.duplicated(_ONE_RUN).any():
        return []
    others = runs.columns.difference(_NOT_SWEPT, sort=False)
    per_seed = runs.groupby(_ONE_RUN, dropna=False)[others].nunique(dropna=False).max()
    return [name for name in others if 1 < per_seed[name] >= runs[name].nunique()]


def spell(point: Mapping[str, Any] | str) -> str:
    """A point of a grid, or its JSON, as in "lam = 0.1, rank = 5"."""
    values = json.loads(point) if isinstance(point, str) else point
    texts = {name: "None" if value != value else str(value) for name, value in values.items()}
    return ", ".join(f"{name} = {text.removesuffix('.0')}" for name, text in texts.items())


def with_tuned(runs: pd.DataFrame) -> pd.DataFrame:
    """The fixed settings' runs, and those of each grid's best point under a name of their own.

    The best point has the highest mean accuracy. A failed run counts as 0, so that a point cannot
    win by failing on its hard seeds.
    """
    grid = runs[runs["point"] != ""]
    merit = grid["accuracy"].astype(float).where(grid["status"] == "ok").fillna(0)
    means = merit.groupby([grid[key] for key in [*CELL, "point"]]).transform("mean")
    best = grid.loc[means.groupby([grid[key] for key in CELL]).idxmax(), [*CELL, "point"]]
    tuned = grid.merge(best)
    tuned = tuned.assign(
        method=[name + TUNED for name in tuned["method"]],
        label=[f"{label}, tuned§" for label in tuned["label"]],
    )
    fixed = runs[runs["point"] == ""]
    return pd.concat([fixed, tuned], ignore_index=True) if len(tuned) else fixed


def join_problems(runs: pd.DataFrame) -> pd.DataFrame:
    """One run for each seed of a collection. It fails if a problem does: the rest are easier."""
    error = 1 - runs["accuracy"].astype(float)
    runs = runs.assign(mean_error=error, median_error=error)
    if (runs["sequence"] == "").all():
        return runs
    ways = dict.fromkeys([*METRICS, "largest_share"], "mean")
    ways |= dict.fromkeys(["total_seconds", "fit_seconds", "label_seconds"], "sum")
    ways |= {"median_error": "median", "peak_mb": "max"}
    ways |= {"cpu_seconds": "sum"} if "cpu_seconds" in runs else {}
    seeds = runs.groupby([*CELL, "seed"], sort=False, dropna=False)
    joined = runs.assign(**{name: seeds[name].transform(way) for name, way in ways.items()})
    failures = runs["status"].where(runs["status"] != "ok").groupby(seeds.ngroup())
    joined["status"] = failures.transform("first").fillna("ok")
    return joined.drop_duplicates([*CELL, "seed"])


def split_problems(runs: pd.DataFrame) -> pd.DataFrame:
    """Each problem of a collection as a data set of its own."""
    names = runs["dataset"].where(runs["sequence"] == "", runs["dataset"] + "/" + runs["sequence"])
    return runs.assign(dataset=names, sequence="")


def by_motions(runs: pd.DataFrame) -> pd.DataFrame:
    """Each sequence's run twice: among those of its number of motions, and among all."""
    sequences = runs[runs["sequence"] != ""]
    counts = sequences.groupby("n_clusters") if len(sequences) else []
    groups = [(f"{count:g} motions", rows) for count, rows in counts]
    return pd.concat(
        rows.assign(part=[f"{part}, {name}".removeprefix(", ") for part in rows["part"]])
        for name, rows in [*groups, ("all", runs)]
    ).reset_index(drop=True)
