"""The picture in neighbor-cut.md: each candidate alone, on data that suit one of them.

Usage: python workflow/scripts/neighbor_cut_picture.py
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.datasets import load_digits, make_circles
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_rand_score

from streambasis import NeighborCut
from streambasis.neighbors.settings import CANDIDATES


def rings_and_a_small_group() -> tuple[np.ndarray, np.ndarray]:
    X, y = make_circles((1200, 300), noise=0.04, factor=0.45, random_state=0)
    group = np.random.default_rng(0).normal(1.2, 0.04, (15, 2))
    return np.vstack([X, group]), np.append(y, np.full(15, 2))


def overlapping_groups() -> tuple[np.ndarray, np.ndarray]:
    random, y = np.random.default_rng(0), np.repeat([0, 1, 2], [700, 400, 400])
    means, spreads = np.array([[0, 0], [3.5, 0], [0, 3.5]]), np.array([1.3, 0.5, 0.8])
    return random.normal(means[y], spreads[y, None]), y


def main() -> None:
    examples = {
        "Rings and a small group": rings_and_a_small_group(),
        "Digits, drawn by t-SNE": load_digits(return_X_y=True),
        "Groups that overlap": overlapping_groups(),
    }
    figure = Figure(figsize=(8, 8), layout="constrained")
    for row, (title, (X, y)) in zip(figure.subplots(3, 3), examples.items(), strict=True):
        places = X if X.shape[1] == 2 else TSNE(random_state=0).fit_transform(X)
        chosen = NeighborCut(y.max() + 1, random_state=0).fit(X).candidate_
        row[0].set_ylabel(title)
        for axes, name in zip(row, CANDIDATES, strict=True):
            labels = NeighborCut(y.max() + 1, candidates=name, random_state=0).fit_predict(X)
            axes.scatter(*places.T, c=labels, s=4, cmap="tab10", vmin=0, vmax=9)
            axes.set(xticks=[], yticks=[])
            score = f"{name}: ARI {adjusted_rand_score(y, labels):.2f}"
            if name == chosen:
                axes.set_title(f"{score}, chosen", weight="bold")
            else:
                axes.set_title(score)
    figure.savefig(Path(__file__).parents[2] / "docs" / "neighbor-cut.png", dpi=90)


if __name__ == "__main__":
    main()
