"""A folder of results holds one whole run, and no file of the user's is lost to it."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from streambasis.analysis.io.data import listing
from streambasis.core.folders import locked, replacing_files
from streambasis.core.notes import InputError, Option

CHECKSUMS = ".checksums"  # Of the files as they were written, in the form of sha256sum.


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Any]) -> None:
    """Results must not replace what they were made from. An input need not be a file."""
    inputs = list(inputs)
    if clash := next((path for path in outputs if _is_among(path, inputs)), None):
        text = f"{clash} is an input and would be overwritten; choose another "
        raise InputError(text, Option("out"))


def check_folder(folder: Path, names: Sequence[str], inputs: list[Any], overwrite: bool) -> None:
    """Refuse a folder that cannot take these files. This can be asked before the long steps."""
    with locked(folder):
        _check(folder, names, inputs, overwrite)


@contextmanager
def writing_results(
    folder: Path,
    names: Sequence[str],
    inputs: list[Any],
    overwrite: bool,
    others: Sequence[str] = (),
) -> Iterator[Path]:
    """Yield the place to write `names` in. `others` are further files of an earlier run."""
    folder.resolve().mkdir(parents=True, exist_ok=True)
    with locked(folder):
        _check(folder, names, inputs, overwrite)
        outdated = [n for n in others if _is_ours(folder / n) and not _is_among(folder / n, inputs)]
        sums = {name: own for name, own in _recorded(folder).items() if name not in outdated}
        with replacing_files(folder, outdated) as stage:
            yield stage
            sums |= {path.name: _checksum(path) for path in stage.iterdir()}
            lines = (f"{own}  {name}\n" for name, own in sorted(sums.items()))
            (stage / CHECKSUMS).write_text("".join(lines), encoding="utf-8")


def _check(folder: Path, names: Sequence[str], inputs: list[Any], overwrite: bool) -> None:
    paths = [folder / name for name in names]
    check_outputs(paths, inputs)
    if blocked := next(filter(Path.is_dir, paths), None):
        raise InputError(f"{blocked} is a folder; move it, or choose another ", Option("out"))
    # A link or a pipe is the user's own way to say where a result is to go.
    files = [path for path in paths if path.is_file() and not path.is_symlink()]
    if not overwrite and (own := [path.name for path in files if not _is_ours(path)]):
        text = f"{folder} holds {listing(own)}, which a run did not write, or you have changed; "
        remedy = "choose another ", Option("out"), ", or replace such files with "
        raise InputError(text, *remedy, Option("overwrite", True))


def _is_among(path: Path, inputs: list[Any]) -> bool:
    files = (each for each in inputs if isinstance(each, str | Path) and os.path.exists(each))
    return os.path.isfile(path) and any(map(path.samefile, files))


def _is_ours(path: Path) -> bool:
    """Whether it is as a run left it. A changed file is the user's."""
    recorded = _recorded(path.parent).get(path.name)
    return recorded is not None and path.is_file() and _checksum(path) == recorded


def _recorded(folder: Path) -> dict[str, str]:
    if not (folder / CHECKSUMS).is_file():
        return {}
    lines = (folder / CHECKSUMS).read_text(encoding="utf-8", errors="replace").splitlines()
    return {name: checksum for checksum, _, name in (line.partition("  ") for line in lines)}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
