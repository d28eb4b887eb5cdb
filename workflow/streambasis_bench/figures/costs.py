"""What the methods cost in time, and what they give for it."""

from matplotlib.ticker import LogLocator, NullLocator

from streambasis_bench.figures.style import (
    GREY,
    Drawn,
    legend_above,
    look,
    method_bands,
    no_runs,
    over_seeds,
    panels,
    plain,
)
from streambasis_bench.results.evidence import Evidence


def factorization_time(evidence: Evidence) -> Drawn:
    runs = evidence.of("factorization_time").eval("total = fit_seconds + label_seconds")
    if runs.empty:
        return no_runs()
    keys = ["method", "label", "n_samples"]
    cells = over_seeds(runs, keys, fit_seconds="fit_seconds", total_seconds="total", error="error")
    figure, axes = panels(2, 2, 2.3, 0.3, sharey=True)
    titles = {"fit_seconds": "Fit", "total_seconds": "Fit and labels"}
    for panel, (column, title) in zip(axes, titles.items(), strict=True):
        panel.set(title=title, xlabel="Samples, n", xscale="log", yscale="log")
        method_bands(panel, cells, "n_samples", column)
    axes[0].set_ylabel("Time (s)")
    legend_above(figure)
    return figure, cells


def factorization_convergence(evidence: Evidence) -> Drawn:
    traces = evidence.traces("factorization_convergence")
    if traces.empty:
        return no_runs()
    curves = over_seeds(traces, ["method", "label", "step"], seconds="seconds", error="value")
    # Seeds differ in their data, so a mean over only those that ran longest would jump.
    curves = curves[curves["n_seeds"] == curves.groupby("method")["n_seeds"].transform("max")]
    figure, (panel,) = panels(1, 1, 2.6, 0.3)
    panel.set(xlabel="Fit time (s)", ylabel="Mean error ‖x − Dα‖", xscale="log")
    method_bands(panel, curves, "seconds", "error", markevery=0.15)
    legend_above(figure)
    return figure, curves


def accuracy_time(evidence: Evidence) -> Drawn:
    runs = evidence.of("subspace_clustering", "matrix_factorization", "controls")
    runs = runs.dropna(subset="accuracy").query("method != 'largest-class'")
    if runs.empty:
        return no_runs()
    runs = runs.assign(
        percent=100 * runs["accuracy"],
        largest=100 * runs["largest_share"],
        total=runs["fit_seconds"] + runs["label_seconds"],
    )
    keys = ["dataset", "method", "label", "other_machine"]
    cells = over_seeds(runs, keys, accuracy="percent", seconds="total", largest_class="largest")
    datasets = cells.groupby("dataset", sort=False)
    figure, axes = panels(len(datasets), 3, 1.5, 0.5 + 0.05 * cells["method"].nunique())
    for panel, (dataset, rows) in zip(axes, datasets, strict=True):
        panel.set(title=plain(dataset), xscale="log")
        panel.xaxis.set(major_locator=LogLocator(numticks=4), minor_locator=NullLocator())
        # At least two powers of ten get a label.
        panel.set_xlim(
            rows["seconds"].min() / 4, rows["seconds"].max() * 4 + rows["seconds"].min() * 25
        )
        share = rows["largest_class"].mean()
        panel.axhline(share, color=GREY, linestyle=":", linewidth=1, label="Largest class")
        for row in rows.itertuples():
            style = look(row.method)
            style["fillstyle"] = "none" if row.other_machine else "full"
            panel.plot(row.seconds, row.accuracy, linestyle="", label=plain(row.label), **style)
            spread = row.accuracy - row.accuracy_sd, row.accuracy + row.accuracy_sd
            panel.plot([row.seconds] * 2, spread, color=style["color"], linewidth=0.7)
    figure.supxlabel("Time for fit and labels (s)")
    figure.supylabel("Accuracy (%)")
    legend_above(figure, 3, markerscale=1.3)
    return figure, cells
