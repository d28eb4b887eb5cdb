"""A DataFrame with categories and gaps, as rows of numbers.

The sample keeps a category as a checksum of its text, so that a stream may bring new ones. The
model gives each common value a 0/1 column, and fills a gap from the most similar row that has none.
"""

import warnings
import zlib
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics.pairwise import nan_euclidean_distances

from streambasis.core.checks import check_values
from streambasis.core.lazy import is_data_frame
from streambasis.core.threads import blocks
from streambasis.neighbors.reduction import NARROW

MAX_COLUMNS = 1024  # of a table with categories or gaps
MAX_VALUES = 30  # of a category; rarer ones count as one value
DONORS = 1000


def find_categories(X: Any) -> np.ndarray | None:
    """Which columns are categories, if X is a table. A wide DataFrame of numbers is a matrix."""
    if not is_data_frame(X) or not 0 < X.shape[1] <= MAX_COLUMNS:
        return None
    if any(dtype.name.startswith("Sparse") for dtype in X.dtypes):
        return None
    is_category = np.array([_is_category(column) for _, column in X.items()])
    is_table = X.shape[1] <= NARROW or is_category.any() or X.isna().any(axis=None)
    return is_category if is_table else None


def _is_category(column: Any) -> bool:
    """Text is, unless it is a few words such as "?" among more numbers than a category can hold."""
    if column.dtype.name == "category":
        return True
    if not len(_words(column, numbers := _numbers(column))):
        return False
    present = numbers[~np.isnan(numbers)]
    return len(present) <= column.notna().sum() / 2 or len(np.unique(present)) <= MAX_VALUES


def _numbers(column: Any) -> np.ndarray:
    """With NaN for a gap and for a word."""
    import pandas as pd

    if column.dtype.kind in "mMc":
        raise TypeError(
            f"The column {column.name!r} holds {column.dtype}, which is neither a real number nor "
            "a category. Leave it out, or turn it into one of those."
        )
    try:
        return column.to_numpy(np.float64, na_value=np.nan)
    except ValueError:
        codes, values = pd.factorize(column)
        return np.append(pd.to_numeric(np.asarray(values, object), errors="coerce"), np.nan)[codes]


def _words(column: Any, numbers: np.ndarray) -> Any:
    return column[np.isnan(numbers) & column.notna().to_numpy()]


def coded(X: Any, is_category: np.ndarray) -> np.ndarray:
    """The rows as the sample keeps them, with NaN for a gap."""
    import pandas as pd  # which only tables need

    if not len(X := pd.DataFrame(X)):
        raise ValueError("The table has no rows.")
    rows = np.empty(X.shape)
    for place, (name, column) in enumerate(X.items()):
        if is_category[place]:
            codes, values = pd.factorize(column)
            rows[:, place] = np.array([*map(_checksum, values), np.nan])[codes]
            continue
        rows[:, place] = _numbers(column)
        if len(words := _words(column, rows[:, place])):
            message = f"The column {name!r} holds numbers, so text such as {words.iloc[0]!r}"
            warnings.warn(f"{message} counts as a gap ({len(words):,} rows).", stacklevel=5)
    check_values(np.where(np.isnan(rows), 0, rows))
    return rows


def _checksum(value: Any) -> float:
    # pandas turns whole numbers into floats wherever their column has a gap.
    is_whole = isinstance(value, float | np.floating) and float(value).is_integer()
    text = str(int(value) if is_whole else value).strip()
    return zlib.crc32(text.encode(errors="replace")) if text else np.nan


class TableEncoding(NamedTuple):
    """Each of the model's columns is a kept column times a scale, or a test for one value."""

    columns: np.ndarray
    values: np.ndarray  # the checksum tested for; −1 for a number
    spreads: np.ndarray  # of a number; 1 for a test
    donors: np.ndarray  # kept rows, with 0 in their gaps
    has_value: np.ndarray

    def apply(self, rows: np.ndarray) -> np.ndarray:
        Z = self._widened(rows)
        gapped = np.flatnonzero(np.isnan(Z).any(axis=1))
        for part in blocks(len(gapped), 4096):
            Z[gapped[part]] = self._filled(Z[gapped[part]])
        # Beside categories, the numbers' own units could mean nothing.
        return Z / self.spreads if self.values.max() >= 0 else Z

    def _widened(self, rows: np.ndarray) -> np.ndarray:
        Z = rows.take(self.columns, axis=1)
        return np.where((self.values < 0) | np.isnan(Z), Z, self.values == Z)

    def _filled(self, Z: np.ndarray) -> np.ndarray:
        donors = self._widened(np.where(self.has_value, self.donors, np.nan))
        centre = np.nanmean(donors, axis=0)
        apart = nan_euclidean_distances(*((each - centre) / self.spreads for each in (Z, donors)))
        apart = np.nan_to_num(apart).round(5)  # so that ties fall the same way in any block
        for column in np.flatnonzero(np.isnan(Z).any(axis=0)):
            lacks, has = np.isnan(Z[:, column]), ~np.isnan(donors[:, column])
            Z[lacks, column] = donors[has, column][apart[lacks][:, has].argmin(axis=1)]
        return Z


def with_group_donors(table: TableEncoding, rows: np.ndarray, groups: np.ndarray) -> TableEncoding:
    """A donor is now a group of like rows: their means, and their commonest categories."""
    import pandas as pd

    donors = pd.DataFrame(rows).groupby(groups).mean().to_numpy(copy=True)
    for column in np.unique(table.columns[table.values >= 0]):
        counts = pd.DataFrame({"group": groups, "value": rows[:, column]}).value_counts()
        commonest = counts.reset_index().drop_duplicates("group")
        donors[commonest["group"], column] = commonest["value"]
    return table._replace(**_as_donors(np.random.default_rng(0).permutation(donors)))


def _as_donors(rows: np.ndarray) -> dict[str, np.ndarray]:
    """The first of these rows, and one for each column that they lack."""
    has_value = ~np.isnan(rows)
    chosen = np.union1d(np.arange(min(DONORS, len(rows))), has_value.argmax(axis=0))
    return {"donors": np.nan_to_num(rows[chosen]), "has_value": has_value[chosen]}


def make_encoding(rows: np.ndarray, is_category: np.ndarray) -> TableEncoding:
    """From kept rows in random order."""
    has_value, found = ~np.isnan(rows), []
    for column in np.flatnonzero(has_value.any(axis=0)):
        present = rows[has_value[:, column], column]
        if is_category[column]:
            values, counts = np.unique(present, return_counts=True)
            common = np.argsort(-counts, kind="stable")[: min(MAX_VALUES, np.sum(counts > 1))]
            found += [(column, value, 1.0) for value in values[common]]
        else:
            found.append((column, -1.0, present.std() if np.ptp(present) else 1.0))
    if not found:
        raise ValueError("The table has no numbers, and no category with a value that repeats.")
    columns, values, spreads = map(np.array, zip(*found, strict=True))
    return TableEncoding(columns, values, spreads, **_as_donors(rows))
