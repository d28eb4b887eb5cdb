"""The pages on adding a method, run as they are written."""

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

DOCS = Path(__file__).parents[2] / "docs"
RESULTS = Path("results/quick")
CHECKS = RESULTS / "claims/method_checks.csv"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)


def verdicts():
    return pd.read_csv(CHECKS, index_col="id")["verdict"]


def test_the_examples_of_the_reference_run(drive):
    for name, source in zip(("mine", "ridge"), blocks("extending.md", "python"), strict=True):
        Path(f"{name}.py").write_text(source, "utf-8")
    rows = np.column_stack([mixture(0, n_samples=60, sigma=1).X, mixture(0, n_samples=60).y])
    np.savetxt("cells.csv", rows, "%g", ",", header="a,b,c,d,e,f,g,h,i,j,type", comments="")
    settings = yaml.safe_load("".join(blocks("extending.md", "yaml")))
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
        Path(name).write_text(*blocks("new-method.md", language), "utf-8")
    reproduce, table, latex = map(shlex.split, blocks("new-method.md", "sh"))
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
