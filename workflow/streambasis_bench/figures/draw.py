"""Write a figure as PDF and PNG, with its numbers as CSV.

Usage: python -m streambasis_bench.figures.draw RESULTS NAME
"""

import sys
from pathlib import Path

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.figures import atoms, costs, recovery, streams, theory
from streambasis_bench.figures.accuracy_time import accuracy_time
from streambasis_bench.figures.benchmarks import benchmarks
from streambasis_bench.figures.panel import panel
from streambasis_bench.figures.sensitivity import sensitivity
from streambasis_bench.figures.style import paper_style, save
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.products import scale_folder

DRAWINGS = (
    benchmarks,
    panel,
    *(streams.tracking, streams.streams, streams.memory),
    sensitivity,
    accuracy_time,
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


def main(results: Path, name: str) -> None:
    draw = {each.__name__: each for each in DRAWINGS}[name]
    path = scale_folder(results) / "figures" / name
    with paper_style():
        figure, numbers = draw(Evidence(results))
        save(figure, path)
    write_csv(numbers, path.with_suffix(".csv"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
