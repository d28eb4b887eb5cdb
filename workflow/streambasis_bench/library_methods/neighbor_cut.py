"""NeighborCut, with its defaults. It stays out of the columns that reproduce the papers."""

from streambasis import NeighborCut
from streambasis_baselines import Method

METHOD = Method(
    "neighbor-cut",
    lambda task: NeighborCut(task.n_clusters, random_state=task.seed),
    ("benchmarks", "controls", "panel", "batches", "streams"),
    label="NeighborCut",
    dtype="float32",
    keeps_settings=True,
    finds_k=True,
    takes_sparse=True,
    takes_tables=True,
)
