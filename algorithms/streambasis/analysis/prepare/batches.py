"""The batches of a job: which row is in which, and their alignment as a model keeps it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from streambasis.analysis.io import Data
from streambasis.analysis.io.data import FILE, listing
from streambasis.analysis.io.values import as_text
from streambasis.analysis.prepare.alignment import LEAST_OF_A_BATCH, Alignment
from streambasis.core.blocks import as_floats, dense
from streambasis.core.notes import InputError, Note, Option

MAX_BATCHES = 200
WIDEST, COMPONENTS = 100, 50  # Rows with more columns are aligned on principal components.


@dataclass
class Batches(Alignment):
    """Without a `batch` column the fit moved nothing."""

    batch: str | None
    batch_names: list[str]
    first_marks: np.ndarray  # Of each batch's first row. By these a file is known again.

    def align(self, X: Any, data: Data, empty: np.ndarray) -> tuple[Any, list[np.ndarray]]:
        """The rows aligned to the fitted ones, and the places of each batch that was new."""
        column = data.batch or (FILE if data.joined else None)
        X, (codes, names) = dense(X), batch_codes(data.annotations, column)
        if not (self.batch or data.batch):
            return self._align_unasked(X, codes, names, empty, data)
        shifts, new = np.zeros((len(names), *self.shifts.shape[1:])), []
        for code, name in enumerate(names):
            if (known := self._known(name, X[codes == code], column)) is not None:
                shifts[code] = self.shifts[known]
            elif not empty[codes == code].all():
                new.append(code)
        joined = np.zeros(0, bool)
        if new:
            used = np.isin(codes, new) & ~empty
            shifts[new], joined = self.new_shifts(X[used], np.searchsorted(new, codes[used]))
        text = f"Batches: {len(names) - len(new)} as in the fit, and {joined.sum()} aligned to it."
        data.notes.append(Note("batches", text))
        if not joined.all():
            data.notes.append(_left_apart(names[new][~joined], "the fitted rows"))
        places = [np.flatnonzero((codes == code) & ~empty) for code in np.array(new)[joined]]
        return self.moved(X, codes, shifts), places

    def _align_unasked(
        self, X: np.ndarray, codes: np.ndarray, names: np.ndarray, empty: np.ndarray, data: Data
    ) -> tuple[Any, list[np.ndarray]]:
        """Only by one plain shift, which cannot move a rare or a new type onto a known one."""
        shifts, places = np.zeros((len(names), *self.shifts.shape[1:])), []
        for code, name in enumerate(names):
            own = np.flatnonzero((codes == code) & ~empty)
            is_new = len(own) >= LEAST_OF_A_BATCH and self._known(name, X[own], None) is None
            if is_new and (shift := self.plain_shift(X[own])) is not None:
                shifts[code, 0] = shift
                places.append(own)
        if not places:
            return X, []
        text = f"Aligned {len(places)} new batch(es), which hold the fitted groups but lie apart."
        data.notes.append(Note("batches", text))
        return self.moved(X, codes, shifts), places

    def _known(self, name: str, rows: np.ndarray, column: str | None) -> int | None:
        if column == self.batch and column not in (None, FILE) and name in self.batch_names:
            return self.batch_names.index(name)
        marks = marks_of(rows)
        for number, first in enumerate(self.first_marks):
            if (np.abs(marks - first) <= 1e-4 * np.abs(first).max()).all(axis=1).any():
                return number
        return None


def marks_of(rows: np.ndarray) -> np.ndarray:
    """A few sums of each row, by which it is known but from which it cannot be had."""
    width = rows.shape[1]
    return rows @ np.cos(np.outer(np.arange(1, width + 1), np.arange(1, np.clip(width, 2, 5))))


def components_to_align(X: Any) -> int | None:
    return min(COMPONENTS, min(X.shape) - 1) if X.shape[1] > WIDEST else None


def batch_codes(annotations: pd.DataFrame, column: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Each row's batch as a number, and the names. Rows with no value are a batch too."""
    if column is None:
        return np.zeros(len(annotations), int), np.array([FILE], object)
    codes, names = pd.factorize(as_text(annotations[column]))
    if len(names) > MAX_BATCHES:
        text = f"the batch column {column!r} has {len(names):,} values"
        raise InputError(f"{text}; the limit is {MAX_BATCHES}")
    return codes, names


def align_batches(X: Any, data: Data) -> tuple[Batches, Any]:
    """The rows of a single batch are returned as they are."""
    if sparse.issparse(X) and X.shape[1] > WIDEST:
        raise InputError(Option("batch"), " needs principal components; leave out ", Option("pca"))
    rows, (codes, names) = as_floats(dense(X)), batch_codes(data.annotations, data.batch)
    fitted, sets = Alignment.fit(rows, codes)
    marks = marks_of(rows[np.unique(codes, return_index=True)[1]])
    batches = Batches(**vars(fitted), batch=data.batch, batch_names=[*names], first_marks=marks)
    joined = sets == np.bincount(sets).argmax()
    if joined.sum() > 1:
        text = f"Aligned {joined.sum()} batches of {data.batch!r}: {listing(names[joined])}."
        data.notes.append(Note("prepared", text))
    if not joined.all():
        data.notes.append(_left_apart(names[~joined], listing(names[joined], 3)))
    elif data.batch and len(names) == 1:
        text = f"All rows are in one batch of {data.batch!r}, so none was moved."
        data.notes.append(Note("batches", text, is_warning=data.batch != FILE))
    return batches, X if len(names) == 1 else batches.moved(rows, codes, batches.shifts)


def _left_apart(names: np.ndarray, others: str) -> Note:
    return Note.warning(
        "nothing_shared",
        f"Batch(es) {listing(names)} share no kind of row with {others}, as far as can be seen, or "
        f"have under {LEAST_OF_A_BATCH} rows. They were not aligned to those, so what sets them "
        "apart may be their kind or their batch.",
    )


def settle_batch(data: Data, asked: str | None) -> None:
    """The readers let a file lack the column, since that of a model need not be in new files."""
    if not asked or data.batch:
        return
    if asked != FILE:
        known = listing(dict.fromkeys([FILE, *data.annotations]), 30)
        raise InputError(Option("batch"), f" {asked!r} is not there; it takes {known}")
    if not data.joined:
        data.annotations[FILE] = data.files[0].name if data.files else FILE
    data.batch = FILE
