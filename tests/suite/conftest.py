import json
import textwrap
from pathlib import Path

import pytest

from streambasis_bench.datasets import prepare
from streambasis_bench.planning import other_runs
from streambasis_bench.planning.plan import Plan, description_of
from streambasis_bench.results import collect
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running import job, method_files
from streambasis_bench.settings.loading import load_settings
from streambasis_bench.tables import papers

METHOD = """
import numpy as np
from streambasis_baselines import Method
{top}

class Mine:
    def __init__(self, task):
        self.task = task

    def fit_predict(self, X):
        task = self.task
        labels = np.random.default_rng(task.seed).integers(task.n_clusters, size=len(X))
        labels[X[:, 0] > 0] = 0
{body}
        return labels

METHOD = Method({name!r}, Mine, {extra})
"""


@pytest.fixture
def method_file(tmp_path, monkeypatch):
    """Write a method that costs nothing, with `body` run in its fit. Returns the file's name."""
    monkeypatch.chdir(tmp_path)

    def write(name="mine", body="", top="", extra=""):
        body = textwrap.indent(textwrap.dedent(body), " " * 8)
        Path(f"{name}.py").write_text(METHOD.format(name=name, body=body, top=top, extra=extra))
        return f"{name}.py"

    return write


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """Make what the rules would, without the cost of starting Snakemake and its processes."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr(other_runs, "SHIPPED_RUNS", tmp_path / "none.csv")

    def run(scale="quick", reverse=False, **changes):
        method_files.forget()
        settings = load_settings(changes)
        plan = Plan(settings, scale)
        for path in plan.stale:
            Path(path).unlink()
        plan.write_descriptions()
        fresh = [status for status in plan.statuses if not Path(status).exists()]
        for status in fresh:
            prepare.main(description_of(status), status, settings.mirror or "")
            Path(status).with_suffix(".used.json").write_text("{}")
        for listing in plan.listings[:: -1 if reverse else 1]:
            if fresh or not Path(listing).exists():
                method_files.forget()  # As in a new process.
                job.main(description_of(listing), listing, "retry" * settings.retry)
        collect.main(plan.description, str(plan.results))
        papers.main(str(plan.results))
        assert json.loads((plan.results / "plan.json").read_text())["listings"] == plan.listings
        return read_runs(plan.results)

    yield run
    method_files.forget()
