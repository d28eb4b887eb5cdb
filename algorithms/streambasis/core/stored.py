"""The values of a model file, checked as they are taken: kernels do not check their indices."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from scipy import sparse

FLOATS = (np.float32, np.float64)
INTEGERS = (np.int32, np.int64)
# None is any length but 0. A name is any length, on which all arrays that use the name must agree.
Shape = tuple[int | str | None, ...]


class Stored:
    """A fitted estimator's flat record. A value that is missing or malformed is a ValueError."""

    def __init__(self, values: dict[str, Any]) -> None:
        self.values = values
        self.lengths: dict[str, int] = {}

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
        self, key: str, shape: Shape, *dtypes: Any, gaps: bool = False, or_sparse: bool = False
    ) -> Any:
        """A finite array of this shape and one of these types. With `gaps` it may hold NaN."""
        is_sparse = or_sparse and sparse.issparse(self.values.get(key))
        array = self.values[key] if is_sparse else self.of_type(key, np.ndarray)
        if array.ndim != len(shape) or not all(map(self._fits, array.shape, shape)):
            needed = ", ".join(str(self.lengths.get(str(size), size)) for size in shape)
            raise ValueError(
                f"{key} has shape {array.shape}, but ({needed.replace('None', 'any')}) is needed"
            )
        if (native := array.dtype.newbyteorder("=")) not in dtypes:
            raise ValueError(f"{key} holds {array.dtype}, not {np.dtype(dtypes[-1])}")
        values = array.data if is_sparse else array
        if native.kind == "f" and (np.isinf(values) if gaps else ~np.isfinite(values)).any():
            raise ValueError(f"{key} contains NaN or infinity")
        return array if is_sparse else np.ascontiguousarray(array, native)

    def _fits(self, length: int, wanted: int | str | None) -> bool:
        if isinstance(wanted, str):
            return length == self.lengths.setdefault(wanted, length)
        return length > 0 if wanted is None else length == wanted

    def indices(self, key: str, shape: Shape, below: int) -> np.ndarray:
        """An array of whole numbers from 0 to `below`, exclusive."""
        array = self.array(key, shape, *INTEGERS)
        if array.size and not 0 <= array.min() <= array.max() < below:
            raise ValueError(f"{key} holds numbers outside 0 to {below - 1}")
        return array

    def items(self, key: str, count: int) -> "Stored":
        """A tuple or list of so many values, under the keys `key.0`, `key.1` and so on."""
        if not isinstance(items := self.values.get(key), tuple | list) or len(items) != count:
            raise ValueError(f"{key} should be a sequence of {count} array(s)")
        part = Stored({f"{key}.{place}": item for place, item in enumerate(items)})
        part.lengths = self.lengths
        return part

    def factors(self, key: str, n: int | str) -> None:
        """Check a pair whose product is n×n."""
        pair = self.items(key, 2)
        pair.array(f"{key}.0", (n, "rank"), *FLOATS)
        pair.array(f"{key}.1", ("rank", n), *FLOATS)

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
