"""The rules themselves. Each start of Snakemake costs seconds, so each test checks a lot."""

import os
import random
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from streambasis.cli import main
from streambasis_bench.cli import reproduce
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.records import Record

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
RESULTS = Path("results/quick")
TARGET = f"{RESULTS}/paper_tables/subspace_clustering.tex"
TIMED = """
start = time.time()
time.sleep(0.25)
with open("intervals", "a") as log:
    print(start, time.time(), file=log)
"""


def arguments(*flags, target=TARGET, names="mine", settings=()):
    files = ",".join(f"{name}.py" for name in names.split(","))
    own = [f"method_files={files}", f"methods={names}", "datasets=subspaces", *settings]
    return ["--cores", "8", target, *flags, "--config", *own]


def files():
    own = (path for path in Path().rglob("*") if path.parts[0] != ".snakemake")
    return {path: path.stat().st_mtime_ns for path in own}


def test_jobs_keep_to_the_real_cores_longest_first_and_run_once(forked, method_file, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    for name in ("mine", "slow"):
        method_file(name, top="import time", body=TIMED + "assert task.seed == 0")
    Path("costs.yaml").write_text("cost: {slow: [1000000, 0, 0, 0]}")
    flags = ("--resources", "mem_mb=90000", "--configfile", "costs.yaml")

    def snakemake(*more, target=TARGET, fails=False):
        return forked(*arguments(*flags, *more, target=target, names="mine,slow"), fails=fails)

    output = snakemake()
    assert re.findall(r"job=([a-z]+)", output) == ["slow", "mine"]
    intervals = np.loadtxt("intervals")
    assert (intervals[1:, 0] >= intervals[:-1, 1]).all()
    assert "mine on subspaces in subspace_clustering: 1 × error" in output[-600:]

    assert "Nothing to be done" in snakemake()
    strict = f"{RESULTS}/strict-tables.txt"
    assert "cells are empty" in snakemake(target=strict, fails=True)
    used = Record.read(RESULTS / read_runs(RESULTS)["record"][0]).used
    loaded = {Path(path).name for path in used.files}
    assert {"mine.py", "trial.py"} <= loaded
    assert not loaded & {"slow.py", "lrr.py", "metrics.py", "representation_scores.py", "plan.py"}
    assert used.packages["numpy"].startswith(np.__version__)
    assert "papers.py" in (RESULTS / "used/table-subspace_clustering.json").read_text()

    method_file("mine")
    before = files()
    planned = snakemake("--dry-run")
    assert re.findall(r"job=([a-z]+)", planned) == ["mine"]
    assert files() == before


def test_a_killed_workflow_resumes_with_one_command(forked, method_file, make_runs):
    """STREAMBASIS_KILLS=20 adds that many kills at random moments, which takes minutes."""
    method_file(top="import time", body=TIMED)
    mine = {"method_files": "mine.py", "methods": "mine", "datasets": "subspaces", "seeds": 4}
    undisturbed = make_runs(**mine)["nmi"].round(8)
    moments = random.Random(0)
    pauses = [moments.random() for _ in range(int(os.environ.get("STREAMBASIS_KILLS", 0)))]
    whole_run = 0
    for count, pause in enumerate([None, *pauses]):
        shutil.rmtree(RESULTS)
        command = [sys.executable, "-m", "snakemake", "-s", SNAKEFILE]
        command += arguments(settings=["seeds=4"])
        began, process = time.monotonic(), subprocess.Popen(command, start_new_session=True)
        if pause is None:
            while process.poll() is None and not list(RESULTS.glob("records/**/seed*.npz")):
                time.sleep(0.02)
            whole_run = 1.7 * (time.monotonic() - began)
        else:
            time.sleep(pause * whole_run)
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT if count % 3 == 2 else signal.SIGKILL)
        process.wait()
        finished = {path: path.stat().st_mtime_ns for path in RESULTS.glob("records/**/seed*.npz")}
        forked(*arguments("--nolock", settings=["seeds=4"]))
        assert read_runs(RESULTS)["nmi"].equals(undisturbed)
        assert (RESULTS / "paper_tables/subspace_clustering.tex").exists()
        assert all(path.stat().st_mtime_ns == made for path, made in finished.items())
        shutil.rmtree(".snakemake/locks", ignore_errors=True)


@pytest.mark.parametrize("snakefile", [SNAKEFILE, reproduce.WORKFLOW], ids=["checkout", "package"])
def test_without_a_target_the_full_run_is_planned_and_announced(forked, snakefile, tmp_path):
    settings = f"mirror={tmp_path}", "methods=kmeans"
    output = forked("--cores", "8", "--dry-run", "--config", *settings, snakefile=snakefile)
    assert "results/paper/report.html" in output
    assert re.search(r"roughly \d+ min .* `quick`", output)
    assert {path.name for path in tmp_path.iterdir()} <= {".snakemake"}


def test_reproduce_runs_the_packages_rules_and_reports_a_typo(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert main(["reproduce", "quick", "--cores", "1", "--config", "stirct=true"]) == 1
    output = "".join(capfd.readouterr())
    assert "Did you mean 'strict'?" in output
    assert "Traceback" not in output
