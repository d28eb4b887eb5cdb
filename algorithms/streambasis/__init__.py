"""Learn a basis from a stream, and cluster with it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from streambasis.analysis.analyzing import Analysis, analyze
    from streambasis.analysis.pipeline import load_pipeline
    from streambasis.convex.online_cvxmf import OnlineConvexMF
    from streambasis.core.model_file import load_model, save_model
    from streambasis.core.spectral import spectral_labels
    from streambasis.neighbors.neighbor_cut import NeighborCut
    from streambasis.subspace.olrsc import OLRSC

__all__ = [
    "OLRSC",
    "Analysis",
    "NeighborCut",
    "OnlineConvexMF",
    "analyze",
    "load_model",
    "load_pipeline",
    "save_model",
    "spectral_labels",
]

# A name is imported when it is first used, so that a command loads only what it runs.
_HOMES = {
    "OLRSC": "subspace.olrsc",
    "Analysis": "analysis.analyzing",
    "NeighborCut": "neighbors.neighbor_cut",
    "OnlineConvexMF": "convex.online_cvxmf",
    "analyze": "analysis.analyzing",
    "load_model": "core.model_file",
    "load_pipeline": "analysis.pipeline",
    "save_model": "core.model_file",
    "spectral_labels": "core.spectral",
}


def __getattr__(name: str) -> Any:
    if name == "tl":
        return import_module("streambasis.tl")
    if name in _HOMES:
        return getattr(import_module(f"streambasis.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__, "tl"})
