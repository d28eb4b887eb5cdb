"""Gagolewski, Bartoszuk, Cena. Genie: A New, Fast, and Outlier-Resistant Hierarchical Clustering
Algorithm. Information Sciences, 2016. By genieclust, which is under the AGPL.
"""

from sklearn.pipeline import Pipeline

from streambasis_baselines.common.method import Method, Task
from streambasis_baselines.common.narrowing import narrowed
from streambasis_baselines.common.packages import unless_installed


def build(task: Task) -> Pipeline:
    from genieclust import Genie

    return narrowed(Genie(task.n_clusters), task)


METHOD = Method(
    "genie", build, ("panel",), label="Genie", skip=unless_installed(genieclust="genieclust")
)
