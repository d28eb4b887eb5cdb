"""Judge the claims that rest on stored traces and runs, and write the table of all claims."""

import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.claims import comparisons, main_text
from streambasis_bench.claims.statements import AGREEMENT, CLAIMS, KINDS, NOTE
from streambasis_bench.claims.theorems import THEOREMS
from streambasis_bench.claims.verdicts import NOT_RUN, Finding
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.tables.writers import write_latex, write_markdown

COLUMNS = ["id", "claim", "measured", "threshold", "verdict", "kind", "finding", "caveat"]
COLUMNS += ["paper", "source", "symbols", "evidence"]
SHOWN = ["id", "claim", "source", "verdict", "finding", "measured", "threshold", "symbols"]
COUNTED = {"holds": "hold", "fails": "fail", "inconclusive": "inconclusive", "not run": "not run"}


def judge(evidence: Evidence) -> pd.DataFrame:
    found = {
        "olrsc-recovery": main_text.recovery(evidence.measured("recovery")),
        "olrsc-speed": main_text.speed(evidence.measured("speed")),
        "olrsc-rank": main_text.rank(evidence.runs),
        "olrsc-accuracy": comparisons.olrsc_accuracy(evidence.runs),
        "cvxmf-accuracy": comparisons.cvxmf_accuracy(evidence.runs),
        "cvxmf-time": comparisons.cvxmf_time(
            evidence.runs, evidence.traces("factorization_convergence")
        ),
    }
    for row in evidence.measured("small_checks").fillna("").to_dict("records"):
        name = row.pop("id")
        found[name] = Finding(**row)
    if "olrsc-memory" in found:
        found["olrsc-memory"] = comparisons.with_peak_memory(found["olrsc-memory"], evidence.runs)
    for name, check in THEOREMS.items():
        trace = evidence.measured(f"{name.partition('-')[0]}_trace")
        if not trace.empty:
            found[name] = check(trace)
    rows = [
        {"id": name, "kind": "paper" if statement.paper else "solver"}
        | asdict(statement)
        | asdict(found.get(name, NOT_RUN))
        for name, statement in CLAIMS.items()
    ]
    rows += evidence.measured("method_checks").assign(kind="method").to_dict("records")
    claims = pd.DataFrame(rows)[COLUMNS].fillna("")
    finding = claims["finding"].where(claims["finding"] != "", claims["verdict"].map(AGREEMENT))
    return claims.assign(finding=finding)


def outcomes(claims: pd.DataFrame) -> pd.Series:
    """The verdicts, but "not run" where that is why a claim is inconclusive."""
    return claims["verdict"].where(claims["caveat"] != NOT_RUN.caveat, NOT_RUN.caveat)


def headline(claims: pd.DataFrame) -> str:
    """All three counts, and that of the claims that were not run if there are any."""
    counts = outcomes(claims).value_counts().reindex(COUNTED, fill_value=0)
    if counts["not run"] == len(claims):
        return "not run"
    words = (f"{n} {name if n == 1 else COUNTED[name]}" for name, n in counts.items())
    return ", ".join(words).removesuffix(", 0 not run")


def by_kind(claims: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each kind of claim that there is, under a heading that counts its verdicts."""
    pairs = zip(outcomes(claims), claims["caveat"], strict=True)
    readable = claims.assign(verdict=[", ".join(dict.fromkeys(filter(None, p))) for p in pairs])
    return {
        f"{title}: {headline(claims[is_own])}": readable.loc[is_own, SHOWN]
        for kind, title in KINDS.items()
        if (is_own := claims["kind"] == kind).any()
    }


def main(results: Path) -> None:
    claims, folder = judge(Evidence(results)), results / "paper_tables"
    tables = by_kind(claims)
    write_csv(claims, folder / "claims.csv")
    filled = {title: rows.loc[:, (rows != "").any()] for title, rows in tables.items()}
    write_markdown(filled, folder / "claims.md", note=NOTE)
    # The measurements are too long for a printed page.
    brief = {title: rows[["id", "verdict"]] for title, rows in tables.items()}
    write_latex(brief, folder / "claims.tex")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
