"""The `streambasis` command. It turns flags into arguments, and results into text."""

import argparse
import gc
import os
import pkgutil
import shlex
import sys
import warnings
from collections.abc import Sequence
from importlib import metadata
from typing import Any, NoReturn

from streambasis.cli import verbs
from streambasis.cli.terminal import as_flags, complain, progress_bar
from streambasis.core.notes import InputError, word
from streambasis.core.progress import BAR

# Entry points: functions like `verbs.add_commands`, by which other packages add their commands.
MORE_COMMANDS = "streambasis.commands"


def script() -> NoReturn:
    """`main` in a process of its own."""
    # Imports make many objects that last. Searching them for cycles, again and again and once
    # more on exit, would take a good part of a small job's time.
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    given = build_parser().parse_args(arguments or ["--help"])
    given.command_line = shlex.join(["streambasis", *arguments])
    hidden = BAR.set(progress_bar if sys.stderr.isatty() else None)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
            warnings.filterwarnings("default", category=UserWarning, module="streambasis")
            return pkgutil.resolve_name(given.run)(given)
    except KeyboardInterrupt:
        complain("interrupted")
        return 130
    except BrokenPipeError:  # As in `predict ... | head`; Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error
        complain(f"error: {cause}")
    except MemoryError as error:
        complain(f"error: out of memory. {error}")
    except InputError as error:
        mended = " ".join([given.command_line, *map(as_flags, error.fixes)])
        cause = word(error.parts, as_flags)
        complain(f"error: {cause}. This would work: {mended}" if error.fixes else f"error: {cause}")
    except ValueError as error:
        complain(f"error: {error}")
    finally:
        BAR.reset(hidden)
    return 1


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"streambasis: error: {message}\nSee '{self.prog} --help'.\n")


def build_parser() -> Parser:
    """Nothing heavy is imported, so that --help is instant."""
    parser = Parser(
        prog="streambasis",
        description="Find the clusters in a file, label new rows, compare methods, or reproduce "
        "the papers on online subspace clustering and online convex matrix factorization.",
        epilog="Example: streambasis fit cells.csv",
    )
    version = f"streambasis {metadata.version('streambasis')}"
    parser.add_argument("--version", action="version", version=version)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, details: str = "", *, run: str, **more: Any) -> Parser:
        own = commands.add_parser(name, help=summary, description=details, **more)
        own.set_defaults(run=run)
        return own

    verbs.add_commands(command)
    for entry in metadata.entry_points(group=MORE_COMMANDS):
        entry.load()(command)
    return parser
