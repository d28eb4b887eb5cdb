"""The experiments spelled out as table cells, with their protocols and rough costs."""

import math
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from streambasis_baselines import Method
from streambasis_bench.datasets.catalog import Catalog
from streambasis_bench.datasets.entries import Entry
from streambasis_bench.datasets.samples import generated_shape
from streambasis_bench.datasets.scenarios import AT_ONCE, OWN_ORDER, WITH_GAPS
from streambasis_bench.datasets.status import content_digest
from streambasis_bench.datasets.store import Stored
from streambasis_bench.fingerprint import digest
from streambasis_bench.results.products import runs_behind
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.choice import Choices, best_points, with_choice
from streambasis_bench.running.discovery import Discovery
from streambasis_bench.running.runs import FOUND, Cell, Point, expand, points_of
from streambasis_bench.settings.records import Experiment, Rival, SuiteSettings, Tuning

# What decides the numbers of a run. Counts of seeds, bounds and addresses do not.
DESIGN_FIELDS = (
    "settings",
    "sweep",
    "labels",
    "measure",
    "trace",
    "atoms",
    "keeps_order",
    "one_scale",
    "least_entry",
    "checkpoints",
    "max_rows",
)
ENTRY_FIELDS = (
    *("bundled", "generator", "reader", "labels", "drop", "matrix", "transpose"),
    *("subsample", "log_counts", "standardize", "components", "family", "has_noise", "keeps_gaps"),
)
PACKAGE = Path(__file__).parents[1]
UNREPORTED_SEED = 1000
PLACE_KEYS = ("families", "track")  # In a rival's grid, they say where a block applies.
WIDEST = {"text": 100, "cells": 50}  # Methods get components of these families.
OWN_FORMS = {"tables": "table", "text": "sparse"}


class Cells:
    """Those of one series at one scale. `committed` holds runs from which choices may be taken."""

    def __init__(
        self,
        settings: SuiteSettings,
        scale: str,
        found: Discovery,
        series: str = "",
        committed: Path | None = None,
    ) -> None:
        self.settings, self.scale, self.found, self.committed = settings, scale, found, committed
        self.series = series
        self.experiments = {
            name: design
            for name, design in settings.scales[scale].items()
            if design.series == series
        }
        self._needs = runs_behind(settings.filters.target)
        self._data_identities: dict[str, Any] = {}

    def joined_by(self, method: Method) -> list[str]:
        is_named = method.name in (*self.settings.filters.methods, *self.found.own)
        open_to_all = [name for name, each in self.experiments.items() if each.open_to_all]
        names = dict.fromkeys([*method.experiments, *(open_to_all if is_named else ())])
        return [name for name in names if name in self.experiments]

    def of(self, method: Method) -> Iterator[Cell]:
        """Those that pass the filters."""
        for name in self.joined_by(method):
            experiment = self.experiments[name]
            families = self._rival(name, method.name).families
            for dataset in experiment.datasets:
                is_left_out = method.name in experiment.on(dataset).without
                is_left_out |= families is not None and self._family(name, dataset) not in families
                if not is_left_out and self.is_chosen(name, dataset, method.name):
                    yield self._cell(name, dataset, method)

    def _cell(self, experiment: str, dataset: str, method: Method) -> Cell:
        catalog, name = self.settings.catalog, method.name
        entry, design = catalog[dataset], self.design(experiment, dataset)
        rival = self._rival(experiment, name)
        part = self.part(experiment, dataset)
        seeds = design.design_seeds if part == "design" else None
        design = replace(
            design,
            seeds=1 if rival.deterministic else seeds or design.seeds,
            rivals={name: replace(rival, grid=())} if rival != Rival() else {},
        )
        takes = {"tables": method.takes_tables, "text": method.takes_sparse}
        place = {"family": self._family(experiment, dataset), "part": part} if part else {}
        cell = Cell(
            *(experiment, dataset, name, method.label or name, design),
            batch=method.batch,
            first_seed=UNREPORTED_SEED if dataset in design.tuned_on else 0,
            refused_tracks=[] if method.takes_gaps else self._with_gaps(experiment, dataset),
            relabels=method.relabels,
            code=self.code(name),
            protocol=self.protocol(experiment, dataset),
            settings=self.tuning(experiment, dataset, name).settings,
            points=self._points(experiment, dataset, name),
            form=OWN_FORMS[entry.family] if entry.family and takes.get(entry.family) else "",
            columns={"dataset": entry.title, **place},
            generator=entry.generator,
            status=None if entry.generator else status_file(dataset, catalog),
            subsample=entry.subsample,
        )
        if part != "test" or not any(cell.points.values()):
            return cell
        if self._takes_committed_choice(experiment, name):
            return with_choice(cell, self._committed_choices)
        return replace(cell, points={track: [] for track in cell.points}, awaits_choice=True)

    def is_chosen(self, experiment: str, dataset: str, method: str | None = None) -> bool:
        """One of the design part is chosen too if a point for the test part depends on it."""
        filters, catalog = self.settings.filters, self.settings.catalog
        if dataset not in catalog or experiment not in (filters.experiments or [experiment]):
            return False
        if method and method not in (filters.methods or [method]):
            return False
        if filters.target and not self._is_needed(experiment, method):
            return False
        if self._passes(dataset):
            return True
        if (
            not method
            or experiment not in self.experiments
            or self.part(experiment, dataset) != "design"
        ):
            return False
        return (
            (experiment, self._family(experiment, dataset)) in self._tested
            and any(self._points(experiment, dataset, method).values())
            and not self._takes_committed_choice(experiment, method)
        )

    def _is_needed(self, experiment: str, method: str | None) -> bool:
        if experiment not in self._needs:
            return False
        return not method or method in (self._needs[experiment] or [method])

    def _passes(self, dataset: str) -> bool:
        filters, catalog = self.settings.filters, self.settings.catalog
        part = catalog[dataset].part
        is_in_part = not filters.part or part in filters.part
        return is_in_part and catalog.is_chosen(dataset, filters.datasets)

    def part(self, experiment: str, dataset: str) -> str | None:
        """Points are chosen on the "design" part, and taken to the "test" part."""
        if tuned_on := self.experiments[experiment].tuned_on:
            return "design" if dataset in tuned_on else "test"
        return self.settings.catalog[dataset].part

    def _family(self, experiment: str, dataset: str) -> str:
        """The data sets of a family share their choice of a point."""
        return self.settings.catalog[dataset].family or experiment

    def _tracks(self, experiment: str, dataset: str, method: str) -> list[str]:
        """A stream's scenarios are its tracks."""
        design, entry = self.experiments[experiment], self.settings.catalog[dataset]
        if design.scenarios and design.labels and entry.keeps_order:
            return [OWN_ORDER]
        fits_too = self._rival(experiment, method).at_once and dataset not in design.tuned_on
        left_out = [AT_ONCE] * (not fits_too) + [FOUND] * (not self.found.methods[method].finds_k)
        return [each for each in design.scenarios or design.tracks if each not in left_out] or [""]

    def _with_gaps(self, experiment: str, dataset: str) -> list[str]:
        catalog, scenarios = self.settings.catalog, self.experiments[experiment].scenarios
        if catalog[catalog.source_of(dataset)].keeps_gaps:
            return [*scenarios, OWN_ORDER]
        return [WITH_GAPS] if scenarios else []

    @cached_property
    def _tested(self) -> set[tuple[str, str]]:
        """The experiments and families in which a data set of the test part is chosen."""
        return {
            (name, self._family(name, dataset))
            for name, design in self.experiments.items()
            for dataset in design.datasets
            if self.part(name, dataset) == "test" and self._passes(dataset)
        }

    def _rival(self, experiment: str, method: str) -> Rival:
        """A user's method takes a rival's name, but not its grid."""
        rivals = {} if method in self.found.replaced else self.experiments[experiment].rivals
        return rivals.get(method, Rival())

    def _takes_committed_choice(self, experiment: str, method: str) -> bool:
        is_rival = self._rival(experiment, method) != Rival()
        is_as_committed = is_rival and method not in self.settings.method_settings
        return is_as_committed and bool(self.committed) and "test" in self.settings.filters.part

    @cached_property
    def _committed_choices(self) -> Choices:
        assert self.committed
        return best_points(read_runs(self.committed))

    def _points(self, experiment: str, dataset: str, method: str) -> dict[str, list[Point]]:
        """By track: the user's grid for this method, or else the experiment's."""
        design, grid = self.experiments[experiment], self.tuning(experiment, dataset, method).grid
        tracks = self._tracks(experiment, dataset, method)
        if grid:
            return {track: [*points_of(grid)] for track in tracks}
        rival, family = self._rival(experiment, method), self._family(experiment, dataset)
        return {
            track: _rival_points(rival, family, track)[: design.most_points] for track in tracks
        }

    def design(self, experiment: str, dataset: str) -> Experiment:
        design, entry = self.experiments[experiment], self.settings.catalog[dataset]
        parameters = {**design.parameters, **entry.parameters} if entry.generator else {}
        own = design.on(dataset)
        design = replace(design, settings=own.settings, one_scale=bool(own.one_scale))
        design = replace(design, keeps_order=design.keeps_order or entry.keeps_order)
        return replace(design, datasets=[], per_dataset={}, parameters=parameters)

    def tuning(self, experiment: str, dataset: str, method: str) -> Tuning:
        """A method's grid is for the tables and streams: a figure has axes of its own."""
        tuning = self.settings.method_settings.get(method, Tuning()).on(dataset)
        design = self.experiments[experiment]
        return tuning if design.is_table or design.scenarios else Tuning(tuning.settings)

    def code(self, method: str) -> str:
        """With the package's place, since a record of another copy checks that copy's files."""
        place = PACKAGE.relative_to(Path.cwd()) if PACKAGE.is_relative_to(Path.cwd()) else PACKAGE
        return digest([asdict(self.found.origins[method]), str(place)])

    def protocol(self, experiment: str, dataset: str) -> str:
        """Equal for two runs only if they were given the same data in the same way."""
        design, catalog = self.design(experiment, dataset), self.settings.catalog
        if dataset not in self._data_identities:
            names = dict.fromkeys([dataset, catalog.source_of(dataset)])
            self._data_identities[dataset] = [_identity(catalog[name]) for name in names]
        fields = _given(design, (*DESIGN_FIELDS, "parameters", "grid"))
        return digest([fields, float(design.row_length or 0), self._data_identities[dataset]])

    def seconds(self, cell: Cell) -> float:
        """A rough estimate from the declared shape, made before the data are at hand."""
        if cell.generator:
            stored, shape = None, generated_shape(cell.generator, cell.design.parameters)
        else:
            shape = self.settings.catalog.likely_shape(cell.dataset, self.settings.mirror)
            stored = Stored(cell.dataset, "", shape)
        costs = self.settings.cost
        places = (f"{cell.method}.{place}" for place in (cell.dataset, cell.experiment))
        names = (*places, cell.method, "default")
        a, b, c, d, *_ = next(costs[name] for name in names if name in costs)
        tasks = (run.task for run in expand(cell, stored) if not run.refusal)
        widest = WIDEST.get(cell.columns.get("family", ""), math.inf)
        sizes = ((task.n_samples, min(task.n_features, widest)) for task in tasks)
        fits = (1e-9 * n * (a * p + b * p * p + c * n + d * n * p) for n, p in sizes)
        return sum(0.2 + shape.n_problems * seconds for seconds in fits)


def _rival_points(rival: Rival, family: str, track: str) -> list[Point]:
    return [
        point
        for block in rival.grid
        if family in block.get("families", [family]) and track == block.get("track", track)
        for point in points_of({key: block[key] for key in block if key not in PLACE_KEYS})
    ]


def status_file(dataset: str, catalog: Catalog) -> str:
    source = catalog.source_of(dataset)
    return f"data/status/{source}-{digest(catalog.request(source).to_json())}.json"


def _given(record: Any, names: tuple[str, ...]) -> dict[str, Any]:
    """Without the empty fields, so that a new optional one leaves the hashes as they are."""
    return {name: value for name in names if (value := getattr(record, name))}


def _identity(entry: Entry) -> dict[str, Any]:
    identity = _given(entry, ENTRY_FIELDS)
    if entry.path:  # `labels` names a column or a file.
        identity["content"] = [content_digest(Path(n)) for n in (entry.path, entry.labels) if n]
    if file := (entry.generator or "").rpartition(":")[0]:
        identity["content"] = [content_digest(Path(file))]
    files = {name: file.checksums or file.reported for name, file in entry.files.items()}
    return identity | ({"files": files} if files else {})
