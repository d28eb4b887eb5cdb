"""The defaults, with the user's changes laid over them and checked."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from streambasis_bench.datasets.catalog import default_entries
from streambasis_bench.datasets.samples import GENERATORS

HERE = Path(__file__).parent
SCALES = ("paper", "quick")
FILTERS = ("datasets", "methods", "experiments")
TABLE_EXPERIMENTS = ("subspace_clustering", "matrix_factorization", "controls")
KINDS_OF_DATA = ("path", "files", "bundled", "generator", "source")


class SettingsError(ValueError):
    pass


def load_settings(changes: Mapping[str, Any]) -> dict[str, Any]:
    defaults = {**_read("settings.yaml"), "data": default_entries()}
    settings = _merge(defaults, {key: _as_meant(key, value) for key, value in changes.items()})
    _check_schema(settings)
    settings["quick"] = _merge(settings["paper"], settings["quick"])
    for name, entry in settings["data"].items():
        _check_dataset(name, entry, settings["data"])
        is_new = name not in defaults["data"]
        joins = entry.get("experiments", TABLE_EXPERIMENTS if is_new else ())
        check_names(joins, settings["paper"], "experiment")
        for experiment in (settings[scale][joined] for scale in SCALES for joined in joins):
            experiment["datasets"] = list(dict.fromkeys([*experiment.get("datasets", ()), name]))
    for scale in SCALES:
        for name, experiment in settings[scale].items():
            _check_experiment(name, experiment, settings["data"])
    check_names(settings["datasets"], settings["data"], "data set")
    check_names(settings["experiments"], settings["quick"], "experiment")
    mirror = settings["mirror"]
    if mirror and "://" not in mirror:
        settings["mirror"] = str(Path(mirror).expanduser())
        if not Path(settings["mirror"]).is_dir():
            raise SettingsError(f"The mirror {mirror} is neither a folder nor an address.")
    return settings


def check_names(names: Iterable[str], known: Iterable[str], kind: str) -> None:
    choices = sorted(known)
    for name in names:
        if name not in choices:
            close = difflib.get_close_matches(str(name).lower(), choices, n=1)
            hint = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(choices)}."
            raise SettingsError(f"Unknown {kind} {name!r}. {hint}")


def _read(name: str) -> dict[str, Any]:
    return yaml.safe_load((HERE / name).read_text(encoding="utf-8"))


def _as_meant(key: str, value: Any) -> Any:
    """--config hands over `true` and `a,b` as text."""
    if key in (*FILTERS, "method_files") and isinstance(value, str | None):
        parts = (part.strip() for part in (value or "").split(","))
        return list(dict.fromkeys(filter(None, parts)))
    if key in ("strict", "retry"):
        words = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
        return words.get(str(value).lower(), value)
    return value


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


def _check_dataset(name: str, entry: Mapping[str, Any], catalog: Mapping[str, Any]) -> None:
    if sum(kind in entry for kind in KINDS_OF_DATA) != 1:
        raise SettingsError(f"data.{name} needs exactly one of {', '.join(KINDS_OF_DATA)}.")
    if "generator" in entry and entry.keys() & {"subsample", "log_counts", "components"}:
        raise SettingsError(f"data.{name} is generated: set its size under `parameters`.")
    stored = [key for key, other in catalog.items() if not other.keys() & {"source", "generator"}]
    check_names([entry[key] for key in ("source", "stand_in") if key in entry], stored, "source")


def _check_experiment(name: str, experiment: Mapping[str, Any], catalog: Mapping[str, Any]) -> None:
    if not experiment.keys() >= {"datasets", "seeds"}:
        raise SettingsError(f"The experiment {name!r} needs `datasets` and `seeds`.")
    check_names([*experiment["datasets"], *experiment.get("per_dataset", ())], catalog, "data set")
    for dataset in experiment["datasets"]:
        entry = catalog[dataset]
        if experiment.get("measure") == "ev" and entry.get("generator") != "subspaces":
            raise SettingsError(f"{name} needs true bases, which {dataset} does not have.")
        if "grid" in experiment and "generator" not in entry:
            raise SettingsError(f"{name} has a grid, which needs generated data, not {dataset}.")
        if "generator" in entry:
            given = [*entry.get("parameters", ()), *experiment.get("grid", ())]
            check_names(given, _parameters_of(entry["generator"]), f"parameter of {dataset}:")
    known = {parameter for generator in GENERATORS for parameter in _parameters_of(generator)}
    check_names(experiment.get("parameters", ()), known, f"parameter in {name}:")


def _parameters_of(generator: str) -> Iterable[str]:
    return GENERATORS[generator].__kwdefaults__ or {}
