"""Score every record, and write runs.csv with the notes on what is missing from it.

Usage: python -m streambasis_bench.results.collect DESCRIPTION.json RESULTS
"""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis.core.atomic import write_text
from streambasis_bench.datasets.store import Status
from streambasis_bench.results.borrowing import borrow
from streambasis_bench.results.notes import gaps, warned, without_rivals
from streambasis_bench.results.runs_file import (
    COLUMNS,
    COUNTS,
    MEASURED,
    OF_REPRESENTATIONS,
    VERSION,
)
from streambasis_bench.running.listing import EARLIER, Scoring, read_listing, write_listing
from streambasis_bench.running.scoring import Row, Scorer


def _frame(rows: Sequence[Row], scoring: Scoring) -> pd.DataFrame:
    def rank(name: str, order: Sequence[str]) -> tuple[int, str]:
        return order.index(name) if name in order else len(order), name

    def place(row: Mapping[str, Any]) -> list[tuple[int, str]]:
        return [
            rank(row["experiment"], list(scoring.row_order)),
            rank(row["requested"], scoring.row_order.get(row["experiment"], ())),
            rank(row["method"], scoring.column_order),
        ]

    runs = pd.DataFrame(sorted(rows, key=place)).assign(format_version=VERSION)
    numbers = [*MEASURED, *OF_REPRESENTATIONS, "cpu_seconds"]
    runs = runs.reindex(columns=list(dict.fromkeys([*COLUMNS, *runs.columns])))
    runs = runs.astype(dict.fromkeys(COUNTS, "Int64") | dict.fromkeys(numbers, float))
    return runs.round(dict.fromkeys(numbers, 8) | {"peak_mb": 1})


def timed_elsewhere(runs: pd.DataFrame, update: bool) -> pd.Series:
    """The runs from another processor than most of their experiment's, as after a move.

    Borrowed runs were compared with this machine already, unless an update makes them its own.
    """
    lent = runs["borrowed"].eq(True) & (not update)
    cpus = runs["cpu"].where((runs["status"] == "ok") & ~lent)
    usual = cpus.groupby(runs["experiment"]).transform(lambda own: own.mode().get(0))
    return (cpus.notna() & (cpus != usual)) | (lent & runs["other_machine"].eq(True))


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def main(description: str, folder: str) -> None:
    scoring, results = Scoring.read(Path(description)), Path(folder)
    scorer = Scorer(results)
    new = [listed for path in scoring.listings for listed in read_listing(Path(path))]
    own = [row for listed in new for row in scorer.rows(listed)]
    borrowed, declined = borrow(scoring, {listed.cell for listed in scoring.kept if listed.record})
    filled = {(row["experiment"], row["requested"], row["method"]) for row in borrowed}
    kept = [row for each in scoring.kept if each.cell not in filled for row in scorer.rows(each)]

    lacking = [*scoring.problems, *gaps(_frame(own, scoring))]
    if not own and scoring.expects_runs:
        lacking.append("No run matches the filters at this scale.")
    if scorer.edited:
        lacking.append(
            f"{_some(sorted(scorer.edited))} changed while the runs were under way. The results "
            "are those of the earlier state; run again to bring them up to date."
        )
    notes = [
        *scoring.notes,
        *declined,
        *without_rivals(own, borrowed),
        *warned(_frame(own, scoring)),
    ]
    notes += [note for status in scoring.statuses for note in Status.read(Path(status)).notes]
    if stale := list(dict.fromkeys(listed.method for listed in scoring.set_aside)):
        notes.append(
            f"Earlier runs of {_some(stale)} are left out, since their code, data or settings "
            "have changed."
        )
    runs = _frame([*own, *kept, *borrowed], scoring)
    runs["other_machine"] = timed_elsewhere(runs, scoring.update)
    write_csv(runs, results / "runs.csv")
    write_listing(results / EARLIER, [*new, *scoring.kept, *scoring.set_aside])
    write_text(results / "gaps.txt", "".join(f"{line}\n" for line in lacking))
    write_text(results / "notes.txt", "".join(f"{line}\n" for line in [*notes, *lacking]))
    write_text(results / "plan.json", Path(description).read_text(encoding="utf-8"))


if __name__ == "__main__":
    main(*sys.argv[1:])
