"""The commands, from a file to the files that they write."""

import io
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from streambasis import OLRSC, save_model
from streambasis.cli.verbs import ESTIMATORS
from streambasis.core import blocks

FEATURES = ["=SUM(A1)", r"$\bad$", "atom", "d", "e", "f"]


@pytest.fixture(autouse=True)
def table(tmp_path, monkeypatch):
    """Three groups of counts, sorted by class."""
    monkeypatch.chdir(tmp_path)
    classes = np.repeat(range(3), 40)
    counts = np.random.default_rng(0).poisson(2 + 60 * np.eye(3).repeat(2, axis=1)[classes])
    table = pd.DataFrame(counts, [f"cell{i}" for i in range(120)], FEATURES).rename_axis("name")
    table["kind"] = np.array(["x", "y", "z"])[classes]
    table.to_csv("cells.csv")
    return table


def clusters(path):
    return pd.read_csv(path)["cluster"].tolist()


@pytest.mark.parametrize("method", ESTIMATORS)
def test_cluster_then_predict(run, table, method):
    said = run(
        f"cluster cells.csv -k 3 --labels kind --method {method} --standardize --out out"
    ).err
    assert "120 rows, 6 features, 3 classes" in said
    assert "accuracy 100.0%" in said
    labels = pd.read_csv("out/labels.csv")
    assert list(labels) == ["name", "cluster", "class"]
    assert list(labels["name"]) == list(table.index)
    assert list(pd.read_csv("out/atoms.csv")) == ["atom_", "'=SUM(A1)", *FEATURES[1:]]

    # Other rows, columns reversed, in another case, with a new one that has gaps.
    new = table.iloc[:30:-1, ::-1].rename(columns=str.upper)
    new.assign(extra=[1.5, *[None] * 88]).to_csv("new.csv", sep=";")
    printed = run("predict out/model.npz new.csv")
    assert clusters(io.StringIO(printed.out)) == list(labels["cluster"][:30:-1])
    assert "'extra'" in printed.err


def test_atoms_are_the_weighted_real_rows(run, table):
    run("cluster cells.csv -k 3 --method online-cvxmf --counts --pca 3 --out out")
    members = pd.read_csv("out/representatives.csv")
    counts = table[FEATURES]
    prepared = np.log1p(counts.div(counts.sum(axis=1), axis=0) * 1e4)
    for atom, found in pd.read_csv("out/atoms.csv", index_col=0).iterrows():
        own = members[members["atom"] == atom]
        assert own["weight"].sum() == pytest.approx(1)
        np.testing.assert_allclose(own["weight"].to_numpy() @ prepared.loc[own["name"]], found)

    table.assign(d=table["d"] - 100).to_csv("scaled.csv")
    assert "row 'cell0', column 'd'" in run("predict out scaled.csv", 1).err
    assert "cannot be negative" in run("cluster scaled.csv -k 3 --counts --out out", 1).err
    table.drop(columns="e").to_csv("short.csv")
    assert "lacks columns that the model needs: 'e'" in run("predict out short.csv", 1).err


def test_a_file_streamed_from_disk_gives_the_same_clusters(run, table, monkeypatch):
    run("cluster cells.csv -k 3 --counts --out whole")
    monkeypatch.setattr(blocks, "SPOOL_BYTES", 64)
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 100)
    np.save("cells.npy", table[FEATURES].to_numpy())
    sparse.save_npz("cells.npz", sparse.csr_array(table[FEATURES].to_numpy()))
    run("cluster cells.npy -k 3 --counts --out streamed")
    run("predict streamed cells.npz --out sparse.csv")
    assert clusters("streamed/labels.csv") == clusters("whole/labels.csv") == clusters("sparse.csv")


def test_a_libsvm_test_file_gets_the_width_of_the_training_file(run, table):
    X = table[FEATURES].to_numpy(copy=True)
    X[40:80, [0, 5]] = 0
    classes = np.repeat(range(3), 40)
    dump_svmlight_file(X, classes, "train")
    dump_svmlight_file(X[40:80], classes[40:80], "test")
    run("cluster train -k 3 --out out")
    printed = run("predict out test")
    assert "6 features" in printed.err
    assert "count from 0" in printed.err
    assert clusters(io.StringIO(printed.out)) == clusters("out/labels.csv")[40:80]


def test_predict_with_a_model_saved_from_python(run, table):
    model = OLRSC(3, random_state=0).fit(table[FEATURES[::-1]])
    save_model(model, "model.npz")
    assert clusters(io.StringIO(run("predict model.npz cells.csv").out)) == list(model.labels_)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster none.csv -k 2 --out out", "none.csv: there is no such file"),
        ("cluster cells.csv -k 121 --out out", "121 clusters cannot be found in 120 rows"),
        ("cluster cells.csv -k 2 --labels type --out out", "'kind'"),
        ("cluster cells.csv -k 2 --set epochs=3 --out out", "'n_epochs'"),
        ("cluster cells.csv -k 2 --set n_epochs=many --out out", "n_epochs must be"),
        ("cluster cells.csv -k 2 --pca 7 --out out", "--pca must be"),
        ("cluster cells.csv -k 2 --out cells.csv", "File exists"),
        ("predict cells.csv cells.csv", "cannot be read as a streambasis model"),
        ("predict out cells.csv --out cells.csv", "would be overwritten"),
    ],
)
def test_an_error_is_one_line(run, line, cause):
    last = run(line, 1).err.splitlines()[-1]
    assert last.startswith("streambasis: error: ")
    assert cause in last


def test_help_imports_no_numerics_and_the_commands_no_extras():
    script = """
import sys
sys.modules.update(dict.fromkeys(["snakemake", "cvxpy", "jsonschema", "yaml"]))
sys.modules.update(dict.fromkeys(["requests", "scanpy", "igraph", "umap", "dask"]))
from streambasis.cli import build_parser
assert "cluster" in build_parser().format_help() and "numpy" not in sys.modules
from streambasis.cli import commands
from streambasis.analysis.explain import picture
from streambasis_bench.cli import compare
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def run_examples(run, page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    examples, variables = re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL), {}
    assert examples
    for language, code in examples:
        if language == "python":
            exec(code, variables)
        else:
            for line in code.replace("\\\n", "").splitlines():
                yield run(line.removeprefix("streambasis")).err


@pytest.mark.parametrize("page", ["command-line.md", "model-format.md"])
def test_the_examples_in_the_docs(run, page):
    assert not any("warning" in said for said in list(run_examples(run, page)))


def test_the_walk_through_a_table(run, mirror):
    shutil.copy(mirror / "penguins/penguins.csv", ".")
    plain, with_categories, _ = run_examples(run, "tables.md")
    assert "warning" not in plain + with_categories
    assert min(score(plain), score(with_categories)) > 0.9
    page = Path("penguins_clusters/report.html").read_text("utf-8")
    assert "5076, against 3711" in page and "100% Biscoe, against 20%" in page


def test_the_walk_through_documents(run, mirror):
    shutil.copy(mirror / "20news/20news-bydate.tar.gz", ".")
    by_words, _, _ = run_examples(run, "documents.md")
    assert score(by_words) > 0.7
    for folder in "posts_clusters", "embedded_clusters":
        best = pd.read_csv(f"{folder}/markers.csv").query("rank <= 10")["feature"]
        assert {"space", "hockey", "graphics"} <= set(best)


def score(said):
    return float(re.search(r"ARI (\S+)\.", said)[1])


@pytest.mark.filterwarnings("ignore:Filled in")
def test_the_page_on_single_cells(run, mirror):
    for file in mirror.glob("cellbench/sc_*"):
        shutil.copy(file, file.name)
    said = list(run_examples(run, "single-cell.md"))
    assert ["follow the files" in each for each in said] == [True, False, False, False]
    assert ["may be of a kind" in each for each in said] == [False, False, False, True]
    assert score(said[0]) < 0.8 and score(said[1]) > 0.9
