"""The rows that a run sees. They depend on the data set and the seed, never on the method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from streambasis_bench.datasets import store
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.generators import Samples, data_random, mixture, motions, subspaces

GENERATORS: dict[str, Callable[..., Samples | list[Samples]]] = {
    "subspaces": subspaces,
    "mixture": mixture,
    "motions": motions,
}


@dataclass(frozen=True)
class Recipe:
    """Either `n_samples` rows (all by default) of a prepared `folder`, or a `generator`."""

    folder: str | None = None
    n_samples: int | None = None
    generator: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    row_length: float | None = None


def generator_parameters(generator: str) -> dict[str, Any]:
    """Its parameters, with their defaults."""
    return dict(GENERATORS[generator].__kwdefaults__ or {})


def generated_shape(generator: str, parameters: Mapping[str, Any]) -> Shape:
    """The size of the data, without generating them."""
    size = {**generator_parameters(generator), **parameters}
    if generator == "motions":
        return Shape(3 * size["n_per_class"], 2 * size["n_frames"], 3, size["n_problems"])
    n_samples = size.get("n_samples") or size["n_per_class"] * size["n_classes"]
    return Shape(n_samples, size["n_features"], size["n_classes"])


def draw_problems(recipe: Recipe, seed: int, root: Path = Path()) -> list[Samples]:
    """Each problem of a collection, or the only one of any other data set."""
    if recipe.generator:
        made = GENERATORS[recipe.generator](seed, **recipe.parameters)
        problems = made if isinstance(made, list) else [made]
    else:
        random = data_random(seed)
        problems = []
        for stored in store.load(root / str(recipe.folder)):
            rows = random.permutation(len(stored.y))[: recipe.n_samples]
            problems.append(replace(stored, X=np.asarray(stored.X[rows], float), y=stored.y[rows]))
    return [_scaled(problem, recipe.row_length) for problem in problems]


def draw(recipe: Recipe, seed: int, root: Path = Path()) -> Samples:
    """Generate the rows, or draw them in random order from a prepared folder under `root`."""
    first, *others = draw_problems(recipe, seed, root)
    if others:
        raise ValueError(f"this is a collection of {1 + len(others)} problems, not one matrix")
    return first


def _scaled(samples: Samples, row_length: float | None) -> Samples:
    if not row_length:
        return samples
    lengths = np.linalg.norm(samples.X, axis=1, keepdims=True)
    return replace(samples, X=samples.X * (row_length / np.where(lengths > 0, lengths, 1)))
