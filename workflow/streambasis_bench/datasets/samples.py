"""The rows that a run sees. They depend on the data set and the seed, never on the method."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from inspect import signature
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from streambasis_bench.datasets import changing, generators, store, views
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.generators import Samples, data_random
from streambasis_bench.fingerprint.user_files import import_file

GENERATORS: dict[str, Callable[..., Samples | list[Samples]]] = {
    "subspaces": generators.subspaces,
    "mixture": generators.mixture,
    "motions": generators.motions,
    "panel": generators.panel,
    "changing": changing.changing_subspaces,
}


@dataclass(frozen=True)
class Recipe:
    """Either `n_samples` rows (all by default) of a prepared `folder`, or a `generator`.

    A `view` replaces the rows: one of their stored forms, or one of views.py. They are then shifted
    to the `least_entry`, and scaled to `row_length`: each, or with `one_scale` the longest.
    """

    folder: str | None = None
    n_samples: int | None = None
    generator: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict, hash=False)
    row_length: float | None = None
    one_scale: bool = False
    least_entry: float | None = None
    keeps_order: bool = False
    view: str = ""


def generator_named(name: str) -> Callable[..., Any]:
    """One of GENERATORS, or a user's function, which is named as in FILE.py:FUNCTION."""
    file, _, function = name.rpartition(":")
    return getattr(import_file(Path(file).resolve()), function) if file else GENERATORS[name]


def generator_parameters(generator: str) -> dict[str, Any]:
    """Its parameters, with their defaults."""
    _, *parameters = signature(generator_named(generator)).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def generated_shape(generator: str, parameters: Mapping[str, Any]) -> Shape:
    """The size of the data. Only a user's have to be generated for this."""
    if generator not in GENERATORS:
        made = generator_named(generator)(0, **parameters)
        return Shape(len(made.y), made.X.shape[1], len(made.class_names))
    size = {**generator_parameters(generator), **parameters}
    if generator == "motions":
        return Shape(3 * size["n_per_class"], 2 * size["n_frames"], 3, size["n_problems"])
    if generator == "panel":
        return Shape(150, 2, 2) if size["family"] == "shapes" else Shape(150, 120, 3)
    n_samples = size.get("n_samples") or size["n_per_class"] * size["n_classes"]
    return Shape(n_samples, size["n_features"], size["n_classes"])


def draw_problems(recipe: Recipe, seed: int, root: Path = Path()) -> list[Samples]:
    """Each problem of a collection, or the only one of any other data set."""
    if recipe.generator:
        made = generator_named(recipe.generator)(seed, **recipe.parameters)
        problems = made if isinstance(made, list) else [made]
    else:
        random, problems = data_random(seed), []
        for stored in store.load(root / str(recipe.folder), [recipe.view, "batches"]):
            order = np.arange if recipe.keeps_order else random.permutation
            problems.append(stored.take(order(len(stored.y))[: recipe.n_samples]))
    return [_scaled(_viewed(each, recipe, seed), recipe) for each in problems]


def draw(recipe: Recipe, seed: int, root: Path = Path()) -> Samples:
    """Generate the rows, or draw them in random order from a prepared folder under `root`."""
    first, *others = draw_problems(recipe, seed, root)
    if others:
        raise ValueError(f"this is a collection of {1 + len(others)} problems, not one matrix")
    return first


def _viewed(samples: Samples, recipe: Recipe, seed: int) -> Samples:
    if not recipe.view:
        return samples
    if recipe.view in samples.forms:
        return replace(samples, X=samples.forms[recipe.view])
    if recipe.view in views.OF_COMPONENTS:
        components = _components(replace(recipe, view=""), seed)
        return replace(samples, X=views.of_components(components, recipe.view))
    return replace(samples, X=views.without_batch_effects(samples, recipe.view, seed))


@lru_cache(1)  # A method tries its views of one data set in a row.
def _components(recipe: Recipe, seed: int) -> np.ndarray:
    return views.leading_components(draw(recipe, seed).X)


def _scaled(samples: Samples, recipe: Recipe) -> Samples:
    if recipe.least_entry:
        X = samples.X.astype(np.float64)
        samples = replace(samples, X=X - X.min() + recipe.least_entry)
    if not recipe.row_length:
        return samples
    X = samples.X.astype(np.float64)
    lengths = np.sqrt((X * X).sum(axis=1))
    if recipe.one_scale:
        lengths[:] = lengths.max()
    factors = recipe.row_length / np.where(lengths > 0, lengths, 1)
    scaled = sparse.diags_array(factors) @ X if sparse.issparse(X) else X * factors[:, None]
    return replace(samples, X=scaled)
