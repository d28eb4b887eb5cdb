"""Write a label beside each point of a scatter plot, where it covers the least."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

SIZE = 8  # points, as are all lengths here
MARKER = 3  # half the width of what a marker covers
REACHES = (4, 9, 14, 20, 28, 38)
ANGLES = np.radians([0, 90, 180, 270, 45, 135, 225, 315, 22, 68, 112, 158, 202, 248, 292, 338])


def label_points(
    panel: Axes, points: np.ndarray, texts: Sequence[str], bold: Sequence[bool]
) -> None:
    """Call once the layout is final. Bold labels choose first; a far one gets a leader line."""
    scale = 72 / panel.figure.dpi
    centres = panel.transData.transform(points) * scale
    frame = panel.get_window_extent().get_points().reshape(1, 4) * scale
    taken = np.vstack([np.hstack([centres - MARKER, centres + MARKER]), *_strokes(panel) * scale])
    reach = np.repeat(REACHES, len(ANGLES))
    ways = np.tile(np.column_stack([np.cos(ANGLES), np.sin(ANGLES)]), (len(REACHES), 1))
    for place in np.argsort(np.logical_not(bold), kind="stable"):
        font = FontProperties(size=SIZE, weight="bold" if bold[place] else "normal")
        width = text_to_path.get_text_width_height_descent(texts[place], font, ismath=False)[0]
        half = np.array([width + 2, SIZE]) / 2
        offsets = ways * reach[:, None] + half * ways / np.abs(ways).max(axis=1, keepdims=True)
        boxes = np.hstack([centres[place] + offsets - half, centres[place] + offsets + half])
        outside = 4 * half.prod() - _overlap(boxes, frame)
        best = np.argmin(4 * (_overlap(boxes, taken) + outside) + reach)
        taken = np.vstack([taken, boxes[best]])
        leader = {"arrowstyle": "-", "lw": 0.3, "color": "0.4", "shrinkA": 0, "shrinkB": 2}
        panel.annotate(
            texts[place],
            tuple(points[place]),
            tuple(offsets[best]),
            textcoords="offset points",
            ha="center",
            va="center_baseline",
            fontproperties=font,
            bbox={"pad": 0, "facecolor": "none", "edgecolor": "none"},
            arrowprops=leader if reach[best] > REACHES[0] else None,
            in_layout=False,
        )


def _strokes(panel: Axes) -> np.ndarray:
    """A thin box, in pixels, around each piece of the panel's solid level and upright lines."""
    solid = [line for line in panel.lines if line.get_linestyle() == "-"]
    paths = [line.get_transform().transform(line.get_path().vertices) for line in solid]
    ends = np.concatenate([np.stack([path[:-1], path[1:]], axis=1) for path in paths])
    return np.hstack([ends.min(axis=1) - 0.3, ends.max(axis=1) + 0.3])


def _overlap(boxes: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The area that each box (left, bottom, right, top) shares with the others."""
    low = np.maximum(boxes[:, None, :2], others[:, :2])
    high = np.minimum(boxes[:, None, 2:], others[:, 2:])
    return np.maximum(high - low, 0).prod(axis=2).sum(axis=1)
