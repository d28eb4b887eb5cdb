"""OLRSC with its paper's settings, and as it comes by default."""

from streambasis import OLRSC
from streambasis_baselines import Method, Task
from streambasis_baselines.common.method import MEMORY, STREAMS


def _as_published(task: Task, assign_labels: str) -> OLRSC:
    return OLRSC(
        task.n_clusters,
        n_epochs=2,
        batch_size=1,
        assign_labels=assign_labels,
        lambda2=task.n_features**-0.5,
        random_state=task.seed,
    )


def _default(task: Task) -> OLRSC:
    return OLRSC(task.n_clusters, random_state=task.seed)


SPECTRAL = Method(
    "olrsc",
    lambda task: _default(task) if task.experiment in STREAMS else _as_published(task, "spectral"),
    experiments=(
        *("subspace_clustering", "sensitivity"),
        *("recovery_map", "recovery_convergence", "rank_influence", *STREAMS, *MEMORY),
    ),
    label="OLRSC",
    takes_gaps=True,
)
KMEANS = Method(
    "olrsc-f", lambda task: _as_published(task, "kmeans"), label="OLRSC-F", relabels="olrsc"
)
DEFAULT = Method(
    "olrsc-default",
    _default,
    experiments=("subspace_clustering", "benchmarks", "motion", "labelled_memory"),
    label="OLRSC (default)",
    keeps_settings=True,
)
