"""Matrix Market files."""

import io
import re
from pathlib import Path
from typing import IO, Any

import scipy.io

from streambasis.analysis.io.arrays import from_matrix
from streambasis.analysis.io.child import in_child
from streambasis.analysis.io.damage import blaming_the_file
from streambasis.analysis.io.data import Data, InputError, Options, check_bytes, check_shape
from streambasis.analysis.io.text import MAX_LINE, open_file
from streambasis.core.notes import Note
from streambasis.core.progress import busy

IN_NUMBERS = b"0123456789+-.eE \t\r\nnaifNAIF"


def read_mtx(path: Path, options: Options) -> Data:
    data = from_matrix(in_child(_parse, path, options.transpose), options)
    if any(path.parent.glob("*barcodes.tsv*")):
        text = "Read without the barcodes beside it: for cells in rows, give its folder."
        data.notes.append(Note("no_barcodes", text))
    return data


@blaming_the_file("mtx")
def _parse(path: Path, transpose: bool) -> Any:
    with open_file(path) as file, busy("Reading"):
        # R writes 100000 as 1e+05 under an integer header too, which SciPy would read as 1.
        banner = re.sub(rb"(?i)(unsigned-)?integer", b"real", file.readline(MAX_LINE))
        sizes = b"%"
        while sizes.lstrip()[:1] == b"%" or sizes.isspace():
            sizes = file.readline(MAX_LINE)
            check_bytes(file.tell())
        head = banner.removeprefix(b"\xef\xbb\xbf") + sizes
        n_rows, n_columns, entries, _, _, symmetry = scipy.io.mminfo(io.BytesIO(head))
        check_shape((n_rows, n_columns), transpose, entries * (1 if symmetry == "general" else 2))
        check_bytes(16 * entries)
        return scipy.io.mmread(io.BufferedReader(_Checked(head, file), 2**20), spmatrix=False)


class _Checked(io.RawIOBase):
    """A header, then a file's numbers. SciPy stops in silence at the comma of 1,5."""

    def __init__(self, head: bytes, body: IO[bytes]) -> None:
        self.head, self.body = io.BytesIO(head), body

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if size := self.head.readinto(buffer):
            return size
        chunk = self.body.read(len(buffer))
        if odd := chunk.translate(None, IN_NUMBERS)[:1]:
            line = next(line for line in chunk.splitlines() if odd in line)
            raise InputError(f"the entry {line[:40].decode('latin-1')!r} is not plain numbers")
        buffer[: len(chunk)] = chunk
        return len(chunk)
