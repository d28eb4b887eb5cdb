"""Everything that blocks a table, in one error, with options that get past all of it."""

import numpy as np
import pandas as pd

from streambasis.analysis.io.amounts import Numbers, is_gap
from streambasis.analysis.io.data import Options, listing, row_handles
from streambasis.analysis.io.roles import RawTable, Roles
from streambasis.core.notes import InputError, Note, Option, Part

MOST_SHOWN = 20
TOTALS = ("total", "totals", "grand total", "sum")


class Faults:
    def __init__(self, table: RawTable, roles: Roles, rows: pd.Index, options: Options) -> None:
        self.table, self.roles, self.rows, self.options = table, roles, rows, options
        self.found: list[tuple[Part, ...]] = []
        self.fixes: list[Option] = []

    def check(self, features: dict[int, Numbers], used: np.ndarray, notes: list[Note]) -> None:
        """`used` marks the rows that are not about to be left out."""
        for option, name in self.roles.unknown:
            there = listing(self.roles.names, 30)
            self.found.append((option, f" {name!r} is not there; it has {there}"))
        for j in (self.roles.label, self.roles.index, *self.roles.handed_on):
            if j is not None and (kind := self.table.kinds.get(j, "bytes")) != "bytes":
                self.found.append((f"column {self._name(j)!r} holds {kind}, not single values",))
        if used[-1] and not self.options.every_row and self._totals():
            used = np.r_[used[:-1], False]
        gaps = {}
        for j, numbers in features.items():
            self._doubts(j, numbers)
            if len(bad := np.flatnonzero(used & ~np.isfinite(numbers.values))):
                is_empty = np.array([is_gap(cell) for cell in self.table.cells[j].iloc[bad]])
                if is_empty.any():
                    gaps[j] = bad[is_empty]
                if not is_empty.all():
                    self._no_numbers(j, bad[~is_empty])
        is_unsaid = self.options.header is None and not self.options.missing
        if is_unsaid and 0 in gaps.get(0, ()) and (remedy := self._if_header(0)):
            text = "line 1 starts with a gap, as a header above row names does"
            self.found.append((text, *remedy, ", and if it is data, ", Option("header", 0)))
        if names := [self._name(j) for j in gaps if j in self.table.formulas]:
            text = f"Formulas that were never computed count as gaps, in {listing(names)}."
            notes.append(Note.warning("formulas", text, columns=names))
        if self.found:
            raise InputError(*self._message(), fixes=[] if self.roles.unknown else self._merged())

    def _totals(self) -> bool:
        for j, last in self.table.cells.iloc[-1].items():
            is_total = isinstance(last, str) and last.strip(" :").lower() in TOTALS
            if is_total and (self.table.cells[j] == last).sum() == 1:
                self.fixes.append(fix := self._drop_rows([len(self.rows) - 1]))
                row = self._row(len(self.rows) - 1)
                self.found.append((f"{row} holds totals, not a sample; delete it, or pass ", fix))
                return True
        return False

    def _doubts(self, j: int, numbers: Numbers) -> None:
        if cell := numbers.either_mark:
            thousands, decimals = ".," if "," in cell else ",."
            self.fixes.append(fix := Option("decimal", thousands))
            text = f"{cell!r} in column {self._name(j)!r} may have a decimal mark or a thousands "
            other = " for thousands, or ", Option("decimal", decimals), " for decimals"
            self.found.append((text + "separator; pass ", fix, *other))
        if numbers.units:
            self.fixes.append(fix := self._drop_columns([j]))
            text = f"column {self._name(j)!r} mixes units, as in {listing(numbers.units)}; "
            self.found.append((text + "convert them to one, or leave it out with ", fix))

    def _no_numbers(self, j: int, rows: np.ndarray) -> None:
        others = f" (and {len(rows) - 1:,} more in that column)" if len(rows) > 1 else ""
        parts: list[Part] = [f"{self._cell(j, rows[0])}{others}; correct it, or leave out "]
        fix = self._drop_columns([j])
        parts += ["the column with ", fix]
        if len(rows) <= min(8, max(1, len(self.rows) / 20)):
            fix = self._drop_rows(list(rows))
            parts += [f" or the row{'s' * (len(rows) > 1)} with ", fix]
        self.fixes.append(fix)
        self.found.append((*parts, *self._if_header(rows[0])))

    def _cell(self, j: int, row: int) -> str:
        cell = str(self.table.cells[j].iloc[row])[:40]
        return f"{self._row(row)}, column {self._name(j)!r} holds {cell!r}, not a plain number"

    def _row(self, row: int) -> str:
        """By the number that `drop_row` takes, unless that is another row's name."""
        name, number = str(self.rows[row]), str(row + 1)
        details = [f"line {self.table.cells.index[row]}"] * self.table.has_lines
        if name != number and (self.options.transpose or number in self.rows):
            number = repr(name)
        elif name not in (number, ""):
            details.insert(0, repr(name[:40]))
        noun = "feature" if self.options.transpose else "row"
        return f"{noun} {number}" + (f" ({', '.join(details)})" if details else "")

    def _name(self, j: int) -> str:
        return self.table.entry_of.get(j) or self.roles.name(j)

    def _if_header(self, row: int) -> tuple[Part, ...]:
        is_first_line = self.table.has_lines and self.table.cells.index[row] == 1
        return ("; if it is the header, pass ", Option("header", 1)) if is_first_line else ()

    def _drop_rows(self, rows: list[int]) -> Option:
        return Option(
            "drop" if self.options.transpose else "drop_row", row_handles(self.rows, rows)
        )

    def _drop_columns(self, columns: list[int]) -> Option:
        names = list(dict.fromkeys(map(self._name, columns)))
        return Option("drop_row" if self.options.transpose else "drop", names)

    def _message(self) -> list[Part]:
        if len(self.found) == 1:
            return list(self.found[0])
        parts: list[Part] = [f"{len(self.found):,} things block it."]
        for number, fault in enumerate(self.found[:MOST_SHOWN], 1):
            parts += [f"\n({number}) ", *fault]
        return parts + [f"\nThese are the first {MOST_SHOWN}."] * (len(self.found) > MOST_SHOWN)

    def _merged(self) -> list[Option]:
        """Each option once."""
        values: dict = {}
        for fix in self.fixes:
            if isinstance(fix.value, list):
                values[fix.name] = list(dict.fromkeys([*values.get(fix.name, ()), *fix.value]))
            else:
                values.setdefault(fix.name, fix.value)
        return [Option(name, value) for name, value in values.items()]
