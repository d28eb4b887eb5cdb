"""Render the page. All text is escaped, and nothing is loaded from elsewhere."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import jinja2
import pandas as pd

from streambasis.core.atomic import write_text
from streambasis_bench.tables.writers import Bold


class Link(str):
    """A cell that is the title of a section or a picture."""


@dataclass(frozen=True)
class Table:
    """Cells are shown as they are, line breaks included; the first column heads the rows.

    A `Bold` cell is marked, and a `Link` leads to the section or picture of that title. Tables
    that follow one another with the same `section` have one entry in the contents.
    """

    title: str
    cells: pd.DataFrame
    note: str = ""
    section: str = ""


@dataclass(frozen=True)
class Picture:
    title: str
    png: Path
    caption: str = ""

    @property
    def encoded(self) -> str:
        return base64.b64encode(self.png.read_bytes()).decode()


def write_report(
    path: Path,
    title: str,
    *,
    summary: Sequence[str] = (),
    tables: Sequence[Table] = (),
    pictures: Sequence[Picture] = (),
    facts: Mapping[str, str] | None = None,
) -> None:
    """Write the summary's sentences, the tables, the pictures, and the machine's facts."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    templates.filters["anchor"] = lambda title: re.sub(r"\W+", "-", title.lower())
    templates.tests["bold"] = lambda cell: isinstance(cell, Bold)
    templates.tests["link"] = lambda cell: isinstance(cell, Link)
    sections = [(name, list(own)) for name, own in groupby(tables, lambda t: t.section or t.title)]
    page = templates.get_template("page.html").render(
        title=title, summary=summary, sections=sections, pictures=pictures, facts=facts
    )
    write_text(path, page)
