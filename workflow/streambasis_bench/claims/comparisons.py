"""Claims that one method is better or faster than another, judged on the tables' runs."""

import numpy as np
import pandas as pd

from streambasis_bench.claims.verdicts import SLOPE_MARGIN, Finding, judged, slope, together
from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.repeats import with_parts

ALLOWED_LOSS = 6.7  # points, from the supplement of the online cvxMF paper
LEAST_RANGE = 10  # largest n over smallest; over less, a slope shows mostly fixed costs


def _scores(runs: pd.DataFrame, experiments: list[str], metric: str) -> pd.DataFrame:
    """Percent by data set and seed, a column per method."""
    chosen = with_parts(runs[runs["experiment"].isin(experiments)])
    # Each point of a sweep counts as a data set of its own.
    chosen["dataset"] = list(map(row_name, chosen["dataset"], chosen["part"]))
    return 100 * chosen.pivot_table(metric, ["dataset", "seed"], "method", sort=False)


def _leads(scores: pd.DataFrame, ours: str, rival: str) -> pd.DataFrame:
    """Per data set, our mean lead on the seeds that both ran, and twice its standard error."""
    both = scores.reindex(columns=[ours, rival])
    by_data = (both[ours] - both[rival]).dropna().groupby("dataset", sort=False)
    # One pair has no spread of its own, so the spread of our method over its seeds stands in.
    error = by_data.sem().fillna(both[ours].groupby("dataset").std()).fillna(0)
    return pd.DataFrame({"lead": by_data.mean(), "noise": 2 * error})


def _exceeds(name: str, leads: pd.DataFrame, limit: float) -> Finding:
    threshold = f"a lead above {limit:g} points on every data set, by 2 standard errors"
    if leads.empty:
        return Finding(f"{name}: no runs", threshold, "inconclusive")
    above = leads["lead"] - leads["noise"] > limit
    below = leads["lead"] + leads["noise"] < limit
    measured = f"{name}: above on {above.sum()} of {len(leads)}"
    for word, rows in (("below", leads[below]), ("unclear", leads[~above & ~below])):
        if len(rows):
            cases = (
                f"{data} ({lead:+.1f} ± {noise:.1f})" for data, lead, noise in rows.itertuples()
            )
            measured += f", {word} on {', '.join(cases)}"
    verdict = "fails" if below.any() else "holds" if above.all() else "inconclusive"
    return Finding(measured, threshold, verdict)


def olrsc_accuracy(runs: pd.DataFrame) -> Finding:
    scores = _scores(runs, ["subspace_clustering", "controls"], "accuracy")
    pairs = {
        "over ORPCA": ("olrsc", "orpca"),
        "over LRR": ("olrsc", "lrr"),
        "over SSC": ("olrsc", "ssc"),
        "over ORPCA with k-means on both": ("olrsc-f", "orpca-kmeans"),
    }
    return together(*(_exceeds(name, _leads(scores, *pair), 0) for name, pair in pairs.items()))


def cvxmf_accuracy(runs: pd.DataFrame) -> Finding:
    # The two draw unrelated starts from a seed, so pairing would only throw runs away.
    scores = _scores(runs, ["matrix_factorization"], "purity")
    by_data = scores.reindex(columns=["online-cvxmf", "cvxmf"]).groupby("dataset", sort=False)
    means = by_data.mean()
    noise = 2 * np.sqrt((by_data.sem() ** 2).sum(axis=1))
    leads = pd.DataFrame({"lead": means["online-cvxmf"] - means["cvxmf"], "noise": noise})
    return _exceeds("purity less cvxMF's", leads.dropna(), -ALLOWED_LOSS)


def _time_to_error(traces: pd.DataFrame) -> str:
    """Seconds until each convex method is within 5% of the better one's final error."""
    convex = traces[traces["method"].isin(["online-cvxmf", "cvxmf"])]
    if convex.empty:
        return ""
    best = convex.groupby(["seed", "method"])["value"].last().groupby("seed").min()
    arrived = convex[convex["value"] <= 1.05 * convex["seed"].map(best)]
    parts = []
    for method, run in convex.groupby("method"):
        name = {"cvxmf": "cvxMF", "online-cvxmf": "online cvxMF"}[method]
        seconds = arrived[arrived["method"] == method].groupby("seed")["seconds"].min()
        time = f"{seconds.median():.2g} s" if len(seconds) else "never"
        parts.append(f"{name} {time} ({len(seconds)} of {run['seed'].nunique()} seeds)")
    return f"; time to within 5% of the better final error: {', '.join(parts)}"


def cvxmf_time(runs: pd.DataFrame, traces: pd.DataFrame) -> Finding:
    timed = runs[runs["experiment"] == "factorization_time"]
    timed = timed.assign(total=timed["fit_seconds"] + timed["label_seconds"])
    online, batch = (
        timed[timed["method"] == method].groupby("n_samples")[["fit_seconds", "total"]].median()
        for method in ("online-cvxmf", "cvxmf")
    )
    threshold = f"the slope of log time on log n is ≤ {SLOPE_MARGIN} online, and above it for cvxMF"
    for name, sizes in (("online cvxMF", online.index), ("cvxMF", batch.index)):
        if sizes.empty:
            return Finding(f"{name} was not timed", threshold, "inconclusive")
        if sizes[-1] < LEAST_RANGE * sizes[0]:
            measured = f"{name} was timed only from n = {sizes[0]:,.0f} to {sizes[-1]:,.0f}"
            return Finding(f"{measured}; a slope needs a tenfold range", threshold, "inconclusive")
    flat, labelled, rising = (
        slope(curve)[0] for curve in (online["fit_seconds"], online["total"], batch["fit_seconds"])
    )
    return judged(
        f"online slope {flat:.2f} up to n = {online.index[-1]:,.0f} (its number of steps is "
        f"fixed), {labelled:.2f} with labelling; cvxMF {rising:.2f} up to n = "
        f"{batch.index[-1]:,.0f}{_time_to_error(traces)}",
        threshold,
        flat <= SLOPE_MARGIN < rising,
    )
