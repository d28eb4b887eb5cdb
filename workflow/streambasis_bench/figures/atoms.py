"""What the factorizations' atoms look like, and where they lie among the samples."""

from itertools import cycle
from math import isqrt

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from streambasis_bench.figures.style import WIDTH, Drawn, legend_above, look, no_runs, panels, plain
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.running.records import read_arrays
from streambasis_bench.tables.names import dataset_name

# Tol's light palette and one more, so that the methods' stronger colours stand out on it.
CLASS_COLOURS = (
    *("#77AADD", "#EE8866", "#44BB99", "#EEDD88", "#FFAABB"),
    *("#99DDFF", "#BBCC33", "#AAAA00", "#CCCCCC", "#9988CC"),
)
HEAVIEST = 3  # representatives shown under each atom


def _draw_map(panel: Axes, points: pd.DataFrame, method: str, name_classes: bool) -> None:
    samples = points[points["kind"] == "sample"]
    size = np.clip(6000 / len(samples), 2, 8)
    for (name, rows), colour in zip(samples.groupby("group"), cycle(CLASS_COLOURS)):
        label = plain(str(name).replace("_", " ")) if name_classes else None
        panel.scatter("x", "y", size, colour, data=rows, linewidths=0, rasterized=True, label=label)
    own = points[points["method"] == method]
    members, atoms = (own[own["kind"] == kind] for kind in ("representative", "atom"))
    panel.scatter(members["x"], members["y"], 5, "black", marker="x", linewidths=0.5)
    panel.scatter(atoms["x"], atoms["y"], 45, edgecolors="black", linewidths=0.8, **look(method))
    title = f"{plain(atoms['label'].iloc[0])}\nremoteness {atoms['remoteness'].median():.1f}"
    panel.set(title=title, xticks=[], yticks=[])


def _embedding(evidence: Evidence, experiment: str, name_classes: bool) -> Drawn:
    points = evidence.measured("embeddings")
    if points.empty or not (points["experiment"].eq(experiment) & points["kind"].eq("atom")).any():
        return no_runs()
    points = points[points["experiment"] == experiment].drop(columns="experiment")
    datasets = points.dropna(subset="method").groupby("dataset", sort=False)["method"].unique()
    columns = min(3, max(map(len, datasets)))
    heights = [
        -(-len(methods) // columns) * min(WIDTH / columns - 0.2, 3) + 0.5 for methods in datasets
    ]
    figure = Figure((WIDTH, sum(heights) + 0.6 * name_classes), layout="constrained")
    parts = figure.subfigures(len(datasets), squeeze=False, height_ratios=heights)[:, 0]
    for part, (dataset, methods) in zip(parts, datasets.items(), strict=True):
        part.suptitle(plain(dataset_name(dataset)), fontweight="bold")
        part.supxlabel("t-SNE 1")
        part.supylabel("t-SNE 2")
        grid = part.add_gridspec(-(-len(methods) // columns), columns)
        for place, method in enumerate(methods):
            own = points[points["dataset"] == dataset]
            _draw_map(part.add_subplot(grid[place]), own, method, name_classes)
    legend_above(figure, markerscale=3)
    return figure, points


def mixture_embedding(evidence: Evidence) -> Drawn:
    return _embedding(evidence, "mixture_embedding", name_classes=False)


def pbmc_embedding(evidence: Evidence) -> Drawn:
    return _embedding(evidence, "pbmc_embedding", name_classes=True)


def _heaviest(arrays: dict[str, np.ndarray]) -> tuple[np.ndarray, pd.DataFrame]:
    """Row r holds each atom's r-th heaviest representative, or a blank if it uses fewer.

    The numbers are their weights: their pixels belong to the data set, which is not handed on.
    """
    order = np.argsort(-arrays["weights"], axis=1)[:, :HEAVIEST]
    weights = np.take_along_axis(arrays["weights"], order, axis=1).T
    images = arrays["representatives"][order.T] * (weights > 0)[..., None]
    return images, pd.DataFrame({"weight": weights.ravel()})


def mnist_atoms(evidence: Evidence) -> Drawn:
    blocks = []
    for run in evidence.first_seed("mnist_atoms").itertuples():
        arrays = read_arrays(evidence.folder, run)
        if "components" in arrays:
            pixels = pd.DataFrame(arrays["components"]).add_prefix("pixel_")
            blocks.append((run, "atoms", arrays["components"][None], pixels))
        if "weights" in arrays and "representatives" in arrays:
            blocks.append((run, "heaviest representatives", *_heaviest(arrays)))
    if not blocks:
        return no_runs()
    heights = [len(images) for *_, images, _ in blocks]
    figure, axes = panels(len(blocks), 1, 0.3, 0.45 * sum(heights), height_ratios=heights)
    numbers = []
    for panel, (run, kind, images, values) in zip(axes, blocks, strict=True):
        n_rows, n_atoms, n_pixels = images.shape
        side, peaks = isqrt(n_pixels), np.abs(images).max(axis=2, keepdims=True)
        tiles = (images / np.where(peaks > 0, peaks, 1)).reshape(n_rows, n_atoms, side, side)
        tiles = np.pad(tiles, [(0, 0), (0, 0), (1, 1), (1, 1)])
        sheet = np.vstack([np.hstack(row) for row in tiles])
        image = panel.imshow(sheet, "RdBu", vmin=-1, vmax=1, interpolation="none")
        panel.set_title(plain(f"{run.label}: {kind}"), loc="left", pad=3)
        panel.set_axis_off()
        index = pd.MultiIndex.from_product(
            [[run.dataset], [run.method], [kind], range(n_rows), range(n_atoms)],
            names=["dataset", "method", "kind", "row", "atom"],
        )
        numbers.append(values.set_index(index))
    figure.suptitle(plain(dataset_name(run.dataset)), fontweight="bold")
    figure.colorbar(image, ax=axes, label="Pixel, relative to its image's largest", aspect=40)
    return figure, pd.concat(numbers).reset_index()
