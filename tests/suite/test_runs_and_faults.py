"""What becomes of runs that fail, and when runs are made again."""

import errno
import os
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil
import pytest

from streambasis_bench.fingerprint.used import Present
from streambasis_bench.planning.plan import Plan
from streambasis_bench.results.notes import gaps
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.records import Record, read_arrays, read_samples
from streambasis_bench.settings.loading import load_settings

RESULTS = Path("results/quick")
MINE = {"method_files": "mine.py", "methods": "mine", "datasets": "subspaces"}
SCORES = ["method", "dataset", "seed", "status", "accuracy", "nmi"]


def records():
    return {path: path.stat().st_mtime_ns for path in RESULTS.glob("records/**/seed*.npz")}


@pytest.mark.parametrize(
    ("fault", "status", "reason"),
    [
        ("import ctypes; ctypes.PyDLL(None).sleep(100)", "timeout", "time limit of 1.5 s"),
        ("import os; os.kill(os.getpid(), 11)", "error", "Segmentation fault"),
        ("import os; os._exit(0)", "error", "exit status 0"),
        ("raise SystemExit('enough')", "error", "enough"),
        ("held = np.ones(2**26)", "out_of_memory", "memory limit"),
        ("np.ones(2**50)", "out_of_memory", "Unable to allocate"),
        ("labels = labels[1:]", "error", "shape (399,) for 400 samples"),
        ("labels = labels * np.nan", "error", "whole numbers"),
    ],
)
def test_a_fault_becomes_a_row_and_spares_the_other_runs(
    make_runs, method_file, fault, status, reason
):
    quiet = "import faulthandler; faulthandler.disable()"
    method_file(body=f"if task.seed == 1:\n    {quiet}; {fault}")
    seconds = 1.5 if status == "timeout" else 60
    runs = make_runs(**MINE, seeds=3, time_limit=seconds, memory_limit=300)
    assert list(runs["status"]) == ["ok", status, "ok"]
    assert reason in runs["reason"][1]
    assert status in gaps(runs)[0]


WORKER = """
if len(X) == 400:
    worker = subprocess.Popen([sys.executable, "-c", {code!r}], start_new_session={apart})
    open("pid", "w").write(str(worker.pid))
    {then}
"""


@pytest.mark.parametrize(
    ("code", "apart", "then", "status"),
    [
        ("", False, "worker.wait()", "timeout"),
        ("", True, "worker.wait()", "timeout"),
        ("held = b'x' * 2**29", False, "worker.wait()", "out_of_memory"),
        ("", False, "pass", "ok"),
    ],
)
def test_the_limits_cover_the_processes_that_a_method_starts(
    make_runs, method_file, code, apart, then, status
):
    code += "\nimport time; time.sleep(60)"
    method_file(top="import subprocess, sys", body=WORKER.format(code=code, apart=apart, then=then))
    seconds = 1 if status == "timeout" else 30
    assert list(make_runs(**MINE, seeds=1, time_limit=seconds, memory_limit=300)["status"]) == [
        status
    ]
    with suppress(psutil.NoSuchProcess):
        worker, deadline = psutil.Process(int(Path("pid").read_text())), time.monotonic() + 10
        while worker.status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, "the worker lives on"
            time.sleep(0.01)


def test_the_global_generators_follow_the_seed(make_runs, method_file):
    method_file(
        top="import random, warnings",
        body="warnings.warn(str([np.random.rand(), random.random()]))",
    )
    drawn = [[np.random.RandomState(s).rand(), random.Random(s).random()] for s in (0, 1)]
    assert list(make_runs(**MINE)["warnings"]) == list(map(str, drawn))


def test_a_crash_while_warming_up_costs_no_run(make_runs, method_file):
    method_file(body="if len(X) < 400:\n    import os; os._exit(3)")
    assert list(make_runs(**MINE)["status"]) == ["ok", "ok"]


def test_a_warning_reaches_the_notes_and_is_no_gap(drive, method_file):
    method_file(top="import warnings", body="warnings.warn('still moving')")
    drive(**MINE)
    assert "warned in 2 run(s): still moving" in (RESULTS / "notes.txt").read_text()
    assert not (RESULTS / "gaps.txt").read_text()


def test_a_method_can_skip_with_a_reason(make_runs, method_file):
    method_file(extra="skip=lambda task: task.seed and 'odd seed'")
    runs = make_runs(**MINE)
    assert list(zip(runs["status"], runs["reason"], strict=True)) == [
        ("ok", ""),
        ("skipped", "odd seed"),
    ]


def test_only_a_failed_run_is_tried_again_and_only_for_a_cause(drive, method_file):
    method_file(top="import os", body="if task.seed:\n    os.stat('cure')")
    assert list(drive(**MINE)["status"]) == ["ok", "error"]
    before = records()
    Path("cure").touch()
    assert list(drive(**MINE)["status"]) == ["ok", "error"]
    for change in {"time_limit": 99}, {"memory_limit": 9999}:
        assert Plan(load_settings(MINE | change), "quick").seconds_left()
        failed = Record.read(RESULTS / read_runs(RESULTS)["record"][1])
        assert not failed.stands(Plan(load_settings(change), "quick").limits, False, Present())
    assert list(drive(**MINE, retry="true")["status"]) == ["ok", "ok"]
    assert sum(records()[path] == made for path, made in before.items()) == 1


def test_an_edit_under_an_old_time_reruns_that_method_alone(drive, method_file):
    both = MINE | {"method_files": [method_file(), method_file("other")], "methods": "mine,other"}
    first, before, times = drive(**both), records(), Path("mine.py").stat()
    method_file(body="labels[:] = 0")
    os.utime("mine.py", ns=(times.st_atime_ns, times.st_mtime_ns))
    second = drive(**both)
    assert list(second["accuracy"]) == [0.25, 0.25, *first["accuracy"][2:]]
    assert {path.parent.name for path, _ in records().items() - before.items()} == {"mine"}


def test_a_changed_setting_leaves_no_stale_number(drive, method_file):
    method_file()
    first = drive(**MINE)
    smaller = drive(**MINE, quick={"subspace_clustering": {"parameters": {"n_per_class": 30}}})
    assert set(smaller["n_samples"]) == {120}
    assert drive(**MINE).equals(first)


def test_a_new_data_set_is_one_entry_and_its_edits_are_noticed(drive, method_file):
    method_file(body="labels = X[:, 0] > 0")
    own = MINE | {"datasets": "own", "data": {"own": {"path": "own.csv", "labels": "kind"}}}
    assert list(drive(**own)["status"]) == ["no_data"]
    for kinds, accuracy in (("aabb", 1), ("abab", 0.5)):
        rows = [f"{x},0.5,{kind}" for x, kind in zip((1.5, 2.5, -1.5, -2.5), kinds, strict=True)]
        Path("own.csv").write_text("\n".join(["x,y,kind", *rows]))
        assert set(drive(**own)["accuracy"]) == {accuracy}


def test_a_damaged_record_is_made_again(drive, method_file):
    method_file()
    first = drive(**MINE)
    record = RESULTS / first["record"][0]
    record.write_bytes(record.read_bytes()[:500])
    assert drive(**MINE)[SCORES].equals(first[SCORES])


def test_a_full_disk_fails_the_job_and_blames_no_run(make_runs, method_file):
    method_file(
        top="import os",
        body="""
        if task.seed and not os.path.exists("room"):
            raise OSError(28, "No space left on device")
        """,
    )
    with pytest.raises(OSError, match="No space"):
        make_runs(**MINE)
    before = records()
    Path("room").touch()
    assert list(make_runs(**MINE)["status"]) == ["ok", "ok"]
    assert len(before) == 1
    assert before.items() <= records().items()


def test_a_record_cut_off_by_a_full_disk_is_never_read(make_runs, method_file, monkeypatch):
    def half_written(path, **arrays):
        path.write_bytes(b"PK")
        raise OSError(errno.ENOSPC, "No space left on device")

    method_file()
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(np, "savez_compressed", half_written)
        make_runs(**MINE)
    assert not list(RESULTS.glob("records/**/*.npz"))
    assert list(make_runs(**MINE)["status"]) == ["ok", "ok"]


def test_a_job_killed_ten_times_loses_no_finished_run(make_runs, method_file):
    method_file(top="import time", body="time.sleep(0.03)")
    undisturbed = make_runs(**MINE, seeds=30)
    for path in records():
        path.unlink()
    pauses, finished = random.Random(0), {}
    for number in [signal.SIGKILL, signal.SIGINT] * 5:
        if (child := os.fork()) == 0:
            try:
                os.setsid()
                make_runs(**MINE, seeds=30)
            finally:
                os._exit(0)
        while os.getpgid(child) != child:
            time.sleep(0.001)
        while len(records()) == len(finished) < 30:
            time.sleep(0.01)
        time.sleep(pauses.uniform(0, 0.05))
        os.killpg(child, number)
        os.waitpid(child, 0)
        assert finished.items() <= records().items()
        finished = records()
    assert make_runs(**MINE, seeds=30)[SCORES].equals(undisturbed[SCORES])
    assert finished.items() <= records().items()


def test_labels_do_not_depend_on_the_runs_that_a_worker_made_before(make_runs):
    runs = make_runs(methods="kmeans", datasets="subspaces", seeds=3)
    first, _, last = (read_arrays(RESULTS, run)["labels"].tolist() for run in runs.itertuples())
    (RESULTS / runs["record"][2]).unlink()
    make_runs(methods="kmeans", datasets="subspaces", seeds=3)
    assert read_arrays(RESULTS, runs.iloc[2])["labels"].tolist() == last != first


def test_every_method_sees_the_same_rows_for_a_seed(drive):
    runs = drive(methods="kmeans,largest-class", datasets="digits")
    seen = [read_samples(RESULTS, run).X for run in runs.itertuples()]
    assert np.array_equal(seen[0], seen[2])
    assert not np.array_equal(seen[0], seen[1])
    assert seen[0].shape == (600, 64)
    assert np.allclose(np.linalg.norm(seen[0], axis=1), 1)
    assert runs[["settings", "cpu", "blas", "versions", "commit"]].astype(bool).all(axis=None)


def test_compilation_that_the_warm_up_missed_stays_outside_the_clock(make_runs, method_file):
    method_file(
        top="import numba, time",
        body="""
        if len(X) == 400 and not hasattr(Mine, "compiled"):
            with numba.core.compiler_lock.global_compiler_lock:
                time.sleep(0.3)
            Mine.compiled, labels[:] = True, 0
        """,
    )
    assert make_runs(**MINE, seeds=1)["nmi"][0] > 0  # The labels of the second fit.
