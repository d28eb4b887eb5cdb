"""Every table and figure, and what it is made from. The rules read this, so it imports no more."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Product:
    """`measured` names files of claims/. `methods` narrows an experiment to the few that it uses.

    `of_papers` is false for what goes beyond the two papers.
    """

    title: str
    experiments: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()
    methods: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    of_papers: bool = True


TABLES = {
    "subspace_clustering": Product("Subspace clustering", ("subspace_clustering",)),
    "labelling_time": Product(
        "Labelling",
        ("subspace_clustering",),
        methods={"subspace_clustering": ("olrsc", "olrsc-f")},
    ),
    "matrix_factorization": Product("Matrix factorization", ("matrix_factorization",)),
    "controls": Product("Controls", ("controls",), of_papers=False),
    "benchmarks": Product("Benchmarks", ("benchmarks",), of_papers=False),
    "motion": Product("Motion segmentation", ("motion",), of_papers=False),
}
FIGURES = {
    "recovery_map": Product("Recovery of corrupted subspaces", ("recovery_map",)),
    "recovery_convergence": Product("Recovery as samples arrive", ("recovery_convergence",)),
    "rank_influence": Product("The size of the basis", ("rank_influence",)),
    "olrsc_theory": Product("OLRSC's theorems", measured=("olrsc_trace",)),
    "mixture_embedding": Product(
        "Atoms among Gaussian mixtures", ("mixture_embedding",), ("embeddings",)
    ),
    "factorization_time": Product("Time of the factorizations", ("factorization_time",)),
    "factorization_convergence": Product(
        "Convergence of the factorizations", ("factorization_convergence",)
    ),
    "mnist_atoms": Product("Atoms as images", ("mnist_atoms",)),
    "pbmc_embedding": Product("Atoms among the samples", ("pbmc_embedding",), ("embeddings",)),
    "cvxmf_theory": Product("Online cvxMF's theorems", measured=("cvxmf_trace",)),
    "benchmarks": Product("NeighborCut and its rivals", ("benchmarks",), of_papers=False),
    "sensitivity": Product(
        "Sensitivity to settings", ("sensitivity", "subspace_clustering"), of_papers=False
    ),
    "accuracy_time": Product(
        "Accuracy against time",
        ("benchmarks", "subspace_clustering", "matrix_factorization", "controls"),
        of_papers=False,
    ),
}
# The table of claims, which claims/table.py writes.
CLAIMS_TABLE = Product(
    "Claims",
    (
        *("subspace_clustering", "controls", "rank_influence"),
        *("matrix_factorization", "factorization_time", "factorization_convergence"),
    ),
    ("small_checks", "method_checks", "olrsc_trace", "cvxmf_trace", "recovery", "speed"),
    methods={"controls": ("orpca-kmeans",)},
)
