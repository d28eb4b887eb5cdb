"""Write a job's folder of results."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from streambasis.core.notes import InputError, Option

Writers = Mapping[str, Callable[[Path], None]]  # By the name of the file that each one writes.


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Any]) -> None:
    """Results must not replace what they were made from. An input need not be a file."""
    files = [path for path in inputs if isinstance(path, str | Path) and os.path.exists(path)]
    for output in filter(os.path.isfile, outputs):
        if any(map(output.samefile, files)):
            raise InputError(
                f"{output} is an input and would be overwritten; choose another ", Option("out")
            )


def write_results(folder: Path, writers: Writers, stale: Iterable[str] = ()) -> None:
    """`stale` are further names under which an earlier run may have left files."""
    # Should writing fail, an earlier run's files must not pass for this run's.
    # A link or a pipe is the user's own arrangement, and is written through.
    for path in (folder / name for name in (*writers, *stale)):
        if path.is_file() and not path.is_symlink():
            path.unlink()
    for name, write in writers.items():
        write(folder / name)
