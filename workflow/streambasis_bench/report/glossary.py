"""What the name of each of the suite's methods stands for."""

from collections.abc import Mapping

import pandas as pd

MEANINGS = {
    "olrsc": "Online low-rank subspace clustering with its paper's settings, labelled by spectral "
    "clustering.",
    "olrsc-f": "The same fit as OLRSC, but fully online: labelled by k-means on the codes.",
    "olrsc-default": "OLRSC with this library's default settings, in place of the paper's.",
    "pca-neighbors": "A control: the default OLRSC's labelling, on plain principal components.",
    "olrsc2": "OLRSC whose atoms are the samples as PCP cleans them.",
    "orpca": "Online robust PCA, labelled by spectral clustering.",
    "orpca-kmeans": "Online robust PCA, labelled by k-means on the codes, as OLRSC-F is.",
    "lrr": "Low-rank representation, the batch method that OLRSC makes online.",
    "lrr2": "LRR whose atoms are the samples as PCP cleans them.",
    "lrr-l21": "LRR with errors in whole samples, and its authors' settings for motions.",
    "pcp": "Principal component pursuit: batch robust PCA.",
    "pca": "Principal component analysis, a control that knows nothing of corruption.",
    "ssc": "Sparse subspace clustering, a batch method.",
    "ssc-affine": "SSC for affine subspaces, with its authors' settings for motions.",
    "ssc-omp": "Sparse subspace clustering by orthogonal matching pursuit.",
    "ensc": "Elastic net subspace clustering.",
    "lsr": "Subspace clustering by least squares regression, thresholded.",
    "rsim": "The robust shape interaction matrix, a method for motions.",
    "mf": "Batch non-negative matrix factorization.",
    "cvxmf": "Batch convex matrix factorization: each atom is a convex combination of samples.",
    "online-mf": "Online dictionary learning, whose atoms need not resemble any sample.",
    "online-cvxmf": "Online convex matrix factorization with its paper's settings and restricted "
    "regions (Rr): a new sample may join only the set of the atom that weighs most in its code.",
    "online-cvxmf-ru": "Online cvxMF with unrestricted regions (Ru): a new sample may join the set "
    "of an atom that is drawn at random.",
    "online-cvxmf-lars": "Online cvxMF with the codes that its authors' scripts probably had: with "
    "an intercept, atoms at unit length, and a penalty that grows with the features.",
    "online-cvxmf-default": "Online cvxMF with this library's default settings, in place of the "
    "paper's.",
    "neighbor-cut": "This library's general clusterer, with its defaults. It is in neither paper.",
    "largest-class": "One cluster for all samples: the score to beat.",
    "kmeans": "k-means on the samples as they are given.",
    "kmeans-unit": "k-means on the samples scaled to length 1.",
    "pca-kmeans": "k-means on the leading principal components.",
    "knn-spectral": "Spectral clustering of the graph that links each sample to its 10 nearest.",
    "leiden": "Leiden's communities in a graph of nearest neighbours.",
    "umap-kmeans": "k-means on a UMAP embedding.",
    "gaussian-mixture": "A mixture of Gaussians, fitted by expectation maximization.",
    "ward": "Agglomerative clustering with Ward's linkage.",
    "genie": "Single linkage that keeps the clusters' sizes from growing too unequal.",
    "grouse": "Turns an orthonormal basis towards each row.",
    "petrels": "Fits each feature's part of the basis by recursive least squares.",
    "grasta": "GROUSE with absolute residuals, for rows with gross errors.",
    "incremental-pca": "scikit-learn's incremental PCA, to which we add a half-life.",
    "minibatch-kmeans": "scikit-learn's k-means in mini-batches.",
    "birch": "A tree of small clusters, grouped by Ward's method or k-means. It forgets nothing.",
    "clustream": "river's small clusters with a window of time, grouped by k-means.",
    "dbstream": "river's fading small clusters, grouped by k-means or by shared density.",
    "denstream": "river's fading dense clusters, grouped by k-means or by density.",
    "window-kmeans": "A control: k-means, fitted anew to the last rows, by default 1,000.",
    "hdbscan": "Hierarchical clustering by density. It cannot be told the number of clusters.",
}


def explained(numbers: pd.DataFrame, labels: Mapping[str, str]) -> dict[str, str]:
    """The meaning of each label among a table's or a figure's methods. A user's own have none."""
    methods = dict.fromkeys(numbers.get("method", ()))
    return {labels.get(name, name): MEANINGS[name] for name in methods if name in MEANINGS}
