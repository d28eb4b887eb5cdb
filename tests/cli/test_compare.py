"""`streambasis compare`, from a file to the files that it writes."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from streambasis.cli import main
from streambasis_bench.datasets.samples import Recipe, draw

CLASSES = np.repeat(range(3), 40)
COUNTS = np.random.default_rng(0).poisson(2 + 60 * np.eye(3).repeat(2, axis=1)[CLASSES])
METHOD = """
import numpy as np
from streambasis_baselines import Method
{head}

class Mine:
    def fit_predict(self, X):
        {body}

METHOD = Method({name!r}, lambda task: Mine(), {experiments}, label={name!r}.title())
"""


@pytest.fixture
def compare(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cells = pd.DataFrame(COUNTS, columns=list("abcdef"))
    cells.assign(kind=np.array(["x", "y", "z"])[CLASSES]).to_csv("cells.csv", index=False)

    def compare(line, status=0, file="cells.csv --labels kind"):
        assert main(f"compare {file} {line}".split()) == status
        return capsys.readouterr()

    return compare


def method_file(path, body, head="", experiments=("controls",)):
    path = Path(path)
    path.parent.mkdir(exist_ok=True)
    path.write_text(METHOD.format(name=path.stem, head=head, body=body, experiments=experiments))
    return f"--method-file {path}"


def accuracies():
    return pd.read_csv("comparison/runs.csv").groupby("method")["accuracy"].mean().to_dict()


def test_scores_failures_and_names_that_stay_text(compare):
    Path("cells.csv").rename("<b>_&.csv")
    methods = "largest-class,online-cvxmf,olrsc,neighbor-cut,mine"
    broken = method_file("mine.py", "1 / 0")
    compare(f"--seeds 2 {broken} --methods {methods}", file="<b>_&.csv --labels kind")
    assert pd.read_csv("comparison/runs.csv").groupby("method").size().tolist() == [2] * 5
    expected = dict.fromkeys(["olrsc", "online-cvxmf", "neighbor-cut"], 1)
    expected |= {"largest-class": 1 / 3, "mine": np.nan}
    assert accuracies() == pytest.approx(expected, nan_ok=True)
    page = Path("comparison/report.html").read_text()
    assert "ZeroDivisionError" in page
    assert "compared on &lt;b&gt;_&amp;" in page
    assert "<b>" not in page


def test_a_file_has_the_name_that_the_suite_would_give_it(compare):
    pd.read_csv("cells.csv").to_csv("v1.2.csv.gz", index=False)
    compare("--seeds 1 --methods ward", file="v1.2.csv.gz --labels kind")
    assert list(pd.read_csv("comparison/runs.csv")["dataset"]) == ["v1.2"]
    assert main(["table", "comparison/runs.csv", "--datasets", "v1.2.csv.gz"]) == 0
    compare("--seeds 1 --methods ward --name second")
    assert list(pd.read_csv("comparison/runs.csv")["dataset"]) == ["second"]


def test_the_report_opens_with_the_users_method(compare):
    mine = method_file("mine.py", "return np.arange(120) // 60")
    compare(f"--seeds 1 {mine} --methods kmeans,mine")
    first = re.search("<li>(.*)</li>", Path("comparison/report.html").read_text())[1]
    assert "Mine&#39;s accuracy on cells is 66.7%" in first
    assert "by 33.3 to k-means" in first


@pytest.mark.parametrize(
    ("option", "experiment", "length", "words"),
    [
        ("1", "controls", 1, "scaled to length 1,"),
        ("1", "matrix_factorization", 200, "(200 for Mine)"),
        ("none", "matrix_factorization", None, "as in the suite, rows keep their lengths"),
    ],
)
def test_one_option_gives_the_rows_that_the_suite_gives(compare, option, experiment, length, words):
    mine = method_file(
        "mine.py", "np.save('seen.npy', X); return X.argmax(1) // 2", "", [experiment]
    )
    said = compare(f"--seeds 2 {mine} --methods mine --row-length {option}").err
    np.save("X.npy", COUNTS)
    np.save("y.npy", CLASSES)
    Path("classes.json").write_text('["x", "y", "z"]')
    suite = draw(Recipe(folder=".", n_samples=120, row_length=length), seed=1)
    np.testing.assert_array_equal(np.load("seen.npy"), suite.X)
    assert accuracies() == {"mine": 1}
    for text in (
        said,
        *(Path("comparison", n).read_text() for n in ("report.html", "comparison.md")),
    ):
        assert words in text


def test_by_default_rows_are_left_as_they_are(compare):
    mine = method_file("mine.py", "np.save('seen.npy', X); return X.argmax(1)")
    assert "rows keep their lengths and their order" in compare(f"{mine} --methods mine").err
    np.testing.assert_array_equal(np.load("seen.npy"), COUNTS)


def test_wide_sparse_rows_are_scaled_without_becoming_dense(compare):
    wide = sparse.hstack([sparse.csr_array(COUNTS), sparse.csr_array((120, 300_000))])
    sparse.save_npz("wide.npz", sparse.csr_array(wide))
    np.savetxt("classes.txt", CLASSES, "%d")
    body = "assert np.allclose(X.power(2).sum(1), 4); return X[:, :6].toarray().argmax(1) // 2"
    line = f"{method_file('mine.py', body)} --methods mine --seeds 1 --row-length 2"
    compare(line, file="wide.npz --labels classes.txt")
    assert accuracies() == {"mine": 1}


def test_a_representation_gets_its_scores(compare):
    compare("--seeds 1 --methods lsr,kmeans")
    errors = pd.read_csv("comparison/runs.csv", index_col="method")["subspace_error"]
    assert errors["lsr"] < 0.1
    assert np.isnan(errors["kmeans"])


def test_each_method_file_has_its_own_helpers(compare):
    body = "import utils as late; assert late is utils; return np.arange(120) // utils.SIZE"
    files = [method_file(path, body, "import utils") for path in ("a/ma.py", "b/mb.py")]
    Path("a/utils.py").write_text("SIZE = 40")
    Path("b/utils.py").write_text("SIZE = 120")
    compare(f"--seeds 1 {' '.join(files)} --methods ma,mb")
    assert accuracies() == pytest.approx({"ma": 1, "mb": 1 / 3})


def test_a_plain_install_skips_the_rivals_and_makes_a_table(compare):
    extras = "snakemake cvxpy requests jsonschema yaml igraph umap pynndescent river"
    Path("site").mkdir()  # The workers must lack them too.
    Path("site/sitecustomize.py").write_text(
        f"import sys; sys.modules.update(dict.fromkeys({extras.split()}))"
    )
    script = """
from streambasis.cli import main
methods = "leiden,umap-kmeans,kmeans"
assert main(f"compare cells.csv --labels kind --seeds 1 --methods {methods}".split()) == 0
assert main(["table", "comparison/runs.csv"]) == 0
"""
    done = subprocess.run(
        [sys.executable, "-c", script],
        env=os.environ | {"PYTHONPATH": "site"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    assert re.search("Leiden: skipped: .*igraph", done.stderr)
    assert re.search("UMAP . k-means: skipped: .*umap-learn", done.stderr)
    assert "| cells | skipped | skipped | **100.0** |" in done.stdout


@pytest.mark.parametrize(
    ("file", "line", "cause"),
    [
        ("cells.csv", "", "--labels"),
        ("cells.csv --labels kind", "--methods kmaens", "Did you mean 'kmeans'?"),
    ],
)
def test_an_error_is_one_line(compare, file, line, cause):
    last = compare(line, 1, file).err.splitlines()[-1]
    assert last.startswith("streambasis: error: ")
    assert cause in last


def test_the_examples_in_the_docs(compare):
    text = (Path(__file__).parents[2] / "docs/comparing.md").read_text(encoding="utf-8")
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, {})
        else:
            for line in code.splitlines():
                assert main(shlex.split(line)[1:]) == 0
    assert r"\caption{Two small tables}\label{tab:small}" in Path("small.tex").read_text()
    assert Path("small-ranks.pdf").exists()
