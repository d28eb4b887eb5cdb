"""A table with categories, as NeighborCut takes it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from streambasis.core.blocks import dense


def owners(columns: Sequence[Any], categorical: Sequence[str]) -> list[str | None]:
    """For a column of 0 and 1, such as "colour=red", the one that it was made from; else None."""
    names = sorted(categorical, key=len, reverse=True)
    return [next((n for n in names if str(c).startswith(f"{n}=")), None) for c in columns]


def typed_table(X: Any, features: Any, columns: list[Any], categorical: list[str]) -> pd.DataFrame:
    """The numbers of the prepared rows X, and a category for each group of 0/1 `features`.

    A row that is in none of a group's columns has a gap there.
    """
    made_from, names = np.array(owners(columns, categorical)), np.array(columns)
    is_number = pd.isna(made_from)
    table = pd.DataFrame(dense(X[:, is_number]), columns=names[is_number])
    categories = {}
    for name in dict.fromkeys(made_from[~is_number]):
        flags = dense(features[:, made_from == name]) == 1
        codes = np.where(flags.any(axis=1), flags.argmax(axis=1), -1)
        values = [column.removeprefix(f"{name}=") for column in names[made_from == name]]
        categories[name] = pd.Categorical.from_codes(codes, values)
    return pd.concat([table, pd.DataFrame(categories)], axis=1)
