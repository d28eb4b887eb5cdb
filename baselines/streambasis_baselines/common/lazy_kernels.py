"""Import a package without compiling the Numba kernels that will never be called."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import numba


@contextmanager
def compiled_on_first_use() -> Iterator[None]:
    """Kernels that are declared with signatures get those same signatures, but only when called.

    UMAP and pynndescent declare dozens, which take minutes to compile, and a fit calls a few.
    """
    eager = numba.njit

    def njit(*given: Any, **options: Any) -> Any:
        if not given or inspect.isfunction(given[0]):
            return eager(*given, **options)
        signatures = given[0] if isinstance(given[0], list) else given[:1]
        return lambda function: _deferred(eager(**options)(function), signatures)

    with patch.object(numba, "njit", njit):
        yield


def _deferred(kernel: Any, signatures: Any) -> Any:
    def compile_declared(_: Any) -> Any:
        del kernel.compile
        for signature in signatures:
            kernel.compile(signature)
        kernel.disable_compile()
        return kernel

    kernel.compile = compile_declared  # Numba calls this on meeting types that it has no code for.
    return kernel
