"""The panel, from its plan to its tables, on the small data sets of `quick`."""

import re
from collections import Counter
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse
from streambasis_bench.panel import job, plan, prepare, summary, write
from streambasis_bench.panel.figure import overview
from streambasis_bench.panel.inputs import Drawn
from streambasis_bench.panel.records import COMMITTED_RUNS, read_runs

from streambasis_bench.datasets.entries import Entry, FileEntry
from streambasis_bench.datasets.panel_sets import PanelSet, panel_sets
from streambasis_bench.running import method_files
from streambasis_bench.settings.loading import load_settings

ROOT = Path(__file__).parents[2]
RESULTS = Path("results/paper")
SMALL = panel_sets("quick")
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


def notes():
    return (RESULTS / "panel/notes.txt").read_text("utf-8")


@pytest.fixture
def panel(tmp_path, monkeypatch):
    """Does what the rules of `snakemake panel` would, on some families of the small data sets."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plan, "SHIPPED_RUNS", tmp_path / "none.csv")
    monkeypatch.setattr(write, "save", mock.Mock())  # Drawing is slow, and `quick` does it.
    monkeypatch.setattr(write, "overview", mock.Mock())

    def run(families=("shapes",), more=(), **changes):
        method_files.forget()
        sets = [*(each for each in SMALL.values() if each.family in families), *more]
        with mock.patch.dict(panel_sets("paper"), {each.name: each for each in sets}, clear=True):
            planned = plan.PanelPlan(load_settings(changes), "paper")
            planned.write_descriptions()
            prepare.main("paper", planned.status.replace(".json", ".todo.json"), planned.status)
            for listing in planned.jobs:
                method_files.forget()
                job.main(listing.replace(".csv", ".todo.json"), listing)
        write.main(str(RESULTS))
        return pd.read_csv(RESULTS / "paper_tables/panel.csv").set_index(["method", "part"])

    yield run
    method_files.forget()


def test_the_panel_has_its_parts_and_every_new_file_is_pinned():
    sets = panel_sets("paper").values()
    assert Counter(each.part for each in sets) == {"design": 68, "test": 31}
    assert all(file.checksums for each in sets for file in each.entry.files.values() if file.urls)
    assert [each.part for each in sets] == sorted(each.part for each in sets)


def test_a_users_grid_is_tuned_on_the_design_part_and_ranked_beside_the_committed_rivals(panel):
    panel(methods="kmeans", update=True)
    committed = COMMITTED_RUNS.read_bytes()
    grid = {"mine": {"grid": {"eps": [0.001, 0.25]}}}
    cells = panel(method_files=mine(), method_settings=grid, seeds=1)
    tried = Counter((dataset, eps) for dataset, _, eps, _ in calls())
    assert tried.keys() == {
        *(("small-shapes-design", eps) for eps in ("5", "0.001", "0.25")),
        *(("small-shapes-test", eps) for eps in ("5", "0.25")),
    }
    assert cells.loc[("mine", "test"), "mean"] == 0
    assert cells.loc[("mine+tuned", "test"), "mean"] > 0.9
    assert cells.loc[("kmeans", "test"), "n_seeds"] == 3  # So it was not run again.
    tests = pd.read_csv(RESULTS / "paper_tables/panel_tests.csv").query("against == 'kmeans'")
    assert tests.query("part == 'test'")[["wins", "losses"]].to_numpy().tolist() == [[0, 1], [1, 0]]
    shown = overview(*write.overview.call_args.args).axes[0].get_yticklabels()
    assert [text.get_text() for text in shown] == ["mine", "Best rival of each family", "k-means"]
    assert COMMITTED_RUNS.read_bytes() == committed


def test_the_example_in_the_manual_runs(panel):
    page = (ROOT / "docs/panel.md").read_text("utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL))
    Path("mine.py").write_text(blocks["python"])
    cells = panel(("features",), **yaml.safe_load(blocks["yaml"]), part="design")
    assert set(cells.loc["birch+tuned", "track"]) == {"given", "found"}
    assert not cells["n_failed"].any()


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


def test_a_method_gets_what_it_declares_and_no_k_where_it_must_find_it(panel):
    declared = "finds_k=True, takes_sparse=True, takes_tables=True"
    panel(("tables", "text"), method_files=mine(extra=declared), part="design")
    assert {(dataset, k, kind) for dataset, k, _, kind in calls()} == {
        (f"small-{family}-design", k, kind)
        for family, kind in (("tables", "DataFrame"), ("text", "csr_array"))
        for k in ("3", "None")
    }
    panel(("tables", "text"), method_files=mine(), part="design")
    assert {(k, kind) for _, k, _, kind in calls()} == {("3", "ndarray")}


@pytest.mark.parametrize(
    ("fault", "status"),
    [("os._exit(3)", "error"), ("1 / 0", "error"), ("time.sleep(9)", "timeout")],
)
def test_a_failed_run_counts_as_0_and_the_rest_go_on(panel, fault, status):
    body = f"if task.seed == 1: {fault}"
    own = {"mine": {"settings": {"eps": 0.25}}}
    cells = panel(method_files=mine(body), method_settings=own, part="test", time_limit=2)
    runs = read_runs(RESULTS / "paper_tables/panel_runs.csv")
    assert list(runs["status"]) == ["ok", status, "ok"]
    assert cells.loc[("mine", "test"), "mean"] == pytest.approx(runs["ari"].sum() / 3, abs=1e-6)
    assert f"mine on small-shapes-test: {status}" in notes()


def test_runs_are_kept_until_the_method_is_edited(panel):
    panel(method_files=mine(), part="design")
    assert len(calls()) == 1
    panel(method_files=mine())
    assert {dataset for dataset, *_ in calls()} == {"small-shapes-test"}
    panel(method_files=mine("pass"))
    assert len(calls()) == 4


def test_a_rival_takes_its_committed_choice_to_the_test_part(panel):
    panel(methods="genie", part="design", update=True)
    committed = read_runs(COMMITTED_RUNS)
    last = committed["point"].iloc[-1]
    committed.assign(ari=1.0 * (committed["point"] == last)).to_csv(COMMITTED_RUNS, index=False)
    cells = panel(methods="genie", part="test", update=True)
    assert cells.loc[("genie+tuned", "test"), "point"] == last
    assert list(read_runs(COMMITTED_RUNS).query("part == 'test'")["point"]) == ["", last]


def test_a_users_method_may_have_the_name_of_a_rival(panel):
    panel(methods="ward", update=True)
    assert set(panel(method_files=mine(name="ward"), part="design")["mean"]) == {0}


def test_missing_data_are_named_and_nothing_is_published(panel):
    absent = PanelSet("far", "shapes", "test", Entry("far", files={"far.csv": FileEntry()}))
    panel(more=[absent], methods="kmeans", update=True)
    assert "far could not be had" in notes()
    assert not COMMITTED_RUNS.exists()


def test_noise_is_not_scored_and_a_methods_noise_is_one_cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text("x,y,class\n" + "".join(f"{i}.5,1.5,{i // 4}\n" for i in range(12)))
    entry = Entry("rows", path="rows.csv", labels="class")
    status = prepare.prepare([PanelSet("rows", "shapes", "design", entry, has_noise=True)], None)
    drawn = Drawn(Path(status.datasets["rows"].folder), seed=1)
    x = drawn.rows(mock.Mock(takes_tables=False, takes_sparse=False))[:, 0]
    assert drawn.n_classes == 2
    assert drawn.score(np.where(x < 8, -1, 0)) == 1
    assert drawn.score(np.where(x < 7, -1, 0)) < 1


def test_a_table_is_filled_standardized_and_one_hot():
    table = pd.DataFrame({"x": [1, np.nan, 3, 2], "c": pd.Categorical(["a", "b", None, "b"])})
    z = 1.5**0.5
    expected = [[-z, 1, 0], [0, 0, 1], [z, 0, 1], [0, 0, 1]]
    np.testing.assert_allclose(prepare.encoded(table), expected)


def test_a_row_of_the_design_part_is_found_in_the_test_part_with_its_columns_shuffled():
    X = np.random.default_rng(0).poisson(8, (40, 300))
    other = np.vstack([X[:2, ::-1], X[2:] + np.eye(38, 300, dtype=int)])
    shared = set(prepare.row_signatures(X)) & set(prepare.row_signatures(sparse.csr_array(other)))
    assert len(shared) == 2
