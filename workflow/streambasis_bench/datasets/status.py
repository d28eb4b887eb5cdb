"""What came of preparing a source, and whether that still stands."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

from streambasis.core.atomic import write_text
from streambasis_bench.datasets import download
from streambasis_bench.datasets.catalog import Catalog
from streambasis_bench.datasets.entries import Entry, Shape
from streambasis_bench.fingerprint import digest, file_digest


@dataclass(frozen=True)
class Stored:
    """A prepared data set. `name` is the stand-in's, if one was used."""

    name: str
    folder: str
    shape: Shape


@dataclass(frozen=True)
class Status:
    """`files` has the hash of all that was read and written, and `missing` the sources not had."""

    datasets: dict[str, Stored] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text(encoding="utf-8"))
        datasets = {
            name: Stored(stored["name"], stored["folder"], Shape(**stored["shape"]))
            for name, stored in fields["datasets"].items()
        }
        return cls(**fields | {"datasets": datasets})

    def write(self, path: Path) -> None:
        write_text(path, json.dumps(asdict(self), indent=1))


def content_digest(path: Path) -> str:
    """Of a file, or of the matrices and lists in a Cell Ranger folder; "" if nothing is there."""
    if path.is_dir():
        # Not of every file: the folder may hold many gigabytes of reads besides.
        patterns = [f"{'*/' * depth}*.{kind}*" for depth in range(4) for kind in ("mtx", "tsv")]
        found = [file for pattern in patterns for file in path.glob(pattern)]
        return digest({str(file): file_digest(file) for file in found if file.is_file()})
    return file_digest(path) if path.is_file() else ""


def is_current(status_file: Path, catalog: Catalog, mirror: str | None) -> bool:
    """False if a file has changed, come or gone, or if what was missing may now be had."""
    try:
        status = Status.read(status_file)
        if any(content_digest(Path(path)) != known for path, known in status.files.items()):
            return False
    except (OSError, ValueError, TypeError, KeyError):
        return False
    return not any(_is_within_reach(catalog[name], mirror) for name in status.missing)


def _is_within_reach(entry: Entry, mirror: str | None) -> bool:
    if entry.path:
        return Path(entry.path).exists()
    return all(map(download.is_within_reach, download.remote_files(entry, mirror)))
