"""All that a user can ask of a job."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from streambasis.analysis.io import Options


@dataclass(frozen=True)
class AnalysisSettings(Options):
    """The options of `analyze`, which are the flags of `fit`. Those of reading are inherited."""

    partial_labels: bool = True
    min_counts: int | None = None
    counts: bool | None = None  # None lets the file decide.
    genes: int | None = 2000  # None keeps all genes.
    standardize: bool = False
    pca: int | None = None
    method: str = "neighbor-cut"
    n_clusters: int | None = None
    resolution: float | None = None
    set: Mapping[str, Any] = field(default_factory=dict)
    seed: int | None = 0
    keep_rows: bool = False  # Whether the stored model holds rows, and so can be recut or resumed.

    @property
    def is_fit(self) -> bool:
        """`cluster` and `compare` choose no genes, and have no options for batches or text."""
        return self.genes is not None
