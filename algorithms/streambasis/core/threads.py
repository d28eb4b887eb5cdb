"""Independent blocks of work on as many threads as BLAS is allowed."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any

from threadpoolctl import ThreadpoolController

Map = Callable[..., Iterator[Any]]
# BLAS's thread count is global: two callers at once, as under Dask, could leave it at 1.
_TAKEN = threading.Lock()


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
    # Other packages load a BLAS built without threads, whose count of 1 is nobody's choice.
    threaded = (each for each in blas.info() if each.get("threading_layer") != "disabled")
    n_threads = min((library["num_threads"] for library in threaded), default=1)
    if n_threads == 1 or not _TAKEN.acquire(blocking=False):
        yield map
        return
    pool = ThreadPoolExecutor(n_threads - 1)
    try:
        with blas.limit(limits=1):
            yield partial(_shared_map, pool)
    finally:
        pool.shutdown(cancel_futures=True)
        _TAKEN.release()


def _shared_map(
    pool: ThreadPoolExecutor, function: Callable[[Any], Any], items: Iterable[Any]
) -> Iterator[Any]:
    """The caller takes jobs too, since a short one is done before a sleeping thread has woken."""
    jobs = {place: (item, pool.submit(function, item)) for place, item in enumerate(items)}
    untried, own = deque(jobs), {}
    for place in range(len(jobs)):
        while untried and not jobs[place][1].done():
            if (other := untried.popleft()) in jobs and jobs[other][1].cancel():
                own[other] = function(jobs[other][0])
        _, future = jobs.pop(place)
        yield own.pop(place) if place in own else future.result()
