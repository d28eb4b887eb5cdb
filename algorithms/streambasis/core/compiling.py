"""The one way in which the project's loops are compiled."""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from types import ModuleType
from typing import Any

from numba import njit
from numba.core import event
from numba.core.caching import FunctionCache
from numba.extending import is_jitted, register_jitable

# Sums may be reordered and fused, while NaN and infinity keep their meaning.
FAST_SUMS = {"reassoc", "contract", "nsz"}
# For a kernel that is handed all its arrays. Without reference counts, and without the NumPy
# functions that Numba would compile along with it, it is ready in a fraction of the time.
NO_ALLOCATION = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}
# A decorator for a part of such kernels in the same file. It is spared a wrapper for Python.
part_of_kernel = register_jitable(**NO_ALLOCATION)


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


@contextmanager
def explaining_waits(say: Callable[[str], None]) -> Iterator[None]:
    """Say once why the work stalls, if a kernel is not in the cache."""

    class Listener(event.Listener):
        has_spoken = False

        def on_start(self, _: event.Event) -> None:
            if not self.has_spoken:
                say("Compiling for this computer. That takes a while, but later runs reuse it.")
            self.has_spoken = True

        def on_end(self, _: event.Event) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield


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
