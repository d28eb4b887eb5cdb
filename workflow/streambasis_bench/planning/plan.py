"""The jobs of one series at one scale, and which of their outputs are stale.

Each job has a description, and its output is named by a hash of that. So a changed setting makes
a new job. Changed code and data are found by the hashes that the outputs carry.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from streambasis.core.atomic import write_text
from streambasis_bench.datasets.status import is_current
from streambasis_bench.fingerprint import digest, file_digest
from streambasis_bench.fingerprint.used import Present
from streambasis_bench.planning import checks, other_runs
from streambasis_bench.planning.experiments import Cells
from streambasis_bench.results.products import SERIES, scale_folder
from streambasis_bench.running import representations
from streambasis_bench.running.discovery import Discovery, discover
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.listing import Scoring, read_listing
from streambasis_bench.running.own_claims import ClaimsJob
from streambasis_bench.running.records import Record
from streambasis_bench.running.runs import Job
from streambasis_bench.settings.loading import SettingsError
from streambasis_bench.settings.records import SuiteSettings

# Starting an interpreter takes seconds. So the cheaper cells of a file share a job.
OWN_JOB_SECONDS = 100


@dataclass(frozen=True)
class PlannedJob:
    title: str
    job: Job
    seconds: float

    @property
    def statuses(self) -> list[str]:
        return sorted({cell.status for cell in self.job.cells if cell.status})

    @property
    def minutes_allowed(self) -> int:
        return math.ceil((self.job.limits.seconds + 10 * self.seconds) / 60)

    @property
    def name(self) -> str:
        safe = "".join(each if each.isalnum() or each in "_.-" else "_" for each in self.title)
        return f"{safe}-{_digest(self.job)}"


class Plan:
    def __init__(
        self, settings: SuiteSettings, scale: str, series: str = "", found: Discovery | None = None
    ) -> None:
        self.scale, self.series, self.results = scale, series, Path("results", scale, series)
        self.limits = Limits(settings.time_limit, settings.memory_limit)
        self.found = found or discover(settings.method_files, settings.clusterers)
        self.problems = [
            f"{name} was left out. {' '.join(reason.split())}"
            for name, reason in self.found.broken.items()
        ]
        try:
            checks.check_method_names(settings, scale, self.found)
        except SettingsError as error:
            raise SettingsError("\n".join([str(error), *self.problems])) from None
        self.settings = settings = _as_they_apply(settings, scale, series, self.found)
        committed = other_runs.committed_runs(series) if scale == "paper" else None
        self._cells = Cells(settings, scale, self.found, series, committed)
        self.problems += checks.unknown_experiments(self._cells)
        self.cells = [cell for each in self.found.methods.values() for cell in self._cells.of(each)]
        self.jobs = {job.name: job for job in self._jobs()}
        self.listings = [f"{self.results}/jobs/{name}.json" for name in self.jobs]
        self._sources = {c.status: settings.catalog.source_of(c.dataset) for c in self.cells}
        self.statuses = list(filter(None, self._sources))
        claiming = [name for name, method in self.found.methods.items() if method.claims]
        self.claims = ClaimsJob({name: self.found.origins[name] for name in claiming}, self.limits)
        self.claims_description = f"{self.results}/jobs/claims-{_digest(self.claims)}.todo.json"
        self.description = f"{self.results}/jobs/scoring.todo.json"
        self._present, self._data_stand = Present(), cache(self._check_data)

    def write_descriptions(self) -> None:
        """The only step that writes. The workflow takes it when it starts to run jobs."""
        for status in self.statuses:
            request = self.settings.catalog.request(self._sources[status])
            _write(description_of(status), request.to_json())
        for listing, planned in zip(self.listings, self.jobs.values(), strict=True):
            _write(description_of(listing), _text(planned.job))
        _write(self.claims_description, _text(self.claims))
        _write(self.description, _text(self.scoring))

    @cached_property
    def stale(self) -> list[str]:
        """The outputs that exist but must be made again."""
        stale = [path for path in self.statuses if not self._data_stand(path)]
        stale += [path for path in self.listings if not self._listing_stands(Path(path))]
        steps = {*self.results.glob("used/*.json"), *scale_folder(self.results).glob("used/*.json")}
        stale += [str(path) for path in steps if not self._present.agrees_with(path)]
        scored = self.results / "plan.json"
        if scored.exists() and scored.read_text(encoding="utf-8") != _text(self.scoring):
            stale.append(str(scored))
        if (
            not other_runs.committed_file(self.series).exists()
            and not self.settings.filters.given()
        ):
            stale.append(str(self.results / "published.txt"))
        return [path for path in stale if Path(path).exists()]

    def seconds_left(self) -> list[float]:
        pairs = zip(self.jobs.values(), self.listings, strict=True)
        return [job.seconds for job, out in pairs if out in self.stale or not Path(out).exists()]

    @cached_property
    def scoring(self) -> Scoring:
        settings, cells = self.settings, self._cells
        kept, aside = other_runs.earlier_rows(cells, self.results, self._present, self._data_stand)
        committed = cells.committed if other_runs.borrows(settings, self.series) else None
        designs = cells.experiments
        return Scoring(
            series=self.series,
            listings=self.listings,
            expects_runs=bool(self.cells) or not self._has_runs_in_another_series(),
            statuses=self.statuses,
            problems=self.problems,
            notes=[
                *self.found.notes,
                *checks.protocol_notes(self.cells),
                *checks.skipped_datasets(cells, self.cells),
            ],
            filters=settings.filters.given(),
            update=settings.update,
            has_own_settings=bool(self.series and (settings.method_settings or settings.seeds)),
            own_methods=self.found.own,
            rivals=[name for design in designs.values() for name in design.rivals],
            column_order=settings.column_order,
            row_order={name: design.datasets for name, design in designs.items()},
            need_records=[name for name, design in designs.items() if design.atoms],
            kept=kept,
            set_aside=aside,
            committed=str(committed) if committed else None,
            committed_digest=file_digest(committed) if committed else None,
            borrowable=other_runs.borrowable(cells, self.cells) if committed else [],
        )

    def _has_runs_in_another_series(self) -> bool:
        """`quick` makes every series, and its filters may leave runs in only one."""
        others = [Cells(self.settings, self.scale, self.found, series) for series in SERIES]
        methods = self.found.methods.values()
        return self.scale == "quick" and any(any(cells.of(m)) for cells in others for m in methods)

    def _jobs(self) -> Iterator[PlannedJob]:
        """A job for each costly cell, with those that share its fits, and one for a file's rest."""
        fits, groups = defaultdict(list), defaultdict(list)
        for cell in self.cells:
            shared = self.found.methods[cell.method].relabels or cell.method
            # A family's test part waits for the choice that its design part makes.
            data = cell.columns.get("family", cell.dataset)
            fits[shared, data, cell.design.is_table or cell.experiment].append(cell)
        for (_, data, _), cells in fits.items():
            first, seconds = cells[0], sum(map(self._cells.seconds, cells))
            own_title = ".".join(dict.fromkeys([first.method, first.experiment, data]))
            is_costly = seconds > OWN_JOB_SECONDS
            title = own_title if is_costly else self.found.origins[first.method].title
            groups[title, first.code].append((cells, seconds))
        for (title, _), members in groups.items():
            cells = [cell for alike, _ in members for cell in alike]
            job = Job(str(self.results), self.found.origins[cells[0].method], self.limits, cells)
            start = max(sum(self.settings.cost.get(cell.method, ())[4:]) for cell in cells)
            yield PlannedJob(title, job, start + sum(seconds for _, seconds in members))

    def _check_data(self, status: str) -> bool:
        try:
            is_same = is_current(Path(status), self.settings.catalog, self.settings.mirror)
        except KeyError:  # An earlier run's own data set, which could not be had.
            return False
        return is_same and self._present.agrees_with(Path(status).with_suffix(".used.json"))

    def _listing_stands(self, listing: Path) -> bool:
        try:
            paths = [self.results / row.record for row in read_listing(listing) if row.record]
        except (OSError, ValueError, TypeError):
            return False
        for path in paths:
            record = Record.read(path)
            if not (record and record.stands(self.limits, self.settings.retry, self._present)):
                return False
            if record.has_representation and not representations.are_scored(path, self._present):
                return False
        return self._present.agrees_with(listing.with_suffix(".used.json"))


def _as_they_apply(
    settings: SuiteSettings, scale: str, series: str, found: Discovery
) -> SuiteSettings:
    """Only the panel has parts. In a series, a user's methods run alone beside committed rivals."""
    filters = settings.filters if series == "panel" else replace(settings.filters, part=())
    if series and scale == "paper" and not filters.methods:
        cells = Cells(settings, scale, found, series)
        joining = [name for name in found.own if cells.joined_by(found.methods[name])]
        filters = replace(filters, methods=joining)
    return replace(settings, filters=filters)


def description_of(output: str) -> str:
    return output.removesuffix(".json") + ".todo.json"


def _text(description: Any) -> str:
    return json.dumps(description, default=asdict)  # Unsorted: the order of axes matters.


def _digest(description: Any) -> str:
    return digest(_text(description))


def _write(name: str, text: str) -> None:
    path = Path(name)
    if not (path.exists() and path.read_text(encoding="utf-8") == text):
        write_text(path, text)
