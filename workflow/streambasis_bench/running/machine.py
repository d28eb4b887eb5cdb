"""Where, and from which code, a number was measured."""

import os
import platform
import re
import subprocess
from importlib.metadata import version
from pathlib import Path

import scipy.linalg  # noqa: F401  (loads the BLAS that threadpoolctl then finds)
from threadpoolctl import threadpool_info

LIBRARIES = ("numpy", "scipy", "scikit-learn", "numba")


def library_versions() -> str:
    return ", ".join(f"{name} {version(name)}" for name in LIBRARIES)


def machine_facts() -> dict[str, str]:
    blas = {
        f"{pool['internal_api']} {pool['version']} {pool.get('architecture') or ''}".strip()
        for pool in threadpool_info()
        if pool["user_api"] == "blas"
    }
    ours = f"streambasis {version('streambasis')}, python {platform.python_version()}"
    return {
        "cpu": _cpu_name(),
        "blas": ", ".join(sorted(blas)) or "unknown",
        "versions": f"{ours}, {library_versions()}",
        "commit": _commit(),
    }


def usable_cores() -> int:
    """Physical cores, or fewer where the affinity mask or a container's quota allows fewer."""
    import joblib

    return int(min(joblib.cpu_count(), joblib.cpu_count(only_physical_cores=True)))


def _cpu_name() -> str:
    listing = Path("/proc/cpuinfo")
    named = listing.exists() and re.search(r"model name\s*: (.+)", listing.read_text())
    return named[1] if named else platform.processor() or platform.machine()


def _commit() -> str:
    """The checkout's commit, with "-dirty" if its source is edited; "unknown" for a wheel."""
    checkout = Path(__file__).parents[3]
    if not (checkout / ".git").exists():
        return "unknown"

    def git(*arguments: str) -> str:
        command = ["git", "--no-optional-locks", "-C", os.fspath(checkout), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()

    try:
        edited = git("status", "--porcelain", "algorithms", "baselines", "workflow")
        return git("rev-parse", "--short=12", "HEAD") + ("-dirty" if edited else "")
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
