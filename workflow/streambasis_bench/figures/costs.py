"""What the methods cost in time."""

import pandas as pd

from streambasis_bench.figures.style import (
    Drawn,
    final_levels,
    footnote,
    legend_above,
    marked_labels,
    method_bands,
    no_runs,
    over_seeds,
    panels,
)
from streambasis_bench.results.evidence import Evidence

TIME = "Processor time of the fit (s)"


def factorization_time(evidence: Evidence) -> Drawn:
    runs = evidence.of("factorization_time").eval("total = fit_seconds + label_seconds")
    if runs.empty:
        return no_runs()
    keys = ["method", "label", "n_samples"]
    cells = over_seeds(runs, keys, fit_seconds="fit_seconds", total_seconds="total", error="error")
    figure, axes = panels(2, 2, 2.3, 0.3, sharey=True)
    titles = {"fit_seconds": "Fit", "total_seconds": "Fit and labels"}
    labels, marks = marked_labels(runs)
    lines = cells.assign(label=cells["method"].map(labels))
    for panel, (column, title) in zip(axes, titles.items(), strict=True):
        panel.set(title=title, xlabel="Samples, n", xscale="log", yscale="log")
        method_bands(panel, lines, "n_samples", column)
    axes[0].set_ylabel("Time (s)")
    legend_above(figure)
    footnote(figure, marks)
    return figure, cells


def factorization_convergence(evidence: Evidence) -> Drawn:
    runs = evidence.of("factorization_convergence")
    if runs.empty:
        return no_runs()
    traces = evidence.traces("factorization_convergence").astype({"seconds": float, "value": float})
    last = traces.groupby(["method", "seed"])["value"].transform("last")
    traces = traces.assign(from_final=100 * (traces["value"] / last - 1).abs())
    keys = ["method", "label", "step"]
    curves = over_seeds(traces, keys, seconds="seconds", error="value", from_final="from_final")
    # Seeds differ in their data, so a mean over only those that ran longest would jump.
    curves = curves[curves["n_seeds"] == curves.groupby("method")["n_seeds"].transform("max")]
    untraced = runs[~runs["method"].isin(traces["method"])]
    finals = over_seeds(untraced, keys[:2], seconds="cpu_seconds", error="error")
    labels, marks = marked_labels(runs, traced=set(traces["method"]))
    lines, ends = (rows.assign(label=rows["method"].map(labels)) for rows in (curves, finals))

    figure, (level, remaining) = panels(2, 2, 2.4, 0.5, sharex=True)
    level.set(xlabel=TIME, ylabel="Mean error ‖x − Dα‖", xscale="log")
    method_bands(level, lines, "seconds", "error", markevery=0.15)
    final_levels(level, ends, "error")
    method_bands(level, ends, "seconds", "error", linestyle="--")
    # cvxMF starts from k-means, so near its end that only this scale shows it converge.
    remaining.set(xlabel=TIME, ylabel="From its final error (%)", yscale="log")
    method_bands(remaining, lines.query("from_final > 0"), "seconds", "from_final", markevery=0.15)
    for start in curves.query("method == 'cvxmf' and step == 0").itertuples():
        place = (start.seconds, start.error)
        level.annotate("k-means start", place, (0, -9), textcoords="offset points", fontsize=7)
    legend_above(figure, 4 if finals.empty else 3)
    footnote(figure, marks)
    parts = [curves.assign(kind="trace"), finals.assign(kind="final")]
    return figure, pd.concat(part for part in parts if len(part))
