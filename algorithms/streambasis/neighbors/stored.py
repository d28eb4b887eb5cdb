"""NeighborCut's records as the named values of a model file, and back, with every array checked.

The keys are a format, listed in docs/model-format.md. They stay when a field is renamed.
"""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.neighbors.graph import Neighbours
from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, COSINE, DISTANCE, Index
from streambasis.neighbors.reduction import Basis
from streambasis.neighbors.reference import Reference
from streambasis.neighbors.sample import Sample
from streambasis.neighbors.settings import CUT, MIXTURE, Verdict
from streambasis.neighbors.tables import Table
from streambasis.neighbors.variables import Warp
from streambasis.neighbors.views import View

# Each record's keys, in the order of its fields.
KEYS: dict[type, str] = {
    Sample: "capacity seed dtype is_sparse basis n_seen bar parts indices anchors anchor_labels "
    "is_category",
    Model: "table basis view index neighbours nodes verdict labels candidate cut reference "
    "other_counts",
    Table: "columns values spreads donors has_value",
    Basis: "columns axes",
    View: "name metric unit centre axes warp grain",
    Warp: "columns origin offset",
    Index: "points rows starts centres metric",
    Neighbours: "rows squares",
    Verdict: "chance chance_gap clear deep",
    Reference: "basis centre spread means sizes usual",
}
_RECORDS = {kind.__name__.lower(): kind for kind in KEYS}


def flattened(sample: Sample, model: Model | None) -> dict[str, Any]:
    return _flattened(sample, "sample") | (_flattened(model, "model") if model else {})


def _flattened(record: Any, prefix: str) -> dict[str, Any]:
    if type(record) not in KEYS:
        return {prefix: record}
    parts = [getattr(record, f.name) for f in fields(record)] if is_dataclass(record) else record
    values: dict[str, Any] = {}
    for key, part in zip(KEYS[type(record)].split(), parts, strict=True):
        values |= _flattened(part, f"{prefix}.{key}")
    return values


def _gathered(prefix: str, values: Mapping[str, Any]) -> Any:
    kind = _RECORDS.get(prefix.rpartition(".")[2])
    if kind is None or prefix in values:
        return values[prefix]
    return kind(*(_gathered(f"{prefix}.{key}", values) for key in KEYS[kind].split()))


def _upgraded(values: Mapping[str, Any]) -> Mapping[str, Any]:
    """Release f03ccc6 knew no tables and no tree, and cut any data that showed clusters."""
    added: dict[str, Any] = {"sample.is_category": None}
    if (clear := values.get("model.clear")) is not None:
        absent = "model.table", "model.view.warp", "model.reference", "model.other_counts"
        added |= dict.fromkeys(absent)
        added |= _flattened(Verdict(values["model.chance"], 1e9, clear, clear), "model.verdict")
        added |= {"model.candidate": CUT if clear else MIXTURE, "model.view.grain": 0.0}
    return {**added, **values}


def restored(values: Mapping[str, Any], n_features: int) -> tuple[Sample, Model | None]:
    values = _upgraded(values)
    sample = _gathered("sample", values)
    width = _width_after(sample.basis, n_features, "sample.basis")
    (rows,), (indices,) = sample.parts, sample.indices
    if has_gaps := sample.is_category is not None:
        _check("sample.is_category", sample.is_category, "b", (width,))
    _check("sample.parts", np.nan_to_num(rows) if has_gaps else rows, "f", (None, width))
    _check("sample.indices", indices, "i", (rows.shape[0],), sample.n_seen)
    if sparse.issparse(rows) != sample.is_sparse or rows.dtype != sample.dtype:
        raise ValueError("sample.parts is not of the sample's type")
    if sample.anchors is not None:
        anchors = np.nan_to_num(sample.anchors) if has_gaps else sample.anchors
        _check("sample.anchors", anchors, "f", (None, width))
        _check("sample.anchor_labels", sample.anchor_labels, "i", sample.anchors.shape[:1], 2**20)
    if "model.labels" not in values:
        return sample, None
    model = _gathered("model", values)
    if table := model.table:
        _check("model.table.columns", table.columns, "i", (None,), width)
        _check("model.table.values", table.values, "f", table.columns.shape)
        _check("model.table.spreads", table.spreads, "f", table.columns.shape)
        _check("model.table.donors", table.donors, "f", (None, width))
        _check("model.table.has_value", table.has_value, "b", table.donors.shape)
        width = len(table.columns)
    if reference := model.reference:
        own = width if table else _width_after(reference.basis, n_features, "model.reference.basis")
        _check_reference(reference, own)
    _check_model(model, len(indices), _width_after(model.basis, width, "model.basis"))
    return sample, model


def _check_reference(reference: Reference, width: int) -> None:
    _check("model.reference.sizes", reference.sizes, "i", (None,))
    _check("model.reference.means", reference.means, "f", (len(reference.sizes), width))
    _check("model.reference.usual", reference.usual, "f", (3,))
    if reference.centre is not None:
        _check("model.reference.centre", reference.centre, "f", (width,))
        _check("model.reference.spread", reference.spread, "f", (width,))


def _check_model(model: Model, n_kept: int, width: int) -> None:
    view, index, n = model.view, model.index, len(model.labels)
    _check("model.view.centre", view.centre, "f", (width,))
    _check("model.view.axes", view.axes, "f", (width, None))
    if view.warp:
        _check("model.view.warp.columns", view.warp.columns, "i", (None,), width)
        _check("model.view.warp.origin", view.warp.origin, "f", view.warp.columns.shape)
        _check("model.view.warp.offset", view.warp.offset, "f", view.warp.columns.shape)
    _check("model.index.points", index.points, "f", (n, view.axes.shape[1]))
    _check("model.index.centres", index.centres, "f", (None, view.axes.shape[1]))
    _check("model.index.rows", index.rows, "i", (n,), n)
    n_starts = len(index.centres) + 1 if len(index.centres) else None
    _check("model.index.starts", index.starts, "i", (n_starts,), n + 1)
    _check("model.neighbours.rows", model.neighbours.rows, "i", (n, None), n)
    _check("model.neighbours.squares", model.neighbours.squares, "f", model.neighbours.rows.shape)
    _check("model.nodes", model.nodes, "i", (n_kept,), n)
    _check("model.labels", model.labels, "i", (n,), 2**20 + n)
    if index.starts[0] or index.starts[-1] != n or np.diff(index.starts).min() < 1:
        raise ValueError("model.index.starts does not divide the points into cells")
    if {index.points.dtype.name, index.centres.dtype.name} != {"float32"}:
        raise ValueError("model.index is not in float32")
    if view.metric != index.metric or view.metric not in (DISTANCE, COSINE, ABSOLUTE_COSINE):
        raise ValueError(f"model.view.metric is {view.metric!r}")


def _width_after(basis: Basis, width: int, name: str) -> int:
    if basis.columns is not None:
        _check(f"{name}.columns", basis.columns, "i", (None,), width)
        width = len(basis.columns)
    if basis.axes is not None:
        _check(f"{name}.axes", basis.axes, "f", (width, None))
        width = basis.axes.shape[1]
    return width


def _check(name: str, array: Any, kind: str, shape: tuple, below: int | None = None) -> None:
    """None in `shape` stands for any length. Whole numbers lie from 0 to `below`, exclusive."""
    found = getattr(array, "shape", ())
    if len(found) != len(shape) or any(
        b not in (None, a) for a, b in zip(found, shape, strict=True)
    ):
        raise ValueError(f"{name} has shape {found}, where {shape} is needed")
    values = array.data if sparse.issparse(array) else array
    if array.dtype.kind != kind or not np.isfinite(values).all():
        raise ValueError(f"{name} does not hold finite numbers of the right type")
    if below is not None and values.size and not 0 <= values.min() <= values.max() < below:
        raise ValueError(f"{name} holds numbers outside 0 to {below - 1}")
