"""Online cvxMF with its paper's settings, and as it comes by default."""

from streambasis import OnlineConvexMF
from streambasis_baselines import Method, Task
from streambasis_baselines.common.batch import FACTORIZATION_EXPERIMENTS
from streambasis_baselines.common.method import MEMORY, STREAMS


def _as_published(task: Task, regions: str) -> OnlineConvexMF:
    return OnlineConvexMF(
        task.n_clusters,
        alpha=0.1,
        max_iter=1200,
        regions=regions,
        adaptive=False,
        cluster_on="codes",
        random_state=task.seed,
    )


def _default(task: Task) -> OnlineConvexMF:
    return OnlineConvexMF(task.n_clusters, random_state=task.seed)


RESTRICTED = Method(
    "online-cvxmf",
    lambda task: (
        _default(task) if task.experiment in STREAMS else _as_published(task, "restricted")
    ),
    experiments=(*FACTORIZATION_EXPERIMENTS, "pbmc_embedding", "streams", *MEMORY),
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
    _default,
    experiments=("matrix_factorization", "benchmarks"),
    label="Online cvxMF (default)",
    keeps_settings=True,
)
