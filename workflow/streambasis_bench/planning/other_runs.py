"""The rows that a filtered run sets beside its own: earlier ones, and the committed ones."""

from collections.abc import Callable, Sequence
from pathlib import Path

from streambasis_bench.fingerprint.used import Present
from streambasis_bench.planning.experiments import PACKAGE, Cells, status_file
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

COMMITTED_RUNS = Path("paper_tables/runs.csv")
SHIPPED_RUNS = PACKAGE / "committed_runs.csv"  # In a checkout, a link to the committed file.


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


def committed_runs(cells: Cells, scale: str) -> Path | None:
    """The file to borrow from, if this run borrows."""
    settings = cells.settings
    if scale != "paper" or not (settings.filters.methods or settings.update):
        return None
    return next(filter(Path.exists, [COMMITTED_RUNS, SHIPPED_RUNS]), None)


def borrowable(cells: Cells, planned: Sequence[Cell]) -> list[Borrowable]:
    """With `update`, every cell that is not run here; else those that pass the other filters."""
    settings, defaults = cells.settings, Cells(load_settings({}), "paper", cells.found)
    wanted = []
    for name, design in cells.experiments.items():
        for dataset in design.datasets:
            if not (settings.update or cells.is_chosen(name, dataset)):
                continue
            protocol = cells.protocol(name, dataset)
            is_shipped = name in defaults.experiments and dataset in defaults.settings.catalog
            own = {
                method: settings_text(tuning.on(dataset).settings)
                for method, tuning in settings.method_settings.items()
            }
            here = [c.method for c in planned if (c.experiment, c.dataset) == (name, dataset)]
            is_default = is_shipped and protocol == defaults.protocol(name, dataset)
            is_default &= design.measure != "ev"  # The first release drew other recovery data.
            left_out = [*here, *design.on(dataset).without]
            wanted.append(
                Borrowable(name, dataset, protocol, is_default, design.row_length, own, left_out)
            )
    return wanted
