"""The values of a model file, checked as they are taken: kernels do not check their indices."""

from numbers import Integral, Real
from typing import Any

import numpy as np

FLOATS = (np.float32, np.float64)
INTEGERS = (np.int32, np.int64)


class Stored:
    """A fitted estimator's flat record. A value that is missing or malformed is a ValueError."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values

    def has(self, key: str) -> bool:
        return self.values.get(key) is not None

    def of_type(self, key: str, kind: type) -> Any:
        if not isinstance(value := self.values.get(key), kind):
            found = type(value).__name__ if key in self.values else "missing"
            raise ValueError(f"{key} is {found}, but should be of type {kind.__name__}")
        return value

    def count(self, key: str) -> int:
        if (value := int(self.of_type(key, Integral))) < 0:
            raise ValueError(f"{key} is negative")
        return value

    def number(self, key: str) -> float:
        if not 0 <= (value := float(self.of_type(key, Real))) < np.inf:
            raise ValueError(f"{key} is {value}, but should be finite and not negative")
        return value

    def array(
        self, key: str, shape: tuple[int | None, ...], *dtypes: Any, gaps: bool = False
    ) -> np.ndarray:
        """A finite array of one of these types. None in the shape is any length but 0."""
        array = self.of_type(key, np.ndarray)
        if array.ndim != len(shape) or not all(
            size > 0 if wanted is None else size == wanted
            for size, wanted in zip(array.shape, shape, strict=True)
        ):
            needed = str(shape).replace("None", "any")
            raise ValueError(f"{key} has shape {array.shape}, but {needed} is needed")
        if (native := array.dtype.newbyteorder("=")) not in dtypes:
            raise ValueError(f"{key} holds {array.dtype}, not {np.dtype(dtypes[-1])}")
        if array.dtype != object and not (np.isfinite(array) | (gaps and np.isnan(array))).all():
            raise ValueError(f"{key} contains NaN or infinity")
        return np.ascontiguousarray(array, native)

    def factors(self, key: str, n: int) -> None:
        """Check a pair whose product is n×n."""
        U, Vt = (Stored({key: factor}) for factor in self.of_type(key, tuple))
        rank = U.of_type(key, np.ndarray).shape[-1]
        U.array(key, (n, rank), *FLOATS)
        Vt.array(key, (rank, n), *FLOATS)

    def public(self) -> dict[str, Any]:
        """The settings and the documented attributes."""
        if self.has("feature_names_in_"):
            self.array("feature_names_in_", (self.count("n_features_in_"),), object)
        if self.has("labels_"):
            self.array("labels_", (None,), *INTEGERS)
        return {key: value for key, value in self.values.items() if not key.startswith("_")}


def public_attributes(estimator: Any) -> dict[str, Any]:
    """What an estimator stores as it is: all but its private objects and its state record."""
    held = vars(estimator).items()
    return {key: value for key, value in held if not key.startswith("_") and key != "state_"}
