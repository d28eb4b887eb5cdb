"""How well the subspace methods recover a corrupted basis, by expressed variance (EV)."""

import numpy as np
from matplotlib import colormaps
from pandas import concat

from streambasis_bench.figures.style import (
    Drawn,
    band,
    legend_above,
    look,
    method_bands,
    no_runs,
    over_seeds,
    panels,
    plain,
)
from streambasis_bench.results.evidence import Evidence

CORRUPTION = "Corrupted share of entries, ρ"


def recovery_map(evidence: Evidence) -> Drawn:
    runs = evidence.of("recovery_map")
    if runs.empty:
        return no_runs()
    cells = over_seeds(runs, ["method", "label", "dimension", "corruption"], ev="ev")
    dimensions, shares = np.unique(cells["dimension"]), np.unique(cells["corruption"])
    methods = cells.groupby(["method", "label"], sort=False)
    figure, axes = panels(len(methods), 3, 1.75, 0.3)
    colours = colormaps["viridis"].with_extremes(bad="0.85")
    for panel, ((_, label), rows) in zip(axes, methods, strict=True):
        grid = rows.pivot(index="corruption", columns="dimension", values="ev")
        grid = grid.reindex(index=shares, columns=dimensions)
        image = panel.imshow(grid, colours, vmin=0, vmax=1, origin="lower", aspect="auto")
        panel.set_title(plain(label))
        for axis, values in ((panel.xaxis, dimensions), (panel.yaxis, shares)):
            places = range(len(values))[:: -(-len(values) // 6)]
            axis.set_ticks(places, [f"{values[place]:g}" for place in places])
    figure.supxlabel("Dimension of each subspace")
    figure.supylabel(CORRUPTION)
    figure.colorbar(image, ax=axes, label="Expressed variance", aspect=30)
    return figure, cells


def recovery_convergence(evidence: Evidence) -> Drawn:
    runs = evidence.of("recovery_convergence")
    if runs.empty:
        return no_runs()
    keys = ["method", "label", "corruption"]
    finals = over_seeds(runs, keys, ev="ev", fit_seconds="fit_seconds")
    traces = evidence.traces("recovery_convergence").rename(columns={"step": "samples_seen"})
    curves = over_seeds(traces, [*keys, "samples_seen"], ev="value")
    # The paper draws the curves for all but ρ = 0.1.
    shares = [share for share in np.unique(finals["corruption"]) if share != 0.1]
    figure, (*axes, timing) = panels(len(shares) + 1, 2, 2.0)
    for panel, share in zip(axes, shares, strict=True):
        online = curves[curves["corruption"] == share]
        method_bands(panel, online, "samples_seen", "ev", markevery=0.25)
        levels = finals[(finals["corruption"] == share) & ~finals["method"].isin(online["method"])]
        for place, level in enumerate(levels.itertuples()):
            # Levels often coincide, so their dashes take turns.
            dashes = (3 * place, (3, 3 * len(levels) - 3 or 3))
            panel.axhline(level.ev, color=look(level.method)["color"], linestyle=dashes)
        panel.set(title=f"ρ = {share:g}", xlabel="Samples seen", ylabel="Expressed variance")
        panel.set(xlim=(0, runs["n_samples"].max()), ylim=(0, 1.04))
    timing.set(title="Time", xlabel=CORRUPTION, ylabel="Fit time (s)", yscale="log")
    method_bands(timing, finals, "corruption", "fit_seconds")
    legend_above(figure, 6)
    return figure, concat([curves.assign(kind="trace"), finals.assign(kind="final")])


def rank_influence(evidence: Evidence) -> Drawn:
    runs = evidence.of("rank_influence")
    if runs.empty:
        return no_runs()
    keys = ["method", "label", "n_components", "corruption"]
    percent = runs.assign(accuracy=100 * runs["accuracy"])
    cells = over_seeds(percent, keys, ev="ev", accuracy="accuracy")
    ranks = np.unique(cells["n_components"])
    colours = dict(zip(ranks, colormaps["viridis"](np.linspace(0, 0.9, len(ranks))), strict=True))
    methods = cells.groupby(["method", "label"], sort=False)
    figure, axes = panels(2 * len(methods), 2, 2.2)
    for left, right, ((_, label), rows) in zip(axes[::2], axes[1::2], methods, strict=True):
        for place, (rank, curve) in enumerate(rows.groupby("n_components")):
            line = {"color": colours[rank], "marker": "os^vD"[place % 5], "label": f"d = {rank:g}"}
            band(left, curve, "corruption", "ev", **line)
            band(right, curve, "corruption", "accuracy", **line)
        left.set(xlabel=CORRUPTION, ylabel=f"{plain(label)}: expressed variance", ylim=(0, 1.04))
        right.set(xlabel=CORRUPTION, ylabel=f"{plain(label)}: accuracy (%)", ylim=(0, 104))
    legend_above(figure, 5)
    return figure, cells
