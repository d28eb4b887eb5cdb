"""The rows that a filtered run sets beside its own: earlier ones, and the committed ones."""

from collections.abc import Callable, Sequence
from pathlib import Path

from streambasis_bench.fingerprint.used import Present
from streambasis_bench.planning.experiments import PACKAGE, Cells, status_file
from streambasis_bench.results.runs_file import committed_name
from streambasis_bench.running import representations
from streambasis_bench.running.listing import (
    EARLIER,
    Borrowable,
    Listed,
    read_listing,
    settings_text,
)
from streambasis_bench.running.records import Record
from streambasis_bench.running.runs import Cell
from streambasis_bench.settings.loading import load_settings
from streambasis_bench.settings.records import SuiteSettings


def earlier_rows(
    cells: Cells, results: Path, present: Present, data_stand: Callable[[str], bool]
) -> tuple[list[Listed], list[Listed]]:
    """The earlier rows outside the filters: those that still hold, and those that do not."""
    settings, found = cells.settings, cells.found
    try:
        rows = read_listing(results / EARLIER) if settings.filters.given() else []
    except (OSError, ValueError, TypeError):
        rows = []

    def holds(row: Listed) -> bool:
        # A method or data set that these settings do not name may come from other settings.
        if row.experiment in cells.experiments and row.requested in settings.catalog:
            own = cells.tuning(*row.cell).settings
            if row.protocol != cells.protocol(row.experiment, row.requested):
                return False
            if row.data_status and row.data_status != status_file(row.requested, settings.catalog):
                return False
            now = (
                (cells.code(row.method), settings_text(own)) if row.method in found.methods else ()
            )
            if now not in ((), (row.code, row.own_settings)):
                return False
        if row.data_status and not data_stand(row.data_status):
            return False
        return not row.record or _record_holds(row, results, present)

    outside = [row for row in rows if not _is_replaced(row, cells)]
    broken = {row.cell for row in outside if not holds(row)}
    if settings.update:  # Only what these settings could make again may be committed.
        broken |= {row.cell for row in outside if row.method not in found.methods}
    return (
        [row for row in outside if row.cell not in broken],
        [row for row in outside if row.cell in broken],
    )


def _is_replaced(row: Listed, cells: Cells) -> bool:
    return row.method in cells.found.methods and cells.is_chosen(*row.cell)


def _record_holds(row: Listed, results: Path, present: Present) -> bool:
    path = results / row.record
    record = Record.read(path)
    if record is None or present.changes(record.used):
        return False
    return not record.has_representation or representations.are_scored(path, present)


def committed_file(series: str) -> Path:
    return Path("paper_tables", committed_name(series))


def committed_runs(series: str) -> Path | None:
    """This folder's, or else those that the package ships, which in a checkout are the same."""
    shipped = PACKAGE / f"committed_{committed_name(series)}"
    return next(filter(Path.exists, [committed_file(series), shipped]), None)


def borrows(settings: SuiteSettings, series: str) -> bool:
    filters = settings.filters
    return bool(settings.update or filters.methods or (series and filters.part))


def borrowable(cells: Cells, planned: Sequence[Cell]) -> list[Borrowable]:
    """With `update`, every cell that is not run here; else those that pass the other filters.

    The design part is always among them, since the best rival is chosen there.
    """
    settings, wanted = cells.settings, []
    panel = Cells(load_settings({}), "paper", cells.found, "panel")
    for name, design in cells.experiments.items():
        for dataset in design.datasets:
            is_design = cells.part(name, dataset) == "design"
            if not (settings.update or is_design or cells.is_chosen(name, dataset)):
                continue
            protocol = cells.protocol(name, dataset)
            is_shipped = name in panel.experiments and dataset in panel.settings.catalog
            own = {
                method: settings_text(tuning.on(dataset).settings)
                for method, tuning in settings.method_settings.items()
            }
            here = [c.method for c in planned if (c.experiment, c.dataset) == (name, dataset)]
            is_default = is_shipped and protocol == panel.protocol(name, dataset)
            left_out = [*here, *design.on(dataset).without, *cells.found.replaced]
            wanted.append(Borrowable(name, dataset, protocol, is_default, own, left_out))
    return wanted
