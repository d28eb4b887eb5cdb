"""Skip a method whose package is not installed."""

from collections.abc import Callable
from importlib.util import find_spec

from streambasis_baselines.common.method import Task


def unless_installed(**packages: str) -> Callable[[Task], str | None]:
    """A method's `skip`, given the package of each module that it needs. It imports nothing."""

    def skip(task: Task) -> str | None:
        missing = [package for module, package in packages.items() if not find_spec(module)]
        return f"not installed: pip install {' '.join(missing)}" if missing else None

    return skip
