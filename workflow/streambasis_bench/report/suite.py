"""The report of one scale: the answer first, then the claims, tables, figures and machine."""

import sys
from pathlib import Path

import pandas as pd

from streambasis_bench.claims.statements import NOTE
from streambasis_bench.figures.captions import CAPTIONS
from streambasis_bench.report.page import Picture, Table, write_report
from streambasis_bench.results.csv_files import read_csv
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.tables.cells import LEGEND, TITLES, VERDICT_LEGEND, grid, read_cells

TABLES = {
    "subspace_clustering": "Subspace clustering",
    "labelling_time": "Labelling",
    "matrix_factorization": "Matrix factorization",
    "controls": "Controls",
}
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


def answer(tables: dict[str, pd.DataFrame], claims: pd.DataFrame) -> list[str]:
    sentences = [line for title, cells in tables.items() for line in _reproduced(title, cells)]
    sentences = sentences or ["No score of this run can be compared with a published one."]
    for verdict, words in (("holds", "hold"), ("fails", "fail"), ("inconclusive", "are open")):
        ids = claims["id"][claims["verdict"] == verdict]
        if len(ids):
            sentences.append(f"Claims that {words}, {len(ids)} of {len(claims)}: {', '.join(ids)}.")
    return sentences


def main(results: Path) -> None:
    folder = results / "paper_tables"
    tables = {title: read_cells(folder / f"{name}.csv") for name, title in TABLES.items()}
    columns = ["id", "verdict", "claim", "measured", "threshold"]
    claims = read_csv(folder / "claims.csv", columns)[columns]
    summary = answer(tables, claims)
    if results.name == "quick":
        summary.insert(0, "This is the quick run, on small data: it checks the suite only.")

    shown = [Table("Claims", claims.rename(columns=str.capitalize), NOTE)]
    for title, cells in tables.items():
        for metric, rows in cells.groupby("metric", sort=False):
            note = f"{LEGEND} {VERDICT_LEGEND}" if rows["published"].notna().any() else LEGEND
            shown.append(Table(f"{title}: {TITLES[metric]}", grid(cells, metric), note))
    notes = (results / "notes.txt").read_text(encoding="utf-8").splitlines()
    if notes:
        summary.append("Stand-ins, gaps and warnings are listed under Notes on this run.")
        shown.append(Table("Notes on this run", pd.DataFrame({"Note": notes})))

    runs = read_runs(results)
    write_report(
        results / "report.html",
        "What holds in the papers on OLRSC and online convex matrix factorization",
        summary=summary,
        tables=shown,
        pictures=[
            Picture(name, results / "figures" / f"{name}.png", caption)
            for name, caption in CAPTIONS.items()
        ],
        facts={name: " | ".join(filter(None, runs[key].unique())) for key, name in FACTS.items()},
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
