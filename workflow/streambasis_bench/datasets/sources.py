"""Which source a data set comes from, and whether what was made of that source is current."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from streambasis_bench.datasets import download
from streambasis_bench.fingerprint import code_digest, file_digest

Catalog = Mapping[str, Mapping[str, Any]]


def source_of(dataset: str, catalog: Catalog) -> str:
    return catalog[dataset].get("source", dataset)


def is_chosen(dataset: str, chosen: list[str], catalog: Catalog) -> bool:
    """`datasets=mnist` takes in its subsamples, and a data set goes with its stand-in."""
    source = source_of(dataset, catalog)
    stands_for = {name for name, entry in catalog.items() if entry.get("stand_in") == source}
    names = {dataset, source, catalog[source].get("stand_in"), *stands_for}
    return not chosen or bool(names & set(chosen))


def likely_shape(dataset: str, catalog: Catalog, mirror: str | None) -> tuple[int, int]:
    """A guess for estimates: the declared shape, or the stand-in's if a folder lacks the data."""
    source = source_of(dataset, catalog)
    folder = catalog[source].get("folder", source)
    files = [Path(mirror or "", folder, file) for file in catalog[source].get("files", ())]
    if mirror and "://" not in mirror and not all(file.exists() for file in files):
        source = catalog[source].get("stand_in", source)
    n_samples, n_features = catalog[source].get("shape", (None, None))
    return n_samples or 1000, catalog[dataset].get("components") or n_features or 100


def request_for(source: str, catalog: Catalog) -> dict[str, Any]:
    """What `prepare` is asked for. It does not depend on the scale, the filters or the mirror."""
    tried = [source, *filter(None, [catalog[source].get("stand_in")])]
    return {
        "sources": [[name, catalog[name]] for name in tried],
        "datasets": {
            name: {key: entry[key] for key in ("log_counts", "components") if key in entry}
            for name, entry in catalog.items()
            if source_of(name, catalog) == source
        },
        "code": code_digest("streambasis_bench.datasets.prepare"),
    }


def is_current(status_file: Path, catalog: Catalog, mirror: str | None) -> bool:
    """False if a file has changed or gone, or if what was missing may now be had."""
    try:
        status = json.loads(status_file.read_text(encoding="utf-8"))
        if any(file_digest(Path(path)) != known for path, known in status["files"].items()):
            return False
    except (OSError, ValueError):
        return False
    return not any(_is_within_reach(name, catalog[name], mirror) for name in status["missing"])


def _is_within_reach(name: str, entry: Mapping[str, Any], mirror: str | None) -> bool:
    if "path" in entry:
        return Path(entry["path"]).exists()
    return all(map(download.is_within_reach, download.remote_files(name, entry, mirror)))
