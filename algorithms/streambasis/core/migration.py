"""The one place in which an old model file's values become those of the present version."""

from typing import Any

import numpy as np


def from_version_1(kind: type, values: dict[str, Any]) -> dict[str, Any]:
    """The state of an estimator of this class, such that it answers and learns as it did.

    A setting that the file lacks gets its present default. A class for which that would be wrong,
    or whose state has changed, says what it needs in a static method `_from_version_1`.
    """
    if "_reservoir" in values:
        values = values | _origins(len(values["_reservoir"]), values["_n_offered"])
    return getattr(kind, "_from_version_1", dict)(values)


def _origins(capacity: int, n_offered: int) -> dict[str, Any]:
    """The reservoir's rows were a uniform sample, so they are taken to be evenly spaced."""
    return {"_reservoir_origins": np.arange(capacity) * max(n_offered, capacity) // capacity}
