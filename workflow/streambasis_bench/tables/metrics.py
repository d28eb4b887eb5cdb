"""How each quantity in a table is named, scaled and printed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    """`factor` takes a value of runs.csv to the table's unit."""

    title: str
    factor: float = 1
    lower_is_better: bool = False
    is_cost: bool = False  # It depends on the machine and the precision.

    def text(self, value: float) -> str:
        return f"{value:.3f}" if self.factor == 1 and value < 1 else f"{value:.1f}"


class _Error(Metric):
    def text(self, value: float) -> str:
        return f"{value:.2f}"  # The field's errors differ by tenths of a percent.


METRICS = {
    "accuracy": Metric("Accuracy (%)", 100),
    "purity": Metric("Purity (%)", 100),
    "nmi": Metric("NMI (%)", 100),
    "ari": Metric("ARI (%)", 100),
    "mean_error": _Error("Mean error (%)", 100, lower_is_better=True),
    "median_error": _Error("Median error (%)", 100, lower_is_better=True),
    "subspace_error": Metric("Subspace-preserving error (%)", 100, lower_is_better=True),
    "connectivity": Metric("Connectivity"),
    "ev": Metric("Expressed variance"),
    "fit_seconds": Metric("Fit time (s)", lower_is_better=True, is_cost=True),
    "label_seconds": Metric("Labelling time (s)", lower_is_better=True, is_cost=True),
    "peak_mb": Metric("Peak memory (MB)", lower_is_better=True, is_cost=True),
}
SCORES = ("accuracy", "purity", "nmi", "ari")
ERRORS = ("mean_error", "median_error")  # 1 − accuracy, over the problems of a collection
OF_REPRESENTATIONS = ("subspace_error", "connectivity")
