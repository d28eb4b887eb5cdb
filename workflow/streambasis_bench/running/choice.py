"""Which point of its grid a method takes from the design part to the test part."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from streambasis_bench.datasets.scenarios import OWN_ORDER, TURNOVER
from streambasis_bench.running.listing import Listed
from streambasis_bench.running.runs import Cell
from streambasis_bench.running.scoring import Scorer

Choices = Mapping[tuple[str, str, str], str]  # By method, family and track: the point's JSON.


def counted(runs: pd.DataFrame) -> pd.DataFrame:
    """A run that failed scores 0, so that none gains by failing. One never made is left out."""
    runs = runs[~runs["status"].isin(["skipped", "no_data"])]
    ari, ev = (runs.get(name, runs["ari"]).astype(float) for name in ("ari", "ev"))
    return runs.assign(ari=ari.fillna(0).round(6), score=ari.fillna(ev).fillna(0).round(6))


def best_points(runs: pd.DataFrame) -> Choices:
    """The points with the best mean on the design part."""
    design = counted(runs[runs["part"] == "design"])
    means = design.groupby(["method", "family", "track", "point"])["score"].mean().round(9)
    # The default sorts first, and so wins a tie.
    return {best[:3]: best[3] for best in means.groupby(level=[0, 1, 2]).idxmax()}


def with_choice(cell: Cell, choices: Choices) -> Cell:
    family = cell.columns["family"]
    # A stream in its own order drifts, so it takes the choice of the one in which classes change.
    alike = {track: TURNOVER if track == OWN_ORDER else track for track in cell.points}
    best = {track: choices.get((cell.method, family, alike[track]), "") for track in alike}
    points = {track: [json.loads(point)] if point else [] for track, point in best.items()}
    return replace(cell, points=points, awaits_choice=False)


def with_best_points(cells: Iterable[Cell], listed: Sequence[Listed], results: Path) -> list[Cell]:
    """The cells, each with the points that did best among the listed runs."""
    scorer = Scorer(results)
    rows = [row for each in listed if "part" in each.columns for row in scorer.rows(each)]
    columns = ["method", "family", "part", "track", "point", "status", "ari", "ev"]
    choices = best_points(pd.DataFrame(rows, columns=columns))
    return [with_choice(cell, choices) for cell in cells]
