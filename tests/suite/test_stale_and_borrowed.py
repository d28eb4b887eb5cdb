"""No number outlives what it was made from, and none is borrowed from another protocol."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.fingerprint.used import Present, Used, package_state
from streambasis_bench.planning.plan import Plan
from streambasis_bench.results.borrowing import borrow
from streambasis_bench.results.collect import timed_elsewhere
from streambasis_bench.results.copy_out import publish
from streambasis_bench.results.runs_file import COLUMNS, read_runs
from streambasis_bench.settings.loading import load_settings

QUICK, PAPER, COMMITTED = Path("results/quick"), Path("results/paper"), Path("paper_tables")
MINE = {"method_files": "mine.py", "methods": "mine", "datasets": "subspaces", "seeds": 1}
FIRST_COLUMNS = list(COLUMNS[: COLUMNS.index("record") + 1])


def edit_in_place(path, text):
    """With the old time, so that only the content tells."""
    times = path.stat()
    path.write_text(text)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))


USES = {
    "helper.py": "__import__('helper').K",
    "package/__init__.py": "__import__('package').K",
    "namespace/deep/part.py": "importlib.import_module('namespace.deep.part').K",
    "elsewhere/editable.py": "__import__('editable').K",
    "weights.txt": "np.loadtxt('weights.txt', int, usecols=2)",
}


def test_an_edit_to_anything_that_a_run_used_redoes_it(drive, method_file, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", "elsewhere", prepend=os.pathsep)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    names = [f"m{number}" for number in range(len(USES))]
    for name, (file, value) in zip(names, USES.items(), strict=True):
        Path(file).parent.mkdir(parents=True, exist_ok=True)
        Path(file).write_text("K = 1")
        # Only the real run loads it, and only on demand.
        body = f"len(X) < 400 or warnings.warn(str({value}))"
        method_file(name, top="import importlib, warnings", body=body)
    every = MINE | {"method_files": [f"{name}.py" for name in names], "methods": names}
    first = drive(**every)
    Path("unrelated.py").write_text("K = 3")
    assert drive(**every).equals(first)
    for file in USES:
        edit_in_place(Path(file), "K = 2")
    assert (list(first["warnings"]), list(drive(**every)["warnings"])) == (["1"] * 5, ["2"] * 5)


def test_an_edit_during_a_run_is_named_and_the_run_redone(drive, method_file):
    Path("helper.py").write_text("K = 1")
    body = "os.system('echo K = 2 > helper.py'); warnings.warn(str(helper.K))"
    method_file(top="import helper, os, warnings", body=body)
    assert drive(**MINE)["warnings"][0] == "1"
    assert "helper.py changed while the runs were under way" in (QUICK / "gaps.txt").read_text()
    assert drive(**MINE)["warnings"][0] == "2"
    assert not (QUICK / "gaps.txt").read_text()


def test_a_package_counts_by_its_version_and_its_build(tmp_path, monkeypatch):
    (folder := tmp_path / "mylib-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Name: mylib\nVersion: 1.0\n")
    (folder / "RECORD").write_text("mylib.py,sha256=aa,5\n")
    monkeypatch.setattr("streambasis_bench.fingerprint.used.SITES", (str(tmp_path),))
    used = Used(packages={"mylib": package_state("mylib")})
    assert Present().changes(used) == []
    (folder / "RECORD").write_text("mylib.py,sha256=ab,5\n")
    assert Present().changes(used) == ["mylib"]


def test_packages_of_another_environment_count_by_their_version_too(tmp_path):
    (folder := tmp_path / "site-packages/mylib-1.0.dist-info").mkdir(parents=True)
    (folder / "METADATA").write_text("Name: mylib\nVersion: 1.0\n")
    (folder / "RECORD").write_text("mylib.py,sha256=aa,5\n")
    (folder.parent / "mylib.py").write_text("")
    (tmp_path / "work.py").write_text("import mylib")
    command = [sys.executable, "-m", "streambasis_bench.fingerprint", "used.json", "work"]
    environment = os.environ | {"PYTHONPATH": str(folder.parent)}
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    used = Used.read(tmp_path / "used.json")
    assert used.packages["mylib"].startswith("1.0")
    assert not any("mylib" in path for path in used.files)


def test_a_filtered_run_keeps_the_earlier_rows_while_they_hold(drive, method_file):
    other = MINE | {"method_files": method_file("other"), "methods": "other"}
    method_file()
    first = drive(**MINE)
    both = drive(**other)
    assert list(both["method"]) == ["mine", "other"]
    assert both.iloc[:1].equals(first)
    assert list(drive(**other | {"datasets": "digits"})["dataset"]) == [
        *both["dataset"],
        "digits-600",
    ]
    assert set(drive(**other, row_length=2)["method"]) == {"other"}
    assert set(drive(**other)["method"]) == {"mine", "other"}
    method_file(body="labels[:] = 0")
    assert set(drive(**other)["method"]) == {"other"}
    assert "Earlier runs of mine are left out" in (QUICK / "notes.txt").read_text()


def test_a_data_set_that_the_method_passes_over_is_named(drive, method_file):
    method_file()
    drive(**MINE | {"datasets": "subspaces,motions"})
    notes = (QUICK / "notes.txt").read_text()
    assert "mine skipped motions: it is in motion, and mine joins subspace_clustering." in notes
    assert "skipped subspaces" not in notes


@pytest.mark.parametrize(
    ("update", "marked"), [(False, [2, 3, 4, 5]), (True, [0, 1, 2])], ids=["beside", "update"]
)
def test_runs_resumed_on_another_processor_are_marked(update, marked):
    runs = pd.DataFrame({"cpu": list("aabcccbb"), "experiment": list("11111121"), "status": "ok"})
    runs["borrowed"] = runs["other_machine"] = runs["cpu"] == "c"
    runs.loc[7, "status"] = "timeout"
    assert list(runs.index[timed_elsewhere(runs, update)]) == marked


@pytest.fixture
def committed(method_file):
    """SSC's runs in two experiments, with few columns and no version."""
    planned = Plan(load_settings({"datasets": "synthetic"}), "paper").cells
    protocols = {cell.experiment: cell.protocol for cell in planned}
    usual = {"dataset": "synthetic", "requested": "synthetic", "method": "ssc", "label": "SSC"}
    usual |= {"seed": 0, "status": "ok", "accuracy": 0.5, "cpu": "abacus", "other_machine": False}
    rows = [
        usual | {"experiment": name, "protocol": protocols[name]}
        for name in ("controls", "mixture_embedding")
    ]
    write_csv(
        pd.DataFrame(rows).reindex(columns=[*FIRST_COLUMNS, "protocol"]), COMMITTED / "runs.csv"
    )
    file = method_file(extra="['controls']")
    return MINE | {"method_files": file, "datasets": "synthetic", "experiments": "controls"}


@pytest.mark.parametrize(
    ("change", "borrows"),
    [
        ({}, True),
        ({"row_length": 1.0, "time_limit": 99}, True),
        ({"paper": {"controls": {"per_dataset": {"dna": {"settings": {"alpha": 5}}}}}}, True),
        ({"row_length": "none"}, False),
        ({"paper": {"controls": {"settings": {"alpha": 5}}}}, False),
        ({"data": {"synthetic": {"parameters": {"sigma": 5.9}}}}, False),
        ({"method_settings": {"ssc": {"settings": {"alpha": 5}}}}, False),
    ],
)
def test_only_an_equal_protocol_is_borrowed(committed, change, borrows):
    rows, notes = borrow(Plan(load_settings(committed | change), "paper").scoring, ())
    assert [row["method"] for row in rows] == ["ssc"] * borrows
    assert ("are left out" in "".join(notes)) != borrows


def test_committed_runs_of_ones_own_data_are_borrowed_until_the_file_changes(drive, method_file):
    rows = np.column_stack([np.arange(8.5, 0, -1), np.ones(9), np.arange(9) % 2])
    np.savetxt("own.csv", rows, "%g", ",", header="a,b,kind", comments="")
    own = {"data": {"own": {"path": "own.csv", "labels": "kind"}}, "datasets": "own", "seeds": 1}
    write_csv(drive("paper", **own, methods="largest-class"), COMMITTED / "runs.csv")
    shutil.rmtree(PAPER)
    own |= {"method_files": method_file(), "methods": "mine"}
    assert drive("paper", **own)["borrowed"].sum() == 1
    edit_in_place(Path("own.csv"), Path("own.csv").read_text().replace("8.5", "8.6"))
    assert drive("paper", **own)["borrowed"].sum() == 0


def test_an_installed_copy_borrows_the_runs_that_it_ships(drive, committed):
    shutil.rmtree(COMMITTED)
    runs = drive("paper", **committed)
    assert {"kmeans", "ensc"} <= set(runs["method"][runs["borrowed"]])


def test_update_brings_some_experiments_into_the_committed_runs(drive, committed):
    settings = {"methods": "kmeans-unit", "experiments": "benchmarks", "seeds": 1}
    settings |= {"paper": {"benchmarks": {"datasets": ["synthetic"]}}}
    names = ["paper_tables/benchmarks.csv", "figures/mixture_embedding.csv"]
    names += ["paper_tables/claims.csv", "figures/olrsc_theory.csv"]
    for name in names[1:]:
        write_csv(pd.DataFrame({"x": [1]}), PAPER / name)
    drive("paper", **settings)
    assert "update=true" in publish(PAPER, [PAPER / name for name in names])
    drive("paper", target=f"{PAPER}/runs.csv {PAPER}/{names[0]}", **settings, update="true")
    message = publish(PAPER, [PAPER / name for name in names])
    assert "not made here: claims, mixture_embedding, olrsc_theory." in message
    runs = read_runs(COMMITTED).set_index("experiment")
    assert runs["method"].to_dict() == {
        "controls": "ssc",
        "benchmarks": "kmeans-unit",
        "mixture_embedding": "ssc",
    }
    assert runs["protocol"].all()
    assert (runs["row_length"]["controls"], runs["dtype"]["controls"]) == (1, "float32")
    assert [Path(name).exists() for name in names] == [True, False, False, False]


def test_a_checkout_s_egg_info_is_not_taken_for_the_installed_package(tmp_path, monkeypatch):
    installed = package_state("numpy")
    (tmp_path / "numpy.egg-info").mkdir()
    (tmp_path / "numpy.egg-info/PKG-INFO").write_text("Name: numpy\nVersion: 0.1\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert package_state("numpy") == installed != ""
