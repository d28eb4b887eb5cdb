"""A cell (experiment, data set, method) spelled out as runs: one per point and seed."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

from streambasis_baselines import Task
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.samples import Recipe, generated_shape, generator_parameters
from streambasis_bench.datasets.scenarios import Scenario
from streambasis_bench.datasets.store import Stored
from streambasis_bench.fingerprint import digest
from streambasis_bench.running.discovery import Origin
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.trial import Protocol
from streambasis_bench.settings.records import Axes, Experiment

Point = Mapping[str, Any]
FOUND = "found"  # The track in which a method is not told the number of clusters.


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
    design: Experiment
    batch: bool = False
    first_seed: int = 0
    refused_tracks: Sequence[str] = ()  # Those with gaps, if the method takes none.
    relabels: str | None = None
    code: str = ""
    protocol: str = ""
    settings: Point = field(default_factory=dict)  # The method's own.
    # By track, which is "" in an experiment that has none: the points to try besides the default.
    points: Mapping[str, Sequence[Point]] = field(default_factory=lambda: {"": []})
    awaits_choice: bool = False  # The job adds the point that did best on the design part.
    form: str = ""  # Of the rows, if the method takes another than the matrix.
    columns: Mapping[str, str] = field(default_factory=dict)  # Further ones of runs.csv.
    generator: str | None = None
    status: str | None = None
    subsample: int | None = None

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        return cls(**{**fields, "design": Experiment.parse(fields["design"])})

    @property
    def kind(self) -> tuple[str, str]:
        """Cells of one kind need the same kernels."""
        return self.experiment, self.method

    @property
    def max_samples(self) -> int | None:
        of_its_kind = self.design.max_batch_samples if self.batch else None
        return self.design.max_samples.get(self.method, of_its_kind)


@dataclass(frozen=True)
class Job:
    """The cells that one process makes. They share an origin.

    If it `gives_up`, a method that has passed the time limit skips its other runs.
    """

    results: str
    origin: Origin
    limits: Limits
    cells: Sequence[Cell]
    gives_up: bool = False

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        origin, limits = Origin.parse(fields["origin"]), Limits(**fields["limits"])
        return cls(fields["results"], origin, limits, list(map(Cell.parse, fields["cells"])))


@dataclass(frozen=True)
class Run:
    """`axes` are its place in the experiment, and `point` that in the method's grid.

    In a collection, `task` has the largest sizes.
    """

    cell: Cell
    task: Task
    axes: dict[str, Any]
    point: Point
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
    def refusal(self) -> str:
        """Why it is not to be made, if that is known beforehand."""
        if self.task.n_samples > (self.cell.max_samples or self.task.n_samples):
            return f"more than the {self.cell.max_samples} samples that max_samples allows"
        return "it takes no gaps" if self.axes.get("track") in self.cell.refused_tracks else ""


def expand(cell: Cell, stored: Stored | None) -> Iterator[Run]:
    """`stored` is None for generated data."""
    design, rival = cell.design, cell.design.rivals.get(cell.method)
    # The fixed setting always runs, so that a tuned cell can be shown beside it.
    tries = [(track, point) for track, points in cell.points.items() for point in [{}, *points]]
    for grid in points_of(design.grid):
        name, shape, recipe = _data(cell, stored, grid)
        settings = dict(design.settings)
        if design.measure == "ev" and not design.scenarios:
            settings.setdefault("n_components", shape.n_classes * recipe.parameters["dimension"])
        seeds = range(cell.first_seed, cell.first_seed + _seed_count(cell, shape.n_samples))
        places = itertools.product(points_of(design.sweep), design.views or [""], tries, seeds)
        for sweep, view, (track, point), seed in places:
            own = {key: value for key, value in cell.settings.items() if key not in sweep} | {
                **point
            }
            chosen_view = own.pop("view", view) if rival else view
            protocol = Protocol(
                settings | sweep, design.labels, design.measure, design.trace, design.atoms, own
            )
            if design.scenarios:
                scenario = Scenario(track, design.checkpoints, design.max_rows)
                protocol = replace(protocol, scenario=scenario)
            is_told = track != FOUND and not (rival and rival.ignores_k)
            sizes = shape.n_samples, shape.n_features, shape.n_classes if is_told else None
            named = {key: value for key, value in (("track", track), ("view", view)) if value}
            viewed = replace(recipe, view=cell.form or chosen_view.removeprefix("none"))
            task = Task(cell.experiment, name, *sizes, seed)
            yield Run(cell, task, grid | sweep | named, point, viewed, protocol)


def _data(cell: Cell, stored: Stored | None, grid: Point) -> tuple[str, Shape, Recipe]:
    """The name under which the runs appear, the size of what they get, and how it is drawn."""
    kept = ("row_length", "one_scale", "least_entry", "keeps_order")
    recipe = Recipe(**{name: getattr(cell.design, name) for name in kept})
    if stored:
        n_samples = min(stored.shape.n_samples, cell.subsample or stored.shape.n_samples)
        recipe = replace(recipe, folder=stored.folder, n_samples=n_samples)
        return stored.name, replace(stored.shape, n_samples=n_samples), recipe
    generator, given = str(cell.generator), {**cell.design.parameters, **grid}
    defaults = generator_parameters(generator)
    parameters = {key: given.get(key, value) for key, value in defaults.items()}
    recipe = replace(recipe, generator=generator, parameters=parameters)
    return cell.columns["dataset"], generated_shape(generator, parameters), recipe


def points_of(axes: Axes) -> list[dict[str, Any]]:
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _seed_count(cell: Cell, n_samples: int) -> int:
    design = cell.design
    if n_samples > (design.large_above or n_samples):
        return (cell.batch and design.large_batch_seeds) or design.large_seeds or design.seeds
    return (cell.batch and design.batch_seeds) or design.seeds
