"""Sculley. Web-Scale K-Means Clustering. WWW 2010. By scikit-learn.

Its centers slow down for good. It follows a change only by moving a center that has few rows.
"""

from sklearn.cluster import MiniBatchKMeans

from streambasis_baselines.common.method import Method

METHOD = Method(
    "minibatch-kmeans",
    lambda task: MiniBatchKMeans(task.n_clusters, random_state=task.seed),
    ("streams",),
    label="MiniBatchKMeans",
)
