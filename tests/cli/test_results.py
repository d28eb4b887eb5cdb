"""A folder holds one whole result, and a stored model answers for each row alone."""

import itertools
import os
import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import sklearn
from made_up import cells, counts, measurements

from streambasis import OLRSC, analyze, save_model
from streambasis.analysis import saving
from streambasis.analysis.pipeline import load_pipeline
from streambasis.core.folders import locked, replacing_files

POSIX = pytest.mark.skipif(os.name != "posix", reason="needs fork, links and locks")
OLD = {"a": "old", "b": "old", "gone": "old", "notes": "mine"}
NEW = {"a": "new", "b": "new", "added": "new", "notes": "mine"}
CLUSTER = "cluster a.csv -k 3 --method online-cvxmf --out o"


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir() if path.is_file()}


def texts(folder):
    return {name: content.decode() for name, content in contents(folder).items()}


def filled(folder):
    folder.mkdir()
    for name, text in OLD.items():
        (folder / name).write_text(text)
    return folder


def refill(folder, text="new"):
    with locked(folder), replacing_files(folder, ["gone"]) as stage:
        for name in "a", "b", "added":
            (stage / name).write_text(text)


@POSIX
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_kill_at_any_step_leaves_the_old_files_or_the_new(tmp_path):
    outcomes = []
    for last in itertools.count():
        folder = filled(tmp_path / str(last))
        if not (child := os.fork()):
            steps = itertools.count()
            for name in "replace", "unlink", "symlink_to", "hardlink_to":
                step = getattr(Path, name)

                def dying(*given, step=step, steps=steps, last=last, **more):
                    return os._exit(1) if next(steps) == last else step(*given, **more)

                setattr(Path, name, dying)
            try:
                refill(folder)
            finally:
                os._exit(0)
        was_killed = os.waitpid(child, 0)[1]
        outcomes.append(texts(folder))
        refill(folder)
        assert texts(folder) == NEW and set(os.listdir(folder)) == set(NEW)
        assert not any(path.is_symlink() for path in folder.iterdir())
        if not was_killed:
            break
    n_old = outcomes.index(NEW)
    assert n_old > 5 and outcomes == [OLD] * n_old + [NEW] * (len(outcomes) - n_old)


@POSIX
def test_runs_at_once_take_turns(tmp_path):
    folder = filled(tmp_path / "o")
    other = threading.Thread(target=refill, args=(folder,))
    with locked(folder):
        other.start()
        other.join(0.2)
        assert texts(folder) == OLD
    other.join(30)
    assert texts(folder) == NEW


def test_a_disk_without_links(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(Path, "hardlink_to", refuse)
    refill(folder := filled(tmp_path / "o"))
    assert texts(folder) == NEW and set(os.listdir(folder)) == set(NEW)


def test_a_failed_refit_leaves_the_old_result(run, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    measurements().to_csv("a.csv")
    run("fit a.csv -k 3 --out o")
    before = contents("o")
    monkeypatch.setattr(saving, "write_model", full)
    assert "No space" in run("fit a.csv -k 2 --out o", 1).err
    assert contents("o") == before and set(os.listdir("o")) == set(before)


@pytest.mark.parametrize("name", ["labels.csv", "model.npz", "report.html"])
@pytest.mark.parametrize("after_a_run", [False, True])
def test_a_file_of_the_user_s_is_replaced_only_on_request(run, name, after_a_run):
    measurements().to_csv("a.csv")
    run("fit a.csv -k 3 --out o") if after_a_run else Path("o").mkdir()
    if name == "model.npz":
        save_model(OLRSC(3), "o/model.npz")
    else:
        Path("o", name).write_text("tree,cluster" + ",my_name" * after_a_run + "\nt0,1\n")
    before = contents("o")
    error = run("fit a.csv -k 2 --out o", 1).err
    assert repr(name) in error and "--overwrite" in error and contents("o") == before
    run("fit a.csv -k 2 --out o --overwrite")
    assert contents("o")[name] != before[name]


def test_every_way_to_fill_a_folder_asks_first(run):
    measurements().assign(kind=["a", "b"] * 45).to_csv("a.csv")
    Path("o").mkdir()
    for name in "labels.csv", "runs.csv":
        Path("o", name).write_text("mine\n")
    assert "--overwrite" in run(CLUSTER, 1).err
    assert "--overwrite" in run("compare a.csv --labels kind --out o", 1).err
    with pytest.raises(ValueError, match="overwrite=True"):
        (found := analyze(measurements(), 3)).save("o")
    found.save("o", overwrite=True)
    assert Path("o/runs.csv").read_text() == "mine\n" != Path("o/labels.csv").read_text()


def test_an_earlier_run_s_other_files_go_with_it(run):
    measurements().to_csv("a.csv")
    run(CLUSTER)
    Path("o/notes.txt").write_text("mine")
    run("fit a.csv -k 3 --out o")
    assert set(os.listdir("o")) == {*saving.FIT_FILES, "notes.txt", ".checksums"}
    Path("o/markers.csv").write_text("gene,type\n")
    run(CLUSTER)
    assert set(os.listdir("o")) == {*saving.CLUSTER_FILES, "markers.csv", "notes.txt", ".checksums"}
    run("fit o/atoms.csv -k 2 --out o --overwrite")
    assert Path("o/atoms.csv").exists()


@pytest.mark.parametrize("model", ["cli/version_1/cluster.npz", "released/f03ccc6/table.npz"])
def test_a_run_without_checksums_may_hold_edits_and_is_replaced_only_on_request(run, model):
    measurements().to_csv("a.csv")
    Path("o").mkdir()
    shutil.copy(Path(__file__).parents[1] / model, "o/model.npz")
    Path("o/labels.csv").write_text("row,cluster,class\n1,0,oak\n")
    assert "--overwrite" in run("fit a.csv -k 3 --out o", 1).err
    run("fit a.csv -k 3 --out o --overwrite")
    assert len(pd.read_csv("o/labels.csv")) == 90


@pytest.mark.filterwarnings("ignore")
def test_a_droplet_is_empty_whatever_rows_stand_beside_it():
    table = counts(n_genes=600, raised=200)
    droplets = pd.DataFrame(np.random.default_rng(0).poisson(0.1, table.shape), None, table.columns)
    droplets = droplets.rename(index="d{}".format)
    found = analyze(cells(table), 3, genes=20)

    def is_empty(*tables):
        return np.isinf(found.predict(pd.concat(tables))["novelty"]).tolist()

    assert is_empty(droplets) == [True] * 90
    assert is_empty(droplets[:2], table) == [True] * 2 + [False] * 90
    assert is_empty(table[:1] * 30, table[1:]) == [False] * 90
    # A file of the variable genes alone has few counts, but its cells are not empty.
    assert is_empty(table.iloc[:, found._found.recipe.preparation.genes]) == [False] * 90


@pytest.mark.parametrize("names", [range(4), range(3, -1, -1), range(1, 5)])
def test_a_pipeline_matches_columns_that_are_named_by_numbers(run, names):
    (table := measurements().set_axis(names, axis=1)).to_csv("a.csv")
    run("fit a.csv -k 3 --out o")
    pipeline, expected = load_pipeline("o"), pd.read_csv("o/labels.csv")["cluster"].tolist()
    for X in table, table.iloc[:, ::-1], table.sample(frac=1, axis=1, random_state=0), table.values:
        assert pipeline.predict(X).tolist() == expected


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("fit", ["height", "girth", "crown", "age"]),
        ("fit --pca 2", ["pca0", "pca1"]),
        ("cluster", ["height", "girth", "crown", "age"]),
    ],
)
def test_a_pipeline_gives_frames_on_request(run, command, names):
    (table := measurements()).to_csv("a.csv")
    run(f"{command} a.csv -k 3 --standardize --out o")
    expected = load_pipeline("o").predict(table).tolist()
    with sklearn.config_context(transform_output="pandas"):
        assert load_pipeline("o").predict(table).tolist() == expected
    pipeline = load_pipeline("o").set_output(transform="pandas")
    assert pipeline.predict(table).tolist() == expected
    prepared = pipeline[:-1].transform(table)
    assert list(prepared) == names and prepared.index.equals(table.index)
    if command == "cluster":
        assert pipeline.transform(table).index.equals(table.index)
