"""The data sets of the panel, as panel.csv lists them, and the small ones of `quick`.

They are kept out of the catalogue, where their names could collide with a user's own.
"""

import csv
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.entries import Entry, FileEntry

FAMILIES = ("tables", "shapes", "text", "features", "cells")
PARTS = ("design", "test")


@dataclass(frozen=True)
class PanelSet:
    """Without an `entry` it is made up. With `has_noise`, its first class is not scored."""

    name: str
    family: str
    part: str
    entry: Entry | None = None
    subsample: int | None = None
    has_noise: bool = False


@cache
def panel_sets(scale: str) -> dict[str, PanelSet]:
    if scale == "quick":
        sets = [PanelSet(f"small-{f}-{part}", f, part) for part in PARTS for f in FAMILIES]
    else:
        catalog = Catalog.parse(default_entries())
        lines = Path(__file__).with_name("panel.csv").read_text(encoding="utf-8").splitlines()
        sets = [_parse(row, catalog) for row in csv.DictReader(lines)]
    return {each.name: each for each in sets}


def _parse(row: dict[str, str], catalog: Catalog) -> PanelSet:
    name, family, part = row["name"], row["family"], row["part"]
    if not row["paths"]:  # It has the files of the catalogue's entry of that name.
        source = catalog[catalog.source_of(name)]
        entry = replace(source, reader=row["reader"] or source.reader)
        return PanelSet(name, family, part, entry, catalog[name].subsample)
    base = f"https://raw.githubusercontent.com/{row['repository']}/{row['commit']}"
    files = {
        PurePosixPath(path).name: FileEntry([f"{base}/{quote(path)}"], [f"sha256:{checksum}"])
        for path, checksum in zip(row["paths"].split("|"), row["sha256"].split("|"), strict=True)
    }
    entry = Entry(
        name,
        files=files,
        folder=row["folder"],
        reader=row["reader"] or None,
        matrix=row["matrix"] or None,
        labels=row["labels"] or None,
        drop=row["drop"].split("|") if row["drop"] else (),
        shape=(int(row["rows"]), int(row["columns"])),
        classes=int(row["classes"]) + bool(row["noise"]),
    )
    return PanelSet(name, family, part, entry, has_noise=bool(row["noise"]))
