"""Write every figure as PDF and PNG, with its numbers as CSV."""

import sys
from pathlib import Path

from matplotlib import style

from streambasis.core.atomic import replacing
from streambasis_bench.figures import atoms, costs, recovery, theory
from streambasis_bench.results.csv_files import write_csv
from streambasis_bench.results.evidence import Evidence

FIGURES = (
    costs.accuracy_time,
    recovery.recovery_map,
    recovery.recovery_convergence,
    recovery.rank_influence,
    atoms.mixture_embedding,
    costs.factorization_time,
    costs.factorization_convergence,
    atoms.mnist_atoms,
    atoms.pbmc_embedding,
    theory.olrsc_theory,
    theory.cvxmf_theory,
)


def main(results: Path) -> None:
    evidence = Evidence(results)
    (results / "figures").mkdir(exist_ok=True)
    with style.context(["default", Path(__file__).with_name("paper.mplstyle")]):
        for draw in FIGURES:
            figure, numbers = draw(evidence)
            path = results / "figures" / draw.__name__
            with replacing(path.with_suffix(".png")) as partial:
                figure.savefig(partial)
            figure.set_layout_engine("none")  # the layout is done, and is most of the time
            with replacing(path.with_suffix(".pdf")) as partial:
                # Without a date, the same numbers give the same file.
                figure.savefig(partial, metadata={"CreationDate": None})
            write_csv(numbers, path.with_suffix(".csv"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
