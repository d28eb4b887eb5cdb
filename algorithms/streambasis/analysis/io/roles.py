"""A table as a reader hands it on, and what its header and the options say of each column."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.data import Options, positions, split_lists
from streambasis.core.notes import Note, Option, Part

# Such a column is no measurement even if its values repeat, as a patient's do over visits.
KEY_NAME = re.compile(r"(?i:(.*[\W_])?(id|uuid|barcode)|id[\W_].*|unnamed: 0|)|.*[a-z](ID|Id)")
# The rest are also names of measurements (NO, a UV index), so their values must be distinct.
ID_NAME = re.compile(rf"(?=.)({KEY_NAME.pattern})|(?i:index|idx|row|name|sample|no\.?|#)")


@dataclass
class RawTable:
    """Cells in columns numbered from 0. The other fields give columns by these numbers."""

    cells: pd.DataFrame
    header: list[str] | None
    decimal: str | None = "."  # None if the file leaves it in doubt.
    has_lines: bool = False  # Whether the index of `cells` gives each row's line in the file.
    notes: list[Note] = field(default_factory=list)
    kinds: dict[int, str] = field(default_factory=dict)  # Of columns whose type rules out numbers.
    levels: int = 0  # How many of the first columns are pandas' index.
    entry_of: dict[int, str] = field(default_factory=dict)  # The vectors that columns came from.
    formulas: dict[int, set[int]] = field(default_factory=dict)  # Lines of those never computed.
    matrix: str | None = None
    files: list[Path] = field(default_factory=list)


class Roles:
    """Columns are given by their positions."""

    def __init__(self, header: list[str] | None, width: int, options: Options) -> None:
        self.names = names = header or [str(j + 1) for j in range(width)]
        self.unknown: list[tuple[Part, str]] = []  # What options name but the table lacks.
        self.is_for_model = options.only is not None
        self.kept = set(positions(split_lists(options.keep, names), names))
        self.label = self.index = self.batch = None
        if options.labels and not options.transpose:
            self.label = self._one("labels", options.labels, Path(options.labels).exists())
        if options.index:
            self.index = self._one("index", options.index)
        if options.batch and not options.transpose:
            self.batch = self._one("batch", options.batch, may_lack=True)
        asked = split_lists(options.categorical, names)
        self.wants_all = "all" in asked and "all" not in names
        asked = [name for name in asked if name != "all" or not self.wants_all]
        self.categorical = self._several("categorical", asked)
        self.text = self._several("text", split_lists(options.text, names))
        dropped = positions(split_lists(options.drop, names), names)
        taken = {self.label, *self.kept, *self.handed_on, *dropped}
        ids = [j for j, name in enumerate(names) if ID_NAME.fullmatch(name) or not (name or j)]
        self.ids = [j for j in ids if j not in taken]

    @property
    def handed_on(self) -> list[int]:
        """Annotations, whatever they hold."""
        return [j for j in (*self.categorical, *self.text, self.batch) if j is not None]

    @property
    def as_text(self) -> set[int]:
        return {j for j in (self.label, self.index, *self.ids, *self.handed_on) if j is not None}

    def name(self, j: int) -> str:
        return self.names[j] or str(j + 1)

    def _one(self, option: str, name: str, may_lack: bool = False) -> int | None:
        (place,) = positions([name], self.names)
        if place is None and not may_lack:
            is_models = self.is_for_model and option in ("categorical", "text")
            self.unknown.append(("the model's column" if is_models else Option(option), name))
        return place

    def _several(self, option: str, names: Sequence[str]) -> list[int]:
        return list(dict.fromkeys(j for n in names if (j := self._one(option, n)) is not None))
