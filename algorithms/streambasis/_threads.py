"""Independent blocks of work on as many threads as BLAS is allowed."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

Map = Callable[..., Iterator[Any]]


def blocks(length: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `length`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def threaded_map() -> Iterator[Map]:
    """An ordered `map` that takes over BLAS's threads.

    The work between the products then runs in parallel too, and since each block is computed
    by one thread, the result does not depend on their number.
    """
    blas = _blas()
    n_threads = min((library["num_threads"] for library in blas.info()), default=1)
    if n_threads == 1:
        yield map
        return
    with blas.limit(limits=1), ThreadPoolExecutor(n_threads) as pool:
        yield pool.map
