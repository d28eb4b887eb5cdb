"""Gagolewski, Bartoszuk, Cena. Genie: A New, Fast, and Outlier-Resistant Hierarchical Clustering
Algorithm. Information Sciences, 2016. By genieclust, which is under the AGPL.
"""

from importlib.util import find_spec

from sklearn.pipeline import Pipeline

from streambasis_baselines.common.method import Method, Task
from streambasis_baselines.common.narrowing import narrowed


def build(task: Task) -> Pipeline:
    from genieclust import Genie

    return narrowed(Genie(task.n_clusters), task)


def skip(task: Task) -> str | None:
    return None if find_spec("genieclust") else "not installed: pip install genieclust"


METHOD = Method("genie", build, ("panel",), label="Genie", skip=skip)
