"""What each method gives for its time, as means over the data sets of each table."""

from collections.abc import Iterator
from textwrap import fill

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullLocator

from streambasis_bench.figures.point_labels import label_points
from streambasis_bench.figures.style import (
    Drawn,
    footnote,
    look,
    marked_labels,
    no_runs,
    over_seeds,
    panels,
    plain,
)
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.products import FIGURES, TABLES
from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.repeats import with_parts
from streambasis_bench.tables.summary import MEAN

ROW, METHOD = ["dataset", "part"], ["method", "label"]
PAPERS_TABLES = ["subspace_clustering", "matrix_factorization"]


def pareto_front(cells: pd.DataFrame) -> pd.Series:
    """Whether each cell is more accurate than every faster one."""
    ordered = cells.sort_values(["seconds", "accuracy"], ascending=[True, False])["accuracy"]
    return (ordered > ordered.cummax().shift(fill_value=-1)).reindex(cells.index)


def _with_controls(cells: pd.DataFrame) -> pd.DataFrame:
    """The controls of a data set join each of the papers' tables that has it."""
    controls = cells[cells["experiment"] == "controls"]
    hosts = cells.loc[cells["experiment"].isin(PAPERS_TABLES), ["experiment", *ROW]]
    joined = controls.drop(columns="experiment").merge(hosts.drop_duplicates(), "left", ROW)
    whole = pd.concat([cells.drop(controls.index), joined.fillna({"experiment": "controls"})])
    return whole.drop_duplicates(["experiment", *ROW, "method"], ignore_index=True)


def _means(cells: pd.DataFrame, experiment: str) -> Iterator[pd.DataFrame]:
    """A frame for each set of data sets on which a method ran, so means compare like with like."""
    accuracy = cells.pivot_table("accuracy", ROW, METHOD, sort=False)
    seconds = cells.pivot_table("seconds", ROW, METHOD, sort=False)
    spans = dict.fromkeys(tuple(column.dropna().index) for _, column in accuracy.items())
    for span in sorted(map(list, spans), key=len, reverse=True):
        complete = accuracy.loc[span].dropna(axis=1)
        typical = np.exp(np.log(seconds.loc[span, complete.columns]).mean())
        means = pd.DataFrame({"accuracy": complete.mean(), "seconds": typical}).reset_index()
        names = "; ".join(row_name(*row) for row in span)
        yield means.assign(
            experiment=experiment, dataset=MEAN, part=names, on_front=pareto_front(means)
        )


def _draw(panel: Axes, means: pd.DataFrame) -> None:
    title = TABLES[means["experiment"].iloc[0]].title
    panel.set_title(plain(fill(f"{title}: {means['part'].iloc[0]}", 85)), loc="left", size=8)
    seconds, accuracy = means["seconds"], means["accuracy"]
    # The margins are for the names.
    right, margin = 4 * seconds.max(), 0.2 * max(np.ptp(accuracy), 5)
    panel.set(xscale="log", xlim=(seconds.min() / 4, right), xlabel="Time for fit and labels (s)")
    panel.set(ylim=(accuracy.min() - margin, accuracy.max() + margin), ylabel="Accuracy (%)")
    panel.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_locator=NullLocator())
    panel.xaxis.set_major_formatter("{x:g}")
    front = means[means["on_front"]].sort_values("seconds")
    steps = [*front["seconds"], right], [*front["accuracy"], accuracy.max()]
    panel.step(*steps, where="post", color="0.6", linewidth=0.8)
    for mean in means.itertuples():
        panel.plot(mean.seconds, mean.accuracy, linestyle="", markersize=5, **look(mean.method))


def accuracy_time(evidence: Evidence) -> Drawn:
    runs = pd.concat(map(evidence.of, FIGURES["accuracy_time"].experiments))
    runs = runs.dropna(subset="accuracy").query("method != 'largest-class'")
    if runs.empty:
        return no_runs()
    runs = with_parts(runs).eval("percent = 100 * accuracy")
    keys = ["experiment", *ROW, *METHOD]
    cells = over_seeds(runs, keys, accuracy="percent", seconds="total_seconds")
    is_elsewhere = runs.groupby(keys)["other_machine"].any()
    cells = _with_controls(cells.join(is_elsewhere, on=keys))
    cells["on_front"] = pd.concat(pareto_front(rows) for _, rows in cells.groupby(keys[:3]))
    tables = cells.groupby("experiment", sort=False)
    shown = [means for experiment, rows in tables for means in _means(rows, experiment)]

    heights = [1.5 + 0.09 * len(means) for means in shown]
    figure, axes = panels(len(shown), 1, float(np.mean(heights)), 0.2, height_ratios=heights)
    for panel, means in zip(axes, shown, strict=True):
        _draw(panel, means)
    labels, marks = marked_labels(runs)
    footnote(figure, marks)
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine("none")
    for panel, means in zip(axes, shown, strict=True):
        texts = [plain(labels[method]) for method in means["method"]]
        points = means[["seconds", "accuracy"]].to_numpy()
        label_points(panel, points, texts, list(means["on_front"]))
    return figure, pd.concat([cells, *shown])
