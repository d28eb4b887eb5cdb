"""A run on disk: one .npz file with its arrays, and its record as JSON. Never a pickle."""

import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from streambasis.core.atomic import replacing
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.samples import Recipe, draw
from streambasis_bench.fingerprint.used import Present, Used
from streambasis_bench.running.isolation import Limits, Outcome

FAILURES = ("timeout", "out_of_memory", "error")


@dataclass(frozen=True)
class Facts:
    """What came of one fit. Each is a column of runs.csv."""

    status: str
    reason: str = ""
    fit_seconds: float | None = None
    label_seconds: float | None = None
    peak_mb: float | None = None
    ev: float | None = None
    error: float | None = None
    subspace_error: float | None = None
    connectivity: float | None = None
    dtype: str = ""
    settings: str = ""
    warnings: str = ""
    cpu_seconds: float | None = None  # Of the labelling, and of the fit unless it was shared.
    switch: int | None = None  # The first row after a stream's sudden change.
    sequence: str | None = None  # The problem within a collection.
    n_samples: int | None = None
    n_features: int | None = None
    n_clusters: int | None = None

    @classmethod
    def of_failure(cls, outcome: Outcome) -> Self:
        return cls(outcome.status, " ".join(outcome.reason.split())[:400])

    def columns(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value is not None}


@dataclass(frozen=True)
class Result:
    facts: Facts
    arrays: dict[str, np.ndarray] = field(default_factory=dict)
    representation: Any = None
    estimator: Any = None  # Only where another method is to share the fit.
    traceback: str = ""

    @property
    def labels(self) -> np.ndarray | None:
        return self.arrays.get("labels")


@dataclass(frozen=True)
class Record:
    """One seed of a cell. It has one fit, or one for each problem of a collection."""

    seed: int
    recipe: Recipe
    fits: Sequence[Facts] = ()
    limits: Limits = field(default_factory=Limits)
    machine: Mapping[str, str] = field(default_factory=dict)
    used: Used = field(default_factory=Used)
    has_representation: bool = False

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """None if it is missing, damaged or of another version."""
        try:
            with np.load(path) as stored:
                fields = json.loads(stored["facts"].item())
            kinds = {"recipe": Recipe, "limits": Limits, "used": Used}
            fields |= {name: kind(**fields[name]) for name, kind in kinds.items() if name in fields}
            return cls(**fields | {"fits": [Facts(**each) for each in fields.get("fits", ())]})
        except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
            return None

    def stands(self, limits: Limits, retry: bool, present: Present) -> bool:
        """Whether the run, made now under these limits, would give the same."""
        if present.changes(self.used):
            return False
        if any(fit.status in FAILURES for fit in self.fits):
            return not retry and self.limits == limits
        seconds = sum((fit.fit_seconds or 0) + (fit.label_seconds or 0) for fit in self.fits)
        peak = max((fit.peak_mb or 0 for fit in self.fits), default=0)
        return seconds <= limits.seconds and peak <= (limits.memory_mb or peak)


def write_record(path: Path, fields: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """`fields` are those of a `Record`."""
    with replacing(path) as partial:
        np.savez_compressed(partial, facts=np.bytes_(json.dumps(fields)), **arrays)


def array_name(name: str, sequence: str | None) -> str:
    return f"{name} of {sequence}" if sequence else name


def read_arrays(results: Path, run: Any) -> dict[str, np.ndarray]:
    """What was kept of a row of runs.csv; nothing if it was not run here."""
    if not run.record:
        return {}
    with np.load(results / run.record) as stored:
        return {name: stored[name] for name in stored if name != "facts"}


def read_samples(results: Path, run: Any) -> Samples:
    """The rows that a row of runs.csv was fitted on, in the same order and scaling."""
    record = Record.read(results / run.record)
    if record is None:
        raise FileNotFoundError(f"no record of {run.method} on {run.dataset} in {results}")
    return draw(record.recipe, record.seed, root=results.parent.parent)
