"""The panel at a glance: a row of plots for each part and track, and a column for each family."""

from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streambasis_bench.figures.style import CRIMSON, WIDTH, no_runs, plain
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.tables.panel_summary import BEST_RIVAL, Panel, family_means
from streambasis_bench.tables.repeats import TUNED

RIVAL, BEST = "#A9C4D8", "#5B8DB3"
KEY = (
    "Mean adjusted Rand index. A method that tried several settings is shown at its best for the\n"
    "family, chosen on the design part; the black mark is its default."
)


def panel(evidence: Evidence) -> tuple[Figure, pd.DataFrame]:
    made = Panel(evidence.folder)
    blocks = {
        title: family_means(scores).drop(columns="rank") for *_, title, scores in made.blocks()
    }
    if not blocks:
        return no_runs()
    numbers = pd.concat(blocks, names=["block", "method"]).round(6).reset_index()
    return _overview(blocks, made.labels, made.subjects), numbers


def _overview(
    blocks: Mapping[str, pd.DataFrame], labels: Mapping[str, str], subjects: Sequence[str]
) -> Figure:
    """Each block has a row for each method, and a column for each family and for their mean."""
    shown = {
        title: [name for name in means.dropna(how="all").index if not name.endswith(TUNED)]
        for title, means in blocks.items()
    }
    heights = [len(methods) + 3 for methods in shown.values()]
    figure = Figure((1.3 * WIDTH, 0.15 * sum(heights) + 0.5), layout="constrained")
    rows = figure.subfigures(len(blocks), height_ratios=heights, squeeze=False)[:, 0]
    for row, (title, means) in zip(rows, blocks.items(), strict=True):
        row.suptitle(title, x=0.005, ha="left", fontweight="bold")
        plots = row.subplots(1, means.shape[1], sharey=True, squeeze=False)[0]
        for axes, family in zip(plots, means, strict=True):
            _bars(axes, means[family], shown[title], subjects)
            axes.set_title(family.capitalize(), loc="left")
        plots[0].set_yticks(range(len(shown[title])), [plain(labels[m]) for m in shown[title]])
        plots[0].set_ylim(len(shown[title]) - 0.5, -0.5)
    figure.suptitle(KEY, size=8)
    return figure


def _bars(axes: Axes, means: pd.Series, methods: Sequence[str], subjects: Sequence[str]) -> None:
    lengths = pd.Series([means.get(name + TUNED, means[name]) for name in methods]).dropna()
    for place, length in lengths.items():
        name = methods[place]
        colour = CRIMSON if name in subjects else BEST if name == BEST_RIVAL else RIVAL
        axes.barh(place, length, 0.75, color=colour)
        weight = "bold" if round(length, 2) == round(lengths.max(), 2) else "normal"
        axes.text(-0.04, place, f"{length:.2f}", ha="right", va="center", size=7, weight=weight)
        if name + TUNED in means:
            axes.plot(means[name], place, "k|", markersize=5)
        if name in subjects:
            axes.axvline(length, color=CRIMSON, linewidth=0.5)
    axes.set(xlim=(-0.42, 1.02), xticks=[])
    axes.tick_params(left=False)
    axes.grid(False)
    axes.spines[:].set_visible(False)
