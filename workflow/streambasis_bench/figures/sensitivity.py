"""How accuracy moves over the grid that a method was given, or else over OLRSC's λ1 and λ2."""

import json
from itertools import cycle
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from streambasis_bench.figures.style import GREY, Drawn, band, look, no_runs, panels, plain
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.products import title_of
from streambasis_bench.results.runs_file import COLUMNS
from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.repeats import spell, with_parts

KEYS = ["experiment", "dataset", "part", "method", "label"]
FIXED: dict[str, Any] = {"color": GREY, "linestyle": "--", "linewidth": 1}
MOST_CURVES = 6  # Beyond this, a panel shows only the slice through the best point.


def _cells(runs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy at each point, the fixed setting included. A collection's problems are averaged."""
    seeds = 100 * runs.groupby([*KEYS, "point", "seed"], sort=False)["accuracy"].mean()
    points = seeds.groupby([*KEYS, "point"], sort=False)
    return points.agg(accuracy="mean", accuracy_sd="std", n_seeds="size").reset_index()


def _varied(cells: pd.DataFrame) -> list[str]:
    points = [json.loads(point) for point in cells["point"] if point]
    names = list(dict.fromkeys(name for point in points for name in point))
    return [name for name in names if len({repr(p.get(name)) for p in points}) > 1] or names[:1]


def _draw(panel: Axes, cells: pd.DataFrame, setting: str) -> None:
    grid = cells[cells["point"] != ""]
    points, varied = [json.loads(point) for point in grid["point"]], _varied(cells)
    values = [point.get(setting) for point in points]
    if all(type(value) in (int, float) for value in values):
        if min(values) > 0 and max(values) > 20 * min(values):
            panel.set_xscale("log")
        elif len(set(values)) <= 6:
            panel.set_xticks(sorted(set(values)), [f"{value:g}" for value in sorted(set(values))])
    else:
        names = list(dict.fromkeys(map(str, values)))
        panel.set_xticks(range(len(names)), map(plain, names))
        values = [names.index(str(value)) for value in values]
    rest = [spell({name: p.get(name) for name in varied if name != setting}) for p in points]
    grid = grid.assign(x=values, rest=rest)
    if len(set(rest)) > MOST_CURVES:
        grid = grid[grid["rest"] == grid["rest"][grid["accuracy"].idxmax()]]
    curves = grid.groupby("rest", sort=False)
    shades = colormaps["viridis"](np.linspace(0, 0.85, len(curves)))
    for (others, curve), shade, marker in zip(curves, shades, cycle("os^vDP")):
        style = {"color": shade, "marker": marker} if others else look(cells["method"].iloc[0])
        band(panel, curve, "x", "accuracy", label=plain(others) or None, **style)
    for fixed in cells["accuracy"][cells["point"] == ""]:
        panel.axhline(fixed, **FIXED)
    panel.set_xlabel(plain(setting))
    panel.set_ylim(top=min(panel.get_ylim()[1], 100.5))
    if len(varied) > 1:
        panel.legend(
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            borderaxespad=4.4,
            ncols=1 if len(varied) > 2 else 2,
            fontsize=7,
        )


def _own_sweep(runs: pd.DataFrame) -> pd.DataFrame:
    """The suite's sweep as a grid of the table whose protocol, and so fixed setting, it shares."""
    swept = runs.drop(columns=[*{*COLUMNS} - {"n_components"}], errors="ignore").dropna(axis=1)
    points = [json.dumps(point) for point in swept.to_dict("records")]
    return runs.drop(columns=swept.columns).assign(point=points, experiment="subspace_clustering")


def sensitivity(evidence: Evidence) -> Drawn:
    points = evidence.points.dropna(subset="accuracy")
    if points.empty:
        points = _own_sweep(evidence.of("sensitivity"))
    if points.empty:
        return no_runs()
    tuned = points[["experiment", "dataset", "method"]].drop_duplicates()
    cells = _cells(with_parts(pd.concat([evidence.runs.merge(tuned), points])))
    shown = [(rows, name) for _, rows in cells.groupby(KEYS, sort=False) for name in _varied(rows)]
    # Without a legend under each, the panels can be small.
    small = len(shown) == cells.groupby(KEYS).ngroups > 4
    figure, axes = panels(len(shown), *((3, 1.5) if small else (2, 2.3)), 0.3)
    for panel, (rows, setting) in zip(axes, shown, strict=True):
        first = rows.iloc[0]
        title = f"{first['label']} on {row_name(first['dataset'], first['part'])}"
        if cells["experiment"].nunique() > 1:
            title += f" ({title_of(first['experiment'])})"
        panel.set_title(plain(fill(title, 25 if small else 40)), size=8)
        _draw(panel, rows, setting)
    figure.supylabel("Accuracy (%)")
    figure.legend([Line2D([], [], **FIXED)], ["Fixed setting"], loc="outside upper center")
    return figure, cells
