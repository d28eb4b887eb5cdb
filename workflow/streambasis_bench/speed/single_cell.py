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

from streambasis.analysis.io import Options, read
from streambasis.cli import main
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.download import remote_files
from streambasis_bench.running.family import peak_mb
from streambasis_bench.speed.measure import Data, Row, Score, alone

SOURCE = "pbmc-3774"
N_CELLS = 95_000
WARM_UP_CELLS = 5000  # Both sides compile their kernels on these first.
CHUNK = 1000
SEEDS = range(2)  # of the methods; the cells stay the same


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


def _ours(path: Path, seed: int) -> np.ndarray:
    """The whole command, with its markers, model and report."""
    with redirect_stderr(io.StringIO()) as said:
        if main(["fit", str(path), "--counts", f"--seed={seed}", f"--out={path.with_suffix('')}"]):
            raise RuntimeError(said.getvalue())
    return pd.read_csv(path.with_suffix("") / "labels.csv")["cluster"].to_numpy()


def _scanpy(path: Path, seed: int) -> np.ndarray:
    import scanpy

    cells = scanpy.read_h5ad(path)
    scanpy.pp.filter_genes(cells, min_cells=3)
    scanpy.pp.normalize_total(cells, target_sum=1e4)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=2000, subset=True)
    scanpy.pp.scale(cells, max_value=10)
    scanpy.pp.pca(cells, n_comps=50, random_state=seed)
    scanpy.pp.neighbors(cells, transformer=_search(cells.n_obs, seed))
    scanpy.tl.leiden(cells, flavor="igraph", n_iterations=2, directed=False, random_state=seed)
    return cells.obs["leiden"].cat.codes.to_numpy()


def _search(n_cells: int, seed: int) -> Any:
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
        random_state=seed,
    )


def _measure(
    side: Callable[[Path, int], np.ndarray],
    small: Path,
    large: Path,
    classes: np.ndarray,
    seed: int,
) -> tuple[float, float, float, int]:
    """The time, the peak memory, the ARI in points, and the number of clusters."""
    with warnings.catch_warnings(action="ignore"):
        side(small, seed)
        started = time.perf_counter()
        labels = side(large, seed)
    seconds = time.perf_counter() - started
    return seconds, peak_mb(), 100 * adjusted_rand_score(classes, labels), labels.max() + 1


def _ranges(runs: np.ndarray) -> str:
    (*_, worst, fewest), (*_, best, most) = runs.min(axis=0), runs.max(axis=0)
    return f"ARI {worst / 100:.2f} to {best / 100:.2f}, {fewest:.0f} to {most:.0f} clusters"


def single_cell(data: Data, n_cells: int = N_CELLS) -> Iterator[Row]:
    data(SOURCE)  # This fetches the archives.
    archives = remote_files(Catalog.parse(default_entries())[SOURCE], None)
    populations = [read(archive.path, Options()).X for archive in archives]
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.h5ad"), Path(folder, "large.h5ad")
        write_cells(populations, min(WARM_UP_CELLS, n_cells), small)
        classes = write_cells(populations, n_cells, large)
        runs = [
            [alone(_measure, side, small, large, classes, seed) for side in (_ours, _scanpy)]
            for seed in SEEDS
        ]
    ours, theirs = np.swapaxes(runs, 0, 1)
    what = f"streambasis fit on {len(classes):,} × {populations[0].shape[1]:,} generated counts"
    note = "means of two seeds, after compiling; ours also writes markers, a model and a report"
    measures = (Row, "file to labels", "s"), (Row, "peak memory", "MB"), (Score, "ARI", "%")
    for place, (kind, name, unit) in enumerate(measures):
        yield kind(
            f"{what}, {name}",
            "scanpy with Leiden",
            *(ours[:, place].mean(), theirs[:, place].mean(), unit, note),
            precision=("float32", "float64 from scaling on"),
            quality=(_ranges(ours), _ranges(theirs)),
        )


BENCHMARKS = (single_cell,)
