"""How an online estimator turns codes into clusters, after `fit` and in a stream."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from sklearn.exceptions import NotFittedError

from streambasis.core.encoding import Encoder, encode
from streambasis.core.kmeans import code_metric
from streambasis.core.label_rules import (
    Labeller,
    kmeans_labeller,
    mean_affinity_labeller,
    quadratic_labeller,
)
from streambasis.core.spectral import spectral_labels
from streambasis.core.stored import FLOATS, Stored
from streambasis.core.streaming import Stream

LABELLING_ROWS = 10_000  # `fit` learns its rule from at most this many rows


@dataclass
class Labelling:
    """A way to label, which is an estimator's `assign_labels` or `cluster_on`, and its rule."""

    way: str | None
    n_clusters: int
    seed: int
    fitted: Labeller | None = None  # by `fit`
    recent: Labeller | None = None  # from the reservoir; it can be made again, so is never stored

    def learn(self, codes: np.ndarray, atoms: np.ndarray) -> Labeller:
        if self.way in ("quadratic", "spectral"):
            return quadratic_labeller(codes, self.n_clusters, self.seed)
        metric = code_metric(atoms, "reconstruction" if self.way == "reconstruction" else "codes")
        return kmeans_labeller(codes, metric, self.n_clusters, self.seed)

    def label_rows(self, X: Any, atoms: np.ndarray, encoder: Encoder, stream: Stream) -> np.ndarray:
        """Learn the rule from a sample of X under the final atoms, and label all of X."""
        rows = stream.some_rows(X.shape[0], max(LABELLING_ROWS, 10 * self.n_clusters))
        codes = encode(X, encoder, rows=rows)
        self.fitted = self.learn(codes, atoms)
        if len(rows) == X.shape[0]:
            return self.fitted.assign(codes)
        return encode(X, encoder, self.fitted.assign)

    def label_codes(self, codes: np.ndarray, atoms: np.ndarray) -> np.ndarray:
        self.fitted = self.learn(codes, atoms)
        return self.fitted.assign(codes)

    def label_representation(self, representation: Any, codes: np.ndarray) -> np.ndarray:
        """The spectral step. It has no rule for new rows, so one is fitted to its labels."""
        labels = spectral_labels(representation, self.n_clusters, self.seed)
        self.fitted = mean_affinity_labeller(codes, labels, self.n_clusters)
        return labels

    def following(self, way: str | None, n_clusters: int) -> Self:
        """Itself, unless the settings have changed in mid-stream."""
        if self.fitted or (way, n_clusters) == (self.way, self.n_clusters):
            return self
        return replace(self, way=way, n_clusters=int(n_clusters), recent=None)

    def labeller(self, atoms: np.ndarray, encoder: Encoder, stream: Stream) -> Labeller:
        """`fit`'s rule. In a stream old codes go stale, so it is learned from the reservoir."""
        if self.fitted:
            return self.fitted
        if self.way is None:
            raise ValueError("predict needs a labelling, but this estimator's is set to None.")
        if stream.n_offered < self.n_clusters:
            raise too_few(stream.n_offered, self.n_clusters)
        if not self.recent:
            self.recent = self.learn(encode(stream.reservoir[: stream.n_offered], encoder), atoms)
        return self.recent

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"recent": None}

    def stored(self) -> dict[str, Any]:
        maps, centres = self.fitted or (None, None)
        return {"_maps": maps, "_centres": centres}

    def restore(self, file: Stored, n_atoms: int) -> None:
        if file.has("_maps") or file.has("_centres"):
            is_linear = file.of_type("_maps", np.ndarray).ndim == 2
            shape = (n_atoms, None) if is_linear else (None, n_atoms, n_atoms)
            maps = file.array("_maps", shape, *FLOATS)
            width = maps.shape[1] if is_linear else len(maps)
            self.fitted = Labeller(maps, file.array("_centres", (None, width), *FLOATS))


def too_few(n_samples: int, n_clusters: int) -> NotFittedError:
    return NotFittedError(f"Only {n_samples} samples so far, for n_clusters={n_clusters}.")
