"""How well the subspace methods recover a corrupted basis, by expressed variance (EV)."""

import numpy as np
from matplotlib import colormaps
from pandas import DataFrame, Series, concat

from streambasis_bench.figures.style import (
    GREY,
    Drawn,
    band,
    final_levels,
    footnote,
    legend_above,
    marked_labels,
    method_bands,
    no_runs,
    over_seeds,
    panels,
    plain,
)
from streambasis_bench.results.evidence import Evidence

CORRUPTION = "Corrupted share of entries, ρ"
NEAR_CHANCE = 0.05


def chance(rank: Series, runs: DataFrame) -> Series:
    """A random basis of d directions in p dimensions expresses d/p of any variance, on average."""
    return (rank / runs["n_features"]).clip(upper=1)


def recovery_map(evidence: Evidence) -> Drawn:
    runs = evidence.of("recovery_map")
    if runs.empty:
        return no_runs()
    runs = runs.assign(chance=chance(runs["n_clusters"] * runs["dimension"], runs))
    keys = ["method", "label", "dimension", "corruption"]
    cells = over_seeds(runs, keys, ev="ev", chance="chance").drop(columns="chance_sd")
    dimensions, shares = np.unique(cells["dimension"]), np.unique(cells["corruption"])
    maps = [(label, rows, "ev") for (_, label), rows in cells.groupby(keys[:2], sort=False)]
    maps.append(("Chance", cells.drop_duplicates(keys[2:]), "chance"))
    figure, axes = panels(len(maps), 3, 1.75, 0.3)
    colours = colormaps["viridis"].with_extremes(bad="0.85")
    for panel, (label, rows, column) in zip(axes, maps, strict=True):
        grid = rows.pivot(index="corruption", columns="dimension", values=column)
        grid = grid.reindex(index=shares, columns=dimensions)
        image = panel.imshow(grid, colours, vmin=0, vmax=1, origin="lower", aspect="auto")
        if column == "ev":
            blind = rows[rows["ev"] < rows["chance"] + NEAR_CHANCE]
            across = np.searchsorted(dimensions, blind["dimension"])
            up = np.searchsorted(shares, blind["corruption"])
            panel.scatter(across, up, 2, "white", linewidths=0)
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
    finals = over_seeds(runs, keys, ev="ev", fit_seconds="fit_seconds", cpu_seconds="cpu_seconds")
    traces = evidence.traces("recovery_convergence").rename(columns={"step": "samples_seen"})
    curves = over_seeds(traces, [*keys, "samples_seen"], ev="value")
    labels, marks = marked_labels(runs, traced=set(traces["method"]))
    lines, ends = (rows.assign(label=rows["method"].map(labels)) for rows in (curves, finals))
    # The paper draws the curves for all but ρ = 0.1.
    shares = [share for share in np.unique(finals["corruption"]) if share != 0.1]
    figure, (*axes, timing) = panels(len(shares) + 1, 2, 2.0, 0.8)
    for panel, share in zip(axes, shares, strict=True):
        online, here = lines[lines["corruption"] == share], ends[ends["corruption"] == share]
        method_bands(panel, online, "samples_seen", "ev", markevery=0.25)
        final_levels(panel, here[~here["method"].isin(online["method"])], "ev")
        panel.set(title=f"ρ = {share:g}", xlabel="Samples seen", ylabel="Expressed variance")
        panel.set(xlim=(0, runs["n_samples"].max()), ylim=(0, 1.04))
    timing.set(title="Time", xlabel=CORRUPTION, ylabel="Processor time (s)", yscale="log")
    is_traced = ends["method"].isin(lines["method"])
    method_bands(timing, ends[is_traced], "corruption", "cpu_seconds")
    method_bands(timing, ends[~is_traced], "corruption", "cpu_seconds", linestyle="--")
    legend_above(figure, 3, handlelength=3)
    footnote(figure, marks)
    parts = [curves.assign(kind="trace"), finals.assign(kind="final")]
    return figure, concat(part for part in parts if len(part))


def rank_influence(evidence: Evidence) -> Drawn:
    runs = evidence.of("rank_influence")
    if runs.empty:
        return no_runs()
    keys = ["method", "label", "n_components", "corruption"]
    runs = runs.assign(
        accuracy=100 * runs["accuracy"],
        largest=100 * runs["largest_share"],
        chance=chance(runs["n_components"], runs),
    )
    cells = over_seeds(
        runs, keys, ev="ev", accuracy="accuracy", chance="chance", largest_class="largest"
    ).drop(columns=["chance_sd", "largest_class_sd"])
    ranks = np.unique(cells["n_components"])
    colours = dict(zip(ranks, colormaps["viridis"](np.linspace(0, 0.9, len(ranks))), strict=True))
    methods = cells.groupby(["method", "label"], sort=False)
    figure, axes = panels(2 * len(methods), 2, 2.2)
    for left, right, ((_, label), rows) in zip(axes[::2], axes[1::2], methods, strict=True):
        for place, (rank, curve) in enumerate(rows.groupby("n_components")):
            line = {"color": colours[rank], "marker": "os^vD"[place % 5], "label": f"d = {rank:g}"}
            band(left, curve, "corruption", "ev", **line)
            band(right, curve, "corruption", "accuracy", **line)
            left.axhline(curve["chance"].mean(), color=colours[rank], ls=":", lw=0.8, zorder=1)
        right.axhline(rows["largest_class"].mean(), color=GREY, ls=":", lw=0.8, label="Chance")
        left.set(xlabel=CORRUPTION, ylabel=f"{plain(label)}: expressed variance", ylim=(0, 1.04))
        right.set(xlabel=CORRUPTION, ylabel=f"{plain(label)}: accuracy (%)", ylim=(0, 104))
    legend_above(figure, 6)
    return figure, cells
