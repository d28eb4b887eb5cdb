"""Many steps, or many codings, in a row: the batches' sizes, the threads, and one warning."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from streambasis.core.checks import chunk_rows, dense_rows, unit_rows
from streambasis.core.threads import Map, threaded_map
from streambasis.subspace.coding import code, make_coder
from streambasis.subspace.rounds import Rule
from streambasis.subspace.state import Computed, State


class Algorithm(NamedTuple):
    """A method's settings and plain functions, as in `streambasis.subspace.step`."""

    settings: Any
    step: Callable[..., Computed]
    step_each: Callable[..., Computed]
    representation: Callable[[State, np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]
    with_M: bool


@dataclass
class Pass:
    """A context in which to take steps."""

    state: State
    algorithm: Algorithm
    batch_size: int
    after_step: Callable[[], Any] | None = None
    _run: Map = field(default=map, init=False)
    _excess: float = field(default=0.0, init=False)

    @property
    def is_per_sample(self) -> bool:
        return self.batch_size == 1 and not self.algorithm.settings.exact

    def next_size(self, available: int) -> int:
        """How many rows the next call of `step` should get."""
        if self.is_per_sample:
            return 1 if self.after_step else min(available, chunk_rows(self.state.D.shape[1]))
        if self.algorithm.settings.exact:
            return self.batch_size
        # The sweep needs many early steps to turn the random start into a basis.
        return min(self.batch_size, max(self.state.n_seen // 8, 1))

    def step(self, *batch: np.ndarray) -> Computed:
        state, algorithm = self.state, self.algorithm
        if self.is_per_sample:
            computed = algorithm.step_each(state, algorithm.settings, *batch)
        else:
            computed = algorithm.step(state, algorithm.settings, *batch, run=self._run)
        self._excess = max(self._excess, computed.excess)
        if self.after_step:
            self.after_step()
        return computed

    def __enter__(self) -> Self:
        self._threads = ExitStack()
        self._run = self._threads.enter_context(threaded_map())
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._threads.close()
        if isinstance(error, np.linalg.LinAlgError):
            raise ValueError(
                "The basis became singular: the data's scale is too large for the lambdas. "
                "Use normalize=True, or rescale the data."
            ) from error
        if error is None:
            _warn_if_unsettled(self._excess, self.algorithm.settings.coding)


def code_blocks(
    D: np.ndarray, rule: Rule, normalize: bool, blocks: Iterable[Any]
) -> Iterator[np.ndarray]:
    """The codes of each block of rows under the basis D."""
    coder, worst = make_coder(np.require(D, requirements="W"), rule.ridge), 0.0
    for block in blocks:
        Z = dense_rows(block, dtype=D.dtype)
        with threaded_map() as run:
            V, _, excess = code(unit_rows(Z) if normalize else Z, coder, rule, run)
        worst = max(worst, excess)
        yield V
    _warn_if_unsettled(worst, rule)


def _warn_if_unsettled(excess: float, rule: Rule) -> None:
    if excess > 1:
        warnings.warn(
            f"Coding stopped at max_coding_iter={rule.max_rounds} with a last change of "
            f"up to {excess:.3g} times the tolerance.",
            ConvergenceWarning,
            stacklevel=4,
        )
