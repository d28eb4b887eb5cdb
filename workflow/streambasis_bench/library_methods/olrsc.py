"""OLRSC with its paper's settings, and as it comes by default."""

from streambasis import OLRSC
from streambasis_baselines import Method, Task


def _as_published(task: Task, assign_labels: str) -> OLRSC:
    return OLRSC(
        task.n_clusters,
        n_epochs=2,
        batch_size=1,
        assign_labels=assign_labels,
        lambda2=task.n_features**-0.5,
        random_state=task.seed,
    )


SPECTRAL = Method(
    "olrsc",
    lambda task: _as_published(task, "spectral"),
    experiments=(
        *("subspace_clustering", "sensitivity"),
        *("recovery_map", "recovery_convergence", "rank_influence"),
    ),
    label="OLRSC",
)
KMEANS = Method(
    "olrsc-f", lambda task: _as_published(task, "kmeans"), label="OLRSC-F", relabels="olrsc"
)
DEFAULT = Method(
    "olrsc-default",
    lambda task: OLRSC(task.n_clusters, random_state=task.seed),
    experiments=("subspace_clustering", "benchmarks"),
    label="OLRSC (default)",
    keeps_settings=True,
)
