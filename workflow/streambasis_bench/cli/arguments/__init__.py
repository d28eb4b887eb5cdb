"""The commands and their flags. Nothing heavy is imported, so that --help is instant."""

import argparse
from typing import Any, NoReturn

from streambasis_bench.cli.arguments import clustering, comparing


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"streambasis: error: {message}\nSee '{self.prog} --help'.\n")


def build_parser() -> Parser:
    parser = Parser(
        prog="streambasis",
        description="Find the clusters in a file, label new rows, compare methods, or reproduce "
        "the papers on online subspace clustering and online convex matrix factorization.",
        epilog="Example: streambasis fit cells.csv",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, details: str = "") -> Parser:
        return commands.add_parser(name, help=summary, description=details)

    clustering.add_commands(command)
    comparing.add_commands(command)
    command("reproduce", "run the benchmark suite: streambasis reproduce quick --cores 8")
    return parser


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("streambasis", version("streambasis"))
        parser.exit()
