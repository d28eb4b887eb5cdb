"""Small jobs, where fixed costs decide, against the same jobs in the last release.

Each side runs in processes of its own. The release comes from git, so this needs a clone.
"""

import io
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score

from streambasis_bench.speed.measure import FLOAT32, REPEATS, Data, Row, side_by_side

RELEASE = "f03ccc6"
ROOT = Path(__file__).parents[3]
PACKAGES = ("algorithms", "baselines", "workflow")
COMMAND = "import pkgutil, sys; sys.exit(pkgutil.resolve_name({!r})())"  # as pip's script does
TIMED_FITS = f"""
import timeit, numpy, streambasis
X, model = numpy.load("rows.npy"), streambasis.NeighborCut(random_state=0)
numpy.save("labels.npy", model.fit_predict(X))
print(numpy.median(timeit.repeat(lambda: model.fit(X), number=1, repeat={REPEATS})))
"""


class Side:
    """One version of the source, with a folder for its files and its compiled code."""

    def __init__(self, source: Path, entry_point: str, folder: Path) -> None:
        folder.mkdir()
        self.folder, self.command = folder, COMMAND.format(entry_point)
        self.environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(str(source / name) for name in PACKAGES),
            "NUMBA_CACHE_DIR": str(folder / "compiled"),
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }

    def python(self, code: str, *arguments: str) -> bytes:
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(
            command, cwd=self.folder, env=self.environment, check=True, capture_output=True
        ).stdout

    def fit(self, table: Path, is_first: bool) -> np.ndarray:
        if is_first:
            shutil.rmtree(self.folder / "compiled", ignore_errors=True)
        self.python(self.command, "fit", str(table), "--out", "result")
        return pd.read_csv(self.folder / "result" / "labels.csv")["cluster"].to_numpy()

    def fit_array(self, X: np.ndarray) -> tuple[float, np.ndarray]:
        np.save(self.folder / "rows.npy", X)
        return float(self.python(TIMED_FITS)), np.load(self.folder / "labels.npy")


def _row(what: str, y: np.ndarray, *sides: tuple[float, np.ndarray]) -> Row:
    ours, theirs = (f"ARI {adjusted_rand_score(y, labels):.2f}" for _, labels in sides)
    seconds = sides[0][0], sides[1][0]
    return Row(what, RELEASE, *seconds, 2, precision=FLOAT32, quality=(ours, theirs))


def last_release(data: Data) -> Iterator[Row]:
    archive = subprocess.check_output(["git", "archive", "--format=zip", RELEASE], cwd=ROOT)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder / "source")
        sides = (
            Side(ROOT, "streambasis.cli:script", folder / "ours"),
            Side(folder / "source", "streambasis_bench.cli:main", folder / "theirs"),
        )
        for what, load, is_first in (
            ("The first fit on wine, which compiles", load_wine, True),
            ("fit on scikit-learn's digits, the whole command", load_digits, False),
        ):
            X, y = load(return_X_y=True, as_frame=True)
            X.to_csv(folder / "table.csv", index=False)
            fits = [partial(side.fit, folder / "table.csv", is_first) for side in sides]
            if not is_first:  # Larger data may need more kernels.
                fits[0](), fits[1]()
            yield _row(what, y, *((each.seconds, each.result) for each in side_by_side(*fits)))
        X, y = data("mnist")
        some = np.random.default_rng(0).choice(len(y), 3000, replace=False)
        found = [side.fit_array(X[some].astype(np.float32)) for side in sides]
        yield _row("NeighborCut on 3,000 rows of MNIST, without k", y[some], *found)


BENCHMARKS = (last_release,)
