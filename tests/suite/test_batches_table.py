"""The table of cells in batches."""

import anndata
import numpy as np
import pandas as pd
from streambasis_bench.panel import batches


def test_every_correction_is_scored_with_both_methods(monkeypatch):
    monkeypatch.setattr(batches, "SEEDS", [0])
    random, kinds, plates = np.random.default_rng(0), np.arange(60) // 20, []
    for plate in 0, 1:
        means = np.where(np.arange(260) // 20 == kinds[:, None], 9, 1)
        means[:, 60 + 100 * plate : 160 + 100 * plate] *= 6
        obs = {"kind": kinds, "is_single": np.arange(60) > 0}
        plates.append(anndata.AnnData(random.poisson(means).astype(float), obs))
    cells = batches.summarise(pd.DataFrame(batches.scores(plates)).assign(dataset="made-up"))
    given = cells.query("track == 'given'").set_index("method")["mean"]
    assert len(cells) == 12 and given["none+neighbor-cut"] < 0.7 < given["aligned+neighbor-cut"]


def test_without_the_data_the_table_is_left_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    batches.main("results", str(tmp_path / "empty"))
    assert "RNAmix_celseq2.count.csv.gz" in (tmp_path / "results/panel/batches.txt").read_text()
    assert not (tmp_path / "paper_tables").exists()
