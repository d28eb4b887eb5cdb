"""Generated data: that of the two papers, and small stand-ins for Hopkins155 and the panel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, Self

import numpy as np

# For each form of `subspaces`: whether its bases are orthonormal, and the bound of its noise.
FORMS = {"code": (True, 10), "text": (False, 2), "figure": (True, 2)}


@dataclass(frozen=True)
class Samples:
    """Rows, their classes as indices into `class_names`, and the true bases (rows) if known.

    A class of −1 marks noise, which is not scored. `forms` are the same rows as a `table` or as a
    `sparse` matrix, and their `batches`. A stream may also have `bases_at`, which gives the true
    bases at a row's number, and a `switch`: the first row after a sudden change.
    """

    X: Any
    y: np.ndarray
    class_names: Sequence[str]
    bases: np.ndarray | None = None
    name: str = ""  # Within a collection.
    forms: Mapping[str, Any] = field(default_factory=dict)
    bases_at: Callable[[int], np.ndarray] | None = None
    switch: int | None = None

    def take(self, rows: np.ndarray) -> Self:
        """These rows, in this order and in double precision."""
        forms = {
            name: form.iloc[rows].reset_index(drop=True) if name == "table" else form[rows]
            for name, form in self.forms.items()
        }
        return replace(self, X=self.X[rows].astype(float, copy=False), y=self.y[rows], forms=forms)


def data_random(seed: int) -> np.random.Generator:
    """A stream apart from `default_rng(seed)`, lest a method's random start be the true basis."""
    return np.random.default_rng([seed, 1])


def subspaces(
    seed: int,
    *,
    n_features: int = 100,
    n_per_class: int = 1000,
    dimension: int = 5,
    corruption: float = 0.0,
    n_classes: int = 4,
    form: str = "code",
) -> Samples:
    """A union of subspaces, with uniform noise added to a share of all entries.

    `form` "code" is what the authors' program draws: mutually orthogonal orthonormal bases and
    noise in [-10, 10]. "text" is what the paper describes: normal bases and noise in [-2, 2].
    "figure" is what gives the paper's figures: the code's bases with the text's noise.
    """
    rank = n_classes * dimension
    if form not in FORMS:
        raise ValueError(f"form must be one of {', '.join(FORMS)}, not {form!r}")
    is_orthonormal, bound = FORMS[form]
    if rank > n_features:
        raise ValueError(f"{n_classes} subspaces of dimension {dimension} need {rank} features")
    random = data_random(seed)
    bases = random.standard_normal((rank, n_features))
    if is_orthonormal:
        bases = np.linalg.qr(bases.T).Q.T
    y = random.permutation(np.repeat(np.arange(n_classes), n_per_class))
    X = np.empty((len(y), n_features))
    for index, basis in enumerate(np.split(bases, n_classes)):
        X[y == index] = random.standard_normal((n_per_class, dimension)) @ basis
    corrupted = random.random(X.shape) < corruption
    X[corrupted] += random.uniform(-bound, bound, corrupted.sum())
    return Samples(X, y, [f"subspace {index + 1}" for index in range(n_classes)], bases)


def mixture(
    seed: int,
    *,
    n_samples: int = 2500,
    sigma: float = 6.0,
    n_features: int = 10,
    n_classes: int = 5,
) -> Samples:
    """Equally large Gaussians, cut at 3σ in each coordinate, with means uniform in [0, 20]."""
    random = data_random(seed)
    means = random.uniform(0, 20, (n_classes, n_features))
    y = random.permutation(np.arange(n_samples) % n_classes)
    noise = random.standard_normal((n_samples, n_features))
    while (outside := np.abs(noise) > 3).any():
        noise[outside] = random.standard_normal(outside.sum())
    names = [f"component {index + 1}" for index in range(n_classes)]
    return Samples(means[y] + sigma * noise, y, names)


def motions(
    seed: int,
    *,
    n_problems: int = 6,
    n_per_class: int = 40,
    n_frames: int = 15,
    noise: float = 0.002,
) -> list[Samples]:
    """Points on rigid bodies that turn and drift before an orthographic camera.

    A row is one point's image coordinates in every frame, so each body's rows lie in an affine
    subspace of dimension 3. The first of every three sequences has three bodies, the others two.
    """
    from scipy.spatial.transform import Rotation  # Every worker imports this file.

    random = data_random(seed)
    problems = []
    for index in range(n_problems):
        n_bodies = 2 if index % 3 else 3
        y = random.permutation(np.repeat(np.arange(n_bodies), n_per_class))
        X = noise * random.standard_normal((len(y), 2 * n_frames))
        for body in range(n_bodies):
            points = random.uniform(-0.3, 0.3, (n_per_class, 3))
            turns = Rotation.from_rotvec(random.normal(0, 0.05, (n_frames, 3)).cumsum(axis=0))
            drift = random.uniform(-0.3, 0.3, 2) + random.normal(0, 0.02, (n_frames, 2)).cumsum(0)
            X[y == body] += points @ turns.as_matrix()[:, :2].reshape(-1, 3).T + drift.ravel()
        names = [f"body {body + 1}" for body in range(n_bodies)]
        problems.append(Samples(X, y, names, name=f"sequence {index + 1}"))
    return problems


def panel(seed: int, *, family: str = "shapes", part: str = "design") -> Samples:
    """150 rows of one of the panel's families. The seed only orders them, as it does real data."""
    return _of_family(family, int(part == "test")).take(data_random(seed).permutation(150))


@cache
def _of_family(family: str, seed: int) -> Samples:
    from streambasis_bench.datasets.families import as_matrix, made_up

    rows, y = made_up(family, seed)
    X, forms = as_matrix(rows, family)
    return Samples(X, y, [str(each) for each in np.unique(y)], forms=forms)
