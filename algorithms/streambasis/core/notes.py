"""What a step has to tell the user. The terminal, the report and Python each word it their way."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Option:
    """An option of `analyze`, with the value to give it if there is one.

    ``Option("drop", ["a", "b"])`` reads ``drop=['a', 'b']`` in Python, and the command line turns
    it into its own flags.
    """

    name: str
    value: Any = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


# A message is a run of text and options. Users' names stand in the text, and are never parsed.
Part = str | Option
Spelling = Callable[[Option], str]


def word(parts: Sequence[Part], spell: Spelling = str) -> str:
    return "".join(part if isinstance(part, str) else spell(part) for part in parts)


class Note:
    """What happened, to which rows or columns, and the options that change it.

    Attributes
    ----------
    kind : str
        What happened, as a word for programs to test, such as "left_out" or "filled".
    rows, columns : sequence
        The names of those that it happened to.
    is_warning : bool
        Whether the clusters may be wrong because of it.
    """

    def __init__(
        self, kind: str, *parts: Part, rows: Any = (), columns: Any = (), is_warning: bool = False
    ) -> None:
        self.kind, self.parts, self.is_warning = kind, parts, is_warning
        self.rows, self.columns = rows, columns

    @classmethod
    def warning(cls, kind: str, *parts: Part, rows: Any = (), columns: Any = ()) -> "Note":
        return cls(kind, *parts, rows=rows, columns=columns, is_warning=True)

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option)]

    def __str__(self) -> str:
        return word(self.parts)

    def __repr__(self) -> str:
        return f"Note{'.warning' * self.is_warning}({self.kind!r}, {str(self)!r})"


class InputError(ValueError):
    """The input cannot be used. The message names the cause and, if there is one, the remedy.

    `fixes` are options with which the same call would get past this error.
    """

    def __init__(self, *parts: Part, fixes: Sequence[Option] = ()) -> None:
        super().__init__(*parts)
        self.parts, self.fixes = parts, tuple(fixes)

    def __str__(self) -> str:
        return word(self.parts)


class InputWarning(UserWarning):
    """The input can be used, but may not mean what it is taken for."""


Listener = Callable[[Note], None]


class Notes(list[Note]):
    """A list whose listener hears of each note at once, since the next step may take long."""

    def __init__(self, notes: Sequence[Note], listener: Listener) -> None:
        self.listener = listener
        for note in notes:
            self.append(note)

    def append(self, note: Note) -> None:
        super().append(note)
        self.listener(note)

    def __reduce__(self) -> tuple[type, tuple[list[Note]]]:
        return list, (list(self),)  # A copy has no listener.


def warn_in_python(note: Note) -> None:
    if note.is_warning:
        warnings.warn(str(note), InputWarning, stacklevel=2)
