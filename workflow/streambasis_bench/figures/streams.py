"""The score against the rows seen, and peak memory against n."""

import pandas as pd

from streambasis_bench.datasets.scenarios import AT_ONCE
from streambasis_bench.figures.style import (
    Drawn,
    legend_above,
    method_bands,
    no_runs,
    over_seeds,
    panels,
)
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.tables.names import dataset_name
from streambasis_bench.tables.repeats import TUNED
from streambasis_bench.tables.streams import CELL, reported_runs

MARKERS = 6  # on a curve


def _curves(evidence: Evidence, experiment: str, score: str) -> Drawn:
    """Each method at its chosen setting. The seeds' checkpoints are paired by their order."""
    runs = reported_runs(read_runs(evidence.folder), experiment)
    runs = runs[(runs["status"] == "ok") & (runs["scenario"] != AT_ONCE)]
    runs = runs.assign(method=runs["method"].str.removesuffix(TUNED))
    names = [*CELL, "label", "seed"]
    points = [
        (*(getattr(run, name) for name in names), place, *map(float, point.split(":")))
        for run in runs.drop_duplicates(names, keep="last").itertuples()
        for place, point in enumerate(run.curve.split())
    ]
    if not points:
        return no_runs()
    frame = pd.DataFrame(points, columns=[*names, "checkpoint", "rows", "score"])
    numbers = over_seeds(frame, [*CELL, "label", "checkpoint"], seen="rows", score="score")
    streams = numbers.groupby(["dataset", "scenario"], sort=False)
    figure, every = panels(streams.ngroups, 3, 1.45, extra=0.8, sharey=True)
    for axes, ((dataset, scenario), rows) in zip(every, streams, strict=True):
        spacing = max((rows["checkpoint"].max() + 1) // MARKERS, 1)
        method_bands(axes, rows, "seen", "score", markevery=spacing, markersize=3, linewidth=0.9)
        axes.set_title(f"{dataset_name(dataset)}, {scenario}", size=8)
        axes.set_ylim(0, 1.03)
    figure.supxlabel("Rows seen", size=9)
    figure.supylabel(score, size=9)
    legend_above(figure)
    return figure, numbers.drop(columns="seen_sd").round(4)


def tracking(evidence: Evidence) -> Drawn:
    return _curves(evidence, "tracking", "Expressed variance")


def streams(evidence: Evidence) -> Drawn:
    return _curves(evidence, "streams", "Adjusted Rand index")


def memory(evidence: Evidence) -> Drawn:
    titles = {"memory": "Without labelling", "labelled_memory": "With labelling"}
    if (runs := evidence.of(*titles)).empty:
        return no_runs()
    numbers = over_seeds(runs, ["experiment", "method", "label", "n_samples"], peak_mb="peak_mb")
    figure, every = panels(2, 2, 2.2, sharey=True)
    for axes, (experiment, title) in zip(every, titles.items(), strict=True):
        axes.set(xscale="log", title=title, xlabel="Samples")
        method_bands(axes, numbers[numbers["experiment"] == experiment], "n_samples", "peak_mb")
    every[0].set(ylabel="Peak memory (MB)", ylim=(0, None))
    legend_above(figure)
    return figure, numbers
