"""How long steps report their progress. Nothing is shown unless a caller asks for it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

# A class like tqdm, which the command line sets.
BAR: ContextVar[Callable[..., Any] | None] = ContextVar("bar", default=None)


class _Silent:
    def update(self, steps: int = 1) -> None:
        pass


@contextmanager
def _shown(what: str | None, **settings: Any) -> Iterator[Any]:
    if what is None or (kind := BAR.get()) is None:
        yield _Silent()
        return
    with kind(desc=what, leave=False, disable=None, **settings) as bar:
        yield bar


def progress(what: str | None, total: int | None, unit: str = "rows") -> Any:
    """A bar that shows only on a terminal, and only once the work has taken a second."""
    return _shown(what, total=total, unit=f" {unit}", delay=1)


def busy(what: str) -> Any:
    """Shows, on a terminal, the name of a long step that reports no progress."""
    return _shown(what, bar_format="{desc} ...")
