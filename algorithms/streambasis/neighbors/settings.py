"""What a fit is asked for, and what its trials conclude."""

from collections.abc import Sequence
from typing import NamedTuple

TREE, CUT, MIXTURE = CANDIDATES = ("tree", "cut", "mixture")


class Search(NamedTuple):
    n_clusters: int | None
    resolution: float
    n_neighbors: int
    views: Sequence[str] | None
    candidates: Sequence[str]
    seed: int


class Verdict(NamedTuple):
    """How the rows compare, in the chosen view, with rows that have no clusters."""

    chance: float  # the cut of those rows
    chance_gap: float  # the highest prominence in their tree
    clear: bool  # whether the data show clusters at all
    deep: bool  # whether the cut is so far under chance's that it is to be trusted
    n_clusters: int = 0  # the clearest number of clusters, if the trials have settled it
