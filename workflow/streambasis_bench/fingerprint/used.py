"""The files and packages on which a piece of work rests, and whether they are still the same."""

import json
import os
import platform
import sys
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path
from typing import Self

from streambasis_bench.fingerprint import digest, file_digest

# From sys.path, since a cluster's modules or a .pth file may add another environment's packages.
SITES = tuple(
    os.path.join(folder, "")
    for folder in sys.path
    if Path(folder).name in ("site-packages", "dist-packages")
)


@dataclass(frozen=True)
class Used:
    """The `file_state` of each file, and the `package_state` of each installed package."""

    files: dict[str, str] = field(default_factory=dict)
    packages: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(**json.loads(path.read_text(encoding="utf-8")))


def file_state(path: str) -> str:
    """A hash of its content; empty if it cannot be read."""
    try:
        return file_digest(Path(path))[:16]
    except OSError:
        return ""


def package_state(name: str) -> str:
    """Its version, and a hash of its installer's checksums, which tells a rebuild apart."""
    if name == "python":
        return platform.python_version()
    # Not on all of sys.path, where a checkout's .egg-info would stand before the installed one.
    if not (package := next(iter(metadata.distributions(name=name, path=list(SITES))), None)):
        return ""
    lines = (package.read_text("RECORD") or "").splitlines()
    # Scripts and the installer's notes differ between two installations of one wheel.
    own = [line for line in lines if not line.startswith("..") and ".dist-info/" not in line]
    return f"{package.version} {digest(sorted(line for line in own if '=' in line))}"


class Present:
    """The files and packages as they are now. Each is looked at once."""

    def __init__(self) -> None:
        self._files: dict[str, str] = {}
        self._packages: dict[str, str] = {}

    def changes(self, used: Used) -> list[str]:
        """The names of all that is no longer as it was used."""
        self._files |= {path: file_state(path) for path in used.files.keys() - self._files.keys()}
        new = used.packages.keys() - self._packages.keys()
        self._packages |= {name: package_state(name) for name in new}
        pairs = ((used.files, self._files), (used.packages, self._packages))
        return [name for then, now in pairs for name in then if then[name] != now[name]]

    def agrees_with(self, used_file: Path) -> bool:
        try:
            return not self.changes(Used.read(used_file))
        except (OSError, ValueError, TypeError):
            return False
