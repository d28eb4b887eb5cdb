"""Find the methods: files in the two method folders, files named by path, and import paths."""

import importlib
import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import streambasis_baselines
from streambasis_baselines import Method, Task
from streambasis_bench.fingerprint.user_files import import_file, set_aside
from streambasis_bench.settings.records import Clusterer

PACKAGES = {
    Path(__file__).parents[1] / "library_methods": "streambasis_bench.library_methods",
    Path(streambasis_baselines.__file__).parent: "streambasis_baselines",
}


@dataclass(frozen=True)
class Origin:
    """How another process finds a method: in a shipped `module`, a user's `file`, or an entry.

    A `clusterer` has a `file` too if its class lives in or beside one.
    """

    module: str | None = None
    file: str | None = None
    clusterer: Clusterer | None = None

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        entry = fields["clusterer"]
        return cls(fields["module"], fields["file"], entry and Clusterer(**entry))

    @property
    def is_own(self) -> bool:
        return self.module is None

    @property
    def title(self) -> str:
        if self.clusterer:
            return self.clusterer.name
        return self.module.rpartition(".")[2] if self.module else Path(str(self.file)).stem


@dataclass
class Discovery:
    methods: dict[str, Method] = field(default_factory=dict)
    origins: dict[str, Origin] = field(default_factory=dict)
    broken: dict[str, str] = field(default_factory=dict)
    replaced: list[str] = field(default_factory=list)  # Built-in methods, by the user's own.

    @property
    def own(self) -> list[str]:
        return [name for name, origin in self.origins.items() if origin.is_own]

    @property
    def notes(self) -> list[str]:
        return [
            f"Your method {name} takes the place of the built-in one." for name in self.replaced
        ]


def discover(files: Iterable[str | Path] = (), clusterers: Sequence[Clusterer] = ()) -> Discovery:
    """Load every method. What cannot be loaded is listed in `broken` and stops nothing else."""
    shipped = (
        (path, Origin(module=f"{package}.{path.stem}"))
        for folder, package in PACKAGES.items()
        for path in sorted(folder.resolve().glob("[!_.]*.py"))
    )
    origins = dict(shipped)
    own = [path for path in (Path(file).resolve() for file in files) if path not in origins]
    origins |= {path: Origin(file=_portable(path)) for path in own}
    entries = [Origin(file=_home(entry, own), clusterer=entry) for entry in clusterers]
    homes = {entry.file for entry in entries if entry.file}
    found = Discovery()
    for origin in [*origins.values(), *entries]:
        try:
            methods = load(origin)
            if not methods and origin.file not in homes:
                raise ValueError("it declares no Method")
            for method in methods.values():
                _add(found, method, origin)
        except (Exception, SystemExit) as error:
            name = origin.title if origin.clusterer else origin.file or f"{origin.title}.py"
            found.broken[name] = f"{type(error).__name__}: {error}"
    set_aside()
    return found


def _add(found: Discovery, method: Method, origin: Origin) -> None:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", method.name):
        raise ValueError(f"the name {method.name!r} is not lower case, digits, - and _")
    if isinstance(method.experiments, str):
        raise ValueError(f"the experiments of {method.name} must be a list of names")
    earlier = found.methods.get(method.name)
    if earlier is method:  # A file may import another's Method in order to vary it.
        return
    if earlier and (found.origins[method.name].is_own or not origin.is_own):
        raise ValueError(f"another method is already named {method.name!r}")
    if earlier:
        found.replaced.append(method.name)
    found.methods[method.name], found.origins[method.name] = method, origin


def load(origin: Origin) -> dict[str, Method]:
    """Its methods by name. Load it again before using them, if another was loaded meanwhile."""
    if origin.clusterer:
        return {origin.clusterer.name: _named_clusterer(origin.clusterer, origin.file)}
    if origin.module:
        module = importlib.import_module(origin.module)
    else:
        module = import_file(Path(str(origin.file)).resolve())
    methods: dict[str, Method] = {}
    for method in (value for value in vars(module).values() if isinstance(value, Method)):
        if methods.setdefault(method.name, method) is not method:
            raise ValueError(f"another method is already named {method.name!r}")
    return methods


def _portable(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def _home(entry: Clusterer, files: Sequence[Path]) -> str | None:
    """The method file that holds the entry's class, or else one beside the class's module."""
    module = entry.estimator.rpartition(".")[0]
    top = module.partition(".")[0]
    names = (top, f"{top}.py")
    holding = [path for path in files if path.stem == module]
    beside = [path for path in files if any((path.parent / name).exists() for name in names)]
    return next(map(_portable, [*holding, *beside]), None)


def _named_clusterer(entry: Clusterer, file: str | None) -> Method:
    """It is told the number of clusters and the seed, unless the entry sets them."""
    module_name, _, class_name = entry.estimator.rpartition(".")
    module = import_file(Path(file).resolve()) if file else None
    if not file or Path(file).stem != module_name:
        module = importlib.import_module(module_name)
    kind = getattr(module, class_name)
    accepted = inspect.signature(kind).parameters

    def build(task: Task) -> Any:
        told = {entry.clusters_parameter: task.n_clusters, "random_state": task.seed}
        told = {name: value for name, value in told.items() if name in accepted}
        return kind(**{**told, **entry.parameters})

    return Method(entry.name, build, entry.experiments, entry.label, batch=entry.batch)
