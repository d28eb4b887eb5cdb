"""NeighborCut against k-means, Leiden and UMAP + k-means, a row for each data set."""

from typing import Any

import numpy as np
import pandas as pd

from streambasis_bench.figures.style import Drawn, legend_above, look, no_runs, panels, plain
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.summary import MEAN, mean_rows, summarise

OURS, RIVALS = "neighbor-cut", ("kmeans-unit", "leiden", "umap-kmeans")
LOSS_SHADE = "#FDF0D5"


def benchmarks(evidence: Evidence) -> Drawn:
    runs = evidence.of("benchmarks")
    runs = runs[runs["method"].isin([OURS, *RIVALS])]
    if runs.empty:
        return no_runs()
    cells = summarise(runs, ["accuracy"])
    cells = pd.concat([cells, mean_rows(cells, "accuracy")], ignore_index=True)
    cells = cells[["dataset", "part", "method", "label", "mean", "sd", "n_seeds"]]
    means = cells.pivot_table("mean", ["dataset", "part"], "method", sort=False)
    means = means.reindex(columns=[OURS, *RIVALS])
    leads = (means[OURS] - means[list(RIVALS)].max(axis=1)).round(1) + 0.0  # no −0.0
    rows = sorted(leads.sort_values(ascending=False).index, key=lambda row: row[0] == MEAN)
    places = {row: place + 0.5 * (row[0] == MEAN) for place, row in enumerate(rows)}

    figure, (panel,) = panels(1, 1, 0.2 * len(rows), 1.0)
    for row, place in places.items():
        lead, weight = leads[row], "bold" if row[0] == MEAN else "normal"
        if lead < 0:
            panel.axhspan(place - 0.5, place + 0.5, color=LOSS_SHADE, linewidth=0, zorder=0)
        panel.axhline(place, color="0.88", linewidth=0.5, zorder=0.5)
        text = "" if np.isnan(lead) else f"{lead:+.1f}".replace("-", "−")
        at: dict[str, Any] = {"transform": panel.get_yaxis_transform(), "va": "center", "size": 8}
        panel.text(1.11, place, text, ha="right", weight=weight, **at)
        panel.text(-0.02, place, plain(row_name(*row)), ha="right", weight=weight, **at)
    for layer, method in enumerate([OURS, *RIVALS]):
        own = cells[cells["method"] == method]
        if own.empty:
            continue
        y = [places[row] for row in zip(own["dataset"], own["part"], strict=True)]
        style = look(method)
        spread = own["mean"] - own["sd"], own["mean"] + own["sd"]
        panel.hlines(y, *spread, color=style["color"], linewidth=0.7)
        # Hollow rivals do not hide one another where they tie.
        style |= {"ms": 9, "mew": 0} if method == OURS else {"ms": 5, "mfc": "none", "mew": 1}
        label = plain(own["label"].iloc[0])
        panel.plot(own["mean"], y, ls="", label=label, clip_on=False, zorder=3 + layer, **style)
    panel.text(1.11, 1, "Lead", transform=panel.transAxes, ha="right", va="bottom", size=8)
    panel.set(xlim=(0, 100), ylim=(max(places.values()) + 0.6, -0.6), yticks=[])
    panel.set_xlabel("Accuracy (%); shaded where a rival is ahead")
    panel.spines["left"].set_visible(False)
    legend_above(figure)
    return figure, cells.assign(lead=[leads.get((c.dataset, c.part)) for c in cells.itertuples()])
