"""A cell (experiment, data set, method) spelled out as runs: one per point and seed."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from streambasis_baselines import Task
from streambasis_bench.datasets.samples import Recipe, generated_shape, generator_parameters
from streambasis_bench.datasets.status import Stored
from streambasis_bench.fingerprint import digest
from streambasis_bench.running.discovery import Origin
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.trial import Protocol
from streambasis_bench.settings.records import Axes, Experiment, Tuning


@dataclass(frozen=True)
class Cell:
    """`design` is the experiment as it applies to this data set and method.

    Stored data have a `status`: the file in which preparing them said what came of it.
    `protocol` is a hash of the design and the data, and `code` one of where the method is found.
    """

    experiment: str
    dataset: str
    method: str
    label: str
    batch: bool
    code: str
    protocol: str
    design: Experiment
    tuning: Tuning
    generator: str | None = None
    status: str | None = None
    subsample: int | None = None

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        design, tuning = Experiment.parse(fields["design"]), Tuning.parse(fields["tuning"])
        return cls(**{**fields, "design": design, "tuning": tuning})

    @property
    def max_samples(self) -> int | None:
        of_its_kind = self.design.max_batch_samples if self.batch else None
        return self.design.max_samples.get(self.method, of_its_kind)


@dataclass(frozen=True)
class Job:
    """The cells that one process makes. They share an origin. A description lists several."""

    results: str
    origin: Origin
    limits: Limits
    cells: Sequence[Cell]

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        origin, limits = Origin.parse(fields["origin"]), Limits(**fields["limits"])
        return cls(fields["results"], origin, limits, list(map(Cell.parse, fields["cells"])))


@dataclass(frozen=True)
class Run:
    """`axes` are its values of the experiment's grid and sweep, and `point` of the method's grid.

    In a collection, `task` has the largest sizes.
    """

    cell: Cell
    task: Task
    axes: dict[str, Any]
    point: dict[str, Any]
    recipe: Recipe
    protocol: Protocol

    @property
    def record(self) -> str:
        """Named by its settings and data. The record itself says which code it rests on."""
        key = digest(
            [self.cell.code, asdict(self.task), asdict(self.recipe), asdict(self.protocol)]
        )
        cell = f"{self.cell.experiment}/{self.task.dataset}/{self.cell.method}"
        return f"records/{cell}/seed{self.task.seed}-{key}.npz"

    @property
    def is_past_bound(self) -> bool:
        return self.task.n_samples > (self.cell.max_samples or self.task.n_samples)


def expand(cell: Cell, stored: Stored | None) -> Iterator[Run]:
    """`stored` is None for generated data."""
    design, tuning = cell.design, cell.tuning
    # The fixed setting always runs, so that a tuned cell can be shown beside it.
    own_points = [{}, *_points(tuning.grid)] if tuning.grid else [{}]
    for grid, sweep, point in itertools.product(
        _points(design.grid), _points(design.sweep), own_points
    ):
        settings = {**design.settings, **sweep}
        if stored:
            name, shape = stored.name, stored.shape
            n_samples = min(shape.n_samples, cell.subsample or shape.n_samples)
            recipe = Recipe(folder=stored.folder, n_samples=n_samples)
        else:
            name, generator = cell.dataset, str(cell.generator)
            given = {**design.parameters, **grid}
            defaults = generator_parameters(generator)
            parameters = {key: given.get(key, value) for key, value in defaults.items()}
            shape = generated_shape(generator, parameters)
            n_samples, recipe = shape.n_samples, Recipe(generator=generator, parameters=parameters)
            if design.measure == "ev":
                settings.setdefault("n_components", shape.n_classes * parameters["dimension"])
        own = {key: value for key, value in tuning.settings.items() if key not in sweep} | point
        protocol = Protocol(
            settings, design.labels, design.measure, design.trace, design.atoms, own
        )
        recipe = replace(recipe, row_length=design.row_length)
        for seed in range(_seed_count(cell, n_samples)):
            task = Task(cell.experiment, name, n_samples, shape.n_features, shape.n_classes, seed)
            yield Run(cell, task, grid | sweep, point, recipe, protocol)


def _points(axes: Axes) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _seed_count(cell: Cell, n_samples: int) -> int:
    design = cell.design
    if n_samples > (design.large_above or n_samples):
        return (cell.batch and design.large_batch_seeds) or design.large_seeds or design.seeds
    return (cell.batch and design.batch_seeds) or design.seeds
