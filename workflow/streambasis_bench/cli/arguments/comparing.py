"""The flags of the commands that compare methods."""

from pathlib import Path

from streambasis_bench.cli.arguments.common import (
    Command,
    add_file,
    add_preparation,
    whole,
)


def add_commands(command: Command) -> None:
    compare = command(
        "compare",
        "score all methods on a file with known classes",
        "Run every suitable method and control on FILE over several seeds, and score them "
        "against --labels. Writes runs.csv, a table as CSV, Markdown and LaTeX, and report.html.",
    )
    add_file(compare)
    add = compare.add_argument
    add("-k", "--clusters", type=whole(1), metavar="K", help="default: the number of classes")
    add("--out", type=Path, default=Path("comparison"), metavar="DIR",
        help="folder for the results (default: comparison)")  # fmt: skip
    add("--methods", metavar="A,B", help="only these, whatever the number of rows")
    add("--method-file", type=Path, action="append", default=[], metavar="FILE",
        help="a Python file that declares a method of your own; repeatable")  # fmt: skip
    add("--seeds", type=whole(1), default=3, metavar="N", help="runs of each method (default: 3)")
    add("--time-limit", type=whole(1), default=600, metavar="SECONDS",
        help="for one run (default: 600)")  # fmt: skip
    add_preparation(compare)
