"""One colour and marker for each method, and the layout that the figures share."""

import zlib
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streambasis.core.atomic import replacing
from streambasis_bench.tables.layout import MARKS

Drawn = tuple[Figure, pd.DataFrame]
WIDTH = 5.5  # inches, the column of a one-column paper

# Okabe and Ito's palette, extended from Tol's; both are made for colour-blind readers. Methods
# outnumber such colours, so those that share one differ in marker.
BLUE, SKY, GREEN, ORANGE, RED = "#0072B2", "#56B4E9", "#009E73", "#E69F00", "#D55E00"
PINK, INDIGO, WINE, OLIVE, GREY = "#CC79A7", "#332288", "#882255", "#999933", "#777777"
CRIMSON = "#CC3311"
_LOOKS = {
    "neighbor-cut": (CRIMSON, "*"),
    "leiden": (BLUE, "s"),
    "umap-kmeans": (GREEN, "o"),
    "kmeans-unit": (GREY, "x"),
    "lsr": (INDIGO, "^"),
    "rsim": (OLIVE, "P"),
    "ssc-affine": (RED, "d"),
    "lrr-l21": (GREEN, "v"),
    "olrsc": (BLUE, "o"),
    "olrsc-f": (SKY, "o"),
    "olrsc-default": (INDIGO, "o"),
    "olrsc2": (SKY, "D"),
    "orpca": (ORANGE, "s"),
    "orpca-kmeans": (OLIVE, "s"),
    "lrr": (GREEN, "^"),
    "lrr2": (PINK, "v"),
    "pcp": ("#000000", "P"),
    "ssc": (RED, "D"),
    "ensc": (WINE, "D"),
    "ssc-omp": (PINK, "D"),
    "mf": (GREEN, "<"),
    "cvxmf": (ORANGE, ">"),
    "online-mf": (SKY, "p"),
    "online-cvxmf": (RED, "h"),
    "online-cvxmf-ru": (PINK, "H"),
    "online-cvxmf-default": (WINE, "h"),
    "kmeans": ("#000000", "x"),
    "pca-kmeans": (GREY, "+"),
    "knn-spectral": (GREY, "d"),
    "pca-neighbors": (GREY, "o"),
    "online-cvxmf-lars": (OLIVE, "h"),
    "grouse": (GREEN, "s"),
    "petrels": (PINK, "^"),
    "grasta": (RED, "v"),
    "incremental-pca": (GREY, "P"),
    "minibatch-kmeans": (GREY, "s"),
    "window-kmeans": ("#000000", "+"),
    "birch": (GREEN, "D"),
    "clustream": (OLIVE, "^"),
    "dbstream": (PINK, "s"),
    "denstream": (ORANGE, "d"),
    "pca": (GREY, "X"),
}
_SPARE_COLOURS = ("#44AA99", "#AA4499", "#117733", "#CC6677", "#661100", "#6699CC", "#DDCC77")


def look(method: str) -> dict[str, Any]:
    """A new method's look comes from its name, so that adding another does not change it."""
    place, spare = divmod(zlib.crc32(method.encode()), len(_SPARE_COLOURS))
    colour, marker = _LOOKS.get(method, (_SPARE_COLOURS[spare], (4 + place % 3, 1, 0)))
    return {"color": colour, "marker": marker}


def paper_style() -> AbstractContextManager[None]:
    """Fonts and lines for print, whatever the user's own settings for Matplotlib."""
    return style.context(["default", Path(__file__).with_name("paper.mplstyle")])


def save(figure: Figure, stem: Path) -> None:
    """Write the figure as PNG and PDF, with those suffixes added to `stem`."""
    with replacing(Path(f"{stem}.png")) as partial:
        figure.savefig(partial, format="png")
    figure.set_layout_engine("none")  # the layout is done, and is most of the time
    with replacing(Path(f"{stem}.pdf")) as partial:
        # Without a date, the same numbers give the same file.
        figure.savefig(partial, format="pdf", metadata={"CreationDate": None})


def plain(text: str) -> str:
    """A user's name: $ would start mathematics, and a leading _ would hide it from legends."""
    return " " * text.startswith("_") + text.replace("$", r"\$")


def panels(
    count: int, columns: int, row_height: float, extra: float = 0.5, **sharing: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` axes; `extra` inches are added for a legend or shared label."""
    columns = min(count, columns)
    rows = -(-count // columns)
    figure = Figure((WIDTH, rows * row_height + extra), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **sharing).flat)
    for unused in axes[count:]:
        unused.remove()
    return figure, axes[:count]


def legend_above(figure: Figure, columns: int = 4, **options: Any) -> None:
    """One entry for each label on any of the axes."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    if entries:
        figure.legend(
            entries.values(), entries.keys(), loc="outside upper center", ncols=columns, **options
        )


def over_seeds(rows: pd.DataFrame, by: Sequence[str], **values: str) -> pd.DataFrame:
    """For each name=column, the mean as `name` and the standard deviation as `name_sd`."""
    statistics = {
        name + suffix: (column, statistic)
        for name, column in values.items()
        for suffix, statistic in (("", "mean"), ("_sd", "std"))
    }
    grouped = rows.groupby(list(by), sort=False)
    return grouped.agg(**statistics, n_seeds=("seed", "nunique")).reset_index()


def band(axes: Axes, rows: pd.DataFrame, x: str, y: str, **line: Any) -> None:
    """The mean as a line, with one standard deviation shaded on each side."""
    rows = rows.sort_values(x)
    mean, sd = rows[y].to_numpy(float), np.nan_to_num(rows[f"{y}_sd"].to_numpy(float))
    (drawn,) = axes.plot(rows[x], mean, **line)
    # On a logarithmic axis, a band that reaches 0 would flood the panel.
    low = np.maximum(mean - sd, mean / 10) if axes.get_yscale() == "log" else mean - sd
    axes.fill_between(rows[x], low, mean + sd, color=drawn.get_color(), alpha=0.2, linewidth=0)


def method_bands(axes: Axes, rows: pd.DataFrame, x: str, y: str, **line: Any) -> None:
    for (method, label), curve in rows.groupby(["method", "label"], sort=False):
        band(axes, curve, x, y, label=plain(label), **look(method), **line)


def final_levels(axes: Axes, finals: pd.DataFrame, y: str) -> None:
    """A dashed level for each row: the final value of a method that has no trace."""
    for place, (_, final) in enumerate(finals.iterrows()):
        # Levels often coincide, so their dashes take turns.
        dashes = (3 * place, (3, 3 * len(finals) - 3 or 3))
        axes.axhline(final[y], color=look(final["method"])["color"], linestyle=dashes)


def marked_labels(
    runs: pd.DataFrame, traced: Collection[str] | None = None
) -> tuple[dict[str, str], str]:
    """Each method's label in a figure of times, and the footnote that explains its marks.

    If `traced` is given, a method that is not in it is called a final level.
    """
    flags = runs.assign(float32=runs["dtype"] == "float32").groupby("method")
    labels, footnotes = flags["label"].first(), []
    for key in ("other_machine", "float32"):
        (mark, meaning), is_marked = MARKS[key], flags[key].any()
        labels[is_marked] += mark
        footnotes += [f"{mark} {meaning}"] if is_marked.any() else []
    if traced is not None:
        labels[~labels.index.isin(traced)] += " (final level)"
    return labels.to_dict(), "  ".join(footnotes)


def footnote(figure: Figure, text: str) -> None:
    if text:
        figure.supxlabel(text, size=7, x=0.01, ha="left")


def no_runs(message: str = "No finished runs for this figure") -> Drawn:
    figure = Figure((WIDTH, 0.6))
    figure.text(0.5, 0.5, message, ha="center", va="center")
    return figure, pd.DataFrame(columns=["dataset", "method"])
