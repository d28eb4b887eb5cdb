"""The defaults, with the user's changes laid over them, checked, and parsed into records."""

import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from streambasis_bench.datasets.catalog import Catalog, CatalogError, default_entries
from streambasis_bench.datasets.samples import GENERATORS, generator_parameters
from streambasis_bench.settings.records import Clusterer, Experiment, Filters, SuiteSettings, Tuning

PACKAGE = Path(__file__).parents[1]
FILTERS = ("datasets", "methods", "experiments")
JOINED_BY_NEW_DATA = ("subspace_clustering", "matrix_factorization", "controls")
SEED_COUNTS = ("seeds", "batch_seeds", "large_seeds", "large_batch_seeds", "design_seeds")
# YAML 1.1, by which Snakemake reads a settings file, takes 1e-2 and 1.0e2 for text.
WITH_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")
# These keys hold names, even if a name looks like a number.
TEXTS = (
    *FILTERS,
    "generator",
    "method_files",
    "mirror",
    "path",
    "labels",
    "drop",
    "matrix",
    "label",
)


class SettingsError(ValueError):
    pass


def load_settings(changes: Mapping[str, Any]) -> SuiteSettings:
    defaults = _defaults()
    meant = {key: _as_meant(key, value) for key, value in changes.items()}
    given = _merge(defaults, _with_numbers(meant))
    _check_schema(given)
    try:
        catalog = Catalog.parse(given["data"])
    except CatalogError as error:
        raise SettingsError(str(error)) from None
    joins = {name: entry.experiments for name, entry in catalog.items() if entry.experiments}
    new = [name for name in catalog if name not in defaults["data"]]
    joins |= {name: JOINED_BY_NEW_DATA for name in new if catalog[name].experiments is None}
    for joined in joins.values():
        check_names(joined, given["paper"], "experiment")
    designs = {"paper": given["paper"], "quick": _merge(given["paper"], given["quick"])}
    settings = SuiteSettings(
        mirror=_mirror(given["mirror"]),
        filters=Filters(
            **{key: given[key] for key in FILTERS}, part=[given["part"]] * (given["part"] != "all")
        ),
        clusterers=[Clusterer(name, **entry) for name, entry in given["clusterers"].items()],
        method_settings={name: Tuning.parse(own) for name, own in given["method_settings"].items()},
        catalog=catalog,
        scales={
            scale: {name: _experiment(name, design[name], given, joins) for name in design}
            for scale, design in designs.items()
        },
        **{key: given[key] for key in ("strict", "retry", "update", "time_limit", "memory_limit")},
        **{key: given[key] for key in ("seeds", "method_files", "column_order", "cost")},
    )
    for experiments in settings.scales.values():
        for name, experiment in experiments.items():
            _check_experiment(name, experiment, catalog)
    for tuning in settings.method_settings.values():
        check_names(tuning.per_dataset, catalog, "data set")
    titles = (entry.title for entry in catalog.values())
    check_names(settings.filters.datasets, {*catalog, *titles}, "data set")
    check_names(settings.filters.experiments, designs["quick"], "experiment")
    return settings


def check_names(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    choices = sorted(known)
    for name in names:
        if name not in choices:
            close = difflib.get_close_matches(str(name).lower(), choices, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(choices)}."
            raise SettingsError(f"Unknown {kind} {name!r}. {hint}")


def _defaults() -> dict[str, Any]:
    """settings.yaml, with the file of each series, and the data sets of the panel."""
    defaults = {**_read("settings.yaml"), "data": default_entries()}
    for path in sorted(PACKAGE.glob("settings/*.yaml")):
        defaults = _merge(defaults, _read(f"settings/{path.name}"))
    for scale, kind in (("paper", "files"), ("quick", "generator")):
        names = [name for name, entry in defaults["data"].items() if {"part", kind} <= {*entry}]
        defaults[scale]["panel"]["datasets"] = names
    return defaults


def _read(name: str) -> dict[str, Any]:
    return yaml.load((PACKAGE / name).read_text(encoding="utf-8"), yaml.CSafeLoader)


def _as_meant(key: str, value: Any) -> Any:
    """--config hands over `true` and `a,b` as text."""
    if key in (*FILTERS, "method_files") and isinstance(value, str | None):
        parts = (part.strip() for part in (value or "").split(","))
        return list(dict.fromkeys(filter(None, parts)))
    if key in ("strict", "retry", "update"):
        words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        return words.get(str(value).lower(), value)
    if key == "row_length" and isinstance(value, str):
        return value.lower()
    return value


def _with_numbers(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: each if key in TEXTS else _with_numbers(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_numbers(each) for each in value]
    return float(value) if isinstance(value, str) and WITH_EXPONENT.fullmatch(value) else value


def _merge(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: _merge(base.get(key), value) for key, value in changes.items()}}


def _check_schema(settings: dict[str, Any]) -> None:
    validator = jsonschema.Draft202012Validator(_read("settings.schema.yaml"))
    for error in validator.iter_errors(settings):
        place = ".".join(map(str, error.absolute_path))
        if error.validator == "additionalProperties":
            schema: Any = error.schema
            given: Any = error.instance
            check_names(given, schema["properties"], f"setting in {place}:" if place else "setting")
        raise SettingsError(f"The setting {place} is wrong: {error.message}.")


def _mirror(given: str | None) -> str | None:
    if not given or "://" in given:
        return given
    if not Path(given).expanduser().is_dir():
        raise SettingsError(f"The mirror {given} is neither a folder nor an address.")
    return str(Path(given).expanduser())


def _experiment(
    name: str, fields: Mapping[str, Any], given: Mapping[str, Any], joins: Mapping[str, Any]
) -> Experiment:
    """With the data sets that join it, and the settings that reach into every experiment."""
    datasets = [*fields.get("datasets", ()), *(each for each in joins if name in joins[each])]
    datasets += fields.get("tuned_on", ())
    if "seeds" not in fields or not (datasets or "datasets" in fields):
        raise SettingsError(f"The experiment {name!r} needs `datasets` and `seeds`.")
    counts = {key: given["seeds"] for key in SEED_COUNTS if given["seeds"] and key in fields}
    experiment = Experiment.parse({**fields, **counts, "datasets": list(dict.fromkeys(datasets))})
    if experiment.is_table and not experiment.series and (length := given["row_length"]):
        if length == "none":
            return replace(experiment, row_length=None, least_entry=None)
        return replace(experiment, row_length=length)
    return experiment


def _check_experiment(name: str, experiment: Experiment, catalog: Catalog) -> None:
    check_names([*experiment.datasets, *experiment.per_dataset], catalog, "data set")
    for dataset in experiment.datasets:
        entry = catalog[dataset]
        if experiment.measure == "ev" and entry.generator in (None, "mixture", "motions", "panel"):
            raise SettingsError(f"{name} needs true bases, which {dataset} does not have.")
        if catalog[catalog.source_of(dataset)].keeps_gaps and not experiment.scenarios:
            raise SettingsError(f"{dataset} keeps its gaps, so it can join only `streams`.")
        if experiment.design_seeds and not (experiment.tuned_on or (entry.family and entry.part)):
            raise SettingsError(f"{dataset} needs a `family` and a `part` in order to join {name}.")
        if experiment.grid and not entry.generator:
            raise SettingsError(f"{name} has a grid, which needs generated data, not {dataset}.")
        if entry.generator:
            try:
                known = generator_parameters(entry.generator)
            except Exception as error:  # A user's file may fail in any way.
                raise SettingsError(f"{entry.generator} cannot be loaded: {error}") from None
            check_names([*entry.parameters, *experiment.grid], known, f"parameter of {dataset}:")
    every = {parameter for each in GENERATORS for parameter in generator_parameters(each)}
    check_names(experiment.parameters, every, f"parameter in {name}:")
