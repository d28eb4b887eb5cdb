"""The one way in which the project's loops are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

# Sums may be reordered and fused, while NaN and infinity keep their meaning.
FAST_SUMS = {"reassoc", "contract", "nsz"}


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator: Numba's `njit` with these options, free of the GIL, and cached if it can be.

    A kernel may call those of other files, if it imports them by name.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        # Numba notices a change to the kernel's own file only, but names its cache by this.
        function.__qualname__ += _imported_kernels(function)
        compiled = njit(nogil=True, **options)(function)
        with suppress(RuntimeError):  # No writable folder, so each process compiles for itself.
            compiled._cache = _Cache(function)  # As `cache=True` does with Numba's own class.
        return compiled

    return decorate


class _Cache(FunctionCache):
    """A crash or a full disk can leave a file empty or cut. That must cost only a compilation."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling raises all kinds.
            self.disable()
            with suppress(OSError):
                self.flush()
                self.enable()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def _imported_kernels(function: Callable[..., Any]) -> str:
    """A digest of the files whose kernels the function's module imports, and of theirs in turn."""
    sources = [
        each.py_func.__qualname__ + _source(inspect.getmodule(each.py_func))
        for each in function.__globals__.values()
        if is_jitted(each) and each.py_func.__globals__ is not function.__globals__
    ]
    return "_" + hashlib.sha256("".join(sources).encode()).hexdigest()[:8] if sources else ""


@cache
def _source(module: ModuleType) -> str:
    try:
        return inspect.getsource(module)
    except (OSError, TypeError):  # shipped without its source, so nobody edits it
        return ""
