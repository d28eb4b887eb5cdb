"""From the panel's runs to its cells, its means by family, and its paired tests."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import pandas as pd

from streambasis_bench.datasets.panel_sets import FAMILIES, PARTS
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.choice import best_points, counted
from streambasis_bench.running.listing import Scoring
from streambasis_bench.tables.ranks import holm, paired
from streambasis_bench.tables.repeats import TUNED

CELL = ["dataset", "family", "part", "track", "method"]
BEST_RIVAL = "+best"  # No method's name can hold a +.
DECIMALS = 3  # Scores that print the same are tied.
OURS = "neighbor-cut"
TRACKS = {"given": "given k", "found": "without k"}


class Panel:
    """The panel's results. Its `subjects` are the user's methods, or else ours."""

    def __init__(self, results: Path) -> None:
        self.runs, plan = read_runs(results), Scoring.read(results / "plan.json")
        runs = self.runs.reindex(columns=list(dict.fromkeys([*self.runs, *CELL, "n_found"])))
        own = [name for name in plan.own_methods if name in set(runs["method"])]
        rivals = [name for name in plan.rivals if name not in own]
        self.every_cell = cells = cells_of(runs)
        self.best = best_rival(cells, rivals)
        # The design part's committed runs may be here only for the choice of the best rival.
        absent = runs["dataset"][runs["status"] == "no_data"]
        asked = runs["dataset"] if plan.update else runs["dataset"][~runs["borrowed"]]
        parts = plan.filters.get("part", PARTS) if not plan.update else PARTS
        self.cells = cells[cells["dataset"].isin({*asked} - {*absent}) & cells["part"].isin(parts)]
        names = dict.fromkeys([*own, OURS, BEST_RIVAL, *rivals, *runs["method"]])
        self.methods = [name + ending for name in names for ending in ("", TUNED)]
        self.subjects = [m for m in self.methods if m.removesuffix(TUNED) in (own or [OURS])]
        self.labels = dict(zip(cells["method"], cells["label"], strict=True))
        self.labels[BEST_RIVAL] = "Best rival of each family"

    def blocks(self) -> Iterator[tuple[str, str, str, pd.DataFrame]]:
        """For each part and track that has runs: the two, a title, and the scores."""
        best = self.best[self.best["dataset"].isin(self.cells["dataset"])]
        shown = pd.concat([self.cells, best.assign(method=BEST_RIVAL)])
        for part, track in product(reversed(PARTS), TRACKS):
            if len(block := shown[(shown["part"] == part) & (shown["track"] == track)]):
                scores = scores_of(block, self.methods)
                title = f"{part.capitalize()} part ({len(scores)} data sets), {TRACKS[track]}"
                yield part, track, title, scores


def cells_of(runs: pd.DataFrame) -> pd.DataFrame:
    """Each method with its default and, if it tried others, at its best point for the family."""
    best, runs = best_points(runs), counted(runs)
    keys = zip(runs["method"], runs["family"], runs["track"], strict=True)
    is_best = runs["point"] == [best.get(key) for key in keys]
    has_grid = runs["method"].isin(runs["method"][runs["point"] != ""])
    tuned = runs[is_best & has_grid]
    tuned = tuned.assign(method=tuned["method"] + TUNED, label=tuned["label"] + ", tuned")
    cells = pd.concat([runs[runs["point"] == ""], tuned]).groupby(CELL, sort=False)
    return cells.agg(
        mean=("ari", "mean"),
        sd=("ari", "std"),
        n_seeds=("ari", "size"),
        label=("label", "first"),
        point=("point", "first"),
        n_found=("n_found", "mean"),
        n_failed=("status", lambda statuses: (statuses != "ok").sum()),
    ).reset_index()


def best_rival(cells: pd.DataFrame, rivals: Sequence[str]) -> pd.DataFrame:
    """For each family and track, the cells of the rival that does best on the design part."""
    cells = cells[cells["method"].str.removesuffix(TUNED).isin(rivals)]
    picked = [cells[:0]]
    for _, own in cells.groupby(["family", "track"]):
        design = own[own["part"] == "design"].pivot(index="dataset", columns="method")["mean"]
        if len(means := design.dropna(axis=1).mean()):
            picked.append(own[own["method"] == means.idxmax()])
    return pd.concat(picked)


def scores_of(cells: pd.DataFrame, methods: Sequence[str]) -> pd.DataFrame:
    """Of one part and track: a row for each family and data set, and a column for each method."""
    scores = cells.pivot_table("mean", ["family", "dataset"], "method", sort=False)
    families = [name for name in FAMILIES if name in scores.index]
    return scores.loc[families, [name for name in methods if name in scores]]


def family_means(scores: pd.DataFrame) -> pd.DataFrame:
    """A row for each method. It has no mean in a family of which it lacks a data set."""
    means = scores.groupby("family", sort=False).agg(lambda each: each.mean(skipna=False)).T
    ranks = scores.dropna(axis=1).round(DECIMALS).rank(axis=1, ascending=False).mean()
    return means.assign(mean=means.mean(axis=1, skipna=False), rank=ranks)


def paired_tests(scores: pd.DataFrame, subject: str) -> pd.DataFrame:
    """The subject against each other method, on the data sets that both ran."""
    printed = scores.round(DECIMALS)
    own = subject.removesuffix(TUNED)
    tests = pd.DataFrame(
        {"method": subject, "against": other, "n_datasets": len(leads), **paired(leads)}
        for other in scores
        if other.removesuffix(TUNED) != own
        and len(leads := (printed[subject] - printed[other]).dropna())
    )
    return tests.assign(p_holm=holm(tests["p"].to_numpy())) if len(tests) else tests
