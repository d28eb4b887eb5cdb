"""Campello, Moulavi, Sander. Density-Based Clustering Based on Hierarchical Density Estimates.
PAKDD 2013. By scikit-learn. It cannot be told the number of clusters.
"""

from sklearn.cluster import HDBSCAN

from streambasis_baselines.common.method import Method
from streambasis_baselines.common.narrowing import narrowed

METHOD = Method(
    "hdbscan",
    lambda task: narrowed(HDBSCAN(copy=True), task),
    ("panel",),
    label="HDBSCAN",
    finds_k=True,
)
