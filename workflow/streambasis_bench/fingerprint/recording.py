"""Note what this process really loads and reads.

A file is hashed before it is used, so one that is edited while the work goes on counts as changed.
Installed packages count by their version, and the standard library by Python's.
"""

import gc
import os
import sys
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from pathlib import Path
from types import CodeType
from typing import Any

from streambasis_bench.fingerprint.used import SITES, Used, file_state, package_state

BENCH = f"{Path(__file__).parents[1]}{os.sep}"
STANDARD = tuple(os.path.dirname(sysconfig.__file__) + end for end in (os.sep, ".zip"))
SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/lib/", "/usr/lib/", "/usr/share/")
CACHES = (".pyc", ".nbi", ".nbc")
# New objects between two collections of garbage. At Python's own, imports are much slower.
RARELY, USUALLY = 100_000, gc.get_threshold()[0]


class _Recorder:
    def __init__(self) -> None:
        self.files: dict[str, str] = {}
        self.packages = {"python": package_state("python")}
        self.written: set[str] = set()
        self.modules: set[str] = set()
        self.every_read = False

    def note(self, path: str) -> None:
        if path not in self.files and (os.path.isfile(path) or not os.path.exists(path)):
            self.files[path] = ""  # Hashing opens the file, which leads here again.
            self.files[path] = file_state(path)

    def note_opened(self, path: str, flags: int) -> None:
        if flags & (os.O_WRONLY | os.O_CREAT):
            self.written.add(path)
        elif path.endswith(CACHES) or not _is_loose(path):
            return
        elif path.startswith(BENCH) or (self.every_read and not path.startswith(SYSTEM)):
            self.note(path)

    def note_modules(self) -> None:
        for module in list(sys.modules.values()):
            # Not by getattr, to which a lazy module would answer by importing.
            path = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(path, str) and path not in self.modules:
                self.modules.add(path)
                if _is_loose(path) and os.path.isfile(path):
                    self.note(os.path.abspath(path))
                for name in set(_owners(path)) - self.packages.keys():
                    self.packages[name] = package_state(name)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """As the other finders would, but loose files are loaded from their source."""
        finders = (each for each in sys.meta_path if each is not self)
        specs = (f.find_spec(name, path, target) for f in finders if hasattr(f, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and type(spec.loader) is SourceFileLoader and _is_loose(str(spec.origin)):
            spec.loader = SourceLoader(name, str(spec.origin))
        return spec


_active: list[_Recorder] = []


class SourceLoader(SourceFileLoader):
    """Passes over cached bytecode, which an edit within the same second may leave in force."""

    def get_code(self, fullname: str) -> CodeType:
        for recorder in _active:
            recorder.note(os.path.abspath(self.path))
        return self.source_to_code(self.get_data(self.path), self.path)


@contextmanager
def recording() -> Iterator[None]:
    """Note the modules, and the bench's own files that are read."""
    if _active:
        yield
        return
    _listen()
    recorder = _Recorder()
    recorder.note_modules()
    _active.append(recorder)
    sys.meta_path.insert(0, recorder)
    try:
        yield
    finally:
        sys.meta_path.remove(recorder)
        _active.clear()


@contextmanager
def every_read() -> Iterator[None]:
    """While a method's code runs: note any file that it opens, or looks for in vain."""
    for recorder in _active:
        recorder.every_read = True
    try:
        yield
    finally:
        for recorder in _active:
            recorder.every_read = False


def used_so_far() -> Used:
    """Paths within the current folder are relative, so that the folder can be moved."""
    (recorder,) = _active
    recorder.note_modules()
    here = os.getcwd() + os.sep
    read = (path for path in sorted(recorder.files) if path not in recorder.written)
    return Used(
        {path.removeprefix(here): recorder.files[path] for path in read}, dict(recorder.packages)
    )


def adopt(used: Used) -> None:
    """Count what a child process used as this one's."""
    for recorder in _active:
        files = {os.path.abspath(path): state for path, state in used.files.items()}
        recorder.files = files | recorder.files
        recorder.packages = used.packages | recorder.packages


@cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if not _active or event not in ("open", "ctypes.dlopen"):
            return
        if isinstance(arguments[0], str | bytes | os.PathLike):
            name = os.fsdecode(arguments[0])
            if event == "open":
                _active[0].note_opened(os.path.abspath(name), arguments[2])
            elif os.sep in name:
                _active[0].note_opened(os.path.abspath(name), os.O_RDONLY)

    sys.addaudithook(hook)  # For the life of the process: a hook cannot be removed.


def _is_loose(path: str) -> bool:
    """Whether no version number vouches for the file."""
    return not _owners(path) if path.startswith(SITES) else not path.startswith(STANDARD)


def _owners(path: str) -> list[str]:
    folder = next((folder for folder in SITES if path.startswith(folder)), None)
    if folder is None:
        return []
    top = path.removeprefix(folder).partition(os.sep)[0]
    return [] if top.startswith("streambasis") else _installed(folder).get(top, [])


@cache
def _installed(folder: str) -> dict[str, list[str]]:
    """The packages behind each top-level name. `packages_distributions` takes 20 times as long."""
    owners = defaultdict(list)
    recorders, _active[:] = _active[:], []  # Reading these files must not lead back here.
    try:
        for record in Path(folder).glob("*.dist-info/RECORD"):
            lines = record.read_text(encoding="utf-8").splitlines()
            for top in {line.partition(",")[0].partition("/")[0] for line in lines}:
                owners[top].append(record.parent.name.partition("-")[0])
    finally:
        _active[:] = recorders
    return dict(owners)
