"""The full report from the committed paper_tables/ and figures/. It fetches and fits nothing.

Usage: python -m streambasis_bench.report.committed [PAGE]
"""

import sys
from pathlib import Path

from streambasis_bench.report.suite import write_page
from streambasis_bench.report.written import Written
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.tables.names import dataset_name

RUNS = Path("paper_tables/runs.csv")


def main(page: str = "results/report.html") -> None:
    if not RUNS.exists():
        raise SystemExit(f"There is no {RUNS} here. Run this in the root of a clone.")
    runs = read_runs(RUNS)
    summary = ["These are the committed results, from paper_tables/ and figures/."]
    stand_ins = runs["dataset"][runs["dataset"] != runs["requested"]].unique()
    if len(stand_ins):
        names = "; ".join(map(dataset_name, stand_ins))
        summary[0] += f" These data sets stand in for the full ones, and decide nothing: {names}."
    write_page(Path(page), Written(Path()), runs, summary)
    print(f"Wrote {page}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
