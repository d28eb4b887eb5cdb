"""Judge the claims that rest on stored traces and runs, and write the table of all claims."""

import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from streambasis.io.csv_files import write_csv
from streambasis_bench.claims import comparisons, limits
from streambasis_bench.claims.statements import CLAIMS, KINDS, NOTE, SOLVER_CHECKS
from streambasis_bench.claims.verdicts import Finding
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.tables.writers import write_latex, write_markdown

LIMITS = {
    "olrsc-bounded": limits.olrsc_bounded,
    "olrsc-surrogate": limits.olrsc_surrogate,
    "olrsc-step-rate": limits.olrsc_step_rate,
    "olrsc-stationary": limits.olrsc_stationary,
    "cvxmf-gap-rate": limits.cvxmf_gap_rate,
    "cvxmf-drift": limits.cvxmf_drift,
    "cvxmf-surrogate": limits.cvxmf_surrogate,
}
COLUMNS = ["id", "claim", "measured", "threshold", "verdict", "kind"]
LEFT_OUT = Finding("left out of a filtered run", "", "inconclusive")


def judge(evidence: Evidence) -> pd.DataFrame:
    found = {
        "olrsc-accuracy": comparisons.olrsc_accuracy(evidence.runs),
        "cvxmf-accuracy": comparisons.cvxmf_accuracy(evidence.runs),
        "cvxmf-time": comparisons.cvxmf_time(
            evidence.runs, evidence.traces("factorization_convergence")
        ),
    }
    for row in evidence.measured("small_checks").itertuples():
        found[row.id] = Finding(row.measured, row.threshold, row.verdict)
    for name, check in LIMITS.items():
        trace = evidence.measured(f"{name.partition('-')[0]}_trace")
        if not trace.empty:
            found[name] = check(trace)
    rows = [
        {"id": name, "claim": claim, **asdict(found.get(name, LEFT_OUT))}
        | {"kind": "solver" if name in SOLVER_CHECKS else "paper"}
        for name, claim in CLAIMS.items()
    ]
    rows += evidence.measured("method_checks").assign(kind="method").to_dict("records")
    return pd.DataFrame(rows)[COLUMNS].fillna("")


def by_kind(claims: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A table for each kind of claim that there is, under a heading that counts its verdicts."""
    tables = {}
    for kind, title in KINDS.items():
        rows = claims[claims["kind"] == kind].drop(columns="kind")
        if len(rows):
            tables[f"{title}: {(rows['verdict'] == 'holds').sum()} of {len(rows)} hold"] = rows
    return tables


def main(results: Path) -> None:
    claims, folder = judge(Evidence(results)), results / "paper_tables"
    tables = by_kind(claims)
    write_csv(claims, folder / "claims.csv")
    write_markdown(tables, folder / "claims.md", note=NOTE)
    # The measurements are too long for a printed page.
    brief = {title: rows[["id", "verdict"]] for title, rows in tables.items()}
    write_latex(brief, folder / "claims.tex")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
