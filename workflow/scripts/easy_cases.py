"""How often NeighborCut fails a generated case that k-means or a Gaussian mixture solves.

Usage: python workflow/scripts/easy_cases.py [FIRST_SEED [N_CASES]]

Without k, k-means takes the number with the best silhouette, and the mixture the lowest BIC, among
the numbers within four of the true one. That hint flatters them.
"""

import sys
import warnings
from functools import partial

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from sklearn.mixture import GaussianMixture

from streambasis import NeighborCut
from streambasis_bench.datasets.easy_cases import Case, easy_case

SOLVED, FAILED = 0.95, 0.9  # an ARI of at least the first, and under the second
RIVALS = ["k-means", "mixture"]


def k_means(X: np.ndarray, counts: range) -> np.ndarray:
    found = (KMeans(k, n_init=3, random_state=0).fit_predict(X) for k in counts)
    return max(found, key=partial(silhouette_score, pairwise_distances(X), metric="precomputed"))


def mixture(X: np.ndarray, counts: range) -> np.ndarray:
    forms = ["spherical", "full"] if X.shape[1] <= 10 else ["spherical", "diag"]
    models = (
        GaussianMixture(k, covariance_type=form, random_state=0).fit(X)
        for k in counts
        for form in forms
    )
    return min(models, key=lambda model: model.bic(X)).predict(X)


def scores(case: Case, is_given: bool) -> dict[str, float]:
    warnings.simplefilter("ignore")
    X, y = case.rows()
    counts = range(case.k, case.k + 1) if is_given else range(max(2, case.k - 4), case.k + 5)
    found = {
        "k-means": k_means(X, counts),
        "mixture": mixture(X, counts),
        "NeighborCut": NeighborCut(case.k if is_given else None, random_state=0).fit_predict(X),
    }
    scored = {name: adjusted_rand_score(y[y >= 0], each[y >= 0]) for name, each in found.items()}
    return case._asdict() | {"given": is_given} | scored


def main(first: str = "1000", n_cases: str = "400") -> None:
    cases = map(easy_case, range(int(first), int(first) + int(n_cases)))
    jobs = (delayed(scores)(case, is_given) for case in cases for is_given in (True, False))
    results = pd.DataFrame(Parallel(-1)(jobs))
    easy = results[results[RIVALS].max(axis=1) >= SOLVED]
    fails = easy[[*RIVALS, "NeighborCut"]] < FAILED
    print(easy[fails["NeighborCut"]].round(2).to_string(index=False))
    print(fails.groupby(easy["given"]).sum().assign(of=easy.groupby("given").size()))


if __name__ == "__main__":
    main(*sys.argv[1:])
