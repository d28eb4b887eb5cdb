"""A folder of results holds one whole run, and no file of the user's is lost to it."""

import json
import os
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from streambasis.analysis.io.data import listing
from streambasis.core.folders import locked, replacing_files
from streambasis.core.model_file import FORMAT
from streambasis.core.notes import InputError, Option

# How every release has begun each file, and the files of which one must stand beside it, since a
# user's own could begin likewise.
OF_A_FIT = "model.npz", "markers.csv", "representatives.csv"
SIGNS: dict[str, tuple[bytes, Sequence[str]]] = {
    "model.npz": (rb"PK", ()),
    "labels.csv": (rb".*,cluster(,confidence)?(,class)?(,file)?\n", OF_A_FIT),
    "markers.csv": (rb"cluster,rank,feature,effect_size,mean,mean_elsewhere,", ()),
    "representatives.csv": (rb"cluster,rank,.*,distance\b|atom,.*,weight,cluster\b", ()),
    "atoms.csv": (rb"atom_*,.*(\n0,|\Z)", OF_A_FIT),
    "clusters.png": (rb"\x89PNG", ["atoms.csv"]),
    "report.html": (rb'(?s)\s*<!doctype html>.*?</title>\s<link rel="icon" href="data:,">', ()),
    "runs.csv": (rb"experiment,dataset,.*,method,label,", ()),
    **{f"comparison.{ending}": (b"", ["runs.csv"]) for ending in ("csv", "md", "tex")},
}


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
        with replacing_files(folder, outdated) as stage:
            yield stage


def _check(folder: Path, names: Sequence[str], inputs: list[Any], overwrite: bool) -> None:
    paths = [folder / name for name in names]
    check_outputs(paths, inputs)
    if blocked := next(filter(Path.is_dir, paths), None):
        raise InputError(f"{blocked} is a folder; move it, or choose another ", Option("out"))
    # A link or a pipe is the user's own way to say where a result is to go.
    files = [path for path in paths if path.is_file() and not path.is_symlink()]
    if not overwrite and (own := [path.name for path in files if not _is_ours(path)]):
        text = f"{folder} holds {listing(own)}, which no earlier run seems to have written; "
        remedy = "choose another ", Option("out"), ", or replace such files with "
        raise InputError(text, *remedy, Option("overwrite", True))


def _is_among(path: Path, inputs: list[Any]) -> bool:
    files = (each for each in inputs if isinstance(each, str | Path) and os.path.exists(each))
    return os.path.isfile(path) and any(map(path.samefile, files))


def _is_ours(path: Path) -> bool:
    opening, witnesses = SIGNS[path.name]
    if not path.is_file() or (witnesses and not any(_is_ours(path.parent / n) for n in witnesses)):
        return False
    with path.open("rb") as file:
        fits = re.match(opening, file.read(2**20).replace(b"\r\n", b"\n"))
    return bool(fits) and (path.suffix != ".npz" or _is_a_run_s_model(path))


def _is_a_run_s_model(path: Path) -> bool:
    """Unlike one from `save_model`, which has no extras."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open("model.json") as member:
            document = json.loads(member.read(2**28))
        return document["format"] == FORMAT and bool(document["extras"])
    except Exception:  # Zip and JSON raise all kinds on another file.
        return False
