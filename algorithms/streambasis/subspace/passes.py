"""Many steps, or many codings, in a row: the batches' sizes, the threads, and one warning."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from streambasis.core.checks import chunk_rows, dense_rows
from streambasis.core.threads import Map, threaded_map
from streambasis.subspace.coding import make_coder
from streambasis.subspace.gaps import code_and_fill, has_gaps
from streambasis.subspace.rounds import Rule
from streambasis.subspace.scale import PROBE_EVERY, Scale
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
    scale: Scale
    algorithm: Callable[[], Algorithm]  # asked for each step, as its threshold follows the scale
    batch_size: int
    half_life: float | None = None
    after_step: Callable[[], Any] | None = None
    _run: Map = field(default=map, init=False)
    _excess: float = field(default=0.0, init=False)

    def __post_init__(self) -> None:
        self._is_exact = self.algorithm().settings.exact
        self._is_per_sample = self.batch_size == 1 and not self._is_exact
        self._kept = 2 ** (-1 / self.half_life) if self.half_life else 1.0

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        """The next rows as the steps take them."""
        return self.scale.measure_and_apply(rows, self._kept)

    def next_size(self, available: int) -> int:
        """How many rows the next call of `step` should get."""
        if self._is_exact:
            return self.batch_size
        if not self._is_per_sample:
            # The sweep needs many steps to turn the random start, or a faded basis, into a new one.
            most = min(self.state.n_seen / 8, (self.half_life or np.inf) / 2, self.batch_size)
            return max(int(most), 1)
        if self.after_step or self.half_life:
            return 1
        if self.scale.follows_data:  # a probe goes alone, as it moves the threshold of the next row
            return min(available, -self.state.n_seen % PROBE_EVERY or 1)
        return min(available, chunk_rows(self.state.D.shape[1]))

    def step(self, *batch: np.ndarray) -> Computed:
        """Learn from some samples, and from their atoms if those are given too."""
        state, algorithm, Z = self.state, self.algorithm(), batch[0]
        is_compiled = self._is_per_sample and not has_gaps(Z)
        if self._is_per_sample and not is_compiled and len(Z) > 1:
            each = [self.step(*(part[[row]] for part in batch)) for row in range(len(Z))]
            V, E, U, excesses = zip(*each, strict=True)
            return Computed(np.vstack(V), np.vstack(E), np.vstack(U), max(excesses))
        probes = slice(-state.n_seen % PROBE_EVERY, None, PROBE_EVERY)
        basis = state.D.copy() if self.scale.follows_data and probes.start < len(Z) else None
        if self.half_life:
            state.fade(self._kept ** len(Z))
        if is_compiled:
            computed = algorithm.step_each(state, algorithm.settings, *batch)
        else:
            computed = algorithm.step(state, algorithm.settings, *batch, run=self._run)
        if basis is not None:
            self.scale.follow_residuals(Z[probes].copy(), computed.V[probes] @ basis, len(basis))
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
                "Leave them at their defaults, use normalize=True, or rescale the data."
            ) from error
        if error is None:
            _warn_if_unsettled(self._excess, self.algorithm().settings.coding)


def code_blocks(
    D: np.ndarray, rule: Rule, scale: Scale, blocks: Iterable[Any]
) -> Iterator[np.ndarray]:
    """The codes of each block of rows under the basis D."""
    D = np.require(D, requirements="W")
    coder, worst = make_coder(D, rule.ridge), 0.0
    for block in blocks:
        Z = scale.apply(dense_rows(block, dtype=D.dtype))
        with threaded_map() as run:
            _, V, _, excess = code_and_fill(Z, D, rule, run, coder)
        worst = max(worst, excess)
        yield V * scale.unit
    _warn_if_unsettled(worst, rule)


def _warn_if_unsettled(excess: float, rule: Rule) -> None:
    if excess > 1:
        warnings.warn(
            f"Coding stopped at max_coding_iter={rule.max_rounds} with a last change of "
            f"up to {excess:.3g} times the tolerance.",
            ConvergenceWarning,
            stacklevel=4,
        )
