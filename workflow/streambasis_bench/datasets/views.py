"""Other views of the same rows, which a method may be given in their place."""

from importlib.util import find_spec

import numpy as np

from streambasis_bench.datasets.generators import Samples

# Every worker imports this file, and most use no view, so each function imports what it needs.

OF_COMPONENTS = ("ten", "unit", "whitened")


class NotInstalled(Exception):
    """A run that needs this view is skipped."""


def leading_components(X: np.ndarray) -> np.ndarray:
    from sklearn.decomposition import PCA

    return PCA(min(50, *X.shape), random_state=0).fit_transform(X)


def of_components(components: np.ndarray, view: str) -> np.ndarray:
    """The first `ten`, or all at `unit` length, or all `whitened` and then at unit length."""
    from sklearn.preprocessing import normalize

    if view == "ten":
        return components[:, :10]
    if view == "unit":
        return normalize(components)
    spreads = components.std(axis=0)
    kept = spreads > 1e-6 * spreads[0]  # One-hot columns depend on each other.
    return normalize(components[:, kept] / spreads[kept])


def without_batch_effects(samples: Samples, view: str, seed: int) -> np.ndarray:
    """Corrected by `harmony`, or `aligned` as `streambasis fit --batch` does it."""
    import pandas as pd

    batches = pd.DataFrame({"batch": samples.forms["batches"].astype(str)})
    X = samples.X.astype(np.float32)  # The precision in which `fit` prepares counts.
    if view == "aligned":
        from streambasis.analysis.io import Data
        from streambasis.analysis.prepare.batches import align_batches

        return align_batches(X, Data(X, annotations=batches, batch="batch"))[1]
    if not find_spec("harmonypy"):
        raise NotInstalled("not installed: pip install harmonypy")
    from harmonypy import run_harmony

    harmony = run_harmony(X, batches, "batch", random_state=seed, verbose=False, ncores=1)
    return np.asarray(harmony.Z_corr)
