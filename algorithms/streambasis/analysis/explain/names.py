"""What a page that is to be shared calls the rows.

Names from an identifier or an index are shown. Those from any other column may be people's, so
there a row goes by its number in the file.
"""

from collections.abc import Iterable

import numpy as np

from streambasis.analysis.io import Data
from streambasis.analysis.io.data import listing
from streambasis.core.notes import Note, Option, Part


def public_names(data: Data) -> np.ndarray:
    if data.private_rows is None:
        return data.rows.to_numpy(object)
    return 1 + (np.arange(len(data.rows)) if data.places is None else data.places)


def public_notes(data: Data, notes: Iterable[Note]) -> list[Note]:
    """Without private names, and without the cell that shows how amounts were read."""
    numbers = {}
    if data.private_rows is not None:
        numbers = {str(name): str(place) for place, name in enumerate(data.private_rows, 1)}

    def public(part: Part, note: Note) -> Part:
        if isinstance(part, Option) and part.name == "drop_row" and part.value:
            return Option(part.name, [numbers.get(name, name) for name in part.value])
        if isinstance(part, str) and data.private_rows is not None:
            for name in map(str, note.rows[:100]):  # A message lists the first few.
                part = part.replace(repr(name[:40]), numbers.get(name, "one"))
        return f"Read as numbers: {listing(note.columns)}." if note.kind == "amounts" else part

    return [
        Note(n.kind, *(public(part, n) for part in n.parts), is_warning=n.is_warning) for n in notes
    ]
