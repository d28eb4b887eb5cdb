"""From each of the papers' tables and figures to ours, its verdict, and its command.

Usage: python -m streambasis_bench.report.index [FOLDER]

It prints the README's table. FOLDER holds paper_tables/ and figures/, and is . by default.
"""

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from streambasis_bench.report.page import Command, Link, TextGrid
from streambasis_bench.report.written import Written
from streambasis_bench.results.places import PAPERS
from streambasis_bench.results.products import FIGURES, TABLES
from streambasis_bench.tables.writers import markdown_text

COLUMNS = ["In the paper", "Here", "Verdict", "Remade by"]
OTHER_VERDICTS = {"within noise": "within noise", "higher": "ours higher", "lower": "ours lower"}
OUTCOMES = {"holds": "Holds", "fails": "Fails", "inconclusive": "Open", "not run": "Not run"}


@dataclass(frozen=True)
class Entry:
    """`file` is relative to a folder of results, or to the project."""

    place: str
    title: str
    file: str
    verdict: str
    command: str = ""


def reproduced(cells: pd.DataFrame) -> str:
    """How a table's scores compare with the published ones; empty if none is published."""
    counts = cells["verdict"].value_counts()
    compared = counts.drop(["", "not comparable"], errors="ignore").sum()
    rest = [f"{words}: {counts[key]}" for key, words in OTHER_VERDICTS.items() if key in counts]
    if not compared:
        return ""
    sentence = f"{counts.get('reproduced', 0)} of {compared} published scores reproduce"
    sentence += f" ({'; '.join(rest)})." if rest else "."
    if apart := counts.get("not comparable", 0):
        sentence += f" Not counted, since our data differ: {apart}."
    return sentence


def _faster_step(cells: pd.DataFrame) -> str:
    """Times from another machine get no verdict, but their order can be compared."""
    times = cells.pivot_table(["mean", "published"], ["dataset", "part"], "method").dropna()
    if times.shape[1] < 4 or times.empty:
        return ""
    ours, theirs = (
        (times[key, "olrsc-f"] < times[key, "olrsc"]).sum() for key in ("mean", "published")
    )
    return (
        f"k-means is the faster step on {ours} of {len(times)} data sets, and in the paper on "
        f"{theirs}. The times themselves are from another machine."
    )


def _verdict(written: Written, name: str) -> str:
    """What the published scores and the claims that rest on it say. A picture is not judged."""
    if not written.title(name):
        return "Not in this run."
    sentences = []
    if name in written.tables:
        compare = _faster_step if name == "labelling_time" else reproduced
        sentences.append(compare(written.tables[name]) or "Nothing compares with the paper's.")
    for claim in written.claims[written.claims["evidence"] == name].itertuples():
        outcome = ", ".join(filter(None, [OUTCOMES[claim.outcome], claim.caveat]))
        sentences.append(f"{outcome}: “{claim.claim}”.")
    return " ".join(sentences) or "None: nothing measures this picture against the paper's."


def entries(written: Written) -> Iterator[Entry]:
    for paper in PAPERS.values():
        for place, names in paper.places.items():
            where = f"{paper.name}: {place.replace('The ', 'the ')}"
            if not names:
                yield Entry(
                    where, "The manual's page on data", "docs/data.md", "None: it is a list."
                )
            for name in names:
                product = TABLES[name] if name in TABLES else FIGURES[name]
                file = f"paper_tables/{name}.md" if name in TABLES else f"figures/{name}.png"
                command = f"snakemake --cores 8 results/paper/{file}"
                yield Entry(where, product.title, file, _verdict(written, name), command)


def as_grid(written: Written) -> TextGrid:
    rows = []
    for entry in entries(written):
        title = Link(entry.title) if written.title(Path(entry.file).stem) else entry.title
        rows.append([entry.place, title, entry.verdict, Command(entry.command)])
    return TextGrid(pd.DataFrame(rows, columns=COLUMNS, dtype=object))


def as_markdown(written: Written) -> str:
    rows = [COLUMNS, ["---"] * len(COLUMNS)]
    for entry in entries(written):
        link, command = f"[{entry.title}]({entry.file})", entry.command and f"`{entry.command}`"
        rows.append([entry.place, link, markdown_text(entry.verdict), command])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main(folder: str = ".") -> None:
    print(as_markdown(Written(Path(folder))))


if __name__ == "__main__":
    main(*sys.argv[1:])
