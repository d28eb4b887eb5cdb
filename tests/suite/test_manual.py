"""The page on adding a method, run as it is written."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from streambasis import cli
from streambasis_bench.datasets.generators import mixture

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text("utf-8")
RESULTS = Path("results/quick")
CHECKS = RESULTS / "claims/method_checks.csv"

AS_FACTORS = """
import numpy as np

from streambasis_baselines import Claim, Method


def ridge(X, *, lam=0.1):
    return X, np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T)


def against_cvxpy():
    import cvxpy as cp  # Here, so that the runs do not wait for it.

    X, C = np.random.default_rng(0).standard_normal((20, 5)), cp.Variable((20, 20))
    cp.Problem(cp.Minimize(cp.sum_squares(X.T - X.T @ C) + 0.1 * cp.sum_squares(C))).solve()
    return np.matmul(*ridge(X)), C.value


OPTIMAL = Claim("ridge-optimum", "LSR's closed form is cvxpy's optimum.", against_cvxpy, 1e-5)
RIDGE = Method("ridge", represent=ridge, claims=[OPTIMAL])
"""
GRID = {"settings": {"lam": 0.5}, "grid": {"lam": [0.01, 0.1, 1]}}
GRID["per_dataset"] = {"cells": {"settings": {"lam": 2}, "grid": {"lam": [1, 10]}}}


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def verdicts():
    return pd.read_csv(CHECKS, index_col="id")["verdict"]


def test_the_examples_of_the_reference_run(drive):
    for name, source in ("mine", blocks("python")[1]), ("ridge", AS_FACTORS):
        Path(f"{name}.py").write_text(source, "utf-8")
    rows = np.column_stack([mixture(0, n_samples=60, sigma=1).X, mixture(0, n_samples=60).y])
    np.savetxt("cells.csv", rows, "%g", ",", header="a,b,c,d,e,f,g,h,i,j,type", comments="")
    settings = yaml.safe_load("".join(blocks("yaml")[1:])) | {"method_settings": {"ridge": GRID}}
    settings |= {"method_files": "mine.py,ridge.py", "methods": "mine,birch,ridge"}
    runs = drive(target=f"{RESULTS}/runs.csv {CHECKS}", **settings, datasets="cells", seeds=1)
    assert set(runs["status"]) == {"ok"}
    assert set(runs["method"]) == {"mine", "birch", "ridge"}
    assert runs.query("method != 'ridge'")["accuracy"].min() > 0.9
    assert '"n_clusters": 5' in runs.query("method == 'birch'")["settings"].iloc[0]
    assert list(runs.query("method == 'ridge'")["settings"]) == [
        f'{{"lam": {x}}}' for x in (2, 1, 10)
    ]
    assert verdicts()["ridge-optimum"] == "holds"


def test_a_new_method_goes_all_the_way_to_a_table_that_compiles(drive):
    files = {"python": "hollow.py", "yaml": "hollow.yaml", "latex": "paper.tex"}
    for language, name in files.items():
        Path(name).write_text(blocks(language)[0], "utf-8")
    reproduce, table, latex = map(shlex.split, "".join(blocks("sh")).splitlines())
    settings = yaml.safe_load(Path(reproduce[reproduce.index("--configfile") + 1]).read_text())
    settings |= dict(pair.split("=") for pair in reproduce[reproduce.index("--config") + 1 :])

    targets = f"{RESULTS}/runs.csv {RESULTS}/paper_tables/motion.md {CHECKS}"
    runs = drive(reproduce[2], targets, **settings, seeds=1).query("method == 'hollow'")
    assert set(runs["status"]) == {"ok"}
    assert set(runs.groupby("dataset")["point"].nunique()) == {3}
    assert runs[["subspace_error", "connectivity"]].notna().all(axis=None)
    assert "§" in (RESULTS / "paper_tables/motion.md").read_text("utf-8")
    assert verdicts()["hollow-optimum"] == "holds"

    assert cli.main(table[1:]) == 0
    fixed = runs.query("dataset == 'digits-600' and point == ''")["accuracy"].item()
    assert f"{100 * fixed:.1f}" in Path("accuracy.tex").read_text("utf-8")
    if not shutil.which(latex[0]):
        pytest.skip("all but the last step passed, which needs pdflatex")
    done = subprocess.run(latex, stdin=subprocess.DEVNULL, capture_output=True)
    assert done.returncode == 0, done.stdout[-1000:]
