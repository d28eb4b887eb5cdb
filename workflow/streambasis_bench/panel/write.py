"""Write the panel's tables and its figure, and copy those of a full run to the top-level folders.

Usage: python -m streambasis_bench.panel.write RESULTS
"""

import json
import shutil
import sys
from collections.abc import Mapping
from itertools import product
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis.core.atomic import replacing, write_text
from streambasis_bench.datasets.panel_sets import PARTS
from streambasis_bench.datasets.status import Status
from streambasis_bench.figures.style import no_runs, paper_style, save
from streambasis_bench.panel import summary
from streambasis_bench.panel.figure import overview
from streambasis_bench.panel.records import (
    COMMITTED_RUNS,
    RIVALS,
    TRACKS,
    Outline,
    read_runs,
)
from streambasis_bench.panel.summary import BEST_RIVAL, DECIMALS
from streambasis_bench.tables.own_table import pairs_text
from streambasis_bench.tables.repeats import TUNED, spell
from streambasis_bench.tables.writers import Bold, write_latex, write_markdown

OURS = "neighbor-cut"
NOTE = (
    "The score is the adjusted Rand index, the best is in bold, and a failed run counts as 0. "
    "A tuned method has one setting for each family and track, chosen on the design part, where "
    "its score is therefore flattered; so is the best rival's. Mean is the mean of the families, "
    "and Rank the mean rank over the data sets. A method has neither unless it ran on every data "
    "set. The tests are Wilcoxon's, two-sided, over data sets, with Holm's correction within each "
    "table. Scores that print the same are ties."
)


def gather(outline: Outline) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The runs made here, and all runs: those, with the committed ones that they do not replace."""
    made = pd.concat(read_runs(Path(listing)) for listing in outline.listings)
    parts = [made]
    if outline.committed:
        old, pair = read_runs(Path(outline.committed)), ["method", "dataset"]
        is_replaced = old.set_index(pair).index.isin(made.set_index(pair).index)
        parts.append(old[~is_replaced & ~old["method"].isin(outline.subjects)])
    order = ["part", "family", "dataset", "method"]
    return made, pd.concat(parts).sort_values(order, kind="stable", ignore_index=True)


def write(runs: pd.DataFrame, datasets: list[str], own: list[str], results: Path) -> None:
    cells = summary.cells_of(runs)
    rivals = [name for name in RIVALS if name not in own]
    best = summary.best_rival(cells, rivals)
    names = dict.fromkeys([*own, OURS, BEST_RIVAL, *rivals, *runs["method"]])
    methods = [name + ending for name in names for ending in ("", TUNED)]
    labels = dict(zip(cells["method"], cells["label"], strict=True))
    labels[BEST_RIVAL] = "Best rival of each family"
    subjects = [name for name in methods if name.removesuffix(TUNED) in (own or [OURS])]

    shown = pd.concat([cells, best.assign(method=BEST_RIVAL)])
    shown = shown[shown["dataset"].isin(datasets)]
    brief, detailed, blocks, tests = {}, {}, {}, [pd.DataFrame(columns=["part", "track"])]
    for part, track in product(reversed(PARTS), TRACKS):
        if (block := shown[(shown["part"] == part) & (shown["track"] == track)]).empty:
            continue
        scores = summary.scores_of(block, methods)
        title = f"{part.capitalize()} part ({len(scores)} data sets), {TRACKS[track]}"
        means = summary.family_means(scores)
        blocks[title], brief[title] = means.drop(columns="rank"), _means_text(means, labels)
        for subject in scores.columns.intersection(subjects):
            if len(pairs := summary.paired_tests(scores, subject)):
                brief[f"{title}: tests of {labels[subject]}"] = pairs_text(pairs, labels)
                tests.append(pairs.assign(part=part, track=track))
        detailed[f"{title}: each data set"] = _scores_text(scores, labels)
    detailed["What was chosen on the design part"] = _choices_text(cells, best)

    tables, figure = results / "paper_tables", results / "figures/panel"
    write_csv(runs, tables / "panel_runs.csv")
    write_csv(cells[cells["dataset"].isin(datasets)].round(6), tables / "panel.csv")
    write_csv(pd.concat(tests), tables / "panel_tests.csv")
    write_markdown(brief | detailed, tables / "panel.md", NOTE)
    write_latex(brief, tables / "panel.tex", NOTE)
    numbers = pd.concat(blocks or {"": pd.DataFrame()}, names=["block", "method"])
    write_csv(numbers.round(6).reset_index(), figure.with_suffix(".csv"))
    with paper_style():
        save(overview(blocks, labels, subjects) if blocks else no_runs()[0], figure)


def _marked(values: pd.Series, decimals: int = DECIMALS, best: str = "max") -> list[str]:
    rounded = values.round(decimals)
    top = rounded.agg(best)
    return [
        "–" if pd.isna(v) else (Bold if v == top else str)(f"{v:.{decimals}f}") for v in rounded
    ]


def _means_text(means: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    columns = {name.capitalize(): _marked(means[name]) for name in means}
    columns["Rank"] = _marked(means["rank"], 1, "min")
    return pd.DataFrame({"Method": means.index.map(labels), **columns}, dtype=object)


def _scores_text(scores: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    scores = scores.drop(columns=BEST_RIVAL, errors="ignore")
    rows = [[*names, *_marked(row)] for names, row in scores.iterrows()]
    return pd.DataFrame(
        rows, columns=["Family", "Data set", *map(labels.get, scores)], dtype=object
    )


def _choices_text(cells: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    tuned = cells[cells["method"].str.endswith(TUNED)]
    tuned = tuned.assign(choice=[spell(p) if p else "default" for p in tuned["point"]])
    choices = pd.concat([best.assign(choice=best["label"], label="Best rival"), tuned])
    table = choices.pivot_table("choice", ["track", "label"], "family", "first", sort=False)
    return table.fillna("–").rename(TRACKS).reset_index().rename(columns={"label": "method"})


def gaps(made: pd.DataFrame) -> list[str]:
    """A sentence for each way in which a method's runs did not end in a score."""
    lacking = made[made["status"] != "ok"].groupby(["method", "status", "reason"], sort=False)
    return [
        f"{method} on {', '.join(rows['dataset'].unique())}: {status} ({reason})."
        for (method, status, reason), rows in lacking
    ]


def publish(runs: pd.DataFrame, objection: str | None, results: Path) -> str:
    def scored(rows: pd.DataFrame) -> set[tuple[str, ...]]:
        done = rows[(rows["status"] == "ok") & (rows["point"] == "")]
        return set(done[["method", "dataset", "track", "seed"]].itertuples(index=False))

    if COMMITTED_RUNS.exists() and (lost := scored(read_runs(COMMITTED_RUNS)) - scored(runs)):
        example = " on ".join(min(lost)[:2])
        objection = objection or f"{len(lost)} runs there would be lost, such as {example}"
    if objection:
        return f"paper_tables/ and figures/ are left as they were, because {objection}."
    for source in [*results.glob("paper_tables/panel*"), *results.glob("figures/panel.*")]:
        with replacing(source.relative_to(results)) as partial:
            shutil.copyfile(source, partial)
    return "The panel's tables and figure were copied to paper_tables/ and figures/."


def main(folder: str) -> None:
    results = Path(folder)
    description = (results / "panel/outline.todo.json").read_text(encoding="utf-8")
    outline = Outline(**json.loads(description))
    status = Status.read(Path(outline.status))
    made, runs = gather(outline)
    # The committed runs of a data set that cannot be had here would have nothing to stand beside.
    datasets = [name for name in outline.datasets if name not in status.missing]
    write(runs, datasets, list(outline.subjects), results)

    missing = [f"{name} is left out for every method." for name in status.missing]
    notes = [*outline.notes, *status.notes, *missing, *gaps(made)]
    if outline.scale == "paper":
        objection = outline.objection or ("data sets are missing" if missing else None)
        notes.append(publish(runs, objection, results))
    notes.append(f"Start with {results}/paper_tables/panel.md and {results}/figures/panel.png.")
    faults = [*missing, *gaps(made[made["status"] != "skipped"])]
    write_text(results / "panel/notes.txt", "".join(f"{line}\n" for line in notes))
    write_text(results / "panel/gaps.txt", "".join(f"{line}\n" for line in faults))
    write_text(results / "panel/outline.json", description)


if __name__ == "__main__":
    main(*sys.argv[1:])
