"""Demšar's diagram: methods on an axis of mean rank, joined where no test tells them apart."""

from collections.abc import Mapping

from matplotlib.figure import Figure

from streambasis_bench.figures.style import WIDTH, plain
from streambasis_bench.tables.ranks import Ranking, indistinct_groups

ROW = 0.17  # inches for a unit of height


def critical_difference(ranking: Ranking, labels: Mapping[str, str]) -> Figure:
    ranks, groups = ranking.mean_ranks.sort_values(kind="stable"), indistinct_groups(ranking)
    k, left = len(ranks), (len(ranks) + 1) // 2
    first_name = 1.2 + 0.5 * len(groups)
    depth = first_name + left - 0.5
    figure = Figure((WIDTH, ROW * depth + 0.75), layout="constrained")
    panel = figure.subplots()
    margin = 0.04 * (k - 1)
    panel.set(xlim=(1 - margin, k + margin), ylim=(depth, 0), yticks=[])
    panel.set_xticks(range(1, k + 1, -(-k // 12)))
    panel.xaxis.tick_top()
    panel.spines[:].set_visible(False)
    panel.spines["top"].set(visible=True, bounds=(1, k))
    title = f"Mean rank on {ranking.n_datasets} data set{'s' * (ranking.n_datasets > 1)}"
    panel.set_title(f"{title}; critical difference {ranking.critical_difference:.2f}")
    for place, (name, rank) in enumerate(ranks.items()):
        on_left = place < left
        height = first_name + (place if on_left else k - 1 - place)
        edge = 1 - margin if on_left else k + margin
        panel.plot([rank, rank, edge], [0, height, height], color="0.3", linewidth=0.7)
        text = f" {plain(labels[name])} ({rank:.2f}) "
        panel.text(edge, height, text, ha="right" if on_left else "left", va="center", size=8)
    for place, span in enumerate(groups):
        panel.plot(span, [0.6 + 0.5 * place] * 2, color="0", linewidth=2.5, solid_capstyle="round")
    return figure
