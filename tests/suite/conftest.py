import multiprocessing
import os
import sys
import textwrap
from pathlib import Path

import pandas as pd
import pytest
import snakemake.cli
import yaml

from streambasis_bench.cli import reproduce
from streambasis_bench.fingerprint import user_files
from streambasis_bench.planning.plan import Plan
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.discovery import discover
from streambasis_bench.running.isolation import Worker
from streambasis_bench.running.job import run_job
from streambasis_bench.running.scoring import Scorer
from streambasis_bench.settings.loading import load_settings

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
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


def _snakemake(arguments, log):
    with open(log, "w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
        sys.stdout = sys.stderr = file
        snakemake.cli.main(arguments)


@pytest.fixture(scope="session")
def imported():
    """What each start of Snakemake would spend seconds on."""
    discover()
    snakemake.cli.get_argument_parser()


@pytest.fixture
def forked(imported, tmp_path, tmp_path_factory, monkeypatch):
    """Run Snakemake in a fork, which has everything imported already, and return its output."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, snakefile=SNAKEFILE, fails=False):
        arguments = ["-s", str(snakefile), *map(str, arguments)], run.log
        process = multiprocessing.get_context("fork").Process(target=_snakemake, args=arguments)
        process.start()
        process.join()
        logs = (path.read_text() for path in [run.log, *Path().glob("results/**/*.log")])
        assert bool(process.exitcode) == fails, "\n".join(logs)
        return run.log.read_text()

    run.log = tmp_path_factory.mktemp("snakemake") / "log"
    return run


@pytest.fixture
def drive(forked):
    """Ask Snakemake for the runs in results/FOLDER, or for a `target`, and return the runs.

    Its output is in `drive.log`.
    """

    def run(folder="quick", target=None, fails=False, **changes):
        settings = run.log.with_name("settings.yaml")
        settings.write_text(yaml.safe_dump(changes, sort_keys=False))
        targets = (target or f"results/{folder}/runs.csv").split()
        # The profile's flags, since with a profile all arguments are parsed again, and slowly.
        flags = ["--workflow-profile", "none", *reproduce.DEFAULT_FLAGS]
        forked(*flags, *targets, "--cores", "2", "--configfile", settings, fails=fails)
        return None if fails or "--dry-run" in targets else read_runs(Path("results", folder))

    run.log = forked.log
    return run


@pytest.fixture(autouse=True)
def own_folder_of_modules(monkeypatch):
    """Users' files of one test must not be found by the next."""
    monkeypatch.setattr(user_files, "_folders", user_files._Folders())
    yield
    user_files.set_aside()


@pytest.fixture
def make_runs(tmp_path, monkeypatch):
    """The runner alone, on generated data: the rows of every run that the settings ask for."""
    monkeypatch.chdir(tmp_path)

    def run(scale="quick", series="", **changes):
        plan, rows = Plan(load_settings(changes), scale, series), []
        for planned in plan.jobs.values():
            with Worker() as worker:
                listed = run_job(planned.job, worker)
            rows += [row for each in listed for row in Scorer(plan.results).rows(each)]
        return pd.DataFrame(rows)

    return run
