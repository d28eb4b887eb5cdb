"""NeighborCut with each of its special rules switched off in turn, as methods for the panel.

snakemake --cores 8 panel --config part=design method_files=THIS_FILE
"""

from dataclasses import replace
from typing import Any, Self
from unittest.mock import patch

import numpy as np

from streambasis import NeighborCut
from streambasis_baselines import Method
from streambasis_bench.library_methods import neighbor_cut

# Each rule's name, what to replace in streambasis.neighbors, and the value that disables it.
RULES: dict[str, tuple[str, Any]] = {
    "sharpening": ("choice.sharpened", lambda view, points, labels: view),
    "deeper-for-mixture": ("choice.VERY_DEEP", 0.25),
    "clearest-view": ("choice._clearest", lambda ranked: ranked[0]),
    "final": ("choice.FINAL_ROWS", 3000),
    "weak-pull": ("partition.WEAK_SHARE", 0.0),
    "round-borders": ("candidates.CLOSE", 0.0),
    "logarithms": ("variables.SKEWED", np.inf),
    "size-of-gaps": ("tree.SIZE_POWER", 0.0),
    "tight-groups": ("tree.TIGHT", 1e9),
    "spread": ("count.SPREAD", 0.0),
    "growth": ("count.GROWTH", 0.0),
    "density": ("graph.DENSEST", 1.0),
}


class Without(NeighborCut):
    def __init__(self, n_clusters: int | None = None, *, rule: str, random_state: int) -> None:
        super().__init__(n_clusters, random_state=random_state)
        self.rule = rule

    def fit(self, X: Any, y: None = None) -> Self:
        name, value = RULES[self.rule]
        with patch(f"streambasis.neighbors.{name}", value):
            return super().fit(X)


def _method(rule: str) -> Method:
    return replace(
        neighbor_cut.METHOD,
        name=f"no-{rule}",
        label=f"Without {rule.replace('-', ' ')}",
        build=lambda task: Without(task.n_clusters, rule=rule, random_state=task.seed),
    )


globals().update({f"NO_{rule}": _method(rule) for rule in RULES})  # the panel looks for these
