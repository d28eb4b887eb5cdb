"""The panel, from its plan to its tables, on small data sets."""

import re
import runpy
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse
from sklearn.datasets import make_moons

from streambasis.analysis.io.csv_files import read_csv
from streambasis_bench.datasets.families import encoded
from streambasis_bench.datasets.panel_sets import PARTS
from streambasis_bench.planning.plan import Plan
from streambasis_bench.results.borrowing import borrow
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.settings.loading import load_settings
from streambasis_bench.tables import panel_summary as summary

ROOT = Path(__file__).parents[2]
RESULTS, COMMITTED_RUNS = Path("results/paper"), Path("paper_tables/panel_runs.csv")
SHAPES = {"datasets": "small-shapes-design,small-shapes-test"}
METHOD = """
import os, time
import numpy as np
from sklearn.base import BaseEstimator
from sklearn.cluster import DBSCAN
from streambasis_baselines import Method

class Mine(BaseEstimator):
    def __init__(self, task, eps=5):
        self.task, self.eps = task, eps

    def fit_predict(self, X):
        task = self.task
        with open("calls.txt", "a") as file:
            print(task.dataset, task.n_clusters, self.eps, type(X).__name__, file=file)
        {body}
        return DBSCAN(self.eps).fit_predict(X) if "shapes" in task.dataset else np.zeros(150)

METHOD = Method({name!r}, Mine, {extra})
"""


def mine(body="", extra="", name="mine"):
    Path("mine.py").write_text(METHOD.format(body=body, extra=extra, name=name))
    return "mine.py"


def calls():
    lines = Path("calls.txt").read_text().splitlines()
    Path("calls.txt").write_text("")
    return [line.split() for line in lines]


@pytest.fixture
def panel(drive):
    """The panel at the papers' scale, but on two small data sets of a user's."""
    for part, seed in ("design", 0), ("test", 1):
        X, y = make_moons(150, noise=0.06, random_state=seed)
        np.savetxt(f"{part}.csv", np.c_[X, y], "%g", ",", header="a,b,kind", comments="")
    place = {"labels": "kind", "family": "shapes", "experiments": []}
    data = {f"shapes-{part}": place | {"path": f"{part}.csv", "part": part} for part in PARTS}

    def run(target="results/paper/paper_tables/panel.csv", **changes):
        drive("paper/panel", target, **run.settings | changes)
        return pd.read_csv(RESULTS / "paper_tables/panel.csv").set_index(["method", "part"])

    run.settings = {"data": data, "paper": {"panel": {"datasets": list(data)}}}
    return run


def test_the_panel_has_its_parts_and_every_new_file_is_pinned():
    settings = load_settings({})
    sets = [settings.catalog[name] for name in settings.scales["paper"]["panel"].datasets]
    assert Counter(each.part for each in sets) == {"design": 68, "test": 31}
    assert all(file.checksums for each in sets for file in each.files.values() if file.urls)


def test_a_users_grid_is_tuned_on_the_design_part_and_ranked_beside_the_committed_rivals(panel):
    panel("panel", methods="ward", update=True)
    committed = COMMITTED_RUNS.read_bytes()
    grid = {"mine": {"grid": {"eps": [0.001, 0.25]}}}
    cells = panel("panel", method_files=mine(), method_settings=grid, seeds=1)
    assert {(dataset, eps) for dataset, _, eps, _ in calls()} == {
        *(("shapes-design", eps) for eps in ("5", "0.001", "0.25")),
        *(("shapes-test", eps) for eps in ("5", "0.25")),
    }
    assert cells.loc[("mine", "test"), "mean"] == 0
    assert cells.loc[("mine+tuned", "test"), "mean"] > 0.9
    assert read_runs(RESULTS / "panel").query("method == 'ward'")["status"].tolist() == ["ok"] * 2
    tests = pd.read_csv(RESULTS / "paper_tables/panel_tests.csv").query("against == 'ward'")
    assert tests.query("part == 'test'")[["wins", "losses"]].to_numpy().tolist() == [[0, 1], [1, 0]]
    drawn = read_csv(RESULTS / "figures/panel.csv", ["method"])["method"]
    assert list(drawn.unique()) == ["mine", "mine+tuned", "+best", "ward"]
    assert COMMITTED_RUNS.read_bytes() == committed


def test_the_example_in_the_manual_runs(make_runs):
    page = (ROOT / "docs/panel.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    Path("mine.py").write_text(blocks["python"])
    chosen = {"methods": "birch", "datasets": "small-features-design"}
    runs = make_runs("quick", "panel", **yaml.safe_load(blocks["yaml"]), **chosen)
    assert Counter(runs["track"]) == {"given": 4, "found": 4}
    assert set(runs["status"]) == {"ok"}


def test_the_test_part_has_no_say_in_what_is_chosen():
    scores = {"design": (0.5, 0.51, 0.505), "test": (0.6, 0.1, 0.9)}
    runs = pd.DataFrame(
        {"dataset": part, "part": part, "method": name, "label": name, "point": point, "ari": ari}
        | {"family": "text", "track": "given", "status": "ok", "n_found": 2}
        for part, values in scores.items()
        for (name, point), ari in zip([("a", ""), ("a", "{}"), ("b", "")], values, strict=True)
    )
    best = summary.best_rival(summary.cells_of(runs), ["a", "b"]).query("part == 'test'")
    assert best[["method", "mean"]].to_numpy().tolist() == [["a+tuned", 0.1]]


def test_each_family_counts_once_and_a_gap_gives_no_mean():
    index = pd.MultiIndex.from_arrays(
        [["shapes", "shapes", "text"], [*"abc"]], names=["family", "set"]
    )
    scores = pd.DataFrame({"all": [1, 0.8, 0.1], "some": [1, np.nan, 0.1004]}, index)
    means = summary.family_means(scores)
    assert list(means.loc["all", ["shapes", "text", "mean"]]) == pytest.approx([0.9, 0.1, 0.5])
    assert list(means.loc["some"].dropna().index) == ["text"]
    assert summary.paired_tests(scores, "all")[["n_datasets", "ties"]].to_numpy().tolist() == [
        [2, 2]
    ]


@pytest.mark.parametrize("declares", [True, False])
def test_a_method_gets_what_it_declares_and_no_k_where_it_must_find_it(make_runs, declares):
    extra = "['panel'], " + "finds_k=True, takes_sparse=True, takes_tables=True" * declares
    chosen = {"methods": "mine", "datasets": "small-tables-design,small-text-design"}
    make_runs("quick", "panel", method_files=mine(extra=extra), **chosen)
    assert {(dataset, k, kind) for dataset, k, _, kind in calls()} == {
        (f"small-{family}-design", k, kind if declares else "ndarray")
        for family, kind in (("tables", "DataFrame"), ("text", "csr_array"))
        for k in ("3", "None")[: 1 + declares]
    }


def test_a_failed_run_counts_as_0_and_the_rest_go_on(make_runs):
    own = {"method_files": mine("if task.seed == 1: os._exit(3)", "['panel']"), "methods": "mine"}
    own["method_settings"] = {"mine": {"settings": {"eps": 0.25}}}
    runs = make_runs("quick", "panel", **own, **SHAPES, part="test", seeds=3)
    assert list(runs["status"]) == ["ok", "error", "ok"]
    assert summary.cells_of(runs)["mean"].item() == pytest.approx(runs["ari"].sum() / 3, abs=1e-6)


def test_a_rival_takes_its_committed_choice_to_the_test_part(tmp_path, monkeypatch):
    """The committed file is here as version 0.1.0 wrote it."""
    monkeypatch.chdir(tmp_path)
    points = ["", '{"cluster__gini_threshold": 0.5}']
    old = {"dataset": "sipu-jain", "track": "given", "method": "genie", "point": points, "seed": 0}
    old |= {"family": "shapes", "part": "design", "label": "Genie", "status": "ok", "reason": ""}
    COMMITTED_RUNS.parent.mkdir()
    pd.DataFrame(old | {"ari": [0.5, 0.6], "n_found": 2}).to_csv(COMMITTED_RUNS, index=False)
    plan = Plan(load_settings({"methods": "genie", "part": "test"}), "paper", "panel")
    assert {cell.columns["part"] for cell in plan.cells} == {"test"}
    chosen = [cell.points for cell in plan.cells if cell.columns["family"] == "shapes"]
    assert chosen == [{"given": [{"cluster__gini_threshold": 0.5}]}] * 10
    assert [row["ari"] for row in borrow(plan.scoring, ())[0]] == [0.5, 0.6]


def test_noise_is_not_scored_and_missing_data_are_named(drive):
    Path("rows.csv").write_text("x,y,kind\n" + "".join(f"{i}.5,1.5,{i // 4}\n" for i in range(12)))
    place = {"labels": "kind", "family": "shapes", "part": "design", "experiments": []}
    data = {
        "rows": place | {"path": "rows.csv", "has_noise": True},
        "far": place | {"path": "no.csv"},
    }
    own = {"method_files": mine("return np.where(X[:, 0] < 8, -1, 0)"), "data": data}
    runs = drive("paper/panel", **own, paper={"panel": {"datasets": ["rows", "far"]}})
    assert runs.loc[0, ["n_clusters", "ari", "n_found"]].tolist() == [2, 1, 2]
    assert "far could not be had" in drive.log.read_text()


def test_a_table_is_filled_standardized_and_one_hot():
    table = pd.DataFrame({"x": [1, np.nan, 3, 2], "c": pd.Categorical(["a", "b", None, "b"])})
    z = 1.5**0.5
    expected = [[-z, 1, 0], [0, 0, 1], [z, 0, 1], [0, 0, 1]]
    np.testing.assert_allclose(encoded(table), expected)


def test_a_row_of_the_design_part_is_found_in_the_test_part_with_its_columns_shuffled():
    X = np.random.default_rng(0).poisson(8, (40, 300))
    other = np.vstack([X[:2, ::-1], X[2:] + np.eye(38, 300, dtype=int)])
    signatures = runpy.run_path(ROOT / "workflow/scripts/panel_overlap.py")["row_signatures"]
    shared = set(signatures(X)) & set(signatures(sparse.csr_array(other)))
    assert len(shared) == 2
