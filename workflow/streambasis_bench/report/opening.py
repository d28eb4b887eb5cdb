"""The report's first lines, computed from the tables and the claims."""

from collections.abc import Iterator

import pandas as pd

from streambasis_bench.claims.statements import KINDS
from streambasis_bench.claims.table import headline
from streambasis_bench.datasets.scenarios import AT_ONCE
from streambasis_bench.report.index import reproduced
from streambasis_bench.report.page import Overview
from streambasis_bench.report.written import Written
from streambasis_bench.results.places import PAPERS
from streambasis_bench.results.products import TABLES
from streambasis_bench.tables.papers import METRICS
from streambasis_bench.tables.standing import standing
from streambasis_bench.tables.streams import SHOWN, at_their_best

HEADINGS = {"holds": "Claims that hold", "fails": "Claims that fail", "inconclusive": "Open claims"}


def _standings(written: Written, method: str, names: list[str]) -> list[str]:
    sentences = []
    for name in filter(written.tables.__contains__, names):
        cells = written.tables[name]
        if name == "motion":
            whole = cells.loc[[part.rpartition(", ")[2] == "all" for part in cells["part"]]]
            sentence = standing(whole, method, "mean_error")
        else:
            sentence = standing(cells, method)
        sentences += [f"{TABLES[name].title}: {sentence}"] if sentence else []
    return sentences


def _by_verdict(claims: pd.DataFrame) -> dict[str, list[dict[str, str]]]:
    return {
        f"{heading} ({len(rows)})": rows.to_dict("records")
        for verdict, heading in HEADINGS.items()
        if len(rows := claims[claims["outcome"] == verdict])
    }


def of_own_methods(written: Written, labels: dict[str, str]) -> Iterator[Overview]:
    lines = []
    for method, label in labels.items():
        standings = _standings(written, method, list(METRICS))
        lines += standings or [f"{label} is in no table of accuracy: see the sections with it."]
    claims = _by_verdict(written.claims[written.claims["kind"] == "method"])
    if lines or claims:
        yield Overview(" and ".join(labels.values()) or KINDS["method"], "", lines, claims)


def of_the_papers(written: Written) -> Iterator[Overview]:
    for key, paper in PAPERS.items():
        lines = [
            f"{place}: {sentence}"
            for place, names in paper.places.items()
            for name in names
            if name in written.tables and (sentence := reproduced(written.tables[name]))
        ]
        lines = lines or ["No score of this run can be compared with a published one."]
        claims = written.claims_of(key)
        if left_out := (claims["outcome"] == "not run").sum():
            lines.append(f"This run leaves out {left_out} of the paper's {len(claims)} claims.")
        yield Overview(paper.name, paper.citation, lines, _by_verdict(claims))


def of_the_streams(written: Written) -> Iterator[Overview]:
    lines = []
    for name in filter(written.tables.__contains__, SHOWN):
        cells = at_their_best(written.tables[name].fillna({"point": ""})).dropna(subset="mean")
        cells = cells[(cells["metric"] == SHOWN[name][0]) & (cells["scenario"] != AT_ONCE)]
        if len(cells):
            places = cells.groupby(["dataset", "scenario"])["mean"]
            wins = cells["label"][places.idxmax()].value_counts()
            leaders = ", ".join(f"{label} on {count}" for label, count in wins.items())
            lines.append(
                f"{TABLES[name].title}: of {places.ngroups} streams, the best is {leaders}."
            )
    if lines:
        yield Overview("Streams that change", lines=lines)


def beyond_the_papers(written: Written) -> Iterator[Overview]:
    lines = _standings(written, "neighbor-cut", ["benchmarks"])
    if lines:
        lines[0] += " It is our own method, and these data sets shaped its design."
    checks = written.claims[written.claims["kind"] == "solver"]
    if (checks["outcome"] != "not run").any():
        lines.append(f"{KINDS['solver']}: {headline(checks)}.")
    if lines:
        yield Overview("Beyond the papers", lines=lines)
