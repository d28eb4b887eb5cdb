"""The traces behind the limit theorems, with the claimed rates drawn in."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.axes import Axes

from streambasis_bench.claims.limits import distance_sums, gap_exponent
from streambasis_bench.figures.style import Drawn, band, no_runs, over_seeds, panels
from streambasis_bench.results.evidence import Evidence

# The curves are quantities, not methods, so they take no method's colour.
STROKES = (("0", "-"), ("0.25", "--"), ("0", ":"), ("0.45", "-."))
RATE = "#F0E442"


def _curves(trace: pd.DataFrame) -> pd.DataFrame:
    measures = trace.columns.drop(["t", "seed"])
    return over_seeds(trace, ["t"], **{name: name for name in measures})


def _draw(panel: Axes, curves: pd.DataFrame, y: str, lines: Mapping[str, str], source: str) -> None:
    panel.set(xscale="log", yscale="log", xlabel="Step, t", ylabel=y)
    panel.set_title(source, pad=17)  # The legend goes between.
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


def _rate(panel: Axes, curves: pd.DataFrame, column: str, exponent: float, label: str) -> None:
    """The claimed rate over the last two decades, where it is judged, from the curve's level."""
    late = curves[curves["t"] >= curves["t"].max() / 100]
    rate = late[column].iloc[0] * (late["t"] / late["t"].iloc[0]) ** exponent
    # Wide and pale, so that it shows beneath a curve that follows it.
    panel.plot(late["t"], rate, color=RATE, lw=3, zorder=1.5, label=f"claimed: {label}")
    _legend(panel)


def olrsc_theory(evidence: Evidence) -> Drawn:
    trace = evidence.measured("olrsc_trace")
    if trace.empty:
        return no_runs()
    curves = _curves(
        trace.assign(
            above_empirical=trace["surrogate"] - trace["empirical"],
            from_held_out=(trace["surrogate"] - trace["held_out"]).abs(),
        )
    )
    contents = {
        "Largest norm": {"v": "v", "e": "e", "u": "u"},
        "Norm": {"D": "D", "M": "M", "A/t": "A/t", "B/t": "B/t"},
        "Loss": {"surrogate": "$g_t$", "empirical": "$f_t$", "held_out": "held out"},
        "Distance from $g_t$": {"above_empirical": "$f_t$", "from_held_out": "held out"},
        "$‖D_{t+1} - D_t‖$": {"step": ""},
        "‖Held-out gradient‖": {"gradient": ""},
    }
    sources = (
        "Prop. 7",
        "Prop. 7",
        "Thm. 12",
        "Thm. 14 and 15",
        "Prop. 13",
        "Prop. 16 and Thm. 17",
    )
    figure, axes = panels(6, 2, 2.1, 0)
    for panel, (y, lines), source in zip(axes, contents.items(), sources, strict=True):
        _draw(panel, curves, y, lines, source)
    _rate(axes[4], curves, "step", -1, "$1/t$")
    return figure, curves


def cvxmf_theory(evidence: Evidence) -> Drawn:
    trace = evidence.measured("cvxmf_trace")
    if trace.empty:
        return no_runs()
    curves = _curves(distance_sums(trace).drop(columns="n_features"))
    contents = {
        "Gap $Δ_t$": {"gap": ""},
        "$‖D^*_{t+1} - D^*_t‖$": {"drift": ""},
        "$Σ ‖D_t - D^*_t‖ / (t + 1)$": {"distance_sum": ""},
        "Loss": {"surrogate": "$ĝ_t$", "held_out": "held out", "expected": "all rows"},
    }
    sources = ("Lemma 2 and Prop. A3", "Prop. A4", "Lemma 3", "Lemma 4 and Thm. 1")
    figure, axes = panels(4, 2, 2.2, 0)
    for panel, (y, lines), source in zip(axes, contents.items(), sources, strict=True):
        _draw(panel, curves, y, lines, source)
    axes[2].set_yscale("linear")  # Growth like log t is then a straight line.
    _rate(axes[0], curves, "gap", -gap_exponent(trace), "$t^{-2/(m+2)}$")
    _rate(axes[1], curves, "drift", -1, "$1/t$")
    return figure, curves
