"""The flags of the commands that compare methods."""

import argparse
from pathlib import Path
from typing import Any

from streambasis.cli.flags import (
    Command,
    add_file,
    add_overwrite,
    add_preparation,
    whole,
)


def add_commands(command: Command) -> None:
    _add_compare(command)
    _add_table(command)


def _add_compare(command: Command) -> None:
    compare = command(
        "compare",
        "score all methods on a file with known classes",
        "Run every suitable method and control on FILE over several seeds, and score them "
        "against --labels. Writes runs.csv, a table as CSV, Markdown and LaTeX, and report.html.",
        run="streambasis_bench.cli.compare:run",
    )
    add_file(compare)
    add = compare.add_argument
    add("-k", "--clusters", type=whole(1), metavar="K", help="default: the number of classes")
    add("--out", type=Path, default=Path("comparison"), metavar="DIR",
        help="folder for the results (default: comparison)")  # fmt: skip
    add_overwrite(compare)
    add("--name", help="of the data set, in runs.csv (default: FILE's name without its endings)")
    add("--methods", metavar="A,B", help="only these, whatever the number of rows")
    add("--method-file", type=Path, action="append", default=[], metavar="FILE",
        help="a Python file that declares a method of your own; repeatable")  # fmt: skip
    add("--seeds", type=whole(1), default=3, metavar="N", help="runs of each method (default: 3)")
    add("--time-limit", type=whole(1), default=600, metavar="SECONDS",
        help="for one run (default: 600)")  # fmt: skip
    add("--row-length", type=_length, metavar="L",
        help="follow the suite's protocol: shuffle the rows and scale each to length L, which is 1 "
        "in the papers' tables and none in `benchmarks` (default: rows as they are)")  # fmt: skip
    add_preparation(compare)
    compare.set_defaults(partial_labels=False)


def _add_table(command: Command) -> None:
    table = command(
        "table",
        "make a table for a paper, with ranks and tests, from a runs.csv",
        "Tabulate one metric of the runs of the suite or of compare, with the best in bold and "
        "mean ranks. Beside --out NAME.tex it writes paired tests to NAME-tests.tex, and a "
        "critical-difference diagram to NAME-ranks.pdf and .png.",
        run="streambasis_bench.cli.table:run",
    )
    add = table.add_argument
    add("runs", type=Path, nargs="+", metavar="RUNS.csv", help="one file of runs, or several")
    names: dict[str, Any] = {"nargs": "+", "action": "extend", "metavar": "A,B"}
    add("--methods", **names, help="the columns, in this order (default: all)")
    add("--datasets", **names, help="the rows, in this order (default: all)")
    add("--experiment", **names, help="default: the one that holds most of the chosen cells")
    add("--metric", default="accuracy", metavar="NAME",
        help="accuracy (the default), purity, nmi, ari, mean_error, median_error, subspace_error, "
        "connectivity, ev, fit_seconds, label_seconds or peak_mb")  # fmt: skip
    add("--out", type=Path, metavar="FILE", help=".tex, .md or .csv (default: print Markdown)")
    add("--caption", metavar="TEXT", help="plain text (default: the metric's name)")
    add("--label", default="", metavar="NAME", help="the LaTeX label, such as tab:accuracy")
    add("--against", metavar="METHOD", help="test only this one against the others (default: all)")
    add("--per-problem", action="store_true",
        help="a row for each problem of a collection, such as Hopkins155's sequences, so that "
        "they are the pairs of the tests")  # fmt: skip
    add("--transpose", action="store_true", help="methods in rows, and data sets in columns")


def _length(text: str) -> float | str:
    if text.lower() == "none":
        return "none"
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is neither a positive number nor none")
