"""The panel's tables.

Usage: python -m streambasis_bench.tables.panel RESULTS
"""

import sys
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.results.products import scale_folder
from streambasis_bench.tables import panel_summary
from streambasis_bench.tables.own_table import pairs_text
from streambasis_bench.tables.panel_summary import BEST_RIVAL, DECIMALS, TRACKS, Panel
from streambasis_bench.tables.repeats import TUNED, spell
from streambasis_bench.tables.writers import Bold, write_latex, write_markdown

NOTE = (
    "The score is the adjusted Rand index, the best is in bold, and a failed run counts as 0. "
    "A tuned method has one setting for each family and track, chosen on the design part, where "
    "its score is therefore flattered; so is the best rival's. Mean is the mean of the families, "
    "and Rank the mean rank over the data sets. A method has neither unless it ran on every data "
    "set. The tests are Wilcoxon's, two-sided, over data sets, with Holm's correction within each "
    "table. Scores that print the same are ties."
)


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


def main(folder: str, *_: str) -> None:
    panel, tables = Panel(Path(folder)), scale_folder(Path(folder)) / "paper_tables"
    labels = panel.labels
    brief, detailed, tests = {}, {}, [pd.DataFrame(columns=["part", "track"])]
    for part, track, title, scores in panel.blocks():
        brief[title] = _means_text(panel_summary.family_means(scores), labels)
        for subject in scores.columns.intersection(panel.subjects):
            if len(pairs := panel_summary.paired_tests(scores, subject)):
                brief[f"{title}: tests of {labels[subject]}"] = pairs_text(pairs, labels)
                tests.append(pairs.assign(part=part, track=track))
        detailed[f"{title}: each data set"] = _scores_text(scores, labels)
    detailed["What was chosen on the design part"] = _choices_text(panel.every_cell, panel.best)
    write_csv(panel.runs, tables / "panel_runs.csv")
    write_csv(panel.cells.round(6), tables / "panel.csv")
    write_csv(pd.concat(tests), tables / "panel_tests.csv")
    write_markdown(brief | detailed, tables / "panel.md", NOTE)
    write_latex(brief, tables / "panel.tex", NOTE)


if __name__ == "__main__":
    main(*sys.argv[1:])
