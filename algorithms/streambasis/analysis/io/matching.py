"""Find a model's columns among those of a new file."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.analysis.io.data import Data, InputError, listing, positions
from streambasis.analysis.io.selection import numbered
from streambasis.core.blocks import map_rows
from streambasis.core.notes import Note, Option


def find_columns(data: Data, wanted: Sequence[Any], named: bool) -> list[int | None]:
    """Each wanted column's place, or None. Without names on both sides, go by position."""
    if named and data.named:
        namings = [data.columns, *map(numbered, data.aliases)]
        places = max((_by_name(wanted, names) for names in namings), key=_found)
        if _are_positions(wanted) and data.format in ("h5ad", "zarr", "anndata"):
            text = (
                "The model's features are named 0, 1, 2, ..., so they are matched by position. "
                "The labels are wrong unless this file has them in the same order."
            )
            data.notes.append(Note.warning("by_position", text))
        return places
    if len(wanted) == len(data.columns):
        if named or data.named:
            text = "Columns are matched by position, as the file or the model has no names."
            data.notes.append(Note("by_position", text))
        return list(range(len(wanted)))
    # Numbers identify columns only where the model itself skipped some, such as its classes.
    places = positions(wanted, data.columns)
    if None in places or data.named or int(wanted[-1]) != len(data.columns):
        raise InputError(
            f"the model has {len(wanted):,} features and the file {len(data.columns):,}, with no "
            "names to match them by; see ",
            Option("drop"),
            ", ",
            Option("labels"),
            " and ",
            Option("transpose"),
        )
    return places


def arrange(data: Data, places: list[int | None]) -> Any:
    """The matrix with its columns in these places' order, and zeros where there is none."""
    found = [place for place in places if place is not None]
    if len(unused := data.columns.delete(found)):
        text = f"Left out (not in the model): {listing(unused)}."
        data.notes.append(Note("left_out", text, columns=unused))
    if places == list(range(len(data.columns))):
        return data.X
    targets = [j for j, place in enumerate(places) if place is not None]
    shape = len(data.columns), len(places)
    mover = sparse.csr_array((np.ones(len(found), data.X.dtype), (found, targets)), shape)

    def move(rows: Any) -> Any:
        moved = rows @ mover
        return moved.sorted_indices() if sparse.issparse(moved) else moved

    return map_rows(move, data.X, "Matching columns")


def _by_name(wanted: Sequence[Any], names: Sequence[Any]) -> list[int | None]:
    places = positions(wanted, names)
    if None not in places:
        return places

    def plain(name: Any) -> str:
        """R, scanpy and pandas write one name as HLA.A or HLA-A, and a repeat as A.1 or A-1."""
        return re.sub(r"[-._ ]", ".", str(name).strip().casefold())

    taken = set(places)
    free = [(plain(name), j) for j, name in enumerate(names) if j not in taken]
    lacking = [(plain(wanted[i]), i) for i, place in enumerate(places) if place is None]
    counts, spare = Counter(name for name, _ in free + lacking), dict(free)
    for name, i in lacking:
        if counts[name] == 2:
            places[i] = spare.get(name)
    return places


def _found(places: list[int | None]) -> int:
    return len(places) - places.count(None)


def _are_positions(names: Sequence[Any]) -> bool:
    return any(all(str(n) == str(j) for j, n in enumerate(names, first)) for first in (0, 1))
