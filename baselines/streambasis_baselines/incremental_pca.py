"""Ross, Lim, Lin, Yang. Incremental Learning for Robust Visual Tracking. IJCV 2008.

By scikit-learn, with the paper's forgetting, which scikit-learn leaves out.
"""

from typing import Any, Self

from sklearn.decomposition import IncrementalPCA

from streambasis_baselines.common.method import Method


class FadingPCA(IncrementalPCA):
    """A row counts half after `half_life` later rows. With None, this is `IncrementalPCA`."""

    def __init__(self, n_components: int | None = None, *, half_life: float | None = None) -> None:
        super().__init__(n_components)
        self.half_life = half_life

    def partial_fit(self, X: Any, y: None = None, check_input: bool = True) -> Self:
        """Fade what was learned, and learn from the next rows. y is ignored."""
        if self.half_life and hasattr(self, "components_"):
            fading = 2 ** (-len(X) / self.half_life)
            self.singular_values_ *= fading**0.5
            self.n_samples_seen_ *= fading
        return super().partial_fit(X, y, check_input)


METHOD = Method(
    "incremental-pca",
    lambda task: FadingPCA(),
    ("tracking",),
    label="IncrementalPCA",
)
