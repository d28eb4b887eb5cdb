"""The commands that the bench adds to `streambasis`, through an entry point."""

import argparse

from streambasis.cli.flags import Command
from streambasis_bench.cli import comparing


def add_commands(command: Command) -> None:
    comparing.add_commands(command)
    reproduce = command(
        "reproduce",
        "run the benchmark suite: streambasis reproduce quick --cores 8",
        run="streambasis_bench.cli.reproduce:run",
        # All of its flags are Snakemake's, --help included, so none may be taken for ours.
        add_help=False,
        prefix_chars="\0",
    )
    reproduce.add_argument("arguments", nargs=argparse.REMAINDER)
