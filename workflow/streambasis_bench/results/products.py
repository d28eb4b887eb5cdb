"""Every table and figure, and what it is made from. The rules read this, so it imports no more."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Product:
    """`measured` names files of claims/. `methods` narrows an experiment to the few that it uses.

    `of_papers` is false for what goes beyond the two papers. A `series` is a target with
    runs of its own. `extras` are further CSV files that are written with a table.
    """

    title: str
    experiments: tuple[str, ...] = ()
    measured: tuple[str, ...] = ()
    methods: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    of_papers: bool = True
    series: str = ""
    extras: tuple[str, ...] = ()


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
    "panel": Product(
        "The panel",
        ("panel",),
        of_papers=False,
        series="panel",
        extras=("panel_tests", "panel_runs"),
    ),
    "batches": Product(
        "Cells in batches",
        ("batches",),
        ("novelty",),
        of_papers=False,
        series="batches",
        extras=("batches_novelty",),
    ),
    "tracking": Product("Tracking a subspace", ("tracking",), of_papers=False, series="streams"),
    "streams": Product("Clustering a stream", ("streams",), of_papers=False, series="streams"),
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
    "panel": Product("The panel at a glance", ("panel",), of_papers=False, series="panel"),
    "tracking": Product(
        "Tracking as rows arrive", ("tracking",), of_papers=False, series="streams"
    ),
    "streams": Product("Clusters as rows arrive", ("streams",), of_papers=False, series="streams"),
    "memory": Product(
        "Peak memory", ("memory", "labelled_memory"), of_papers=False, series="streams"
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
CLAIMS = "paper_tables/claims"
# By the name of their files, without the suffix.
PRODUCTS = {
    **{f"paper_tables/{name}": product for name, product in TABLES.items()},
    **{f"figures/{name}": product for name, product in FIGURES.items()},
    CLAIMS: CLAIMS_TABLE,
}
SERIES = tuple(dict.fromkeys(product.series for product in PRODUCTS.values()))


def title_of(experiment: str) -> str:
    return TABLES[experiment].title if experiment in TABLES else experiment


def files_of(stem: str) -> list[str]:
    suffixes = ("pdf", "png", "csv") if stem.startswith("figures/") else ("csv", "md", "tex")
    extras = (f"paper_tables/{name}.csv" for name in PRODUCTS[stem].extras)
    return [*(f"{stem}.{suffix}" for suffix in suffixes), *extras]


def runs_behind(stems: Iterable[str]) -> dict[str, set[str] | None]:
    """The methods that these products need of each experiment; None stands for all."""
    needs: dict[str, set[str] | None] = {}
    for product in (PRODUCTS[stem] for stem in stems):
        for experiment in product.experiments:
            so_far, few = needs.get(experiment, set()), product.methods.get(experiment)
            needs[experiment] = None if so_far is None or few is None else so_far | set(few)
    return needs


def scale_folder(results: Path) -> Path:
    """A series keeps its runs in a folder of its own, and its tables and figures above that."""
    return results.parent if results.name and results.name in SERIES else results
