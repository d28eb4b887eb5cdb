"""The one way in which the project's loops are compiled."""

from collections.abc import Callable
from typing import Any

from numba import njit

# Sums may be reordered and fused, while NaN and infinity keep their meaning.
FAST_SUMS = {"reassoc", "contract", "nsz"}


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator: Numba's `njit` with these options, free of the GIL, and cached if it can be.

    The cache keeps stale code when a called kernel in another file changes, so kernels that call
    each other belong in one file.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:  # no writable folder, so each process compiles for itself
            return njit(nogil=True, **options)(function)

    return decorate
