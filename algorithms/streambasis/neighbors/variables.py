"""Which columns are numbers and which categories, and how skewed numbers are straightened."""

from typing import NamedTuple

import numpy as np

DISCRETE = 12  # a column has fewer values
MAX_NUMBERS, MAX_COLUMNS = 64, 128  # of a table whose columns the mixture models one by one
NUMBERS_PER_CATEGORY = 4
LEVEL = 1.03  # Spreads within this factor are level.
SKEWED = 1.0
OFFSETS = 2.0 ** np.arange(-5, 4)  # of the logarithm, in standard deviations


class Variables(NamedTuple):
    numbers: np.ndarray  # their columns
    categories: list[np.ndarray]  # the 0/1 columns of each

    def indicators(self, Z: np.ndarray) -> list[np.ndarray]:
        """For each category, whether each row has each of its values."""
        found = [Z[:, columns] > Z[:, columns].min(axis=0) for columns in self.categories]
        found = [np.column_stack([each, ~each.any(axis=1)]) for each in found]
        return [each[:, each.any(axis=0)] for each in found]

    @property
    def are_categorical(self) -> bool:
        """Whether the categories are so many that distances, and so any cut, would follow them."""
        return NUMBERS_PER_CATEGORY * len(self.categories) >= len(self.numbers)


def find_variables(Z: np.ndarray) -> Variables:
    """A two-valued column is a category, together with those beside it that exclude it."""
    low, high = Z.min(axis=0), Z.max(axis=0)
    is_set = high == Z
    is_two_valued = (is_set | (low == Z)).all(axis=0)
    categories: list[list[int]] = []
    for column in np.flatnonzero(is_two_valued & (low < high)):
        if not categories or is_set[is_set[:, column]][:, categories[-1]].any():
            categories.append([])
        categories[-1].append(int(column))
    return Variables(np.flatnonzero(~is_two_valued), [np.array(each) for each in categories])


def n_values(Z: np.ndarray) -> np.ndarray:
    return 1 + np.count_nonzero(np.diff(np.sort(Z, axis=0), axis=0), axis=0)


def rounding_unit(ordered: np.ndarray) -> float:
    """The step to which a sorted column of measurements was rounded; 0 if it shows none."""
    steps = np.diff(ordered)
    steps = steps[steps > 0]
    return float(np.median(steps)) if 0 < len(steps) < len(ordered) / 2 else 0.0


def grain(Z: np.ndarray, axes: np.ndarray) -> float:
    """The longest step of rounding in any column, among the rows Z @ axes."""
    units = [rounding_unit(column) for column in np.sort(Z[:1000].T)]
    return float(np.max(units * np.linalg.norm(axes, axis=1)))


def is_discrete(Z: np.ndarray) -> bool:
    return bool(n_values(Z[:1000]).max() < DISCRETE)


def table_variables(Z: np.ndarray) -> Variables | None:
    """None unless there are few, each a measurement of its own: not principal components."""
    if Z.shape[1] > MAX_COLUMNS or len((variables := find_variables(Z)).numbers) > MAX_NUMBERS:
        return None
    return None if _are_components(Z[:, variables.numbers]) else variables


def are_lopsided(Z: np.ndarray) -> bool:
    """Whether a few columns hold nearly all of the variance, as a column in small units does."""
    spreads = Z.std(axis=0, dtype=np.float64)
    if not (spreads := spreads[spreads > 0]).size:
        return False
    shares = (spreads / spreads.max()) ** 2
    # The number of equal columns that would share the variance as unevenly.
    n_equal = shares.sum() ** 2 / (shares @ shares)
    return bool(n_equal < np.clip(len(shares) / 4, 1.1, 5)) and not _are_components(Z)


def _are_components(Z: np.ndarray) -> bool:
    """Their spreads fall, and level out where only noise is left. Many variables' do not."""
    if Z.shape[1] < 10:
        return False
    squares = (Z - Z.mean(axis=0, dtype=np.float64)) ** 2
    # Among a few of the rows that gave the components, the order holds only within this error.
    variances, errors = squares.mean(axis=0), squares.std(axis=0) / np.sqrt(len(Z))
    least, most = np.sqrt((variances - errors).clip(0)), np.sqrt(variances + errors)
    rises = least[3:] > LEVEL * most[:-3]
    return bool(rises.mean() <= 0.1 and least[0] > LEVEL**3 * most[-1])


class Warp(NamedTuple):
    """Takes x to a logarithm of its distance from `origin`, in each of some columns."""

    columns: np.ndarray
    origin: np.ndarray
    offset: np.ndarray  # negative where the long tail is on the left

    def apply(self, Z: np.ndarray) -> np.ndarray:
        """In place. Values beyond the origin, which only new rows have, are mirrored."""
        beyond = (Z[:, self.columns] - self.origin) / self.offset
        Z[:, self.columns] = np.copysign(np.log1p(np.abs(beyond)), beyond)
        return Z


def straightening(Z: np.ndarray, numbers: np.ndarray) -> Warp:
    """For each skewed column, the logarithm that leaves it least skewed."""
    skews = _skew(Z[:, numbers])
    columns, sides = numbers[np.abs(skews) > SKEWED], np.sign(skews[np.abs(skews) > SKEWED])
    values = Z[:, columns]
    origin = np.where(sides > 0, values.min(axis=0), values.max(axis=0))
    unit = sides * values.std(axis=0)
    left = [np.abs(_skew(np.log1p((values - origin) / (unit * each)))) for each in OFFSETS]
    return Warp(columns, origin, unit * OFFSETS[np.argmin(left, axis=0)])


def _skew(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    squares = centred * centred
    return (squares * centred).mean(axis=0) / (squares.mean(axis=0) ** 1.5 + 1e-300)
