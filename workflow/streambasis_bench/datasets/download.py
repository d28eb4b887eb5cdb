"""Get a data set's files into data/downloads, from a mirror or from the publishers.

pooch does not serve: it retries a host that has said 429 without heeding Retry-After, takes one
checksum a file, and has no session for LIBSVM's certificate.
"""

import re
import shutil
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from streambasis.core.atomic import replacing
from streambasis_bench.datasets import web
from streambasis_bench.datasets.entries import Entry, FileEntry
from streambasis_bench.fingerprint import file_digest

DOWNLOADS = Path("data/downloads")
ATTEMPTS = 3  # For a file that arrives damaged. `web` retries a request that fails.
# GitHub limits anonymous downloads, and jsDelivr serves the same files.
ON_GITHUB = re.compile(r"https://raw\.githubusercontent\.com/([^/]+/[^/]+)/([0-9a-f]{40})/(.+)")
SECOND_HOST = r"https://cdn.jsdelivr.net/gh/\1@\2/\3"


class Unavailable(Exception):
    """A file cannot be had, or is not what the catalog says."""


class Postponed(Unavailable):
    """A host limits its requests, so a later run will get further."""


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
            [f"{mirror.rstrip('/')}/{folder}/{file}"] if mirror else _addresses(facts),
            list(facts.checksums),
            facts.reported,
        )
        for file, facts in entry.files.items()
    ]


def _addresses(file: FileEntry) -> list[str]:
    """Only a checksum makes another host safe."""
    on_github = filter(None, map(ON_GITHUB.fullmatch, file.urls if file.checksums else ()))
    return [*file.urls, *(found.expand(SECOND_HOST) for found in on_github)]


def fetch_all(files: Sequence[RemoteFile]) -> None:
    """Those that arrive are kept, so that the next run goes on where this one stops."""
    exhausted: set[str] = set()
    for file in files:
        try:
            _fetch(file, exhausted)
        except Unavailable as error:
            here = sum(map(_is_here, files))
            text = f"{error}; {here} of {len(files)} files are here" if here else str(error)
            if not exhausted & {urlsplit(address).netloc for address in file.addresses}:
                raise Unavailable(text) from None
            advice = "The host limits its requests: run again later, to go on from there"
            raise Postponed(f"{text}. {advice}") from None


def _fetch(file: RemoteFile, exhausted: set[str]) -> None:
    """Keep a sound copy, or else try each address, except on hosts that have had enough."""
    # Without a checksum, only the original can say whether a copy is current.
    trusted = file.checksums or not local_originals(file)
    causes = []
    if trusted and file.path.is_file():
        if not (flaw := _flaw(file.path, file.checksums)):
            return
        causes.append(f"the copy in {file.path.parent}: {flaw}")
    for address in file.addresses:
        host, is_last = urlsplit(address).netloc, address == file.addresses[-1]
        cause = web.TOO_MANY if host in exhausted else _fetch_from(address, file, waits=is_last)
        if not cause:
            return
        if cause == web.TOO_MANY:
            exhausted.add(host)
        causes.append(f"{address}: {cause}")
    raise Unavailable(f"{file.path.name} ({'; '.join(causes) or 'it has no public address'})")


def _fetch_from(address: str, file: RemoteFile, waits: bool) -> str | None:
    """None on success, and otherwise the last cause."""
    for attempt in range(1 if _local_path(address) else ATTEMPTS):
        time.sleep(attempt * web.BACKOFF_SECONDS)
        try:
            with replacing(file.path) as partial:
                _transfer(address, partial, waits)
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


def _transfer(address: str, target: Path, waits: bool) -> None:
    if local := _local_path(address):
        shutil.copyfile(local, target)
        return
    url, _, member = address.partition("#")
    web.save(url, target, waits)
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


def _is_here(file: RemoteFile) -> bool:
    return file.path.is_file() and not _flaw(file.path, file.checksums)


def are_within_reach(files: Sequence[RemoteFile]) -> bool:
    """Whether `fetch_all` is worth another try. Requests may count, so it asks for one file."""
    lacking = [file for file in files if not (local_originals(file) or _is_here(file))]
    if not lacking:
        return True
    return any(web.answers(each) for each in lacking[0].addresses if not _local_path(each))


def local_originals(file: RemoteFile) -> list[Path]:
    return [path for path in map(_local_path, file.addresses) if path and path.is_file()]


def _local_path(address: str) -> Path | None:
    if address.startswith(("http://", "https://")):
        return None
    return Path(address.removeprefix("file://"))
