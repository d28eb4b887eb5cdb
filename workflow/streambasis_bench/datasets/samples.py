"""The rows that a run sees. They depend on the data set and the seed, never on the method."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from streambasis_bench.datasets.generators import Samples, data_random, mixture, subspaces

GENERATORS: dict[str, Callable[..., Samples]] = {"subspaces": subspaces, "mixture": mixture}


def generated_shape(generator: str, parameters: Mapping[str, Any]) -> tuple[int, int, int]:
    """Samples, features and classes, without generating them."""
    size = {**(GENERATORS[generator].__kwdefaults__ or {}), **parameters}
    n_samples = size.get("n_samples") or size["n_per_class"] * size["n_classes"]
    return n_samples, size["n_features"], size["n_classes"]


def draw(recipe: Mapping[str, Any], seed: int, root: Path = Path()) -> Samples:
    """Generate the rows, or draw them in random order from a prepared folder under `root`."""
    if "generator" in recipe:
        samples = GENERATORS[recipe["generator"]](seed, **recipe["parameters"])
    else:
        folder = root / recipe["folder"]
        X, y = np.load(folder / "X.npy", mmap_mode="r"), np.load(folder / "y.npy")
        rows = data_random(seed).permutation(len(y))[: recipe["n_samples"]]
        names = json.loads((folder / "classes.json").read_text(encoding="utf-8"))
        samples = Samples(np.asarray(X[rows], dtype=np.float64), y[rows], names)
    if recipe.get("row_length"):
        lengths = np.linalg.norm(samples.X, axis=1, keepdims=True)
        factors = recipe["row_length"] / np.where(lengths > 0, lengths, 1)
        samples = replace(samples, X=samples.X * factors)
    return samples
