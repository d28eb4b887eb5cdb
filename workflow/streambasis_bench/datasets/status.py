"""Whether what came of preparing a source still stands."""

from pathlib import Path

from streambasis_bench.datasets import download
from streambasis_bench.datasets.catalog import Catalog
from streambasis_bench.datasets.entries import Entry
from streambasis_bench.datasets.store import Status
from streambasis_bench.fingerprint import digest, file_digest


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
    if status.postponed:  # A probe would use up a request.
        return False
    return not any(_is_within_reach(catalog[name], mirror) for name in status.missing)


def _is_within_reach(entry: Entry, mirror: str | None) -> bool:
    if entry.path:
        return Path(entry.path).exists()
    return download.are_within_reach(download.remote_files(entry, mirror))
