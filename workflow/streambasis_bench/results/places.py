"""The index: each of the papers' tables and figures, and which of ours stand for it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paper:
    """`places` leads from the paper's own numbering to names in `products`."""

    name: str
    authors: str
    citation: str
    places: dict[str, tuple[str, ...]]


# The key starts the ids of the paper's claims.
PAPERS = {
    "olrsc": Paper(
        "OLRSC",
        "Shen, Li and Xu (2016)",
        "Jie Shen, Ping Li and Huan Xu. Online Low-Rank Subspace Clustering by Basis Dictionary "
        "Pursuit. ICML 2016.",
        {
            "Figure 1": ("recovery_map",),
            "Figure 2": ("recovery_convergence",),
            "Figure 3": ("rank_influence",),
            "Table 1": (),  # It lists the data sets, as docs/data.md does.
            "Table 2 and the supplement's Table 4": ("subspace_clustering",),
            "Table 3": ("labelling_time",),
        },
    ),
    "cvxmf": Paper(
        "Online cvxMF",
        "Peng, Milenkovic and Agarwal (2019)",
        "Jianhao Peng, Olgica Milenkovic and Abhishek Agarwal. Online Convex Matrix Factorization "
        "with Representative Regions. NeurIPS 2019.",
        {
            "The supplement's Table 1": ("matrix_factorization",),
            "The poster's Figure 4": ("mixture_embedding",),
            "The poster's Figure 5": ("factorization_time", "factorization_convergence"),
            "The poster's Figure 6": ("mnist_atoms",),
            "The poster's Figure 7": ("pbmc_embedding",),
        },
    ),
}


def place_of(product: str) -> str:
    """For a caption, as in "after Figure 3 of Shen, Li and Xu (2016)"; empty beyond the papers."""
    for paper in PAPERS.values():
        for place, products in paper.places.items():
            if product in products:
                return f"after {place.replace('The ', 'the ')} of {paper.authors}"
    return ""
