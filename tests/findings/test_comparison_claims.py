import pandas as pd
import pytest

from streambasis_bench.claims import comparisons
from streambasis_bench.claims.verdicts import Finding

NO_TRACES = pd.DataFrame(columns=["method", "seed", "seconds", "value"])
SUBSPACE = {"olrsc": [80, 81, 82], "orpca": [60, 62, 61], "lrr": [50], "ssc": [55]}
SUBSPACE |= {"olrsc-f": [80, 81, 82], "orpca-kmeans": [70, 72, 71]}


def scored(experiment, scores, dataset="dna"):
    return pd.DataFrame(
        {"experiment": experiment, "dataset": dataset, "method": method, "seed": seed}
        | {"requested": dataset}
        | dict.fromkeys(["accuracy", "purity"], score / 100)
        for method, seeds in scores.items()
        for seed, score in enumerate(seeds)
    )


def timed(online, batch, sizes=(1e3, 1e4), offsets=(-0.01, 0.01)):
    return pd.DataFrame(
        {"experiment": "factorization_time", "method": method, "n_samples": n, "seed": seed}
        | {"fit_seconds": n ** (power + offset), "label_seconds": n}
        for method, power in (("online-cvxmf", online), ("cvxmf", batch))
        for n in sizes
        for seed, offset in enumerate(offsets)
    )


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({}, "holds"),
        ({"ssc": [90]}, "fails"),
        ({"orpca-kmeans": [85, 86, 88]}, "fails"),
        ({"orpca": [79, 84, 78]}, "inconclusive"),
        ({"orpca-kmeans": [80, 81, 82]}, "inconclusive"),
        ({"lrr": [79]}, "inconclusive"),
        ({"olrsc": [80]}, "inconclusive"),
        ({"lrr": []}, "inconclusive"),
    ],
)
def test_olrsc_accuracy(changes, verdict):
    runs = scored("subspace_clustering", SUBSPACE | changes)
    assert comparisons.olrsc_accuracy(runs).verdict == verdict


def test_a_stand_in_decides_no_verdict():
    lost = scored("subspace_clustering", SUBSPACE | {"ssc": [90]}).assign(requested="protein")
    real, stand_in = lost.assign(dataset="protein"), lost.assign(dataset="protein-2871")
    won = scored("subspace_clustering", SUBSPACE)
    found = comparisons.olrsc_accuracy(pd.concat([won, stand_in]))
    assert (found.verdict, found.caveat) == ("holds", "without Protein")
    assert comparisons.olrsc_accuracy(stand_in).verdict == "inconclusive"
    found = comparisons.olrsc_accuracy(pd.concat([won, real]))
    assert (found.verdict, found.caveat) == ("fails", "")
    assert "leads LRR on every data set; trails SSC on Protein" in found.finding


def test_data_that_the_paper_did_not_use_decide_no_verdict():
    lost = scored("subspace_clustering", SUBSPACE | {"ssc": [90]}, "digits-600")
    found = comparisons.olrsc_accuracy(lost)
    assert (found.verdict, found.caveat) == ("inconclusive", "not on the paper's data")
    assert "trails SSC on Digits" in found.finding
    found = comparisons.olrsc_accuracy(pd.concat([scored("subspace_clustering", SUBSPACE), lost]))
    assert (found.verdict, found.caveat) == ("holds", "")
    ours = scored("matrix_factorization", {"cvxmf": [70], "online-cvxmf": [50, 51]}, "synthetic")
    assert comparisons.cvxmf_accuracy(ours).verdict == "inconclusive"


@pytest.mark.parametrize(
    ("online", "verdict"),
    [
        ([66, 67], "holds"),
        ([60, 61], "fails"),
        *((online, "inconclusive") for online in ([55, 75], [64, 65], [69], [])),
    ],
)
def test_cvxmf_accuracy(online, verdict):
    runs = scored("matrix_factorization", {"cvxmf": [70], "online-cvxmf": online}, "iris")
    assert comparisons.cvxmf_accuracy(runs).verdict == verdict


@pytest.mark.parametrize(
    ("online", "batch", "verdict"),
    [
        (0, 1, "holds"),
        (0.5, 1, "fails"),
        (0, 0, "fails"),
        (0.19, 1, "inconclusive"),
        (0, 0.21, "inconclusive"),
    ],
)
def test_cvxmf_time(online, batch, verdict):
    assert comparisons.cvxmf_time(timed(online, batch), NO_TRACES).verdict == verdict


@pytest.mark.parametrize("batch", [0, 1])
def test_too_small_a_range_of_sizes_gives_no_verdict(batch):
    found = comparisons.cvxmf_time(timed(0, batch, sizes=(100, 900)), NO_TRACES)
    assert found.verdict == "inconclusive"
    assert "from n = 100 to 900" in found.measured


def test_time_to_an_error_is_reported():
    points = [
        ("cvxmf", 1, 30),
        ("cvxmf", 2, 20),
        ("online-cvxmf", 3, 10.2),
        ("online-cvxmf", 4, 10),
    ]
    traces = pd.DataFrame(points, columns=["method", "seconds", "value"]).assign(seed=0)
    measured = comparisons.cvxmf_time(timed(0, 1), traces).measured
    assert "cvxMF never (0 of 1 seeds), online cvxMF 3 s (1 of 1 seeds)" in measured


def test_the_peak_on_the_largest_data_stands_beside_the_verdict_on_memory():
    peaks = [
        ("mnist-20k", 20_000, "olrsc", 1316),
        ("mnist-20k", 20_000, "ssc", 757),
        ("dna", 3186, "olrsc", 232),
    ]
    runs = pd.DataFrame(peaks, columns=["dataset", "n_samples", "method", "peak_mb"])
    state = Finding("as large", "growth ≤ 1%", "holds")
    found = comparisons.with_peak_memory(state, runs.assign(experiment="subspace_clustering"))
    assert found.verdict == "holds"
    assert found.caveat.endswith("1,316 MB on MNIST-20K, and batch SSC at 757 MB")
    without = comparisons.with_peak_memory(state, runs.assign(experiment="controls"))
    assert without.caveat == "without the spectral step"
