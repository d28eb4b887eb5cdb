"""A run on disk: one .npz file with its arrays, and its facts as JSON. Never a pickle."""

import json
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from streambasis.core.atomic import replacing
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.samples import Recipe, draw

FAILURES = ("timeout", "out_of_memory", "error")


def write_record(path: Path, facts: dict[str, Any], arrays: dict[str, Any]) -> None:
    with replacing(path) as partial:
        np.savez_compressed(partial, facts=np.bytes_(json.dumps(facts)), **arrays)


def read_facts(path: Path) -> dict[str, Any] | None:
    """None if the record is missing or damaged."""
    try:
        with np.load(path) as stored:
            return json.loads(stored["facts"].item())
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile, zlib.error):
        return None


def is_settled(path: Path, limits: dict[str, float], retry: bool) -> bool:
    """Whether the record stands under these limits, so that its run need not be made again."""
    facts = read_facts(path)
    if facts is None:
        return False
    if facts["status"] in FAILURES:
        return not retry and facts["limits"] == limits
    seconds = facts.get("fit_seconds", 0) + facts.get("label_seconds", 0)
    return seconds <= limits["seconds"] and facts.get("peak_mb", 0) <= limits["memory_mb"]


def read_arrays(results: Path, run: Any) -> dict[str, np.ndarray]:
    """What was kept of a row of runs.csv; nothing if it was not run here."""
    if not run.record:
        return {}
    with np.load(results / run.record) as stored:
        return {name: stored[name] for name in stored if name != "facts"}


def read_samples(results: Path, run: Any) -> Samples:
    """The rows that a row of runs.csv was fitted on, in the same order and scaling."""
    facts = read_facts(results / run.record)
    if facts is None:
        raise FileNotFoundError(f"no record of {run.method} on {run.dataset} in {results}")
    return draw(Recipe(**facts["recipe"]), facts["seed"], root=results.parent.parent)
