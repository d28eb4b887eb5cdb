"""Online cvxMF with its paper's settings, and as it comes by default."""

from streambasis import OnlineConvexMF
from streambasis_baselines import Method, Task
from streambasis_baselines.common.batch import FACTORIZATION_EXPERIMENTS


def _as_published(task: Task, regions: str) -> OnlineConvexMF:
    return OnlineConvexMF(
        task.n_clusters,
        alpha=0.1,
        max_iter=1200,
        regions=regions,
        cluster_on="codes",
        random_state=task.seed,
    )


RESTRICTED = Method(
    "online-cvxmf",
    lambda task: _as_published(task, "restricted"),
    experiments=(*FACTORIZATION_EXPERIMENTS, "pbmc_embedding"),
    label="Online cvxMF",
)
UNRESTRICTED = Method(
    "online-cvxmf-ru",
    lambda task: _as_published(task, "unrestricted"),
    experiments=("matrix_factorization", "mixture_embedding"),
    label="Online cvxMF (Ru)",
)
DEFAULT = Method(
    "online-cvxmf-default",
    lambda task: OnlineConvexMF(task.n_clusters, random_state=task.seed),
    experiments=("matrix_factorization", "benchmarks"),
    label="Online cvxMF (default)",
    keeps_settings=True,
)
