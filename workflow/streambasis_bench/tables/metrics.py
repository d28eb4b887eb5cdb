"""How each quantity in a table is named, scaled and printed."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Metric:
    """`factor` takes a value of runs.csv to the table's unit."""

    title: str
    factor: float = 1
    lower_is_better: bool = False
    is_cost: bool = False  # It depends on the machine and the precision.
    decimals: int = 1

    def text(self, value: float, beside: float | None = None) -> str:
        """A spread gets the decimals of the mean that it stands `beside`."""
        small = self.factor == 1 and (value if beside is None else beside) < 1
        return f"{value:.{3 if small else self.decimals}f}"

    def printed(self, values: Any) -> Any:
        """A Series or a DataFrame as a table shows it. Values that print the same are tied."""
        return values.map(lambda value: float(self.text(value)))


METRICS = {
    "accuracy": Metric("Accuracy (%)", 100),
    "purity": Metric("Purity (%)", 100),
    "nmi": Metric("NMI (%)", 100),
    "ari": Metric("ARI (%)", 100),
    "mean_error": Metric("Mean error (%)", 100, lower_is_better=True, decimals=2),
    "median_error": Metric("Median error (%)", 100, lower_is_better=True, decimals=2),
    "subspace_error": Metric("Subspace-preserving error (%)", 100, lower_is_better=True),
    "connectivity": Metric("Connectivity"),
    "ev": Metric("Expressed variance"),
    "total_seconds": Metric("Time for fit and labels (s)", lower_is_better=True, is_cost=True),
    "fit_seconds": Metric("Fit time (s)", lower_is_better=True, is_cost=True),
    "label_seconds": Metric("Labelling time (s)", lower_is_better=True, is_cost=True),
    "peak_mb": Metric("Peak memory (MB)", lower_is_better=True, is_cost=True),
}
SCORES = ("accuracy", "purity", "nmi", "ari")
ERRORS = ("mean_error", "median_error")  # 1 − accuracy, over the problems of a collection
