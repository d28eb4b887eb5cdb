"""The table `batches`: ways to align CellBench's batches, and how many unseen cells novelty finds.

Usage: python -m streambasis_bench.panel.batches RESULTS [MIRROR]
"""

import shutil
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import anndata
import harmonypy
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut, analyze
from streambasis.analysis.io import Data
from streambasis.analysis.io.csv_files import write_csv
from streambasis.analysis.prepare.batches import align_batches
from streambasis.analysis.prepare.preparation import Preparation
from streambasis.core.atomic import replacing, write_text
from streambasis_baselines.leiden import Leiden
from streambasis_bench.datasets import download
from streambasis_bench.datasets.entries import Entry, FileEntry
from streambasis_bench.panel.prepare import VARIABLE_GENES
from streambasis_bench.panel.records import TRACKS
from streambasis_bench.tables.writers import write_latex, write_markdown

ADDRESS = (
    "https://raw.githubusercontent.com/LuyiTian/sc_mixology/"
    "7d00ffb0bd043467f365a9358d7312f294f13c9f/data/csv"
)
SETS = {
    "three-lines": ["sc_celseq2", "sc_dropseq"],
    "five-lines": [f"sc_celseq2_5cl_p{plate}" for plate in (1, 2, 3)],
    "rna-mixtures": ["RNAmix_celseq2", "RNAmix_sortseq"],
}
SEEDS, RESOLUTIONS = range(3), (0.1, 0.25, 0.5, 1)
NOTE = (
    "The scores are adjusted Rand indices on single cells, as means of three seeds. All methods "
    "start from the same 50 principal components. Without k, Leiden has the best of four "
    "resolutions on each set, which flatters it. For novelty, two plates are fitted without one "
    "line and without k, and the third is predicted, doublets included. These data shaped the "
    "alignment and the novelty."
)


def read_batches(mirror: str | None) -> dict[str, anndata.AnnData]:
    checksums = pd.read_csv(Path(__file__).with_name("cellbench.csv")).to_numpy()
    files = {name: FileEntry([f"{ADDRESS}/{name}"], [f"sha256:{own}"]) for name, own in checksums}
    for file in download.remote_files(Entry("cellbench", files=files), mirror):
        download.fetch(file)
    batches = {}
    for name in (name for names in SETS.values() for name in names):
        counts = pd.read_csv(file.path.with_name(f"{name}.count.csv.gz")).T
        facts = pd.read_csv(file.path.with_name(f"{name}.metadata.csv.gz")).loc[counts.index]
        shares = facts.filter(like="_prop").astype(str)
        kinds = shares.agg("/".join, axis=1) if shares.size else facts["cell_line_demuxlet"]
        obs = pd.DataFrame({"kind": kinds, "is_single": facts.get("demuxlet_cls", "SNG") == "SNG"})
        X = sparse.csr_matrix(counts.to_numpy(np.float32))
        batches[name] = anndata.AnnData(X, obs, pd.DataFrame(index=counts.columns))
    return batches


def scores(batches: list[anndata.AnnData]) -> Iterator[dict[str, Any]]:
    cells = anndata.concat(batches, label="batch", index_unique=":")
    cells = cells[cells.obs["is_single"]]
    counts, kinds = sparse.csr_array(cells.X), cells.obs["kind"]
    X = Preparation.fit(Data(counts), True, False, None, VARIABLE_GENES).apply(counts)
    aligned = align_batches(X, Data(X, annotations=cells.obs, batch="batch"))[1]
    for seed in SEEDS:
        harmony = harmonypy.run_harmony(
            X, cells.obs, "batch", random_state=seed, verbose=False, ncores=1
        )
        corrections = {"none": X, "harmony": np.asarray(harmony.Z_corr), "aligned": aligned}
        for (correction, rows), track in product(corrections.items(), TRACKS):
            k = kinds.nunique() if track == "given" else None
            models = [("neighbor-cut", NeighborCut(k))]
            models += [("leiden", Leiden(k, resolution=r)) for r in ((1,) if k else RESOLUTIONS)]
            for name, model in models:
                clusters = model.set_params(random_state=seed).fit_predict(rows)
                keys = {"track": track, "method": f"{correction}+{name}"}
                ari = adjusted_rand_score(kinds, clusters)
                yield keys | {"resolution": model.resolution, "ari": ari}


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """Over the seeds, at each method's best resolution."""
    keys = ["dataset", "track", "method"]
    cells = runs.groupby([*keys, "resolution"], sort=False)["ari"]
    cells = cells.agg(mean="mean", sd="std", n_seeds="size").reset_index()
    return cells.loc[cells.groupby(keys, sort=False)["mean"].idxmax()].round(4)


def novelty(plates: list[anndata.AnnData]) -> Iterator[dict[str, Any]]:
    for line, (number, new) in product(sorted(set(plates[0].obs["kind"])), enumerate(plates, 1)):
        found = analyze([plate[plate.obs["kind"] != line] for plate in plates if plate is not new])
        unseen = (new.obs["kind"] == line).to_numpy()
        for batch in None, "file":
            novel = found.predict(new, batch=batch)["novelty"].to_numpy() > 1
            keys = {"line": line, "plate": number, "aligned": batch is not None}
            yield keys | {"found": novel[unseen].mean(), "false_alarms": novel[~unseen].mean()}


def as_text(cells: pd.DataFrame, flagged: pd.DataFrame) -> dict[str, pd.DataFrame]:
    tables = {}
    for track, own in cells.groupby("track", sort=False):
        means = own.pivot_table("mean", "method", "dataset", sort=False)
        means = means.assign(mean=means.mean(axis=1)).map("{:.2f}".format)
        tables[f"Cells in batches, {TRACKS[track]}"] = means.reset_index()
    for aligned, own in flagged.groupby("aligned"):
        text = own["found"].map("{:.0%}".format) + own["false_alarms"].map(" ({:.1%})".format)
        shares = own.assign(text=text).pivot(index="line", columns="plate", values="text")
        title = f"Cells of an unseen line found (false alarms), {'not ' * (not aligned)}aligned"
        tables[title] = shares.add_prefix("plate ").reset_index()
    return tables


def main(folder: str, mirror: str = "") -> None:
    warnings.simplefilter("ignore", UserWarning)
    results, done = Path(folder), Path(folder, "panel/batches.txt")
    try:
        batches = read_batches(mirror or None)
    except download.Unavailable as error:
        write_text(done, f"The table of batches is left out, for lack of {error}.\n")
        return
    sets = {name: [batches[batch] for batch in own] for name, own in SETS.items()}
    runs = [{"dataset": name, **run} for name, own in sets.items() for run in scores(own)]
    cells, flagged = summarise(pd.DataFrame(runs)), pd.DataFrame(novelty(sets["five-lines"]))
    tables = as_text(cells, flagged)
    writers = {
        "batches.csv": partial(write_csv, cells),
        "batches_novelty.csv": partial(write_csv, flagged.round(4)),
        "batches.md": partial(write_markdown, tables, note=NOTE),
        "batches.tex": partial(write_latex, tables, note=NOTE),
    }
    for name, write in writers.items():
        write(results / "paper_tables" / name)
        with replacing(Path("paper_tables", name)) as copy:
            shutil.copyfile(results / "paper_tables" / name, copy)
    write_text(done, "")


if __name__ == "__main__":
    main(*sys.argv[1:])
