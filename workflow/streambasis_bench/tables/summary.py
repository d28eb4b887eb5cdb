"""Summarise runs over seeds, and judge each cell against the paper."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from streambasis_bench.results.runs_file import OF_REPRESENTATIONS
from streambasis_bench.tables.metrics import METRICS, SCORES
from streambasis_bench.tables.repeats import (
    CELL,
    TUNED,
    by_motions,
    join_problems,
    spell,
    with_parts,
    with_tuned,
)

COLUMNS = (
    *("dataset", "method", "label", "metric", "mean", "sd", "n_seeds", "published", "verdict"),
    *("status", "no_better_than_largest", "other_machine"),
    *("part", "tuned_to", "float32", "approximate", "row_scaling"),
)
MEAN = "(mean)"  # The data set of a row of means; no data set's name can hold a bracket.


def verdict(mean: float, sd: float, published: float) -> str:
    gap = round(abs(mean - published), 9)
    if gap <= 3:
        return "reproduced"
    if gap <= 2 * sd:  # Never with one seed, whose sd is NaN.
        return "within noise"
    return "higher" if mean > published else "lower"


def summarise(
    runs: pd.DataFrame,
    metrics: Sequence[str],
    published: pd.DataFrame | None = None,
    split_motions: bool = False,
) -> pd.DataFrame:
    """A row per data set, part, method and metric, in the order of `runs`. Scores are in percent.

    `published` has the columns dataset, method and some of the metrics. A run whose `comparable`
    is false, whose data set is not the `requested` one, or that is part of a sweep, is not judged.
    """
    runs = with_tuned(with_parts(runs))
    runs = join_problems(by_motions(runs) if split_motions else runs)
    papers = {} if published is None else published.set_index(["dataset", "method"]).T.to_dict()
    cells = []
    for metric in metrics:
        having = runs
        if metric in OF_REPRESENTATIONS:
            having = runs[runs["method"].isin(runs["method"][runs[metric].notna()])]
        for (_, part, method), seeds in having.groupby(CELL, sort=False):
            paper = papers.get((seeds["requested"].iloc[0], method), {})
            cells.append(_cell(seeds, metric, {} if split_motions and part != "all" else paper))
    return pd.DataFrame(cells, columns=COLUMNS)


def _cell(seeds: pd.DataFrame, metric: str, paper: dict[str, Any]) -> dict[str, Any]:
    first, done = seeds.iloc[0], seeds[seeds["status"] == "ok"]
    values = done[metric].astype(float).dropna() * METRICS[metric].factor
    mean, sd, published = values.mean(), values.std(), paper.get(metric, np.nan)
    if metric not in SCORES or pd.isna(published) or done.empty:
        judged = ""
    elif first["comparable"] and first["dataset"] == first["requested"] and not first["part"]:
        judged = verdict(mean, sd, published)
    else:
        judged = "not comparable"
    failures = seeds["status"][seeds["status"] != "ok"]
    largest, is_cost = 100 * done["largest_share"].mean(), METRICS[metric].is_cost
    return {
        **{key: first[key] for key in ("dataset", "part", "method", "label")},
        "metric": metric,
        "mean": round(mean, 4),
        "sd": round(sd, 4),
        "n_seeds": len(values),
        "published": published,
        "approximate": pd.notna(published) and bool(paper.get("approximate")),
        "verdict": judged,
        "status": failures.iloc[0] if len(failures) else "ok",
        # A lead that the table's one decimal does not show is none.
        "no_better_than_largest": metric in ("accuracy", "purity") and mean < largest + 0.05,
        "other_machine": is_cost and bool(done["other_machine"].any()),
        "float32": is_cost and bool((done["dtype"] == "float32").any()),
        "tuned_to": spell(first["point"]) if first["point"] else "",
        "row_scaling": first["row_scaling"] if len(done) else "",
    }


def with_best(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Add `best`: whether a fixed setting's mean, as printed, is its row's best."""
    kind = METRICS[metric]
    printed = kind.printed(cells["mean"]).where(cells["tuned_to"] == "")
    rows = printed.groupby([cells["dataset"], cells["part"]])
    return cells.assign(best=printed == rows.transform("min" if kind.lower_is_better else "max"))


def means_by_row(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """A row per data set and part, and a column per method; none for what has no number at all.

    Tuned columns are left out: they saw the true labels, so they win nothing.
    """
    own = cells[(cells["metric"] == metric) & (cells["dataset"] != MEAN)].dropna(subset="mean")
    own = own.loc[[not name.endswith(TUNED) for name in own["method"]]]
    return own.pivot_table("mean", ["dataset", "part"], "method", sort=False)


def mean_rows(cells: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Means over the data sets that every method ran, and over all for the methods that ran all."""
    means = means_by_row(cells, metric)
    if len(means) < 2 or means.index.get_level_values("part").astype(bool).any():
        return cells[:0]  # The points of a sweep are not averaged.
    common = means.dropna()
    spans = {f"of all {len(means)}": means.dropna(axis=1)}
    if 0 < len(common) < len(means):
        spans[f"of the {len(common)} that every method ran"] = common
    labels = dict(zip(cells["method"], cells["label"], strict=True))
    blank: dict[str, Any] = dict.fromkeys(["verdict", "tuned_to", "row_scaling"], "")
    blank |= dict.fromkeys(["no_better_than_largest", "other_machine"], False)
    blank |= {"float32": False, "approximate": False, "n_seeds": 0, "status": "ok"}
    rows = [
        {"dataset": MEAN, "part": part, "method": method, "label": labels[method], **blank}
        | {"metric": metric, "mean": round(mean, 4)}
        for part, span in spans.items()
        for method, mean in span.mean().items()
    ]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"sd": float, "published": float})
