"""The table of cells in batches."""

from pathlib import Path

import numpy as np
import pandas as pd

from streambasis_bench.datasets.panel_sets import BATCHES


def test_every_correction_is_scored_and_missing_data_are_named(drive):
    random, kinds, files = np.random.default_rng(0), np.arange(60) // 20, {}
    Path("mirror/cellbench").mkdir(parents=True)
    for plate, name in enumerate(BATCHES["three-lines"]):
        means = np.where(np.arange(260) // 20 == kinds[:, None], 9, 1)
        means[:, 60 + 100 * plate : 160 + 100 * plate] *= 6
        cells = [f"cell{number}" for number in range(60)]
        parts = {
            "count": pd.DataFrame(random.poisson(means).T, [f"g{i}" for i in range(260)], cells),
            "metadata": pd.DataFrame({"cell_line_demuxlet": kinds}, cells),
        }
        for part, table in parts.items():
            table.to_csv(f"mirror/cellbench/{name}.{part}.csv.gz", index_label=False)
            files[f"{name}.{part}.csv.gz"] = {"checksums": []}
    own = {"batches.three-lines": {"files": files}}
    chosen = {"methods": "neighbor-cut", "datasets": "three-lines,five-lines", "seeds": 1}
    drive("paper/batches", "batches", mirror="mirror", data=own, **chosen)
    # The committed runs stand in for the five lines.
    cells = pd.read_csv("results/paper/paper_tables/batches.csv").query("dataset == 'three-lines'")
    given = cells.query("track == 'given'").set_index("method")["mean"]
    assert len(cells) == 6 and given["none+neighbor-cut"] < 0.7 < given["aligned+neighbor-cut"]
    assert "sc_celseq2_5cl_p1.count.csv.gz" in drive.log.read_text()
    assert not Path("paper_tables").exists()
