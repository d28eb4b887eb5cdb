"""From a listed run and its record to its rows of runs.csv."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from streambasis.analysis.explain.scores import score_labels
from streambasis_bench.fingerprint.used import Present
from streambasis_bench.running.listing import Listed
from streambasis_bench.running.records import Facts, Record, array_name, read_arrays
from streambasis_bench.running.representations import Scores

Row = dict[str, Any]  # Of runs.csv, whose columns an experiment's axes add to.
NAMES = ("experiment", "requested", "method", "protocol", "own_settings", "record")
REGAINED = 0.95  # of the variance


class Scorer:
    """`edited` gathers the files and packages that have changed since a run used them."""

    def __init__(self, results: Path) -> None:
        self.results, self._present = results, Present()
        self.edited: set[str] = set()

    def rows(self, listed: Listed) -> Iterator[Row]:
        row = listed.columns | {name: getattr(listed, name) for name in NAMES}
        row |= {"other_machine": False, "borrowed": False}
        if not listed.record:
            yield row | {"status": listed.status, "reason": listed.reason}
            return
        path = self.results / listed.record
        if (record := Record.read(path)) is None:
            raise SystemExit(f"{path} is missing or damaged. Run again to remake it.")
        self.edited.update(self._present.changes(record.used))
        arrays, scores = read_arrays(self.results, listed), Scores.read(path)
        for fit in record.fits:
            own = row | fit.columns() | dict(record.machine)
            if (labels := arrays.get(array_name("labels", fit.sequence))) is not None:
                truth = arrays[array_name("truth", fit.sequence)]
                own |= score_labels(truth[truth >= 0], labels[truth >= 0])  # Not the noise.
                own |= {"n_found": len(np.unique(labels))} if "track" in row else {}
            if "stops" in arrays:
                own |= _of_a_stream(arrays, fit)
            yield own | (scores.columns.get(fit.sequence or "", {}) if scores else {})


def _of_a_stream(arrays: dict[str, np.ndarray], fit: Facts) -> Row:
    """Its score is the mean over the checkpoints. `curve` has each as ROWS:SCORE."""
    stops, scores = arrays["stops"], arrays.get("variances")
    if scores is None:
        ends = np.cumsum(arrays["asked"])[:-1]
        truths, answers = (np.split(arrays[name], ends) for name in ("truths", "answers"))
        scores = np.array([each["ari"] for each in map(score_labels, truths, answers)])
    row: Row = {"ev" if "variances" in arrays else "ari": scores.mean(), "final": scores[-1]}
    if fit.switch is not None and "variances" in arrays:
        regained = stops[(stops > fit.switch) & (scores >= REGAINED)]
        row["regain"] = regained[0] - fit.switch if len(regained) else np.inf
    points = (f"{stop}:{score:.3f}" for stop, score in zip(stops, scores, strict=True))
    return row | {"n_rows": int(stops[-1]), "curve": " ".join(points)}
