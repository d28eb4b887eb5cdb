"""The `streambasis` command. A subcommand's module is imported only when it runs."""

import os
import shlex
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from streambasis_bench.cli.arguments import build_parser


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if arguments[:1] == ["reproduce"]:  # Its arguments are Snakemake's, so none is parsed here.
            return import_module(".reproduce", __name__).run(arguments[1:])
        settings = build_parser().parse_args(arguments or ["--help"])
        settings.command_line = shlex.join(["streambasis", *arguments])
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            warnings.filterwarnings("default", category=UserWarning, module="streambasis")
            return import_module(f".{settings.command}", __name__).run(settings)
    except KeyboardInterrupt:
        _say("interrupted")
        return 130
    except BrokenPipeError:  # As in `predict ... | head`; Python would complain again on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _say(f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}")
    except MemoryError as error:
        _say(f"error: out of memory. {error}")
    except ValueError as error:
        _say(f"error: {error}")
    return 1


def _say(message: str) -> None:
    print("streambasis:", " ".join(message.splitlines()), file=sys.stderr)


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    _say(f"warning: {message}")
