"""What a researcher's method can be: a representation, tuned, with claims and with helpers."""

import csv
import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from streambasis.core.affinity import affinity_matrix
from streambasis_bench.planning.plan import Plan
from streambasis_bench.results.borrowing import borrow
from streambasis_bench.running import own_claims, representation_scores
from streambasis_bench.running.discovery import Origin
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.representation_scores import score_representation
from streambasis_bench.settings.loading import load_settings

RESULTS = Path("results/quick")
MINE = {"method_files": "mine.py", "methods": "mine", "datasets": "subspaces", "seeds": 1}
RIDGE = """
import numpy as np, scipy.sparse
from streambasis_baselines import Method

def ridge(X, *, lam=0.01, form="dense"):
    right = np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T)
    if form == "factors":
        return X, right
    return scipy.sparse.coo_matrix(X @ right) if form == "sparse" else X @ right

METHOD = Method("mine", represent=ridge)
"""


def own(**tuning):
    return MINE | {"method_settings": {"mine": tuning}}


def test_a_representation_in_any_form_is_labelled_and_scored(make_runs):
    Path("mine.py").write_text(RIDGE)
    runs = make_runs(**own(grid={"form": ["sparse", "factors"]}))
    assert list(runs["point"]) == ["", '{"form": "sparse"}', '{"form": "factors"}']
    assert list(runs["accuracy"]) == [1, 1, 1]
    assert (runs[["fit_seconds", "label_seconds"]] > 0).all(axis=None)
    assert runs["subspace_error"].max() < 1e-6  # The subspaces are orthogonal.
    assert runs["connectivity"].min() > 0.5
    assert np.ptp(runs["connectivity"]) < 1e-5


@pytest.mark.parametrize("is_kept", [True, False])
def test_a_changed_score_refits_only_what_was_too_large_to_keep(drive, is_kept):
    Path("mine.py").write_text(RIDGE)
    size = {"subspace_clustering": {"parameters": {"n_per_class": 100 if is_kept else 400}}}
    first = drive(**MINE, quick=size)
    (scores,) = RESULTS.glob("records/**/representations/*.json")
    scores.write_text(json.dumps({"columns": {}, "used": {"files": {"mine.py": "older"}}}))
    second = drive(**MINE, quick=size)
    assert second["connectivity"].equals(first["connectivity"])
    assert (second["fit_seconds"][0] != first["fit_seconds"][0]) != is_kept


@pytest.mark.parametrize("direct", [0, 1000])
@pytest.mark.parametrize("form", [np.array, sparse.csc_array, lambda C: (C, np.eye(len(C)))])
def test_the_scores_of_a_representation_equal_their_definitions(monkeypatch, form, direct):
    monkeypatch.setattr(representation_scores, "DIRECT_SAMPLES", direct)
    random = np.random.default_rng(0)
    truth = random.integers(2, size=120)
    C = random.standard_normal((120, 120)) * (random.random((120, 120)) < 0.15)
    shares = (abs(C) * (truth[:, None] != truth)).sum(axis=0) / abs(C).sum(axis=0)
    np.fill_diagonal(hollow := C.copy(), 0)
    assert score_representation(form(C), truth)["subspace_error"] == pytest.approx(shares.mean())
    parts = [affinity_matrix(hollow, np.flatnonzero(truth == each)) for each in (0, 1)]
    gaps = [np.linalg.eigvalsh(sparse.csgraph.laplacian(W, normed=True))[1] for W in parts]
    assert score_representation(form(hollow), truth)["connectivity"] == pytest.approx(
        min(gaps), abs=1e-4
    )
    side = np.arange(120) < 60
    split = score_representation(form(hollow * (side[:, None] == side)), truth)
    assert split["connectivity"] == pytest.approx(0, abs=1e-4)
    assert score_representation(form(0 * C), truth) == {"subspace_error": 1, "connectivity": 0}


def test_settings_and_grids_reach_one_method_and_one_data_set(drive):
    tuning = {"settings": {"n_init": 2}, "grid": {"max_iter": [1, 2]}}
    tuning["per_dataset"] = {"digits-600": {"settings": {"n_init": 3}, "grid": {"max_iter": [5]}}}
    runs = drive(
        methods="kmeans,ssc-omp",
        experiments="controls",
        seeds=1,
        method_settings={"kmeans": tuning},
    )
    given = [json.loads(text) for text in runs.query("method == 'kmeans'")["settings"]]
    expected = [(2, 300), (2, 1), (2, 2), (3, 300), (3, 5)]
    assert [(each["n_init"], each["max_iter"]) for each in given] == expected
    rival = runs.query("method == 'ssc-omp'")
    assert list(rival["point"] + rival["own_settings"]) == ["", ""]
    assert rival["subspace_error"].notna().all()


def test_a_collection_is_one_process_and_a_sequence_can_fail_alone(make_runs, method_file):
    body = "warnings.warn(str(os.getpid()))\nassert task.n_clusters == 2"
    method_file(top="import os, warnings", body=body, extra="['motion']")
    runs = make_runs(**MINE | {"datasets": "motions"})
    assert runs["sequence"].nunique() == len(runs) == 6
    assert set(zip(runs["n_clusters"], runs["status"], strict=True)) == {(2, "ok"), (3, "error")}
    assert runs["record"].nunique() == runs.query("status == 'ok'")["warnings"].nunique() == 1


def test_benchmarks_bound_batch_methods_and_give_large_data_one_seed(make_runs, method_file):
    data = {
        f"n{n}": {
            "generator": "mixture",
            "parameters": {"n_samples": n},
            "experiments": ["benchmarks"],
        }
        for n in (3500, 20000, 20001)
    }
    method_file(extra="['benchmarks'], batch=True")
    runs = make_runs("paper", **MINE | {"datasets": list(data), "seeds": None}, data=data)
    assert list(runs["status"]) == ["ok"] * 3 + ["skipped"] * (3 + 1)
    assert runs["row_length"].isna().all()


@pytest.mark.parametrize("module", ["models", "helpers.inner"])
def test_a_clusterer_may_live_in_or_beside_a_method_file(make_runs, module):
    Path("own/helpers").mkdir(parents=True)
    for name in ("models", "helpers/inner"):
        Path(f"own/{name}.py").write_text(
            "from sklearn.cluster import KMeans\nclass Own(KMeans): pass"
        )
    entry = {"mine": {"estimator": f"{module}.Own"}}
    runs = make_runs(**MINE | {"method_files": "own/models.py"}, clusterers=entry)
    assert list(runs["status"]) == ["ok"]


@pytest.fixture
def twins(make_runs, method_file):
    """Two folders whose files have the same names. One helper is imported late."""
    for name in "ab":
        top, body = "import utils, warnings", "import late; warnings.warn(utils.NAME + late.NAME)"
        Path(name).mkdir()
        Path(method_file(name, body, top)).rename(f"{name}/method.py")
        for helper in ("utils", "late"):
            Path(name, f"{helper}.py").write_text(f"NAME = {name!r}")
    Path("utils.py").write_text("NAME = 'the current folder'")
    return ["a/method.py", "b/method.py"]


def test_method_files_keep_their_own_helpers(make_runs, twins):
    runs = make_runs(**MINE | {"method_files": twins, "methods": "a,b"})
    assert list(runs["warnings"]) == ["aa", "bb"]


WORKERS = """
import numpy as np
from joblib import Parallel, delayed
from streambasis_baselines import Method

def columns(X, rows, lam):
    return X @ np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X[rows].T)

def represent(X, *, lam=0.1):
    halves = np.array_split(np.arange(len(X)), 2)
    return np.hstack(Parallel(2)(delayed(columns)(X, rows, lam) for rows in halves))

MINE = Method("mine", represent=represent)
"""


def test_a_method_may_start_workers_and_a_setting_may_have_an_exponent(make_runs):
    Path("mine.py").write_text(WORKERS)
    runs = make_runs(**own(settings={"lam": "1e-2"}))  # As YAML 1.1 reads 1e-2.
    assert runs[["status", "accuracy", "settings"]].to_numpy().tolist() == [
        ["ok", 1, '{"lam": 0.01}']
    ]


def test_a_users_method_takes_the_place_of_a_built_in_one(method_file):
    plan = Plan(load_settings({"method_files": method_file("ssc"), "methods": "ssc"}), "paper")
    assert {planned.job.origin.file for planned in plan.jobs.values()} == {"ssc.py"}
    assert "Your method ssc takes the place of the built-in one." in plan.scoring.notes
    assert "ssc" not in {row["method"] for row in borrow(plan.scoring, ())[0]}


def test_an_own_claim_is_judged_by_its_tolerance(method_file):
    verdicts = {
        "(1 + 0.9e-6, 1)": "holds",
        "(1 + 1.1e-6, 1)": "fails",
        "(np.nan, 1)": "fails",
        "([1, 1], 1)": "inconclusive",
        "1 / 0": "inconclusive",
    }
    claims = ", ".join(f"Claim('id', 'It is so.', lambda: {check})" for check in verdicts)
    file = method_file(top="from streambasis_baselines import Claim", extra=f"claims=[{claims}]")
    job = own_claims.ClaimsJob({"mine": Origin(file=file)}, Limits(30))
    Path("job.json").write_text(json.dumps(asdict(job)))
    own_claims.main("job.json", "claims.csv")
    rows = csv.DictReader(Path("claims.csv").read_text("utf-8").splitlines())
    assert [row["verdict"] for row in rows] == list(verdicts.values())
