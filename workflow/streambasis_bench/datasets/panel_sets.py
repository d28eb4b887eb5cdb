"""The catalogue's entries for the panel and for its table of batches.

Their names begin with their experiment's, as in `panel.iris`: it is not prepared as `iris` is.
"""

import csv
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

FAMILIES = ("tables", "shapes", "text", "features", "cells")
PARTS = ("design", "test")
CELLBENCH = (
    "https://raw.githubusercontent.com/LuyiTian/sc_mixology/"
    "7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv"
)
BATCHES = {
    "three-lines": ["sc_celseq2", "sc_dropseq"],
    "five-lines": [f"sc_celseq2_5cl_p{plate}" for plate in (1, 2, 3)],
    "rna-mixtures": ["RNAmix_celseq2", "RNAmix_sortseq"],
}
SHARED_WITH_THE_SUITE = ("files", "reader", "matrix", "labels", "shape", "classes")

Fields = dict[str, Any]  # Of an entry, as the settings would give them.


def panel_entries(others: Mapping[str, Fields]) -> dict[str, Fields]:
    """`others` are the suite's entries, whose files some of these read too."""
    listed = [(row["name"], _listed(row, others)) for row in _rows("panel.csv")]
    named = {"panel": [*listed, *_made_up()], "batches": list(_in_batches())}
    return {
        f"{experiment}.{name}": fields | {"shown_as": name}
        for experiment, entries in named.items()
        for name, fields in entries
    }


def _rows(file: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(Path(__file__).with_name(file).read_text(encoding="utf-8").splitlines())


def _listed(row: Mapping[str, str], others: Mapping[str, Fields]) -> Fields:
    keys = ("family", "part", "folder", "reader", "matrix", "labels")
    fields: Fields = {key: row[key] for key in keys if row[key]}
    if not row["paths"]:
        namesake = others[row["name"]]
        name = namesake.get("source", row["name"])
        shared = {key: value for key, value in others[name].items() if key in SHARED_WITH_THE_SUITE}
        shared |= {"subsample": namesake["subsample"]} if "subsample" in namesake else {}
        return shared | {"folder": others[name].get("folder", name)} | fields
    base = f"https://raw.githubusercontent.com/{row['repository']}/{row['commit']}"
    pinned = zip(row["paths"].split("|"), row["sha256"].split("|"), strict=True)
    return fields | {
        "files": {PurePosixPath(path).name: _file(base, path, sha) for path, sha in pinned},
        "drop": row["drop"].split("|") if row["drop"] else [],
        "shape": [int(row["rows"]), int(row["columns"])],
        "classes": int(row["classes"]) + bool(row["noise"]),
        "has_noise": bool(row["noise"]),
    }


def _made_up() -> Iterator[tuple[str, Fields]]:
    for part, family in product(PARTS, FAMILIES):
        place = {"family": family, "part": part}
        yield f"small-{family}-{part}", place | {"generator": "panel", "parameters": place}


def _in_batches() -> Iterator[tuple[str, Fields]]:
    checksums = {row["file"]: row["sha256"] for row in _rows("cellbench.csv")}
    for name, batches in BATCHES.items():
        names = [f"{batch}.{kind}.csv.gz" for batch in batches for kind in ("count", "metadata")]
        files = {file: _file(CELLBENCH, file, checksums[file]) for file in names}
        reading = {"folder": "cellbench", "reader": "single_cells_in_batches", "family": "cells"}
        yield name, reading | {"files": files}


def _file(base: str, path: str, checksum: str) -> Fields:
    return {"urls": [f"{base}/{quote(path)}"], "checksums": [f"sha256:{checksum}"]}
