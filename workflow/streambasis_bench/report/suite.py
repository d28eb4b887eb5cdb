"""The report of a folder of results: the answers, the index, and then the evidence.

Usage: python -m streambasis_bench.report.suite PAGE FILE...
"""

import re
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from streambasis_baselines.common.method import STREAMS
from streambasis_bench.claims.statements import KINDS, NOTE
from streambasis_bench.figures.captions import CAPTIONS
from streambasis_bench.report import index, opening
from streambasis_bench.report.glossary import explained
from streambasis_bench.report.page import Section, TextGrid, write_report
from streambasis_bench.report.written import Written
from streambasis_bench.results.places import PAPERS, place_of
from streambasis_bench.results.products import FIGURES, TABLES, scale_folder
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.listing import Scoring
from streambasis_bench.tables.names import DATASETS
from streambasis_bench.tables.writers import read_markdown

TITLE = "What holds in the papers on OLRSC and online cvxMF"
QUICK = (
    "This is the quick run, which checks the suite only. It has small generated data and "
    "scikit-learn's own data in place of the papers', and two seeds, so its scores are not "
    "comparable with the published ones and its verdicts say little about the papers. For the real "
    "thing, run “snakemake --cores 8 papers”, or “snakemake --cores 8” for the benchmarks too."
)
INDEX_NOTE = (
    "A score reproduces if our mean is within 3 points of the published one. A verdict in words is "
    "that of the claim which the table or figure supports, not of its likeness to the paper's."
)
FACTS = {"cpu": "CPU", "blas": "BLAS", "versions": "Versions", "commit": "Commit"}
OWN, ON_STREAMS, BEYOND = "With your method", "Streams that change", "Beyond the papers"


def _claims(written: Written, title: str, claims: pd.DataFrame) -> list[Section]:
    made = claims[claims["outcome"] != "not run"]
    rows = made.assign(see=made["evidence"].map(written.title)).to_dict("records")
    return [Section(title, claims=rows, note=NOTE)] if rows else []


def _part(name: str, numbers: pd.DataFrame, own: Collection[str]) -> str:
    """The heading under which a table or figure stands."""
    if set(numbers.get("method", ())) & set(own):
        return OWN
    for key, paper in PAPERS.items():
        if name in (f"{key}_theory", *(each for names in paper.places.values() for each in names)):
            return paper.name
    return ON_STREAMS if (TABLES | FIGURES)[name].series else BEYOND


def _files(stem: Path, *suffixes: str) -> list[Path]:
    return [path for suffix in suffixes if (path := stem.with_suffix(suffix)).exists()]


def _names(name: str, numbers: pd.DataFrame, labels: Mapping[str, str]) -> dict[str, str]:
    """In the streams, the papers' methods do not have the settings that their meanings name."""
    if name in STREAMS:
        numbers = numbers[~numbers["method"].isin(["olrsc", "orpca", "online-cvxmf"])]
        labels = dict(zip(numbers["method"], numbers["label"], strict=True))
    return explained(numbers, labels)


def _evidence(
    written: Written, labels: Mapping[str, str], own: Collection[str]
) -> Iterator[tuple[str, Section]]:
    """Each table and figure, with its part. A figure explains only the names that no table does."""
    in_tables: set[str] = set()
    for name, numbers in written.tables.items():
        stem, names = written.folder / "paper_tables" / name, _names(name, numbers, labels)
        texts, note = read_markdown(stem.with_suffix(".md"))
        grids = [TextGrid(cells, caption) for caption, cells in texts.items()]
        files = _files(stem, ".csv", ".md", ".tex")
        section = Section(TABLES[name].title, grids=grids, note=note, names=names, files=files)
        in_tables.update(names)
        yield _part(name, numbers, own), section
    for name, numbers in written.figures.items():
        stem, names = written.folder / "figures" / name, _names(name, numbers, labels)
        section = Section(
            FIGURES[name].title,
            lead=f"Drawn {place_of(name)}." if place_of(name) else "",
            picture=stem.with_suffix(".png"),
            note=CAPTIONS[name],
            names={label: meaning for label, meaning in names.items() if label not in in_tables},
            files=_files(stem, ".png", ".pdf", ".csv"),
        )
        yield _part(name, numbers, own), section


def _with_names(notes: str, labels: Mapping[str, str]) -> str:
    """notes.txt has the ids that the filters take. Those within a path or a setting stay."""
    titles = {name: product.title for name, product in (FIGURES | TABLES).items()}
    names = {**DATASETS, **titles, **labels}
    return re.sub(r"(?<![\w/=.-])[\w-]+(?![\w/=-]|\.\w)", lambda m: names.get(m[0], m[0]), notes)


def write_page(
    path: Path,
    written: Written,
    runs: pd.DataFrame,
    summary: Sequence[str],
    notes: str = "",
    own_methods: Sequence[str] = (),
) -> None:
    labels = dict(zip(runs["method"], runs["label"], strict=True))
    own = {method: labels[method] for method in own_methods if method in labels}
    kinds = written.claims["kind"]
    has_papers = path.parent.name != "streams"
    title = TITLE if has_papers else ON_STREAMS
    by_number = Section("The papers, by number", grids=[index.as_grid(written)], note=INDEX_NOTE)
    parts = {
        "Index": [by_number] * has_papers,
        OWN: _claims(written, KINDS["method"], written.claims[kinds == "method"]),
    }
    for key, paper in PAPERS.items():
        parts[paper.name] = _claims(written, f"{paper.name}'s claims", written.claims_of(key))
    parts |= {ON_STREAMS: [], BEYOND: []}
    for part, section in _evidence(written, labels, own):
        parts[part].append(section)
    parts[BEYOND] += _claims(written, KINDS["solver"], written.claims[kinds == "solver"])
    if notes:
        listed = pd.DataFrame({"Note": _with_names(notes, labels).splitlines()})
        parts["Notes"] = [Section("Notes on this run", grids=[TextGrid(listed)])]
        summary = [*summary, "Stand-ins, gaps and warnings are listed under Notes on this run."]
    write_report(
        path,
        f"{' and '.join(own.values())} against the baselines" if own else title,
        summary=summary,
        overviews=[
            *opening.of_own_methods(written, own),
            *(opening.of_the_papers(written) if has_papers else ()),
            *opening.of_the_streams(written),
            *opening.beyond_the_papers(written),
        ],
        parts=parts,
        facts={name: " | ".join(filter(None, runs[key].unique())) for key, name in FACTS.items()},
    )


def main(page: Path, *files: Path) -> None:
    results = page.parent
    notes = (results / "notes.txt").read_text(encoding="utf-8")
    summary = [QUICK] if results.name == "quick" else []
    own = Scoring.read(results / "plan.json").own_methods
    write_page(page, Written(scale_folder(results), files), read_runs(results), summary, notes, own)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
