"""Import a user's files. Each may import its neighbours, as a script could.

Two folders may hold helpers of the same name, so only one folder's modules are in force at a time.
"""

import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType

import cloudpickle

from streambasis_bench.fingerprint.recording import SourceLoader

PREFIX = "streambasis_method_"


class _Folders:
    def __init__(self) -> None:
        self.current: Path | None = None
        self._earlier: set[str] = set()
        self._added = False
        self._aside: dict[Path, dict[str, ModuleType]] = {}

    def enter(self, folder: Path | None) -> None:
        if folder == self.current:
            return
        if self.current:
            self._leave(self.current)
        self.current = folder
        if folder:
            self._earlier = {name.partition(".")[0] for name in sys.modules}
            sys.modules.update(self._aside.pop(folder, {}))
            # After the installed packages, but before the current folder and its own helpers.
            here = [entry for entry in sys.path if os.path.abspath(entry) == os.getcwd()]
            self._added = str(folder) not in sys.path
            others = [entry for entry in sys.path if entry not in here]
            sys.path[:] = [*others, *[str(folder)] * self._added, *here]
            importlib.invalidate_caches()

    def _leave(self, folder: Path) -> None:
        new = {name.partition(".")[0] for name in sys.modules} - self._earlier
        own = {top for top in new if top.startswith(PREFIX) or _is_in(top, {folder, Path.cwd()})}
        names = [name for name in sys.modules if name.partition(".")[0] in own]
        self._aside[folder] = {name: sys.modules.pop(name) for name in names}
        if self._added and str(folder) in sys.path:
            sys.path.remove(str(folder))


def _is_in(name: str, folders: set[Path]) -> bool:
    spec = getattr(sys.modules.get(name), "__spec__", None)
    places = spec and (spec.submodule_search_locations or [spec.origin or ""])
    return any(os.path.isabs(place) and Path(place).parent in folders for place in places or ())


_folders = _Folders()


def set_aside() -> None:
    """Leave no folder in force: a worker would inherit it with the search path."""
    _folders.enter(None)


def import_file(path: Path) -> ModuleType:
    """Its folder's modules stay in force until a file of another folder is asked for."""
    _folders.enter(path.parent)
    name = PREFIX + path.stem
    if name in sys.modules:
        return sys.modules[name]
    if path.suffix != ".py":
        raise ImportError("it is not a Python file")
    spec = importlib.util.spec_from_file_location(name, path, loader=SourceLoader(name, str(path)))
    assert spec and spec.loader
    # Numba's cache looks the module up by name while the file runs.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    writes_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        sys.dont_write_bytecode = writes_none
    # joblib's workers could not import it by this name, so they are sent its functions whole.
    cloudpickle.register_pickle_by_value(module)
    return module
