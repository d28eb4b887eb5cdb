"""The settings as records. settings.schema.yaml explains each key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:  # It needs YAML, which `streambasis compare` does without.
    from streambasis_bench.datasets.catalog import Catalog

Values = Mapping[str, Any]
Axes = Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class DatasetDesign:
    """Where an experiment treats one data set differently."""

    settings: Values = field(default_factory=dict)
    without: Sequence[str] = ()
    one_scale: bool | None = None


@dataclass(frozen=True)
class Rival:
    """How an experiment runs one of the project's own methods. settings/*.yaml explain the keys."""

    grid: Sequence[Values] = ()
    families: Sequence[str] | None = None
    deterministic: bool = False
    ignores_k: bool = False
    at_once: bool = False


@dataclass(frozen=True)
class Experiment:
    datasets: Sequence[str]
    seeds: int
    series: str = ""
    design_seeds: int | None = None
    batch_seeds: int | None = None
    large_seeds: int | None = None
    large_batch_seeds: int | None = None
    large_above: int | None = None
    row_length: float | None = None
    one_scale: bool = False
    least_entry: float | None = None
    parameters: Values = field(default_factory=dict)
    grid: Axes = field(default_factory=dict)
    sweep: Axes = field(default_factory=dict)
    settings: Values = field(default_factory=dict)
    labels: bool = True
    measure: str | None = None
    trace: bool = False
    atoms: bool = False
    max_samples: Mapping[str, int] = field(default_factory=dict)
    max_batch_samples: int | None = None
    per_dataset: Mapping[str, DatasetDesign] = field(default_factory=dict)
    keeps_order: bool = False
    representations: bool = True
    tracks: Sequence[str] = ()
    views: Sequence[str] = ()
    open_to_all: bool = False
    rivals: Mapping[str, Rival] = field(default_factory=dict)
    most_points: int | None = None
    scenarios: Sequence[str] = ()
    checkpoints: int = 0
    max_rows: int | None = None
    tuned_on: Sequence[str] = ()

    @classmethod
    def parse(cls, fields: Values) -> Self:
        own = {name: DatasetDesign(**each) for name, each in fields.get("per_dataset", {}).items()}
        rivals = {name: Rival(**each) for name, each in fields.get("rivals", {}).items()}
        return cls(**{**fields, "per_dataset": own, "rivals": rivals})

    @property
    def is_table(self) -> bool:
        """Whether it scores labels and nothing else."""
        return self.labels and not (self.measure or self.trace or self.atoms or self.scenarios)

    def on(self, dataset: str) -> DatasetDesign:
        own = self.per_dataset.get(dataset, DatasetDesign())
        one_scale = self.one_scale if own.one_scale is None else own.one_scale
        return DatasetDesign({**self.settings, **own.settings}, own.without, one_scale)

    @property
    def row_scaling(self) -> str:
        """What is done to the rows, in words."""
        steps = [f"shifted to a least entry of {self.least_entry:g}"] if self.least_entry else []
        if self.row_length:
            how = "scaled together so that the longest has" if self.one_scale else "scaled to"
            steps.append(f"{how} length {self.row_length:g}")
        return " and ".join(steps) or "left at their own lengths"


@dataclass(frozen=True)
class Tuning:
    """An entry of `method_settings`: one method's fixed setting, and a grid to try besides."""

    settings: Values = field(default_factory=dict)
    grid: Axes = field(default_factory=dict)
    per_dataset: Mapping[str, "Tuning"] = field(default_factory=dict)

    @classmethod
    def parse(cls, fields: Values) -> Self:
        own = {name: cls(**each) for name, each in fields.get("per_dataset", {}).items()}
        return cls(**{**fields, "per_dataset": own})

    def on(self, dataset: str) -> "Tuning":
        own = self.per_dataset.get(dataset, Tuning())
        return Tuning({**self.settings, **own.settings}, own.grid or self.grid)


@dataclass(frozen=True)
class Clusterer:
    """An entry of `clusterers`: a method without a `Method`."""

    name: str
    estimator: str
    parameters: Values = field(default_factory=dict)
    clusters_parameter: str = "n_clusters"
    experiments: Sequence[str] = ("subspace_clustering",)
    label: str | None = None
    batch: bool = False


@dataclass(frozen=True)
class Filters:
    """An empty filter lets everything through."""

    datasets: Sequence[str] = ()
    methods: Sequence[str] = ()
    experiments: Sequence[str] = ()
    part: Sequence[str] = ()
    target: Sequence[str] = ()  # The tables and figures that are asked for, as in "figures/NAME".

    def given(self) -> dict[str, list[str]]:
        return {key: list(names) for key, names in vars(self).items() if names}


@dataclass(frozen=True)
class SuiteSettings:
    mirror: str | None
    filters: Filters
    seeds: int | None
    strict: bool
    retry: bool
    update: bool
    time_limit: float
    memory_limit: float
    method_files: Sequence[str]
    clusterers: Sequence[Clusterer]
    method_settings: Mapping[str, Tuning]
    catalog: "Catalog"
    scales: Mapping[str, Mapping[str, Experiment]]
    column_order: Sequence[str]
    cost: Mapping[str, Sequence[float]]
