"""Run some methods on many of the panel's data sets, in one process.

Usage: python -m streambasis_bench.panel.job JOB.json LISTING.csv

The runs share one child process, so that nothing is imported or compiled twice. If a run ends that
process, by a crash or a limit, the run is recorded as failed and a new child takes up the rest.
"""

import json
import math
import sys
from collections.abc import Iterator
from dataclasses import asdict
from functools import lru_cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis.core.atomic import write_text
from streambasis_baselines import Method, Task
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.panel_sets import PanelSet, panel_sets
from streambasis_bench.datasets.status import Status
from streambasis_bench.fingerprint.recording import adopt, every_read, recording, used_so_far
from streambasis_bench.fingerprint.used import Present, Used
from streambasis_bench.panel.inputs import Drawn
from streambasis_bench.panel.records import COLUMNS, RUN, Entrant, Job, best_points
from streambasis_bench.running import discovery, family
from streambasis_bench.running.isolation import Limits, failure, isolated
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.running.records import FAILURES, Facts
from streambasis_bench.running.trial import Protocol, fit

Row = dict[str, Any]
MOST_BATCH_SAMPLES = 3500
FOR_EVER = 1e8  # Seconds. The time limit is set for each run, by an alarm.


class Journal:
    """A line of JSON when a run starts, and another when it ends."""

    def __init__(self, path: Path) -> None:
        self.path, self.used = path, path.with_suffix(".used.json")

    def rows(self) -> dict[str, Row]:
        # The last piece is empty, or a line that was cut off.
        lines = self.path.read_text(encoding="utf-8").split("\n")[:-1]
        return {row["key"]: row for row in map(json.loads, lines)}

    def add(self, row: Row) -> None:
        with self.path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(row) + "\n")

    def begin(self) -> None:
        """Keep the finished runs, unless the code that made them has changed."""
        stands = self.path.exists() and Present().agrees_with(self.used)
        rows = self.rows().values() if stands else ()
        kept = (row for row in rows if row["status"] == "ok")
        write_text(self.path, "".join(json.dumps(row) + "\n" for row in kept))
        if stands:
            adopt(Used.read(self.used))
        self.note_code()

    def note_code(self) -> None:
        write_text(self.used, json.dumps(asdict(used_so_far())))


def run_job(job: Job) -> pd.DataFrame:
    journal = Journal(Path(job.journal))
    journal.begin()
    while True:
        outcome = isolated(partial(_make_all, job, journal), Limits(FOR_EVER, job.limits.memory_mb))
        adopt(Used.read(journal.used))
        if outcome.status == "ok":
            return pd.DataFrame(outcome.value, columns=COLUMNS)
        started = [row for row in journal.rows().values() if row["status"] == "started"]
        if not started:
            raise SystemExit(outcome.value or outcome.reason)
        too_slow = f"passed the time limit of {job.limits.seconds:g} s"
        reason = too_slow if outcome.status == "timeout" else outcome.reason
        journal.add(started[0] | {"status": outcome.status, "reason": reason})


def _make_all(job: Job, journal: Journal) -> list[Row]:
    with recording():
        return [row for each in job.entrants for row in _Runner(job, each, journal).rows()]


class _Runner:
    def __init__(self, job: Job, entrant: Entrant, journal: Journal) -> None:
        self.job, self.entrant, self.journal, self.done = job, entrant, journal, journal.rows()
        self.stored = Status.read(Path(job.status)).datasets
        self.commit, self.drawn = machine_facts()["commit"], lru_cache(1)(Drawn)
        with every_read():
            self.method: Method = discovery.load(entrant.origin)[entrant.name]

    def rows(self) -> list[Row]:
        """Every point of the grids on the design part, and then the best on the test part."""
        entrant, known = self.entrant, panel_sets(self.job.scale)
        sets = [known[name] for name in self.job.datasets if name in self.stored]
        sets = [each for each in sets if each.family in entrant.grids]
        rows: list[Row] = []
        for each in (each for each in sets if each.part == "design"):
            rows += self._on(each, entrant.grids[each.family])
        best = best_points(pd.DataFrame(rows, columns=COLUMNS))
        for each in (each for each in sets if each.part == "test"):
            chosen = entrant.chosen.get(each.family) or {
                track: best.get((entrant.name, each.family, track), "")
                for track in entrant.grids[each.family]
            }
            rows += self._on(each, {track: [point] for track, point in chosen.items()})
        return rows

    def _on(self, each: PanelSet, grids: Any) -> Iterator[Row]:
        entrant, label = self.entrant, self.method.label or self.method.name
        for seed, track in product(range(entrant.seeds[each.part]), grids):
            for point in dict.fromkeys(["", *grids[track]]):
                row = dict(zip(RUN, (each.name, track, entrant.name, point, seed), strict=True))
                told = track == "given" and not entrant.ignores_k
                made = self._once(each, seed, told, point)
                yield made | row | {"family": each.family, "part": each.part, "label": label}

    def _once(self, each: PanelSet, seed: int, told: bool, point: str) -> Row:
        folder = self.stored[each.name].folder  # It is named by its content.
        settings = {**self.entrant.settings, **json.loads(point or "{}")}
        key = json.dumps([self.entrant.name, folder, seed, told, settings])
        if key not in self.done:
            drawn = self.drawn(Path(folder), seed, each.subsample)
            self.journal.add(row := {"key": key, "status": "started", "commit": self.commit})
            family.set_alarm(math.ceil(self.job.limits.seconds))
            facts, scores = self._fit(drawn, each.name, seed, told, settings)
            family.set_alarm(0)
            self.journal.note_code()
            ending = {"status": facts.status, "reason": facts.reason, "seconds": facts.fit_seconds}
            self.done[key] = row | ending | scores
            self.journal.add(self.done[key])
            if facts.status in FAILURES:
                print(key, facts.reason, flush=True)
        return self.done[key]

    def _fit(self, drawn: Drawn, name: str, seed: int, told: bool, own: Row) -> tuple[Facts, Row]:
        X = drawn.rows(self.method, own.pop("view", "") if self.entrant.is_rival else "")
        n, p = X.shape
        if self.method.batch and n > MOST_BATCH_SAMPLES:
            return Facts("skipped", f"a batch method on more than {MOST_BATCH_SAMPLES:,} rows"), {}
        task = Task("panel", name, n, p, drawn.n_classes if told else None, seed)
        try:
            result = fit(self.method, task, Samples(X, np.zeros(n, int), []), Protocol(own=own))
        except (Exception, SystemExit) as error:
            print((outcome := failure(error)).value or "")
            return Facts.of_failure(outcome), {}
        if (labels := result.labels) is None:
            return result.facts, {}
        return result.facts, {"ari": round(drawn.score(labels), 6), "n_found": len(set(labels))}


def main(job: str, listing: str) -> None:
    with recording():
        write_csv(run_job(Job.read(Path(job))), Path(listing))


if __name__ == "__main__":
    main(*sys.argv[1:])
