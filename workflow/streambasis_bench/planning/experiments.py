"""The experiments spelled out as table cells, with their protocols and rough costs."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from streambasis_baselines import Method
from streambasis_bench.datasets.catalog import Catalog
from streambasis_bench.datasets.entries import Entry
from streambasis_bench.datasets.samples import generated_shape
from streambasis_bench.datasets.status import Stored, content_digest
from streambasis_bench.fingerprint import digest
from streambasis_bench.running.discovery import Discovery
from streambasis_bench.running.runs import Cell, expand
from streambasis_bench.settings.records import Experiment, Settings, Tuning

# What decides the numbers of a run. Counts of seeds, bounds and addresses do not.
DESIGN_FIELDS = ("settings", "sweep", "labels", "measure", "trace", "atoms")
ENTRY_FIELDS = (
    *("bundled", "generator", "reader", "labels", "drop", "matrix", "transpose"),
    *("subsample", "log_counts", "standardize", "components"),
)
BEYOND_THE_PAPERS = ("benchmarks", "motion", "controls", "sensitivity")
CONTROL_OF_A_CLAIM = ("controls", "orpca-kmeans")  # It shares ORPCA's fits.
PACKAGE = Path(__file__).parents[1]


class Cells:
    def __init__(self, settings: Settings, scale: str, found: Discovery) -> None:
        self.settings, self.experiments, self.found = settings, settings.scales[scale], found
        self._data_identities: dict[str, Any] = {}

    def of(self, method: Method) -> Iterator[Cell]:
        """Those that pass the filters."""
        catalog = self.settings.catalog
        for name in dict.fromkeys(method.experiments):
            for dataset in self.experiments[name].datasets if name in self.experiments else ():
                design = self.design(name, dataset)
                is_left_out = method.name in self.experiments[name].on(dataset).without
                if self.is_chosen(name, dataset, method.name) and not is_left_out:
                    entry = catalog[dataset]
                    yield Cell(
                        *(name, dataset, method.name, method.label or method.name, method.batch),
                        code=self.code(method.name),
                        protocol=self.protocol(name, dataset),
                        design=design,
                        tuning=self.tuning(name, dataset, method.name),
                        generator=entry.generator,
                        status=None if entry.generator else status_file(dataset, catalog),
                        subsample=entry.subsample,
                    )

    def is_chosen(self, experiment: str, dataset: str, method: str | None = None) -> bool:
        filters, catalog = self.settings.filters, self.settings.catalog
        if dataset not in catalog or not catalog.is_chosen(dataset, filters.datasets):
            return False
        if filters.target and experiment in BEYOND_THE_PAPERS:
            in_the_paper = dataset in self.experiments["subspace_clustering"].datasets
            if not (in_the_paper and (experiment, method) == CONTROL_OF_A_CLAIM):
                return False
        is_wanted = method is None or method in (filters.methods or [method])
        return is_wanted and experiment in (filters.experiments or [experiment])

    def design(self, experiment: str, dataset: str) -> Experiment:
        design, entry = self.experiments[experiment], self.settings.catalog[dataset]
        parameters = {**design.parameters, **entry.parameters} if entry.generator else {}
        settings = design.on(dataset).settings
        return replace(
            design, datasets=[], per_dataset={}, settings=settings, parameters=parameters
        )

    def tuning(self, experiment: str, dataset: str, method: str) -> Tuning:
        """A method's grid is for the tables: a figure has axes of its own."""
        tuning = self.settings.method_settings.get(method, Tuning()).on(dataset)
        return tuning if self.experiments[experiment].is_table else Tuning(tuning.settings)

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
        names = (f"{cell.method}.{cell.dataset}", cell.method, "default")
        a, b, c, d, *_ = next(costs[name] for name in names if name in costs)
        tasks = (run.task for run in expand(cell, stored) if not run.is_past_bound)
        sizes = ((task.n_samples, task.n_features) for task in tasks)
        fits = (1e-9 * n * (a * p + b * p * p + c * n + d * n * p) for n, p in sizes)
        return sum(0.2 + shape.n_problems * seconds for seconds in fits)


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
    files = {name: file.checksums or file.reported for name, file in entry.files.items()}
    return identity | ({"files": files} if files else {})
