"""The contract that every discovered method keeps, and the ways to add one."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

import streambasis_baselines
from streambasis_baselines import Task
from streambasis_bench.datasets.generators import mixture, subspaces
from streambasis_bench.datasets.samples import draw
from streambasis_bench.planning.plan import Plan
from streambasis_bench.planning.targets import asked_for
from streambasis_bench.running import discovery
from streambasis_bench.running.measures import Stopwatch, expressed_variance, recovery
from streambasis_bench.running.runs import expand
from streambasis_bench.running.trial import Protocol, fit
from streambasis_bench.settings.loading import SettingsError, load_settings
from streambasis_bench.settings.records import Filters

FOUND = discovery.discover()


def test_every_method_file_loads():
    assert FOUND.broken == {}
    assert {"olrsc", "online-cvxmf", "ssc", "kmeans"} <= FOUND.methods.keys()


# UMAP compiles for half a minute in every process. It has a test of its own, and runs in `quick`.
@pytest.mark.parametrize("name", sorted(FOUND.methods.keys() - {"umap-kmeans"}))
def test_contract(name):
    """In each experiment that it joins, a method gives what is kept, the same for the same seed."""
    method, designs = FOUND.methods[name], load_settings({}).scales["quick"]
    samples = subspaces(0, n_features=24, n_per_class=40, dimension=2, corruption=0.01)
    assert method.experiments
    for experiment in method.experiments:
        if (design := designs[experiment]).scenarios:
            continue  # test_streams.py has their contract.
        rank = {"n_components": 8} if design.measure == "ev" else {}
        settings = {**design.settings, **rank, "max_iter": 20}
        protocol = Protocol(settings, design.labels, design.measure, design.trace, design.atoms)
        task = Task(experiment, "subspaces", 160, 24, 4, seed=1)
        record = fit(method, task, samples, protocol)
        facts = record.facts.columns()
        if facts["status"] == "skipped":
            continue
        assert facts["fit_seconds"] >= 0
        assert all(np.isfinite(array).all() for array in record.arrays.values())
        if protocol.measure:
            assert facts[protocol.measure] >= 0
        if protocol.atoms:
            assert record.arrays["components"].shape == (4, 24)
        if "trace_step" in record.arrays:
            assert (np.diff(record.arrays["trace_step"]) > 0).all()
            assert record.arrays["trace_value"][-1] == facts[protocol.measure]
        if protocol.labels and experiment == method.experiments[0]:
            again = fit(method, task, replace(samples, y=samples.y[::-1]), protocol)
            assert np.array_equal(again.arrays["labels"], record.arrays["labels"])


def test_a_file_dropped_in_the_folder_is_found(method_file, monkeypatch, tmp_path):
    (folder := tmp_path / "more").mkdir()
    shutil.move(method_file("dropped"), folder)
    (folder / "typo.py").write_text("import numpy as\n")
    (folder / "leaves.py").write_text("raise SystemExit(1)\n")
    (folder / "twin.py").write_text((folder / "dropped.py").read_text().replace("dropped", "ssc"))
    monkeypatch.setitem(discovery.PACKAGES, folder, "streambasis_baselines")
    monkeypatch.setattr(
        streambasis_baselines, "__path__", [*streambasis_baselines.__path__, str(folder)]
    )
    plan = Plan(load_settings({}), "quick")
    assert plan.found.methods.keys() == {*FOUND.methods, "dropped"}
    jobs = [each.job for each in plan.jobs.values()]
    assert any(cell.method == "dropped" for job in jobs for cell in job.cells)
    assert [problem.split()[0] for problem in plan.problems] == ["leaves.py", "twin.py", "typo.py"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"miror": "x"}, "Did you mean 'mirror'"),
        ({"datasets": "DNA"}, "Did you mean 'dna'"),
        ({"methods": "olrcs"}, "Did you mean 'olrsc'"),
        ({"strict": "ture"}, "strict is wrong"),
        ({"seeds": 0}, "seeds is wrong"),
        ({"mirror": "nowhere"}, "neither a folder nor an address"),
        ({"paper": {"controls": {"seed": 1}}}, "Did you mean 'seeds'"),
        ({"paper": {"control": {"seeds": 1}}}, "'control' needs"),
        ({"paper": {"recovery_map": {"grid": {"rho": [1]}}}}, "'rho'"),
        ({"row_length": "unit"}, "row_length is wrong"),
        ({"method_settings": {"scc": {}}}, "Did you mean 'ssc'"),
        ({"method_settings": {"ssc": {"gird": {}}}}, "Did you mean 'grid'"),
        (
            {"method_settings": {"ssc": {"grid": {"alhpa": [1]}}}},
            "ssc: 'alhpa'. Did you mean 'alpha'",
        ),
        ({"method_settings": {"kmeans": {"settings": {"alpha": 1}}}}, "of kmeans: 'alpha'"),
        ({"method_settings": {"ssc": {"per_dataset": {"yale": {}}}}}, "Did you mean 'yaleb'"),
        ({"quick": {"controls": {"settings": {"n_epoch": 1}}}}, "Did you mean 'n_epochs'"),
        ({"quick": {"controls": {"sweep": {"n_component": [1]}}}}, "Did you mean 'n_components'"),
        ({"data": {"own": {"labels": "y"}}}, "exactly one of"),
        ({"data": {"own": {"source": "mnsit"}}}, "Did you mean 'mnist'"),
    ],
)
def test_a_typo_gets_a_message(changes, message):
    with pytest.raises(SettingsError, match=message):
        Plan(load_settings(changes), "quick")


def test_the_full_run_has_few_jobs_and_the_longest_is_known(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    jobs = Plan(load_settings({}), "paper").jobs
    assert len(jobs) < 100
    assert max(jobs, key=lambda name: jobs[name].seconds).startswith("ensc.controls.protein")


def test_batch_methods_get_fewer_seeds_unless_one_setting_raises_them(make_runs, method_file):
    paper = {"subspace_clustering": {"datasets": ["synthetic", "subspaces"]}}
    mine = {"method_files": method_file(extra="batch=True"), "methods": "mine", "paper": paper}
    assert make_runs("paper", **mine)["n_samples"].tolist() == [2500] * 3 + [4000]
    assert make_runs("paper", **mine, seeds=4)["n_samples"].tolist() == [2500] * 4 + [4000] * 4


def test_generated_subspaces_are_as_declared():
    clean, noisy = subspaces(3, n_per_class=200), subspaces(3, n_per_class=200, corruption=0.3)
    assert np.allclose(clean.bases @ clean.bases.T, np.eye(20))
    assert np.linalg.matrix_rank(clean.X[clean.y == 2]) == 5
    noise = noisy.X - clean.X
    assert np.mean(noise != 0) == pytest.approx(0.3, abs=0.01)
    assert 9.9 < np.abs(noise).max() <= 10
    text = subspaces(3, form="text", corruption=1).X - subspaces(3, form="text").X
    assert 1.9 < np.abs(text).max() <= 2 + 1e-9


def test_the_mixture_is_cut_at_three_sigma():
    noise = mixture(0, sigma=2).X - mixture(0, sigma=0).X
    assert 5.9 < np.abs(noise).max() <= 6 + 1e-9
    assert np.bincount(mixture(0).y).tolist() == [500] * 5


def test_expressed_variance_depends_on_the_span_alone():
    samples = subspaces(0, n_per_class=20)
    assert expressed_variance(7 * samples.bases[[0, 1, 1, 2, 3, 4]], samples.bases) == (
        pytest.approx(0.25)
    )
    half = type("Cleaned", (), {"low_rank_": samples.X[samples.y < 2]})
    assert recovery(half, samples) == pytest.approx(0.5)


def test_the_clock_stands_still_while_a_trace_is_measured(monkeypatch):
    now = [0]
    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    monkeypatch.setattr("time.process_time", lambda: now[0])

    def slow_measure(estimator):
        now[0] += 1000
        return 1.0

    stopwatch = Stopwatch(slow_measure)
    for _ in range(1200):
        now[0] += 1
        stopwatch(None)
    trace = stopwatch.trace(None, stopwatch.seconds, 1.0)
    assert np.array_equal(trace["trace_seconds"], trace["trace_step"])
    assert trace["trace_step"][-1] == 1200
    assert len(trace["trace_step"]) < 30


def planned_for(*targets):
    settings = replace(load_settings({}), filters=Filters(target=asked_for(targets, "paper", "")))
    return Plan(settings, "paper").cells


def test_the_papers_target_plans_nothing_beyond_them_but_the_control_of_a_claim(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    whole, papers = planned_for("everything"), planned_for("papers")
    left_out = {cell.experiment for cell in whole if cell not in papers}
    assert left_out == {"benchmarks", "motion", "controls", "sensitivity"}
    assert {cell.method for cell in papers if cell.experiment in left_out} == {"orpca-kmeans"}
    assert planned_for("papers", "quick") == papers
    assert planned_for("papers", "results/paper/runs.csv") == whole


def test_one_table_or_figure_plans_only_its_own_runs(drive):
    cells = planned_for("results/paper/paper_tables/labelling_time.md")
    assert {cell.method for cell in cells} == {"olrsc", "olrsc-f"}
    drive(target="results/paper/figures/rank_influence.png --dry-run", mirror=".")
    assert re.findall(r"job=([\w.]+)", drive.log.read_text()) == ["olrsc.rank_influence.subspaces"]
    assert re.search(r"total +3\n", drive.log.read_text())


def test_the_factorizations_get_the_rows_of_their_authors_scripts():
    cells = {(cell.experiment, cell.dataset): cell for cell in planned_for("papers")}
    for experiment, are_equal in (
        ("matrix_factorization", True),
        ("factorization_convergence", False),
    ):
        X = draw(next(expand(cells[experiment, "synthetic"], None)).recipe, 0).X
        lengths = np.linalg.norm(X, axis=1)
        assert X.min() > 0 and lengths.max() == pytest.approx(200)
        assert np.allclose(lengths, 200) == are_equal


@pytest.mark.parametrize(("first", "second"), [("olrsc", "olrsc-f"), ("orpca", "orpca-kmeans")])
def test_two_labellings_share_a_fit_and_score_as_they_would_alone(make_runs, first, second):
    chosen = {"datasets": "subspaces", "experiments": "subspace_clustering,controls"}
    alone = make_runs(methods=second, **chosen)
    shutil.rmtree("results")
    both = make_runs(methods=f"{first},{second}", **chosen).set_index(["method", "seed"])
    assert both["fit_seconds"][first].equals(both["fit_seconds"][second])
    columns = ["accuracy", "nmi", "settings"]
    assert both.loc[second, columns].equals(alone.set_index("seed")[columns])
