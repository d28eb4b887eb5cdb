"""How many passes `fit` makes over the data."""

from collections.abc import Iterator

import numpy as np

from streambasis.subspace.state import State

# These two bound the work. Large data get the paper's two epochs.
ENOUGH_ROWS = 20_000
MOST_EPOCHS = 50
SETTLED = 1e-2  # the share of the cleaned rows' length that an epoch may still move
KEPT = 0.25  # of the sums from epoch to epoch, so that the codes of the random start leave them


def epochs(state: State, n_epochs: int | None, n_rows: int) -> Iterator[int]:
    """Make the state ready for each epoch in turn. By default, go on until the basis settles."""
    most = n_epochs or int(np.clip(ENOUGH_ROWS // n_rows, 2, MOST_EPOCHS))
    for epoch in range(most):
        if epoch and not n_epochs:
            state.fade(KEPT)
        state.new_epoch()
        before = state.D.copy()
        yield epoch
        if epoch and not n_epochs and _share_outside(state, before) < SETTLED:
            return


def _share_outside(state: State, basis: np.ndarray) -> float:
    """How much of the cleaned rows VD lies outside the span of an earlier basis."""
    D, A = state.D.astype(np.float64), state.A.astype(np.float64)
    span = np.linalg.qr(basis.T.astype(np.float64)).Q
    outside = D - D @ span @ span.T
    return float(np.sqrt(abs(np.sum(A @ outside * outside)) / (np.sum(A @ D * D) or 1)))
