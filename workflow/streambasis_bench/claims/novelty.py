"""How many cells of an unseen line `predict` flags as novel, on CellBench's three plates.

Usage: python -m streambasis_bench.claims.novelty OUT.csv STATUS.json...
"""

import sys
import warnings
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from streambasis import analyze
from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.datasets.layouts import cellbench_batch
from streambasis_bench.datasets.panel_sets import BATCHES
from streambasis_bench.datasets.store import Status

COLUMNS = ["line", "plate", "aligned", "found", "false_alarms"]


def _plate(counts: Path, metadata: Path) -> anndata.AnnData:
    cells, facts = cellbench_batch(counts, metadata)
    X = sparse.csr_matrix(cells.to_numpy(np.float32))
    return anndata.AnnData(X, facts, pd.DataFrame(index=cells.columns))


def novelty(plates: list[anndata.AnnData]) -> Iterator[dict[str, Any]]:
    """Two plates are fitted without one line, and the third is predicted."""
    for line, (number, new) in product(sorted(set(plates[0].obs["kind"])), enumerate(plates, 1)):
        found = analyze([plate[plate.obs["kind"] != line] for plate in plates if plate is not new])
        unseen = (new.obs["kind"] == line).to_numpy()
        for batch in None, "file":
            novel = found.predict(new, batch=batch)["novelty"].to_numpy() > 1
            keys = {"line": line, "plate": number, "aligned": batch is not None}
            yield keys | {"found": novel[unseen].mean(), "false_alarms": novel[~unseen].mean()}


def main(out: str, *statuses: str) -> None:
    """The table is empty if the plates could not be had."""
    warnings.simplefilter("ignore", UserWarning)
    had = {
        Path(file).name: Path(file) for each in statuses for file in Status.read(Path(each)).files
    }
    plates = [
        _plate(had[f"{name}.count.csv.gz"], had[f"{name}.metadata.csv.gz"])
        for name in BATCHES["five-lines"]
        if f"{name}.count.csv.gz" in had
    ]
    write_csv(pd.DataFrame(novelty(plates) if plates else [], columns=COLUMNS), Path(out))


if __name__ == "__main__":
    main(*sys.argv[1:])
