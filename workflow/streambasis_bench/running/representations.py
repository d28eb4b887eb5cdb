"""A run's representations and their scores, in two files beside its record.

They are scored by the job, after its runs, since that takes n² work. A small representation is
kept, so that a changed or new score refits nothing.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from streambasis.core.atomic import replacing, write_text
from streambasis_bench.fingerprint.recording import used_so_far
from streambasis_bench.fingerprint.used import Present, Used
from streambasis_bench.running.records import array_name

KEPT_BYTES = 8 * 2**20
SPARSE_PARTS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Scores:
    """Columns of runs.csv for each sequence, whose name is empty outside a collection."""

    columns: dict[str, dict[str, float]]
    used: Used

    @classmethod
    def read(cls, record: Path) -> Self | None:
        try:
            fields = json.loads(_scores_file(record).read_text(encoding="utf-8"))
            return cls(fields["columns"], Used(**fields["used"]))
        except (OSError, ValueError, KeyError, TypeError):
            return None


def _file(record: Path) -> Path:
    return record.parent / "representations" / record.name


def _scores_file(record: Path) -> Path:
    return _file(record).with_suffix(".json")


def are_scored(record: Path, present: Present) -> bool:
    scores = Scores.read(record)
    return scores is not None and not present.changes(scores.used)


def are_kept(record: Path) -> bool:
    return _file(record).exists()


def remove(record: Path) -> None:
    _file(record).unlink(missing_ok=True)
    _scores_file(record).unlink(missing_ok=True)


def write(record: Path, by_sequence: Mapping[str, Any]) -> None:
    arrays: dict[str, Any] = {}
    for sequence, representation in by_sequence.items():
        if sparse.issparse(representation):
            columns = sparse.csc_array(representation)
            parts = {name: getattr(columns, name) for name in SPARSE_PARTS}
        elif isinstance(representation, tuple):
            parts = {"left": representation[0], "right": representation[1]}
        else:
            parts = {"dense": representation}
        arrays |= {array_name(name, sequence): part for name, part in parts.items()}
    with replacing(_file(record)) as partial:
        np.savez(partial, sequences=list(by_sequence), **arrays)


def score(record: Path) -> None:
    # Not at the top: the runs must not load it, or an edit to a score would make them stale.
    from streambasis_bench.running.representation_scores import score_representation

    with np.load(record) as kept, np.load(_file(record)) as stored:
        columns = {
            sequence: score_representation(
                _unpack(stored, sequence), kept[array_name("truth", sequence)]
            )
            for sequence in stored["sequences"].tolist()
        }
    write_text(_scores_file(record), json.dumps(asdict(Scores(columns, used_so_far()))))
    if _file(record).stat().st_size > KEPT_BYTES:
        _file(record).unlink()


def _unpack(stored: Any, sequence: str) -> Any:
    if array_name("dense", sequence) in stored:
        return stored[array_name("dense", sequence)]
    if array_name("left", sequence) in stored:
        return stored[array_name("left", sequence)], stored[array_name("right", sequence)]
    parts = tuple(stored[array_name(name, sequence)] for name in SPARSE_PARTS)
    return sparse.csc_array(parts, shape=(len(parts[2]) - 1,) * 2)
