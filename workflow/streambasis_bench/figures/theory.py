"""The traces behind the limit theorems, with the claimed rates drawn in."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from streambasis_bench.claims.cvxmf_limits import distance_sums, scaled_gap
from streambasis_bench.claims.problems import BALL, BODIES, FIXED
from streambasis_bench.figures.style import Drawn, band, no_runs, over_seeds, panels
from streambasis_bench.results.evidence import Evidence

# The curves are quantities, not methods, so they take no method's colour.
STROKES = (("0", "-"), ("0.25", "--"), ("0", ":"))
RATE = "#F0E442"


def _curves(trace: pd.DataFrame) -> pd.DataFrame:
    measures = trace.columns.drop(["setting", "t", "seed", "n_features"])
    return over_seeds(trace, ["setting", "t"], **{name: name for name in measures})


def _label(panel: Axes, y: str, source: str) -> None:
    panel.set(xscale="log", yscale="log", xlabel="Step, t", ylabel=y)
    panel.set_title(source, pad=17)  # The legend goes between.


def _draw(panel: Axes, curves: pd.DataFrame, y: str, lines: Mapping[str, str], source: str) -> None:
    _label(panel, y, source)
    for (column, label), (shade, stroke) in zip(lines.items(), STROKES, strict=False):
        positive = curves[curves[column] > 0]
        band(panel, positive, "t", column, color=shade, ls=stroke, lw=1.1, label=label)
    if len(lines) > 1:
        _legend(panel)


def _legend(panel: Axes) -> None:
    """Above the panel, where no data can put a curve under it."""
    panel.legend(
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=4,
        borderaxespad=0,
        columnspacing=0.7,
        handlelength=1.8,
        handletextpad=0.5,
    )


def _late(curves: pd.DataFrame) -> pd.DataFrame:
    """The last two decades, on which the theorems are judged."""
    return curves[curves["t"] >= curves["t"].max() / 100]


def _beneath(panel: Axes, t: pd.Series, values: pd.Series, label: str) -> None:
    """Wide and pale, so that it shows beneath a curve that follows it."""
    panel.plot(t, values, color=RATE, lw=3, zorder=1.5, label=label)
    _legend(panel)


def _rate(panel: Axes, curves: pd.DataFrame, column: str, exponent: float, label: str) -> None:
    late = _late(curves)
    rate = late[column].iloc[0] * (late["t"] / late["t"].iloc[0]) ** exponent
    _beneath(panel, late["t"], rate, f"claimed: {label}")


def olrsc_theory(evidence: Evidence) -> Drawn:
    trace = evidence.measured("olrsc_trace")
    if trace.empty:
        return no_runs()
    trace = trace[trace["setting"] == FIXED]
    curves = _curves(
        trace.assign(
            squared_norm=trace["D"] ** 2,
            above_empirical=trace["surrogate"] - trace["empirical"],
            from_held_out=(trace["surrogate"] - trace["held_out"]).abs(),
        )
    )
    contents = [
        (
            "Assumed to stay above 0",
            "Least eigenvalue",
            {"data_floor": "data", "code_floor": "A/t"},
        ),
        ("Prop. 7", "$‖D‖^2$", {"squared_norm": ""}),
        ("Thm. 12", "Loss", {"surrogate": "$g_t$", "held_out": "held out", "zero_basis": "D = 0"}),
        (
            "Thm. 14 and 15",
            "Distance from $g_t$",
            {"above_empirical": "$f_t$", "from_held_out": "held out"},
        ),
        ("Prop. 13", "$‖D_{t+1} - D_t‖$", {"step": ""}),
        ("Thm. 17", "‖Held-out gradient‖", {"gradient": ""}),
        ("The convex problem needs at most 1", "$‖G‖_2$", {"first_order": ""}),
        ("What does converge", "Turn of D's span", {"turn": ""}),
    ]
    figure, axes = panels(len(contents), 2, 1.9, 0)
    for panel, (source, y, lines) in zip(axes, contents, strict=True):
        _draw(panel, curves, y, lines, source)
    axes[1].set_yscale("linear")  # Growth like log t is then a straight line.
    late = _late(curves)
    growth = late["log_volume"] - late["log_volume"].iloc[0] + late["squared_norm"].iloc[0]
    _beneath(axes[1], late["t"], growth, "predicted: 2 log det(A + I)")
    _rate(axes[4], curves, "step", -1, "$1/t$")
    return figure, curves


def cvxmf_theory(evidence: Evidence) -> Drawn:
    trace = evidence.measured("cvxmf_trace")
    if trace.empty:
        return no_runs()
    trace = distance_sums(trace).assign(
        scaled_gap=scaled_gap,
        from_expected=lambda rows: (rows["surrogate"] - rows["expected"]).abs(),
    )
    curves = _curves(trace)
    ball = curves[curves["setting"] == BALL]
    in_both = [
        ("Assumed to stay above 0", "Least eigenvalue of A/t", "code_floor"),
        ("Lemma 2 and Prop. A3", "Gap $Δ_t$", "gap"),
        ("The same: claimed not to grow", "$Δ_t · t^{2/(m+2)}$", "scaled_gap"),
        ("Lemma 3", "$Σ ‖D_t - D^*_t‖ / (t + 1)$", "distance_sum"),
        ("Lemma 4", "$|ĝ_t$ − expected loss$|$", "from_expected"),
    ]
    figure, axes = panels(len(in_both) + 1, 2, 2.0, 0)
    for panel, (source, y, column) in zip(axes, in_both, strict=False):
        _label(panel, y, source)
        for body, (shade, stroke) in zip(BODIES, STROKES, strict=False):
            rows = curves[(curves["setting"] == body) & (curves[column] > 0)]
            if len(rows):
                band(panel, rows, "t", column, color=shade, ls=stroke, lw=1.1, label=body)
        _legend(panel)
    axes[3].set_yscale("linear")  # Growth like log t is then a straight line.
    _draw(axes[5], ball, "$‖D^*_{t+1} - D^*_t‖$", {"drift": BALL}, "Prop. A4")
    _rate(axes[5], ball, "drift", -1, "$1/t$")
    return figure, curves
