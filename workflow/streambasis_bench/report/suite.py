"""The report of one scale: the answer first, then the claims, tables, figures and machine."""

import re
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.csv_files import read_csv
from streambasis_bench.claims.statements import EVIDENCE, KINDS, NOTE
from streambasis_bench.claims.table import COLUMNS, by_kind, headline, outcomes
from streambasis_bench.figures.captions import CAPTIONS, TITLES
from streambasis_bench.report.page import Link, Picture, Table, write_report
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.tables.layout import full_text, grid, legend, read_cells
from streambasis_bench.tables.metrics import METRICS
from streambasis_bench.tables.names import DATASETS, TABLES
from streambasis_bench.tables.own_table import with_best
from streambasis_bench.tables.standing import standing
from streambasis_bench.tables.writers import Bold

TITLE = "What holds in the papers on OLRSC and online cvxMF, and how NeighborCut compares"
PAPERS = {"olrsc": "OLRSC", "cvxmf": "online cvxMF"}
QUICK = (
    "This is the quick run, which checks the suite only. It has small generated data and "
    "scikit-learn's own data in place of the papers', and two seeds, so its scores are not "
    "comparable with the published ones and its verdicts say little about the papers. For the real "
    "thing, run “snakemake --cores 8 papers”, or “snakemake --cores 8” for the benchmarks too."
)
FACTS = {"cpu": "CPU", "blas": "BLAS", "versions": "Versions", "commit": "Commit"}


def _reproduced(title: str, cells: pd.DataFrame) -> list[str]:
    counts = cells["verdict"].value_counts()
    compared = counts.drop(["", "not comparable"], errors="ignore").sum()
    if not compared:
        return []
    wording = {
        "within noise": "within noise",
        "higher": "ours higher",
        "lower": "ours lower",
        "not comparable": "not comparable and not counted",
    }
    rest = [
        f"{words}: {counts[verdict]}" for verdict, words in wording.items() if verdict in counts
    ]
    sentence = f"{title}: {counts.get('reproduced', 0)} of {compared} published scores reproduce"
    return [f"{sentence} ({'; '.join(rest)})." if rest else f"{sentence}."]


def _standings(tables: dict[str, pd.DataFrame], method: str) -> list[str]:
    sentences = []
    for name, cells in tables.items():
        if name == "motion":
            whole = cells.loc[[part.rpartition(", ")[2] == "all" for part in cells["part"]]]
            sentence = standing(whole, method, "mean_error")
        else:
            sentence = standing(cells, method)
        sentences += [f"{TABLES[name]}: {sentence}"] if sentence else []
    return sentences


def _verdicts(claims: pd.DataFrame, kind: str) -> list[str]:
    """The counts, and in words each claim that fails or is inconclusive."""
    rows = claims[claims["kind"] == kind]
    if rows.empty:
        return []
    sentences = [f"{KINDS[kind]}: {headline(rows)}."]
    for verdict, words in (("fails", "Failing"), ("inconclusive", "Inconclusive")):
        cases = rows[outcomes(rows) == verdict]
        whose = [PAPERS[name.partition("-")[0]] if kind == "paper" else "" for name in cases["id"]]
        for paper, own in cases["claim"].groupby(np.array(whose), sort=False):
            subject = f"{words}, of {paper}" if paper else words
            sentences.append(f"{subject}: {'; '.join(f'“{claim}”' for claim in own)}.")
    return [" ".join(sentences)]


def answer(tables: dict[str, pd.DataFrame], claims: pd.DataFrame) -> list[str]:
    """What the suite's own methods and claims come to."""
    beyond = {name: tables[name] for name in ("benchmarks", "motion")}
    scores = [line for name, cells in tables.items() for line in _reproduced(TABLES[name], cells)]
    return [
        *_standings(beyond, "neighbor-cut"),
        *(scores or ["No score of this run can be compared with a published one."]),
        *_verdicts(claims, "paper"),
        *_verdicts(claims, "solver"),
    ]


def _score_tables(tables: dict[str, pd.DataFrame]) -> list[Table]:
    def text(cell: Any) -> str:
        return Bold(full_text(cell)) if cell.best and cell.rivals else full_text(cell)

    def ranked(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
        numbers = rows.groupby(["dataset", "part"])["mean"].transform("count")
        return with_best(rows, metric).assign(rivals=numbers - 1)

    return [
        Table(
            METRICS[metric].title,
            grid(ranked(rows, metric), metric, text),
            f"{legend(rows)} The best mean of each row is in bold.",
            section=TABLES[name],
        )
        for name, cells in tables.items()
        for metric, rows in cells.groupby("metric", sort=False)
    ]


def _claim_tables(claims: pd.DataFrame, sections: Collection[str]) -> list[Table]:
    titles = {name: {**TITLES, **TABLES}[where] for name, where in EVIDENCE.items()}
    links = {name: Link(title) for name, title in titles.items() if title in sections}
    tables = []
    for title, rows in by_kind(claims).items():
        shown = rows[["claim", "verdict", "finding", "measured", "threshold", "id"]]
        if rows["id"].isin(links).any():
            shown.insert(
                3, "see", pd.Series([links.get(n, "") for n in rows["id"]], rows.index, object)
            )
        tables.append(Table(title, shown.rename(columns=str.capitalize), NOTE, section="Claims"))
    return tables


def _with_names(notes: str, labels: dict[str, str]) -> str:
    """notes.txt has the ids that the filters take. Those within a path or a setting stay."""
    names = {**DATASETS, **TITLES, **TABLES, **labels}
    return re.sub(r"(?<![\w/=.-])[\w-]+(?![\w/=-]|\.\w)", lambda m: names.get(m[0], m[0]), notes)


def main(results: Path) -> None:
    folder, runs, evidence = results / "paper_tables", read_runs(results), Evidence(results)
    tables = {name: read_cells(folder / f"{name}.csv") for name in TABLES}
    claims = read_csv(folder / "claims.csv", COLUMNS)
    labels = dict(zip(runs["method"], runs["label"], strict=True))
    own = {method: labels[method] for method in evidence.own_methods if method in labels}

    summary = []
    for method, label in own.items():
        summary += _standings(tables, method) or [f"{label} is in no table: see the figures."]
    summary += _verdicts(claims, "method")
    if results.name == "quick":
        summary.append(QUICK)
    summary += answer(tables, claims)

    theirs = {name: cells for name, cells in tables.items() if cells["method"].isin(own).any()}
    rest = {name: cells for name, cells in tables.items() if name not in theirs}
    sections = [*TITLES.values(), *(TABLES[name] for name in tables if len(tables[name]))]
    shown = [*_score_tables(theirs), *_claim_tables(claims, sections), *_score_tables(rest)]
    notes = _with_names((results / "notes.txt").read_text(encoding="utf-8"), labels).splitlines()
    if notes:
        summary.append("Stand-ins, gaps and warnings are listed under Notes on this run.")
        shown.append(Table("Notes on this run", pd.DataFrame({"Note": notes})))

    write_report(
        results / "report.html",
        f"{' and '.join(own.values())} against the baselines" if own else TITLE,
        summary=summary,
        tables=shown,
        pictures=[
            Picture(TITLES[name], results / "figures" / f"{name}.png", caption)
            for name, caption in CAPTIONS.items()
            if name != "sensitivity" or len(evidence.points) or len(evidence.of(name))
        ],
        facts={name: " | ".join(filter(None, runs[key].unique())) for key, name in FACTS.items()},
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
