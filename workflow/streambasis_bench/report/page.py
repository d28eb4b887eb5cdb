"""Render the page. All text is escaped, and nothing is loaded from elsewhere."""

import base64
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

import jinja2
import pandas as pd

from streambasis.core.atomic import write_text
from streambasis_bench.tables.writers import Bold


class Link(str):
    """A cell that is the title of a section, and leads to it."""


class Command(str):
    """A cell to be typed into a shell."""


@dataclass(frozen=True)
class TextGrid:
    """Cells are shown as they are, line breaks included; the first column heads the rows."""

    cells: pd.DataFrame
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """`claims` are rows of claims.csv, and `files` are linked. `picture` is a PNG file.

    `names` explains the methods that the section shows.
    """

    title: str
    lead: str = ""
    claims: Sequence[Mapping[str, str]] = ()
    grids: Sequence[TextGrid] = ()
    picture: Path | None = None
    note: str = ""
    names: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[Path] = ()


@dataclass(frozen=True)
class Overview:
    """A few lines at the top of the page. `claims` holds rows of claims.csv under headings."""

    title: str
    citation: str = ""
    lines: Sequence[str] = ()
    claims: Mapping[str, Sequence[Mapping[str, str]]] = field(default_factory=dict)


def write_report(
    path: Path,
    title: str,
    *,
    summary: Sequence[str],
    overviews: Sequence[Overview] = (),
    parts: Mapping[str, Sequence[Section]],
    facts: Mapping[str, str],
) -> None:
    """Write the summary's sentences, the overviews, the parts that have sections, and the facts."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["anchor"] = lambda title: re.sub(r"\W+", "-", title.lower())
    templates.filters["base64"] = lambda file: base64.b64encode(file.read_bytes()).decode()
    templates.filters["address"] = lambda file: quote(os.path.relpath(file, path.parent))
    templates.tests["bold"] = lambda cell: isinstance(cell, Bold)
    templates.tests["link"] = lambda cell: isinstance(cell, Link)
    templates.tests["command"] = lambda cell: isinstance(cell, Command)
    page = templates.get_template("page.html").render(
        title=title,
        summary=summary,
        overviews=overviews,
        parts={name: sections for name, sections in parts.items() if sections},
        facts=facts,
    )
    write_text(path, page)
