"""Write a figure as PDF and PNG, with its numbers as CSV.

Usage: python -m streambasis_bench.figures.draw RESULTS NAME
"""

import sys
from importlib import import_module
from pathlib import Path

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.figures.style import paper_style, save
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.products import scale_folder

# Each module with its figures. Only one is imported, so an edit redraws only that module's.
DRAWINGS = {
    "accuracy_time": ("accuracy_time",),
    "atoms": ("mixture_embedding", "mnist_atoms", "pbmc_embedding"),
    "benchmarks": ("benchmarks",),
    "costs": ("factorization_time", "factorization_convergence"),
    "panel": ("panel",),
    "recovery": ("recovery_map", "recovery_convergence", "rank_influence"),
    "sensitivity": ("sensitivity",),
    "streams": ("tracking", "streams", "memory"),
    "theory": ("olrsc_theory", "cvxmf_theory"),
}


def main(results: Path, name: str) -> None:
    (module,) = (module for module, names in DRAWINGS.items() if name in names)
    draw = getattr(import_module(f"streambasis_bench.figures.{module}"), name)
    path = scale_folder(results) / "figures" / name
    with paper_style():
        figure, numbers = draw(Evidence(results))
        save(figure, path)
    write_csv(numbers, path.with_suffix(".csv"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
