"""Hashes that say when work is stale: of settings, of files, and of the code a file imports."""

import ast
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

PROJECT = ("streambasis", "streambasis_baselines", "streambasis_bench")


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def file_digest(path: Path, algorithm: str = "sha256") -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def code_digest(*modules: str | Path) -> str:
    """Hash modules, given by name or file, with all that they import from the project."""
    return digest(sorted(file_digest(path) for path in source_files(*modules)))


def source_files(*modules: str | Path) -> set[Path]:
    """The files, their imports from the project or from a user's own folder, and so on."""
    waiting = [module if isinstance(module, Path) else _locate(module) for module in modules]
    if None in waiting:
        raise ModuleNotFoundError(f"not all of {modules} are modules of the project")
    found: set[Path] = set()
    while waiting:
        path = waiting.pop()
        if path and path not in found:
            found.add(path)
            for module, name, _ in _imports(path):
                waiting += _defining_files(path, module, name)
    return found


def _imports(path: Path) -> Iterator[tuple[str, str, str]]:
    """Each import as (module, name, local name). Relative modules keep their dots."""
    for node in _nodes(path):
        if isinstance(node, ast.Import):
            yield from ((alias.name, "", "") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield from ((module, alias.name, alias.asname or alias.name) for alias in node.names)


def _nodes(path: Path) -> list[ast.AST]:
    return _parse(path.read_bytes()) if path.suffix == ".py" else []


@cache
def _parse(source: bytes) -> list[ast.AST]:
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):  # Discovery reports the file; here it imports nothing.
        return []
    return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom | ast.ClassDef)]


def _defining_files(importer: Path, module: str, name: str) -> list[Path]:
    """Look through a package's re-exports, so that its other methods do not count as imported."""
    path = _locate(module, importer.parent)
    if path is None or path.name != "__init__.py":
        return [path] if path else []
    if name and (submodule := _module_file(path.parent / name)):
        return [submodule]
    for source, original, exported in _imports(path):
        if name and exported == name and _locate(source, path.parent) != path:
            return _defining_files(path, source, original)
    if b"def __getattr__" not in path.read_bytes():
        return [path]
    # The package imports on demand: take the file with that class, or else all of them.
    members = sorted(path.parent.glob("[!.]*.py"))
    owners = [
        member
        for member in members
        if any(isinstance(node, ast.ClassDef) and node.name == name for node in _nodes(member))
    ]
    return owners or members


def _locate(module: str, beside: Path | None = None) -> Path | None:
    parts = module.lstrip(".").split(".")
    if module.partition(".")[0] in PROJECT:
        spec = find_spec(parts[0])
        assert spec and spec.origin
        return _module_file(Path(spec.origin).parents[1].joinpath(*parts))
    if beside is None:
        return None
    if dots := len(module) - len(module.lstrip(".")):
        beside = [beside, *beside.parents][dots - 1]
    return _module_file(beside.joinpath(*parts))


def _module_file(stem: Path) -> Path | None:
    candidates = (stem / "__init__.py", stem.with_name(stem.name + ".py"))
    return next((path for path in candidates if path.is_file()), None)
