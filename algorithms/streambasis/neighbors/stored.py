"""NeighborCut's records as the named values of a model file, and back, with every array checked."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from scipy import sparse

from streambasis.neighbors.graph import Neighbours
from streambasis.neighbors.model import Model
from streambasis.neighbors.nearest import ABSOLUTE_COSINE, COSINE, DISTANCE, Index
from streambasis.neighbors.reduction import Basis
from streambasis.neighbors.sample import Sample
from streambasis.neighbors.views import View

_PARTS = {"basis": Basis, "view": View, "index": Index, "neighbours": Neighbours}


def _names(kind: Any) -> list[str]:
    return [each.name for each in fields(kind)] if is_dataclass(kind) else list(kind._fields)


def flattened(record: Any, prefix: str) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name in _names(type(record)):
        key, value = f"{prefix}.{name}", getattr(record, name)
        values |= flattened(value, key) if name in _PARTS else {key: value}
    return values


def _gathered(kind: Any, prefix: str, values: Mapping[str, Any]) -> Any:
    def part(name: str) -> Any:
        key = f"{prefix}.{name}"
        return _gathered(_PARTS[name], key, values) if name in _PARTS else values[key]

    return kind(*map(part, _names(kind)))


def restored(values: Mapping[str, Any], n_features: int) -> tuple[Sample, Model | None]:
    sample = _gathered(Sample, "sample", values)
    width = _width_after(sample.basis, n_features, "sample.basis")
    (rows,), (indices,) = sample.parts, sample.indices
    _check("sample.parts", rows, "f", (None, width))
    _check("sample.indices", indices, "i", (rows.shape[0],), sample.n_seen)
    if sparse.issparse(rows) != sample.is_sparse or rows.dtype != sample.dtype:
        raise ValueError("sample.parts is not of the sample's type")
    if sample.anchors is not None:
        _check("sample.anchors", sample.anchors, "f", (None, width))
        _check("sample.anchor_labels", sample.anchor_labels, "i", sample.anchors.shape[:1], 2**20)
    if "model.labels" not in values:
        return sample, None
    model = _gathered(Model, "model", values)
    _check_model(model, len(indices), _width_after(model.basis, width, "model.basis"))
    return sample, model


def _check_model(model: Model, n_kept: int, width: int) -> None:
    view, index, n = model.view, model.index, len(model.labels)
    _check("model.view.centre", view.centre, "f", (width,))
    _check("model.view.axes", view.axes, "f", (width, None))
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
