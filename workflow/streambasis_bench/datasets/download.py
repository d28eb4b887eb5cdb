"""Get a data set's files into data/downloads, from a mirror or from the publishers."""

import shutil
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from streambasis.core.atomic import replacing
from streambasis_bench.datasets import web
from streambasis_bench.datasets.entries import Entry
from streambasis_bench.fingerprint import file_digest

DOWNLOADS = Path("data/downloads")
ATTEMPTS = 3  # For a file that arrives damaged. `web` retries a request that fails.


class Unavailable(Exception):
    """A file cannot be had, or is not what the catalog says."""


@dataclass(frozen=True)
class RemoteFile:
    path: Path
    addresses: list[str]
    checksums: list[str]
    reported: str | None


def remote_files(entry: Entry, mirror: str | None) -> list[RemoteFile]:
    folder = entry.folder or entry.name
    return [
        RemoteFile(
            DOWNLOADS / folder / file,
            [f"{mirror.rstrip('/')}/{folder}/{file}"] if mirror else list(facts.urls),
            list(facts.checksums),
            facts.reported,
        )
        for file, facts in entry.files.items()
    ]


def fetch(file: RemoteFile) -> None:
    """Keep a sound copy, or else try each address in turn."""
    # Without a checksum, only the original can say whether a copy is current.
    trusted = file.checksums or not local_originals(file)
    causes = []
    if trusted and file.path.is_file():
        if not (flaw := _flaw(file.path, file.checksums)):
            return
        causes.append(f"the copy in {file.path.parent}: {flaw}")
    for address in file.addresses:
        if not (cause := _fetch_from(address, file)):
            return
        causes.append(f"{address}: {cause}")
    raise Unavailable(f"{file.path.name} ({'; '.join(causes) or 'it has no public address'})")


def _fetch_from(address: str, file: RemoteFile) -> str | None:
    """None on success, and otherwise the last cause."""
    for attempt in range(1 if _local_path(address) else ATTEMPTS):
        time.sleep(attempt * web.BACKOFF_SECONDS)
        try:
            with replacing(file.path) as partial:
                _transfer(address, partial)
                if flaw := _flaw(partial, file.checksums):
                    raise Unavailable(flaw)
            return None
        except FileNotFoundError:
            return "no such file"
        except web.Refused as error:
            return str(error)
        except (web.BrokenOff, Unavailable, zipfile.BadZipFile, KeyError) as error:
            cause = str(error)
    return cause


def _transfer(address: str, target: Path) -> None:
    if local := _local_path(address):
        shutil.copyfile(local, target)
        return
    url, _, member = address.partition("#")
    web.save(url, target)
    if member:
        with zipfile.ZipFile(target) as archive:
            content = archive.read(member)
        target.write_bytes(content)


def _flaw(path: Path, checksums: list[str]) -> str | None:
    with path.open("rb") as file:
        start = file.read(512).lstrip().lower()
    if start.startswith((b"<!doctype html", b"<html", b"<?xml")):
        return "a web page in place of the data"
    if checksums and not any(matches(path, checksum) for checksum in checksums):
        return f"wrong checksum, sha256:{file_digest(path)}"
    return None if start else "an empty file"


def matches(path: Path, checksum: str) -> bool:
    algorithm, _, expected = checksum.partition(":")
    return file_digest(path, algorithm) == expected


def is_within_reach(file: RemoteFile) -> bool:
    """A quick look, which downloads nothing, at whether `fetch` is worth another try."""
    if local_originals(file) or (file.path.is_file() and not _flaw(file.path, file.checksums)):
        return True
    return any(web.answers(address) for address in file.addresses if not _local_path(address))


def local_originals(file: RemoteFile) -> list[Path]:
    return [path for path in map(_local_path, file.addresses) if path and path.is_file()]


def _local_path(address: str) -> Path | None:
    if address.startswith(("http://", "https://")):
        return None
    return Path(address.removeprefix("file://"))
