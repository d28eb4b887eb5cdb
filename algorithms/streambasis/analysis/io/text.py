"""Open text files, compressed or not."""

import bz2
import gzip
import lzma
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from streambasis.analysis.io.data import MAX_ROWS, InputError, check_bytes
from streambasis.core.notes import Option

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
MAX_LINE = 2**26


def open_file(path: Path, encoding: str | None = None) -> IO[Any]:
    """As text in the given encoding, with any kind of line end; without one, as bytes."""
    opener = OPENERS.get(path.suffix.lower(), open)
    try:
        return opener(path, "rt" if encoding else "rb", encoding=encoding)
    except LookupError:
        raise InputError(Option("encoding", encoding), " names no known encoding") from None


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines of a file, within the limits on size."""
    check_bytes(path.stat().st_size)
    size = count = 0
    with open_file(path, encoding) as file:
        while line := file.readline(MAX_LINE):
            size, count = size + len(line), count + 1
            check_bytes(size)
            if count > MAX_ROWS:
                raise InputError(f"it has more than the limit of {MAX_ROWS:,} lines")
            if len(line) == MAX_LINE:
                raise InputError(f"a line is longer than the limit of {MAX_LINE >> 20} MiB")
            if "\0" in line:
                fix = Option("encoding", "utf-16")
                raise InputError("it holds NUL bytes; if it is UTF-16 text, pass ", fix)
            yield line
