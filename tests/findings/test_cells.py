"""What goes into one cell of a table, and what is said of it."""

import numpy as np
import pandas as pd
import pytest

from streambasis_bench.claims.comparisons import olrsc_accuracy
from streambasis_bench.figures.accuracy_time import pareto_front
from streambasis_bench.tables.layout import grid, legend
from streambasis_bench.tables.papers import table_cells
from streambasis_bench.tables.standing import standing


def runs(experiment, *rows):
    usual = {"experiment": experiment, "dataset": "dna", "method": "olrsc", "seed": 0}
    usual |= {"status": "ok", "accuracy": 0.5, "fit_seconds": 2.0, "dtype": "float64"}
    usual |= {"point": "", "sequence": "", "n_clusters": 3}
    made = pd.DataFrame(usual | row for row in rows)
    return made.assign(requested=made["dataset"])


def texts(made, metric="accuracy"):
    cells = table_cells(made, made["experiment"].iloc[0])
    return grid(cells, metric).set_index("Data set").to_dict()


@pytest.mark.parametrize("name", ["n_components", "lambda1", "corruption", "n_samples"])
def test_the_points_of_a_sweep_are_not_averaged_or_judged(name):
    points = [
        {name: value, "seed": seed, "accuracy": value / 10, "my_score": value + seed / 7}
        for value in (2, 8)
        for seed in (0, 1)
    ]
    assert texts(runs("subspace_clustering", *points))["olrsc"] == {
        f"DNA, {name} = 2": "20.0 ± 0.0 (2)\npaper 67.11\nnot comparable",
        f"DNA, {name} = 8": "80.0 ± 0.0 (2)\npaper 67.11\nnot comparable",
    }


def test_a_claim_sees_each_point_of_a_sweep():
    points = [
        {"method": method, "n_components": rank, "accuracy": score, "seed": seed}
        for seed in range(3)
        for method, scores in {"olrsc": (0.4, 0.9), "lrr": (0.5, 0.5)}.items()
        for rank, score in zip((2, 8), scores, strict=True)
    ]
    found = olrsc_accuracy(runs("subspace_clustering", *points))
    assert "trails LRR on DNA, n_components = 2;" in found.finding


def test_the_tuned_point_is_best_on_average_and_cannot_win_by_failing():
    scores = {"": [0.5, 0.5], '{"a": 1}': [0.9, 0.3], '{"a": 2}': [0.7, 0.7], '{"a": 3}': [1, None]}
    points = [
        {"point": point, "seed": seed, "accuracy": score, "status": "ok" if score else "error"}
        for point, seeds in scores.items()
        for seed, score in enumerate(seeds)
    ]
    found = texts(runs("benchmarks", *points, {"method": "ssc"}))
    assert [(label, column["DNA"]) for label, column in found.items()] == [
        ("olrsc", "50.0 ± 0.0 (2)"),
        ("olrsc, tuned§", "70.0 ± 0.0§ (2)\na = 2"),
        ("ssc", "50.0 (1)"),
    ]


def test_times_in_float32_are_marked_and_scores_are_not():
    made = runs("controls", {}, {"method": "ssc", "dtype": "float32"})
    assert texts(made, "fit_seconds") == {"olrsc": {"DNA": "2.0 (1)"}, "ssc": {"DNA": "2.0* (1)"}}
    assert texts(made)["ssc"] == {"DNA": "50.0 (1)"}
    assert "* Run in float32" in legend(table_cells(made, "controls"))


@pytest.mark.parametrize(("length", "words"), [(1, "to length 1."), (np.nan, "their own lengths")])
def test_a_table_states_its_protocol(length, words):
    assert words in legend(table_cells(runs("controls", {"row_length": length}), "controls"))


BENCHMARKS = [
    {"dataset": "usps", "accuracy": 0.9},
    {"dataset": "usps", "method": "leiden", "accuracy": 0.6},
    {"dataset": "usps", "method": "lsr", "status": "skipped", "accuracy": None},
    {"dataset": "orl", "accuracy": 0.6},
    {"dataset": "orl", "method": "leiden", "accuracy": 0.5},
    {"dataset": "orl", "method": "lsr", "accuracy": 0.602, "subspace_error": 0.25},
    {"dataset": "orl", "method": "lsr", "accuracy": 0.99, "point": '{"a": 1}'},
    {"dataset": "orl", "method": "absent", "status": "skipped", "accuracy": None},
]


def test_a_mean_never_sets_different_data_sets_side_by_side():
    found = pd.DataFrame(texts(runs("benchmarks", *BENCHMARKS)))[["olrsc", "leiden", "lsr"]]
    assert list(found.loc["Mean of all 2"]) == ["75.0", "55.0", ""]
    assert list(found.loc["Mean of the 1 that every method ran"]) == ["60.0", "50.0", "60.2"]


def test_only_methods_with_a_representation_have_its_scores():
    assert texts(runs("benchmarks", *BENCHMARKS), "subspace_error") == {
        "lsr": {"USPS": "skipped", "ORL": "25.0 (1)"}
    }


def test_a_standing_names_even_a_small_loss():
    cells = table_cells(runs("benchmarks", *BENCHMARKS), "benchmarks")
    assert standing(cells, "olrsc") == (
        "olrsc's accuracy averages 75.0% on 2 data sets, against 55.0 for leiden. "
        "It is the best or tied on 1 of 2, and loses on ORL (by 0.2 to lsr)."
    )
    assert standing(cells, "lsr").endswith("Runs are missing on USPS (skipped).")
    assert standing(cells, "absent") == "absent has no finished run (skipped)."


def sequences(method, errors):
    return [
        {"dataset": "hopkins155", "method": method, "sequence": f"s{place}"}
        | {"n_clusters": 2 + (place > 2), "accuracy": 1 - error / 100}
        | {"status": "error" if np.isnan(error) else "ok"}
        for place, error in enumerate(errors)
    ]


def test_motion_errors_are_over_sequences_and_get_no_verdict():
    made = runs("motion", *sequences("ssc-affine", [0, 1, 8, 20]))
    assert texts(made, "mean_error")["ssc-affine"] == {
        "Hopkins155, 2 motions": "3.00 (1)",
        "Hopkins155, 3 motions": "20.00 (1)",
        "Hopkins155, all": "7.25 (1)\npaper ≈ 2.2",
    }
    medians = texts(made, "median_error")["ssc-affine"].values()
    assert list(medians) == ["1.00 (1)", "20.00 (1)", "4.50 (1)"]
    assert texts(made, "fit_seconds")["ssc-affine"]["Hopkins155, all"] == "8.0 (1)"


def test_a_failed_sequence_is_not_left_out_of_a_mean():
    found = texts(runs("motion", *sequences("mine", [0, 1, 8, np.nan])), "mean_error")
    assert list(found["mine"].values()) == ["3.00 (1)", "error", "error"]


def test_the_pareto_front():
    cells = pd.DataFrame({"seconds": [3, 1, 2, 2, 4], "accuracy": [70, 50, 60, 70, 71]})
    assert list(pareto_front(cells)) == [False, True, False, True, True]
