"""From a large .h5ad file of counts to clusters: `streambasis fit` against scanpy's usual steps."""

import io
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis.cli import main
from streambasis.io import Options, read
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.download import remote_files
from streambasis_bench.running.family import peak_mb
from streambasis_bench.speed.measure import Data, Row, Score, alone

SOURCE = "pbmc-3774"
N_CELLS = 95_000
WARM_UP_CELLS = 5000  # Both sides compile their kernels on these first.
CHUNK = 1000


def write_cells(populations: list[sparse.csr_array], n_cells: int, path: Path) -> np.ndarray:
    """Draw each cell from a population's mean profile, at the depth of one of its real cells."""
    random, blocks, classes = np.random.default_rng(0), [], []
    n_real = sum(real.shape[0] for real in populations)
    for number, real in enumerate(populations):
        depths = random.choice(real.sum(axis=1), n_cells * real.shape[0] // n_real).astype(int)
        profile = real.sum(axis=0) / real.sum()
        for own in np.array_split(depths, 1 + len(depths) // CHUNK):
            genes = random.choice(len(profile), own.sum(), p=profile).astype(np.int32)
            cells = np.repeat(np.arange(len(own), dtype=np.int32), own)
            ones = np.ones(len(genes), np.float32)
            blocks.append(sparse.csr_matrix((ones, (cells, genes)), (len(own), len(profile))))
        classes += [number] * len(depths)
    order = random.permutation(len(classes))
    anndata.AnnData(sparse.vstack(blocks)[order]).write_h5ad(path)
    return np.array(classes)[order]


def _ours(path: Path) -> np.ndarray:
    """The whole command, with its markers, model and report."""
    with redirect_stderr(io.StringIO()) as said:
        if main(["fit", str(path), "--counts", "--out", str(path.with_suffix(""))]):
            raise RuntimeError(said.getvalue())
    return pd.read_csv(path.with_suffix("") / "labels.csv")["cluster"].to_numpy()


def _scanpy(path: Path) -> np.ndarray:
    import scanpy

    cells = scanpy.read_h5ad(path)
    scanpy.pp.filter_genes(cells, min_cells=3)
    scanpy.pp.normalize_total(cells, target_sum=1e4)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=2000, subset=True)
    scanpy.pp.scale(cells, max_value=10)
    scanpy.pp.pca(cells, n_comps=50)
    scanpy.pp.neighbors(cells, transformer=_search(cells.n_obs))
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False)
    return cells.obs["leiden"].cat.codes.to_numpy()


def _search(n_cells: int) -> Any:
    """scanpy's default search. scanpy 1.11 fails on the arrays that newer pynndescent gives."""
    from pynndescent import PyNNDescentTransformer

    class Search(PyNNDescentTransformer):
        def fit_transform(self, X: np.ndarray) -> sparse.csr_matrix:
            return sparse.csr_matrix(super().fit_transform(X))

    return Search(
        n_neighbors=15,
        n_trees=min(64, 5 + round(n_cells**0.5 / 20)),
        n_iters=max(5, round(np.log2(n_cells))),
        n_jobs=1,
        random_state=0,
    )


def _measure(
    side: Callable[[Path], np.ndarray], small: Path, large: Path
) -> tuple[float, float, np.ndarray]:
    with warnings.catch_warnings(action="ignore"):
        side(small)
        started = time.perf_counter()
        labels = side(large)
    return time.perf_counter() - started, peak_mb(), labels


def single_cell(data: Data, n_cells: int = N_CELLS) -> Iterator[Row]:
    data(SOURCE)  # This fetches the archives.
    archives = remote_files(Catalog.parse(default_entries())[SOURCE], None)
    populations = [read(archive.path, Options()).X for archive in archives]
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.h5ad"), Path(folder, "large.h5ad")
        write_cells(populations, min(WARM_UP_CELLS, n_cells), small)
        classes = write_cells(populations, n_cells, large)
        ours, theirs = (alone(_measure, side, small, large) for side in (_ours, _scanpy))
    scores = [adjusted_rand_score(classes, side[2]) for side in (ours, theirs)]
    first, second = (
        f"ARI {score:.3f}, {side[2].max() + 1} clusters"
        for score, side in zip(scores, (ours, theirs), strict=True)
    )
    what = f"streambasis fit on {len(classes):,} × {populations[0].shape[1]:,} generated counts"
    note = "one run each, after compiling; ours also writes markers, a model and a report"
    for kind, name, values, target, unit in (
        (Row, "file to labels", (ours[0], theirs[0]), 2, "s"),
        (Row, "peak memory", (ours[1], theirs[1]), 2, "MB"),
        (Score, "ARI", (100 * scores[0], 100 * scores[1]), 0, "%"),
    ):
        yield kind(
            f"{what}, {name}",
            "scanpy with Leiden",
            *values,
            target,
            unit,
            note,
            precision=("float32", "float64 from scaling on"),
            quality=(first, second),
        )


BENCHMARKS = (single_cell,)
