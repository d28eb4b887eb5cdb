import json
import textwrap
from pathlib import Path

import pytest

from streambasis_bench.datasets import prepare
from streambasis_bench.planning import Plan
from streambasis_bench.results import collect
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running import job
from streambasis_bench.settings import load_settings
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

    def run(scale="quick", reverse=False, **changes):
        for name in [name for name in job.sys.modules if name.startswith("streambasis_method_")]:
            del job.sys.modules[name]
        settings = load_settings(changes)
        plan = Plan(settings, scale)
        plan.forget_stale()
        fresh = [status for status in plan.statuses if not Path(status).exists()]
        for status in fresh:
            prepare.main(status[:-4] + "todo.json", status, settings["mirror"] or "")
        for listing in plan.listings[:: -1 if reverse else 1]:
            if fresh or not Path(listing).exists():
                job.main(listing[:-4] + "todo.json", listing, "retry" * settings["retry"])
        collect.main(str(plan.description), str(plan.results))
        papers.main(str(plan.results))
        assert json.loads((plan.results / "plan.json").read_text())["listings"] == plan.listings
        return read_runs(plan.results)

    return run
