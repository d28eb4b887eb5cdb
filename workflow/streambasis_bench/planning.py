"""From the settings to the jobs of one scale.

Each job is described by a file whose name holds a hash of the description, and its output has
the same name. A changed setting or source file therefore makes a new job, whatever the files'
times say.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from streambasis.core.atomic import write_text
from streambasis_baselines import Method
from streambasis_bench.datasets.catalog import Catalog
from streambasis_bench.datasets.status import is_current
from streambasis_bench.fingerprint import code_digest, digest, file_digest
from streambasis_bench.running.discovery import discover
from streambasis_bench.running.machine import library_versions
from streambasis_bench.running.records import is_settled
from streambasis_bench.running.runs import Cell, expand, past_bound
from streambasis_bench.settings import FILTERS, SettingsError, check_names

# Besides a method's own files, these decide what a run gives.
RUN_CODE = ("streambasis_bench.running.trial", "streambasis_bench.datasets.samples")
OWN_JOB_SECONDS = 100  # Cheaper cells of a file share a job, since starting one takes seconds.
COMMITTED_RUNS = Path("paper_tables/runs.csv")


@dataclass(frozen=True)
class Job:
    statuses: list[str]
    seconds: float
    minutes_allowed: int


class Plan:
    def __init__(self, settings: Mapping[str, Any], scale: str) -> None:
        self.settings, self.scale, self.results = settings, scale, Path("results", scale)
        self.catalog = Catalog.parse(settings["data"])
        self.limits = {"seconds": settings["time_limit"], "memory_mb": settings["memory_limit"]}
        self.found = discover(settings["method_files"], settings["clusterers"])
        self.problems = [
            f"{name} was left out. {' '.join(reason.split())}"
            for name, reason in self.found.broken.items()
        ]
        try:
            check_names(settings["methods"], self.found.methods, "method")
        except SettingsError as error:
            raise SettingsError("\n".join([str(error), *self.problems])) from None
        self._statuses: dict[str, str] = {}
        self.jobs = dict(self._jobs())
        self.listings = [f"{self.results}/jobs/{name}.json" for name in self.jobs]
        self.statuses = list(self._statuses.values())
        self.description = _describe(self.results / "jobs", "scoring", self._scoring())

    def forget_stale(self) -> None:
        """Remove the outputs that must be made again although their description is the same."""
        for status in map(Path, self.statuses):
            if status.exists() and not is_current(status, self.catalog, self.settings["mirror"]):
                status.unlink()
        for listing in filter(Path.exists, map(Path, self.listings)):
            rows = json.loads(listing.read_text(encoding="utf-8"))
            records = (self.results / row["record"] for row in rows if "record" in row)
            if not all(is_settled(path, self.limits, self.settings["retry"]) for path in records):
                listing.unlink()
        scored = self.results / "plan.json"
        if scored.exists() and scored.read_bytes() != self.description.read_bytes():
            self.description.touch()  # It may date from an earlier use of the same settings.
        if self.scale == "paper" and not COMMITTED_RUNS.exists() and not self._filters():
            (self.results / "published.txt").unlink(missing_ok=True)

    def seconds_left(self) -> list[float]:
        pairs = zip(self.jobs.values(), self.listings, strict=True)
        return [job.seconds for job, listing in pairs if not Path(listing).exists()]

    def _jobs(self) -> Iterator[tuple[str, Job]]:
        groups = defaultdict(list)
        for name, method in self.found.methods.items():
            if name in (self.settings["methods"] or [name]):
                origin = self.found.origins[name]
                owner = origin.get("name") or Path(origin["file"]).stem
                for cell in self._cells(method):
                    alone = self._seconds(cell) > OWN_JOB_SECONDS
                    title = f"{name}.{cell.experiment}.{cell.dataset}" if alone else owner
                    groups[title, origin["file"]].append(cell)
        for (title, _), cells in groups.items():
            job = {
                "results": str(self.results),
                "origin": self.found.origins[cells[0].method],
                "limits": self.limits,
                "cells": [asdict(cell) for cell in cells],
                "code": code_digest("streambasis_bench.running.job"),
            }
            name = _describe(self.results / "jobs", title, job).name.removesuffix(".todo.json")
            statuses = sorted({cell.data["status"] for cell in cells if "status" in cell.data})
            seconds = sum(map(self._seconds, cells))
            yield (
                name,
                Job(statuses, seconds, math.ceil((self.limits["seconds"] + 10 * seconds) / 60)),
            )

    def _cells(self, method: Method) -> Iterator[Cell]:
        settings, origin = self.settings, self.found.origins[method.name]
        entry = {key: value for key, value in origin.items() if key != "file"}
        code = digest([code_digest(Path(origin["file"]), *RUN_CODE), entry, library_versions()])
        for experiment in dict.fromkeys(method.experiments):
            if experiment not in settings[self.scale]:
                self.problems.append(f"{method.name} joins {experiment!r}, which is no experiment.")
                continue
            if experiment not in (settings["experiments"] or [experiment]):
                continue
            design = dict(settings[self.scale][experiment])
            datasets, exceptions = design.pop("datasets"), design.pop("per_dataset", {})
            if settings["seeds"]:
                design |= {key: settings["seeds"] for key in design if key.endswith("seeds")}
            for dataset in datasets:
                own = exceptions.get(dataset, {})
                chosen = self.catalog.is_chosen(dataset, settings["datasets"])
                if chosen and method.name not in own.get("without", ()):
                    fixed = {"settings": design.get("settings", {}) | own.get("settings", {})}
                    names = (experiment, dataset, method.name, method.label or method.name)
                    yield Cell(*names, method.batch, code, design | fixed, self._data(dataset))

    def _data(self, dataset: str) -> dict[str, Any]:
        catalog = self.settings["data"]
        if "generator" in catalog[dataset]:
            return catalog[dataset]
        source = self.catalog.source_of(dataset)
        if source not in self._statuses:
            request = _describe(Path("data/status"), source, asdict(self.catalog.request(source)))
            self._statuses[source] = str(request).removesuffix(".todo.json") + ".json"
        subsample = {key: value for key, value in catalog[dataset].items() if key == "subsample"}
        return {"status": self._statuses[source], **subsample}

    def _seconds(self, cell: Cell) -> float:
        """A rough estimate from the declared shape, made before the data are at hand."""
        costs, stored = self.settings["cost"], None
        if "status" in cell.data:
            shape = asdict(self.catalog.likely_shape(cell.dataset, self.settings["mirror"]))
            stored = {"name": cell.dataset, "folder": "", "shape": shape}
        a, b, c, d = costs.get(cell.method, costs["default"])
        tasks = (run.task for run in expand(cell, stored) if not past_bound(run))
        sizes = ((task.n_samples, task.n_features) for task in tasks)
        return sum(0.2 + 1e-9 * n * (a * p + b * p * p + c * n + d * n * p) for n, p in sizes)

    def _filters(self) -> dict[str, list[str]]:
        return {key: self.settings[key] for key in FILTERS if self.settings[key]}

    def _scoring(self) -> dict[str, Any]:
        settings = self.settings
        borrows = self.scale == "paper" and settings["methods"] and COMMITTED_RUNS.exists()
        return {
            "listings": self.listings,
            "statuses": self.statuses,
            "problems": self.problems,
            "filters": self._filters(),
            "committed": file_digest(COMMITTED_RUNS) if borrows else None,
            "column_order": settings["column_order"],
            "row_order": {
                name: [
                    dataset
                    for dataset in design["datasets"]
                    if self.catalog.is_chosen(dataset, settings["datasets"])
                ]
                for name, design in settings[self.scale].items()
                if name in (settings["experiments"] or [name])
            },
        }


def _describe(folder: Path, title: str, description: Mapping[str, Any]) -> Path:
    text = json.dumps(description, indent=1)  # Unsorted: the order of files and axes matters.
    safe = "".join(letter if letter.isalnum() or letter in "_.-" else "_" for letter in title)
    path = folder / f"{safe}-{digest(text)}.todo.json"
    if not path.exists():
        write_text(path, text)
    return path
