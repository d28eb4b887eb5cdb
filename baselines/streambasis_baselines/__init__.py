"""The baselines, one file each."""

from importlib import import_module
from typing import Any

from streambasis_baselines.common.method import Claim, Method, Task

_FILES = {
    "GRASTA": "grasta",
    "GROUSE": "grouse",
    "LRR": "lrr",
    "LRR2": "lrr2",
    "LSR": "lsr",
    "MF": "mf",
    "ORPCA": "orpca",
    "PCP": "pcp",
    "PETRELS": "petrels",
    "RSIM": "rsim",
    "SSC": "ssc",
    "SSCOMP": "ssc_omp",
    "ConvexMF": "cvxmf",
    "EnSC": "ensc",
    "OnlineMF": "online_mf",
}
__all__ = ["Claim", "Method", "Task", *_FILES]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that a file that fails to import stops nothing else.
    if name not in _FILES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_FILES[name]}"), name)
