"""Find the methods: files in the two method folders, files named by path, and import paths."""

import importlib
import importlib.util
import inspect
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any

import streambasis_baselines
from streambasis_baselines import Method, Task

PACKAGES = {
    Path(__file__).parents[1] / "paper_methods": "streambasis_bench.paper_methods",
    Path(streambasis_baselines.__file__).parent: "streambasis_baselines",
}

# Where methods come from, in a form that a job's description can hold:
# {"file": path}, or an entry of `clusterers` with its name, its class's file and its version.
Origin = dict[str, Any]


@dataclass
class Discovery:
    methods: dict[str, Method] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)


def discover(
    files: Iterable[str | Path] = (), clusterers: Mapping[str, Mapping[str, Any]] | None = None
) -> Discovery:
    """Load every method. What cannot be loaded is listed in `broken` and stops nothing else."""
    shipped = [path for folder in PACKAGES for path in sorted(folder.glob("[!_.]*.py"))]
    origins: list[Origin] = [{"file": str(Path(path).resolve())} for path in [*shipped, *files]]
    origins += [{"name": name, **entry} for name, entry in (clusterers or {}).items()]
    found = Discovery()
    for origin in origins:
        try:
            _add(found, origin)
        except (Exception, SystemExit) as error:
            name = origin.get("name") or Path(origin["file"]).name
            found.broken[name] = f"{type(error).__name__}: {error}"
    return found


def _add(found: Discovery, origin: Origin) -> None:
    methods = load(origin)
    if "estimator" in origin:
        kind = _import_class(origin["estimator"])
        library = sys.modules[kind.__module__.partition(".")[0]]
        version = str(getattr(library, "__version__", ""))
        origin = {**origin, "file": inspect.getfile(kind), "version": version}
    elif not methods:
        raise ValueError("it declares no Method")
    for method in methods:
        if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", method.name):
            raise ValueError(f"the name {method.name!r} is not lower case, digits, - and _")
        if isinstance(method.experiments, str):
            raise ValueError(f"the experiments of {method.name} must be a list of names")
        # A file may import another's Method in order to vary it.
        if found.methods.setdefault(method.name, method) is not method:
            raise ValueError(f"another method is already named {method.name!r}")
        found.origins.setdefault(method.name, origin)


def load(origin: Origin) -> list[Method]:
    if "estimator" in origin:
        return [_named_clusterer(origin)]
    module = _import_file(Path(origin["file"]))
    return [value for value in vars(module).values() if isinstance(value, Method)]


def _import_file(path: Path) -> ModuleType:
    for folder, package in PACKAGES.items():
        if path.parent == folder.resolve():
            return importlib.import_module(f"{package}.{path.stem}")
    name = f"streambasis_method_{path.stem}"
    if getattr(sys.modules.get(name), "__file__", None) == str(path):
        return sys.modules[name]
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise ImportError("it is not a Python file")
    sys.path.append(str(path.parent))  # It may import its neighbours, as a script could.
    # Numba's cache looks the module up by name while the file runs.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _import_class(import_path: str) -> Any:
    module, _, name = import_path.rpartition(".")
    return getattr(importlib.import_module(module), name)


def _named_clusterer(entry: Origin) -> Method:
    """It is told the number of clusters and the seed, unless the entry sets them."""
    kind = _import_class(entry["estimator"])
    accepted = inspect.signature(kind).parameters
    count = entry.get("clusters_parameter", "n_clusters")

    def build(task: Task) -> Any:
        told = {count: task.n_clusters, "random_state": task.seed}
        told = {name: value for name, value in told.items() if name in accepted}
        return kind(**{**told, **entry.get("parameters", {})})

    declared = {key: entry[key] for key in ("experiments", "label", "batch") if key in entry}
    return Method(entry["name"], build, **declared)
