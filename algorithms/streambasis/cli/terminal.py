"""Notes and progress on a terminal. All goes to standard error, as the output may carry labels."""

import shlex
import sys
from typing import Any

from streambasis.core.notes import Note, Option, word


def as_flags(option: Option) -> str:
    """Ready to be pasted into a shell."""
    flag = "-k" if option.name == "n_clusters" else "--" + option.name.replace("_", "-")
    if option.value is None or isinstance(option.value, bool):
        return f"--no-{flag[2:]}" if option.value is False else flag
    values = option.value if isinstance(option.value, list | tuple) else [option.value]
    return " ".join(
        flag + ("=" if text.startswith("-") else " ") + shlex.quote(text)
        for text in map(str, values)
    )


def say(message: str) -> None:
    print(message, file=sys.stderr)


def complain(message: str) -> None:
    say("streambasis: " + " ".join(message.splitlines()))


def say_note(note: Note) -> None:
    text = word(note.parts, as_flags)
    if note.is_warning:
        complain(f"warning: {text}")
    else:
        say(text)


def progress_bar(**settings: Any) -> Any:
    from tqdm import tqdm

    return tqdm(**settings)
