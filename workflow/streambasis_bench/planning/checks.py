"""What can be checked only once the methods are known, and what the user should be told."""

from collections.abc import Iterator, Sequence

from streambasis_baselines import Task
from streambasis_bench.datasets.catalog import default_entries
from streambasis_bench.planning.experiments import Cells
from streambasis_bench.running import estimators
from streambasis_bench.running.discovery import Discovery, load
from streambasis_bench.running.runs import Cell
from streambasis_bench.settings.loading import SettingsError, check_names
from streambasis_bench.settings.records import SuiteSettings


def check_method_names(settings: SuiteSettings, scale: str, found: Discovery) -> None:
    """Raise for a method that is not there, or a setting that its method, or every one, lacks."""
    check_names(settings.filters.methods, found.methods, "method")
    check_names(settings.method_settings, found.methods, "method in method_settings:")
    for name, tuning in settings.method_settings.items():
        parts = [tuning, *tuning.per_dataset.values()]
        given = [key for part in parts for key in (*part.settings, *part.grid)]
        if (known := _settings_of(name, found)) is None:
            continue
        if given and not known:
            raise SettingsError(f"{name} has no settings: its estimator needs `get_params`.")
        check_names(given, known, f"setting of {name}:")
    every: set[str] = set()
    unasked = list(found.methods)
    for name, design in settings.scales[scale].items():
        own = (key for each in design.per_dataset.values() for key in each.settings)
        given = [*design.settings, *design.sweep, *own]
        while unasked and not every.issuperset(given):
            every |= _settings_of(unasked.pop(0), found) or set()
        check_names(given, every, f"setting in {name}, which no method takes:")


def _settings_of(name: str, found: Discovery) -> set[str] | None:
    """None if the method cannot be built for a made-up task; its runs will tell why."""
    try:
        method = load(found.origins[name])[name]
        tasks = [Task(experiment, "", 1000, 100, 4, 0) for experiment in method.experiments]
        built = (estimators.build(method, task, {}) for task in tasks)
        return {key for estimator in built for key in estimators.parameters(estimator, deep=True)}
    except (Exception, SystemExit):
        return None


def unknown_experiments(cells: Cells) -> Iterator[str]:
    known = cells.settings.scales[cells.scale].keys()
    for name, method in cells.found.methods.items():
        if name in (cells.settings.filters.methods or [name]):
            for experiment in sorted(set(method.experiments) - known):
                yield f"{name} joins {experiment!r}, which is no experiment."


def skipped_datasets(cells: Cells, planned: Sequence[Cell]) -> Iterator[str]:
    """Of the data sets that the user named or added, those on which a named method does not run."""
    settings, catalog = cells.settings, cells.settings.catalog
    own, shipped = cells.found.own, default_entries().keys()
    added = [] if cells.series else sorted(catalog.keys() - shipped)
    for dataset in settings.filters.datasets or added:
        members = {name for name in catalog if catalog.is_chosen(name, [dataset])}
        designs = settings.scales[cells.scale]
        homes = [name for name, each in designs.items() if members & {*each.datasets}]
        here = [name for name in homes if name in cells.experiments]
        if homes and not here and cells.scale == "quick":  # That target makes every series.
            continue
        homes = here or homes
        run = {cell.method for cell in planned if cell.dataset in members}
        where = f"it is in {', '.join(homes)}" if homes else "it is in no experiment at this scale"
        if not run and not settings.filters.methods:
            yield f"{dataset} was skipped: {where}."
            continue
        for method in settings.filters.methods or own:
            if method not in run:
                joined = ", ".join(cells.found.methods[method].experiments)
                yield f"{method} skipped {dataset}: {where}, and {method} joins {joined}."
        if run and run <= set(own) and settings.filters.methods and not members & shipped:
            yield (
                f"No rival ran on {dataset} this time, and none has committed runs there. Name "
                "some in methods=, or leave that filter out."
            )


def protocol_notes(planned: Sequence[Cell]) -> Iterator[str]:
    tables: dict[str, dict[str, None]] = {}
    for cell in planned:
        if cell.design.is_table and not cell.design.series:
            tables.setdefault(cell.design.row_scaling, {})[cell.experiment] = None
    for scaling, names in tables.items():
        yield f"Rows are {scaling} in {', '.join(names)}."
