"""Learn a basis from a stream, and cluster with it."""

from importlib import import_module
from typing import Any

from streambasis.convex.online_cvxmf import OnlineConvexMF
from streambasis.core.model_file import load_model, save_model
from streambasis.core.spectral import spectral_labels
from streambasis.neighbors.neighbor_cut import NeighborCut
from streambasis.subspace.olrsc import OLRSC

__all__ = [
    "OLRSC",
    "NeighborCut",
    "OnlineConvexMF",
    "load_model",
    "load_pipeline",
    "save_model",
    "spectral_labels",
]


def __getattr__(name: str) -> Any:
    # These two need pandas, which the estimators do without.
    if name == "tl":
        return import_module("streambasis.tl")
    if name == "load_pipeline":
        return import_module("streambasis.pipeline").load_pipeline
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
