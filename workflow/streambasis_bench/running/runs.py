"""A cell (experiment, data set, method) spelled out as runs: one per grid point and seed."""

import itertools
import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict, astuple, dataclass
from pathlib import Path
from typing import Any

from streambasis_baselines import Task
from streambasis_bench.datasets.samples import GENERATORS, generated_shape
from streambasis_bench.fingerprint import digest
from streambasis_bench.running.trial import Protocol


@dataclass(frozen=True)
class Cell:
    """`design` is the experiment's entry in the settings, and `data` the data set's.

    Stored data has a `status` there too: the file in which preparing it said what came of it.
    """

    experiment: str
    dataset: str
    method: str
    label: str
    batch: bool
    code: str
    design: Mapping[str, Any]
    data: Mapping[str, Any]


@dataclass(frozen=True)
class Run:
    cell: Cell
    task: Task
    point: dict[str, Any]
    recipe: dict[str, Any]
    protocol: Protocol

    @property
    def record(self) -> str:
        """Named by all that decides the result, so a record of that name is never stale."""
        key = digest([self.cell.code, asdict(self.task), self.recipe, asdict(self.protocol)])
        cell = f"{self.cell.experiment}/{self.task.dataset}/{self.cell.method}"
        return f"records/{cell}/seed{self.task.seed}-{key}.npz"


def expand(cell: Cell, stored: Mapping[str, Any] | None) -> Iterator[Run]:
    """`stored` gives the name, folder and shape of the data, unless they are generated."""
    design = cell.design
    for grid, sweep in itertools.product(_points(design, "grid"), _points(design, "sweep")):
        settings = {**design.get("settings", {}), **sweep}
        if stored:
            name, (n_samples, n_features, n_clusters, _) = stored["name"], stored["shape"].values()
            n_samples = min(n_samples, cell.data.get("subsample", n_samples))
            recipe = {"folder": stored["folder"], "n_samples": n_samples}
        else:
            name, generator = cell.dataset, cell.data["generator"]
            defaults = GENERATORS[generator].__kwdefaults__ or {}
            given = {**design.get("parameters", {}), **cell.data.get("parameters", {}), **grid}
            parameters = {key: given.get(key, value) for key, value in defaults.items()}
            n_samples, n_features, n_clusters, _ = astuple(generated_shape(generator, parameters))
            recipe = {"generator": generator, "parameters": parameters}
            if design.get("measure") == "ev":
                settings.setdefault("n_components", n_clusters * parameters["dimension"])
        recipe["row_length"] = design.get("row_length")
        kept = {
            key: design[key] for key in ("labels", "measure", "trace", "atoms") if key in design
        }
        for seed in range(_seed_count(cell, n_samples)):
            task = Task(cell.experiment, name, n_samples, n_features, n_clusters, seed)
            yield Run(cell, task, grid | sweep, recipe, Protocol(settings, **kept))


def prepared(cell: Cell) -> tuple[dict[str, Any] | None, str]:
    """What `expand` needs to know of stored data, and the reason if they could not be had."""
    if "generator" in cell.data:
        return None, ""
    status = json.loads(Path(cell.data["status"]).read_text(encoding="utf-8"))
    stored = status["datasets"].get(cell.dataset)
    return stored, "" if stored else status["notes"][0]


def past_bound(run: Run) -> bool:
    return run.task.n_samples > run.cell.design.get("max_samples", {}).get(run.cell.method, 1e99)


def _points(design: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    axes = design.get(key, {})
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


def _seed_count(cell: Cell, n_samples: int) -> int:
    large = n_samples > cell.design.get("large_above", n_samples)
    key = "large_batch_seeds" if large else "batch_seeds"
    return cell.design[key if cell.batch and key in cell.design else "seeds"]
