"""Run the claims that need only small problems. A solver that misses its optimum stops the run."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from streambasis.core.atomic import write_text
from streambasis_bench.claims import batch_solvers, cvxmf_steps, olrsc_solvers, olrsc_steps
from streambasis_bench.claims.verdicts import Finding

Checks = Mapping[str, Callable[[], Finding]]

OF_OUR_SOLVERS: Checks = {
    "olrsc-closed-form": olrsc_solvers.closed_form,
    "olrsc-coding": olrsc_solvers.coding,
    "olrsc-basis-step": olrsc_solvers.basis_step,
    "olrsc-identity": olrsc_solvers.identity,
    "lrr-optimum": batch_solvers.lrr_optimum,
    "pcp-optimum": batch_solvers.pcp_optimum,
    "ssc-optimum": batch_solvers.ssc_optimum,
    "ssc-affine-optimum": batch_solvers.ssc_affine_optimum,
    "lsr-optimum": batch_solvers.lsr_optimum,
    "ensc-optimum": batch_solvers.ensc_optimum,
    "cvxmf-coding": cvxmf_steps.coding,
    "cvxmf-step": cvxmf_steps.step_three,
    "cvxmf-hull": cvxmf_steps.hull,
}
OF_THE_PAPERS: Checks = {
    "olrsc-one-sweep": olrsc_steps.one_sweep,
    "olrsc-gradient": olrsc_steps.gradient,
    "olrsc-memory": olrsc_steps.memory,
}


def run(path: Path, ours: Checks = OF_OUR_SOLVERS, theirs: Checks = OF_THE_PAPERS) -> None:
    found = {name: check() for name, check in {**ours, **theirs}.items()}
    missed = [
        f"{name}: our solver is wrong: {found[name].measured}; wanted {found[name].threshold}"
        for name in ours
        if found[name].verdict != "holds"
    ]
    if missed:
        raise SystemExit("\n".join(missed))
    rows = [{"id": name, **asdict(finding)} for name, finding in found.items()]
    write_text(path, pd.DataFrame(rows).to_csv(index=False))


if __name__ == "__main__":
    run(Path(sys.argv[1]))
