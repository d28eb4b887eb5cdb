"""NeighborCut's records as the named values of a model file, and back, with every array checked.

A key is the path of a field, such as `model.view.axes`. So the fields' names are a format, which
docs/model-format.md lists.
"""

from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.core.fading import checked_half_life
from streambasis.core.stored import FLOATS, INTEGERS, Stored
from streambasis.neighbors.graph import Neighbours
from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, COSINE, DISTANCE, Index
from streambasis.neighbors.reduction import Basis
from streambasis.neighbors.reference import Reference
from streambasis.neighbors.sample import Sample
from streambasis.neighbors.settings import Verdict
from streambasis.neighbors.tables import TableEncoding
from streambasis.neighbors.variables import Warp
from streambasis.neighbors.views import View

MAX_LABEL = 2**20  # A stream's numbers can have gaps, and `predict_proba` has a column for each.


def flattened(record: Any, prefix: str) -> dict[str, Any]:
    """A dataclass or a named tuple, and the records within it, as flat values."""
    if is_dataclass(record):
        names = [field.name for field in fields(record)]
    elif not (names := getattr(record, "_fields", [])):
        return {prefix: record}
    values: dict[str, Any] = {}
    for name in names:
        values |= flattened(getattr(record, name), f"{prefix}.{name}")
    return values


def restored_sample(file: Stored) -> Sample:
    basis, width = _basis(file, "sample.basis", file.count("n_features_in_"))
    sample = Sample(
        capacity=file.count("sample.capacity"),
        seed=file.count("sample.seed"),
        dtype=file.of_type("sample.dtype", str),
        is_sparse=file.of_type("sample.is_sparse", bool),
        basis=basis,
        n_seen=file.count("sample.n_seen"),
        bar=file.count("sample.bar"),
        half_life=checked_half_life(file.values["sample.half_life"]),
        least=file.count("sample.least"),
    )
    if is_table := file.has("sample.is_category"):
        sample.is_category = file.array("sample.is_category", (width,), bool)

    def kept_rows(part: Stored, key: str) -> Any:
        n_rows = 0 if file.values.get("model.are_means") else None
        rows = part.array(key, (n_rows, width), sample.dtype, gaps=is_table, or_sparse=True)
        if sparse.issparse(rows) != sample.is_sparse:
            raise ValueError(f"{key} does not agree with sample.is_sparse")
        return rows

    sample.parts = [rows := kept_rows(file.items("sample.parts", 1), "sample.parts.0")]
    indices = file.items("sample.indices", 1)
    sample.indices = [indices.indices("sample.indices.0", rows.shape[:1], sample.n_seen)]
    if file.has("sample.anchors"):
        sample.anchors = anchors = kept_rows(file, "sample.anchors")
        sample.anchor_labels = file.indices("sample.anchor_labels", anchors.shape[:1], MAX_LABEL)
    return sample


def restored_model(file: Stored, sample: Sample) -> Model:
    n_kept, width = sample.parts[0].shape
    table = None if sample.is_category is None else _table_encoding(file, width)
    basis, reduced_width = _basis(file, "model.basis", len(table.columns) if table else width)
    view = restored_view(file, "model.view", reduced_width)
    index = restored_index(file, "model.index", view)
    n = len(index.points)
    return Model(
        table=table,
        basis=basis,
        view=view,
        index=index,
        neighbours=Neighbours(
            file.indices("model.neighbours.rows", (n, "neighbours"), n),
            file.array("model.neighbours.squares", (n, "neighbours"), *FLOATS),
        ),
        nodes=file.indices("model.nodes", (n_kept,), n),
        copies=file.indices("model.copies", (n,), sample.n_seen + 1),
        verdict=Verdict(*(file.values[f"model.verdict.{name}"] for name in Verdict._fields)),
        labels=file.indices("model.labels", (n,), MAX_LABEL + n),
        candidate=file.of_type("model.candidate", str),
        cut=file.of_type("model.cut", Real),
        reference=_reference(file, table),
        are_means=file.of_type("model.are_means", bool),
        levels=file.array("model.levels", (None, 2), *FLOATS) if file.has("model.levels") else None,
    )


def restored_view(file: Stored, prefix: str, width: int) -> View:
    """The view of rows that have `width` coordinates."""
    if (metric := file.values[f"{prefix}.metric"]) not in (DISTANCE, COSINE, ABSOLUTE_COSINE):
        raise ValueError(f"{prefix}.metric is {metric!r}")
    warp = None
    if file.has(f"{prefix}.warp.columns"):
        warp = Warp(
            file.indices(f"{prefix}.warp.columns", ("skewed",), width),
            file.array(f"{prefix}.warp.origin", ("skewed",), *FLOATS),
            file.array(f"{prefix}.warp.offset", ("skewed",), *FLOATS),
        )
    return View(
        name=file.of_type(f"{prefix}.name", str),
        metric=metric,
        unit=file.of_type(f"{prefix}.unit", bool),
        centre=file.array(f"{prefix}.centre", (width,), *FLOATS),
        axes=_axes(file, f"{prefix}.axes", width),
        warp=warp,
        grain=file.number(f"{prefix}.grain"),
    )


def restored_index(file: Stored, prefix: str, view: View) -> Index:
    """The index of points in this view."""
    points = file.array(f"{prefix}.points", (None, view.axes.shape[1]), np.float32)
    n, width = points.shape
    rows = file.indices(f"{prefix}.rows", (n,), n)
    centres = file.array(f"{prefix}.centres", ("cells", width), np.float32)
    starts = file.indices(f"{prefix}.starts", (len(centres) + 1 if len(centres) else None,), n + 1)
    if starts[0] or starts[-1] != n or np.diff(starts).min() < 1:
        raise ValueError(f"{prefix}.starts does not divide the points into cells")
    return Index(points, rows, starts, centres, view.metric)


def _table_encoding(file: Stored, width: int) -> TableEncoding:
    return TableEncoding(
        file.indices("model.table.columns", ("encoded",), width),
        file.array("model.table.values", ("encoded",), *FLOATS),
        file.array("model.table.spreads", ("encoded",), *FLOATS),
        file.array("model.table.donors", ("donors", width), *FLOATS),
        file.array("model.table.has_value", ("donors", width), bool),
    )


def _reference(file: Stored, table: TableEncoding | None) -> Reference:
    basis, width = _basis(file, "model.reference.basis", file.count("n_features_in_"))
    width = len(table.columns) if table else width
    centre = spread = None
    if file.has("model.reference.centre"):
        centre = file.array("model.reference.centre", (width,), *FLOATS)
        spread = file.array("model.reference.spread", (width,), *FLOATS)
    means = file.array("model.reference.means", (None, width), *FLOATS, or_sparse=True)
    sizes = file.array("model.reference.sizes", means.shape[:1], *INTEGERS)
    usual = file.array("model.reference.usual", (3,), *FLOATS)
    return Reference(basis, centre, spread, means, sizes, usual)


def _basis(file: Stored, prefix: str, width: int) -> tuple[Basis, int]:
    """The basis for rows of this width, and the width that it gives them."""
    columns = axes = None
    if file.has(f"{prefix}.columns"):
        columns = file.indices(f"{prefix}.columns", (None,), width)
        width = len(columns)
    if file.has(f"{prefix}.axes"):
        axes = _axes(file, f"{prefix}.axes", width)
        width = axes.shape[1]
    return Basis(columns, axes), width


def _axes(file: Stored, key: str, width: int) -> Any:
    """They keep their layout in memory, since with another a product would round differently."""
    file.array(key, (width, None), *FLOATS, or_sparse=True)
    return file.values[key]
