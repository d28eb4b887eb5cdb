"""What each method gives for its time, a panel for each data set."""

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from streambasis_bench.figures.point_labels import label_points
from streambasis_bench.figures.style import (
    GREY,
    Drawn,
    legend_above,
    look,
    no_runs,
    over_seeds,
    panels,
    plain,
)
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.repeats import with_parts


def pareto_front(cells: pd.DataFrame) -> pd.Series:
    """Whether each cell is more accurate than every faster one."""
    ordered = cells.sort_values(["seconds", "accuracy"], ascending=[True, False])["accuracy"]
    return (ordered > ordered.cummax().shift(fill_value=-1)).reindex(cells.index)


def _draw(panel: Axes, cells: pd.DataFrame, numbers: dict[str, int]) -> None:
    seconds, front = cells["seconds"], cells[cells["on_front"]].sort_values("seconds")
    # At least two powers of ten get a label.
    right = max(2 * seconds.max(), 30 * seconds.min())
    panel.set(xscale="log", xlim=(seconds.min() / 6, right))
    panel.xaxis.set(major_locator=LogLocator(numticks=6), minor_locator=NullLocator())
    panel.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    steps = [*front["seconds"], right], [*front["accuracy"], front["accuracy"].max()]
    panel.step(*steps, where="post", color="0.6", linewidth=0.8, label="Pareto front")
    low, high = cells["accuracy"].min(), cells["accuracy"].max()
    span = max(high - low, 5)
    # The room above is for the front's names.
    panel.set_ylim(low - 0.15 * span, high + 0.35 * span)
    share = cells["largest_class"].mean()
    panel.axhline(share, color=GREY, linestyle=":", linewidth=0.8, label="Largest class")
    for row in cells.itertuples():
        style = look(row.method)
        style["fillstyle"] = "none" if row.other_machine else "full"
        label = f"{numbers[row.method]}: {plain(row.label)}"
        panel.plot(row.seconds, row.accuracy, linestyle="", markersize=3.5, label=label, **style)


def accuracy_time(evidence: Evidence) -> Drawn:
    tables = ("benchmarks", "subspace_clustering", "matrix_factorization", "controls")
    runs = pd.concat(map(evidence.of, tables))
    runs = runs.dropna(subset="accuracy").query("method != 'largest-class'")
    if runs.empty:
        return no_runs()
    # A method that joins two experiments on one data set keeps the first one's point.
    first = runs.groupby(["dataset", "method"])["experiment"].transform("first")
    runs = with_parts(runs[runs["experiment"] == first])
    runs = runs.assign(
        percent=100 * runs["accuracy"],
        largest=100 * runs["largest_share"],
        total=runs["fit_seconds"] + runs["label_seconds"],
    )
    keys = ["dataset", "part", "method", "label", "other_machine"]
    cells = over_seeds(runs, keys, accuracy="percent", seconds="total", largest_class="largest")
    cells["on_front"] = pd.concat(pareto_front(rows) for _, rows in cells.groupby(keys[:2]))
    datasets = cells.groupby(keys[:2], sort=False)
    methods = pd.concat(rows for _, rows in datasets)["method"].unique()
    numbers = {method: number for number, method in enumerate(methods, 1)}
    height = 1.15 if len(datasets) > 6 else 1.9
    figure, axes = panels(len(datasets), 2, height, 0.4 + 0.035 * len(numbers))
    for panel, (row, rows) in zip(axes, datasets, strict=True):
        panel.set_title(plain(row_name(*row)), loc="left", pad=2, size=8)
        panel.tick_params(labelsize=7, length=2, pad=2)
        _draw(panel, rows, numbers)
    figure.supxlabel("Time for fit and labels (s)")
    figure.supylabel("Accuracy (%)")
    legend_above(figure, 4, fontsize=7, labelspacing=0.25, handlelength=1.4)
    figure.get_layout_engine().execute(figure)  # type: ignore[union-attr]
    figure.set_layout_engine("none")
    for panel, (_, rows) in zip(axes, datasets, strict=True):
        texts = [
            plain(c.label) if c.on_front else str(numbers[c.method]) for c in rows.itertuples()
        ]
        label_points(panel, rows[["seconds", "accuracy"]].to_numpy(), texts, list(rows["on_front"]))
    return figure, cells
