"""Judge the claims that rest on stored traces and runs, and write the table of all claims."""

import sys
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from streambasis_bench.claims import comparisons, limits
from streambasis_bench.claims.statements import CLAIMS, NOTE
from streambasis_bench.claims.verdicts import Finding
from streambasis_bench.results.csv_files import write_csv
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
    return pd.DataFrame(
        {"id": name, "claim": claim, **asdict(found.get(name, LEFT_OUT))}
        for name, claim in CLAIMS.items()
    )


def main(results: Path) -> None:
    claims, folder = judge(Evidence(results)), results / "paper_tables"
    write_csv(claims, folder / "claims.csv")
    write_markdown({"Claims": claims}, folder / "claims.md", note=NOTE)
    # The measurements are too long for a printed page.
    write_latex({"Claims": claims[["id", "verdict"]]}, folder / "claims.tex")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
