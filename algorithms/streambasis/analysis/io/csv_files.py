"""CSV files in which every text stays text."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from streambasis.core.atomic import replacing

# What a spreadsheet would evaluate: a leading = + - or @, unless the whole is a plain number.
FORMULA = r"(?![+-]?[\d.]+(?:[eE][+-]?\d+)?\Z)(?=\s*[=+\-@]|[\t\r])"


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """A text that a spreadsheet would take for a formula gets a leading apostrophe."""

    def defuse(value: Any) -> Any:
        return "'" + value if isinstance(value, str) and re.match(FORMULA, value) else value

    safe = frame.rename(columns=defuse)
    for index, dtype in enumerate(frame.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            safe.isetitem(index, safe.iloc[:, index].map(defuse))
    with replacing(path) as partial:
        safe.to_csv(partial, index=False, lineterminator="\n")


def read_csv(path: Path, text_columns: Iterable[str]) -> pd.DataFrame:
    """Read what `write_csv` wrote. An empty text is "", and an empty number NaN."""
    quoted = re.compile("^'" + FORMULA)
    converters = dict.fromkeys(text_columns, lambda text: quoted.sub("", text))
    table = pd.read_csv(path, converters=converters, keep_default_na=False, na_values=[""])
    empty = [name for name in converters if name in table and table[name].isna().all()]
    return table.astype(dict.fromkeys(empty, object)).fillna(dict.fromkeys(converters, ""))
