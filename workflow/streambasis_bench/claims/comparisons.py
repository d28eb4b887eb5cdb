"""Claims that one method is better or faster than another, judged on the tables' runs."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from streambasis_bench.claims.verdicts import (
    NOT_RUN,
    OTHER_DATA,
    SLOPE_MARGIN,
    Finding,
    slope,
    together,
    verdict_of,
)
from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.names import dataset_name
from streambasis_bench.tables.papers import papers_data
from streambasis_bench.tables.repeats import with_parts

ALLOWED_LOSS = 6.7  # points, from the supplement of the online cvxMF paper
LEAST_RANGE = 10  # largest n over smallest; over less, a slope shows mostly fixed costs


def _scores(runs: pd.DataFrame, experiments: list[str], metric: str) -> pd.DataFrame:
    """Percent by data set and seed, a column per method."""
    chosen = with_parts(runs[runs["experiment"].isin(experiments)])
    # Each point of a sweep counts as a data set of its own.
    chosen["dataset"] = list(map(row_name, chosen["dataset"], chosen["part"]))
    return 100 * chosen.pivot_table(metric, ["dataset", "seed"], "method", sort=False)


def _on_the_papers_data(
    judge: Callable[[pd.DataFrame], Finding], runs: pd.DataFrame, table: str, rival: str
) -> Finding:
    """Neither a stand-in nor a data set that the paper did not use decides its claim."""
    theirs = papers_data(table)
    found = judge(runs[runs["dataset"].isin(theirs)])
    if found is NOT_RUN:
        elsewhere = judge(runs)
        unjudged = replace(elsewhere, verdict="inconclusive", caveat=OTHER_DATA)
        return NOT_RUN if elsewhere is NOT_RUN else unjudged
    own = runs[(runs["experiment"] == table) & (runs["method"] == rival)]
    absent = own["requested"][own["dataset"] != own["requested"]].unique()
    names = [dataset_name(name) for name in absent if name in theirs]
    return replace(found, caveat=f"without {', '.join(names)}" if names else "")


def _leads(scores: pd.DataFrame, ours: str, rival: str) -> pd.DataFrame:
    """Per data set, our mean lead on the seeds that both ran, and twice its standard error."""
    both = scores.reindex(columns=[ours, rival])
    by_data = (both[ours] - both[rival]).dropna().groupby("dataset", sort=False)
    # One pair has no spread of its own, so the spread of our method over its seeds stands in.
    error = by_data.sem().fillna(both[ours].groupby("dataset").std()).fillna(np.inf)
    return pd.DataFrame({"lead": by_data.mean(), "noise": 2 * error})


def _exceeds(name: str, leads: pd.DataFrame, limit: float) -> Finding:
    """`finding` names the data sets that go against the claim, or else those that are unclear."""
    threshold = f"a lead above {limit:g} points on every data set, by 2 standard errors"
    if leads.empty:
        return Finding(f"{name}: no runs", threshold, "inconclusive")
    below = leads.index[leads["lead"] + leads["noise"] < limit]
    unclear = leads.index[leads["lead"] - leads["noise"] <= limit]
    cases = (f"{data} {lead:+.1f} ± {noise:.1f}" for data, lead, noise in leads.itertuples())
    verdict = verdict_of(holds=unclear.empty, fails=not below.empty)
    where = ", ".join(below if len(below) else unclear)
    return Finding(f"{name}: {', '.join(cases)}", threshold, verdict, where)


def olrsc_accuracy(runs: pd.DataFrame) -> Finding:
    return _on_the_papers_data(_olrsc_leads, runs, "subspace_clustering", "orpca")


def _olrsc_leads(runs: pd.DataFrame) -> Finding:
    scores = _scores(runs, ["subspace_clustering", "controls"], "accuracy")
    pairs = {
        "ORPCA": ("olrsc", "orpca"),
        "LRR": ("olrsc", "lrr"),
        "SSC": ("olrsc", "ssc"),
        "ORPCA (both labelled by k-means)": ("olrsc-f", "orpca-kmeans"),
    }
    leads = {rival: _leads(scores, *pair) for rival, pair in pairs.items()}
    if all(each.empty for each in leads.values()):
        return NOT_RUN
    parts = {rival: _exceeds(f"over {rival}", each, 0) for rival, each in leads.items()}
    wording = {
        "holds": "leads {} on every data set",
        "inconclusive": "is within noise of {} on {}",
        "fails": "trails {} on {}",
    }
    clauses = (
        (wording[part.verdict] if len(leads[rival]) else "was not compared with {}").format(
            rival, part.finding
        )
        for rival, part in parts.items()
    )
    finding = f"OLRSC {'; '.join(clauses)}."
    return replace(together(*parts.values()), finding=finding)


def cvxmf_accuracy(runs: pd.DataFrame) -> Finding:
    return _on_the_papers_data(_cvxmf_loss, runs, "matrix_factorization", "cvxmf")


def _cvxmf_loss(runs: pd.DataFrame) -> Finding:
    # The two draw unrelated starts from a seed, so pairing would only throw runs away.
    scores = _scores(runs, ["matrix_factorization"], "purity")
    by_data = scores.reindex(columns=["online-cvxmf", "cvxmf"]).groupby("dataset", sort=False)
    means = by_data.mean()
    # With one run cvxMF has no spread of its own, so that of the online method stands in.
    errors = by_data.sem().fillna({"cvxmf": by_data.std()["online-cvxmf"]}).fillna(np.inf)
    noise = 2 * np.sqrt((errors**2).sum(axis=1))
    leads = pd.DataFrame({"lead": means["online-cvxmf"] - means["cvxmf"], "noise": noise}).dropna()
    if leads.empty:
        return NOT_RUN
    found = _exceeds("purity less cvxMF's", leads, -ALLOWED_LOSS)
    points = f"{ALLOWED_LOSS} points"
    sentences = {
        "holds": f"Online cvxMF loses less than {points} on every data set.",
        "inconclusive": f"Online cvxMF's loss is within noise of {points} on {found.finding}.",
        "fails": f"Online cvxMF loses clearly more than {points} on {found.finding}.",
    }
    return replace(found, finding=sentences[found.verdict])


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
    return f"; processor time to within 5% of the better final error: {', '.join(parts)}"


def cvxmf_time(runs: pd.DataFrame, traces: pd.DataFrame) -> Finding:
    timed = runs[runs["experiment"] == "factorization_time"]
    timed = timed.assign(total=timed["fit_seconds"] + timed["label_seconds"])
    online, with_labels, batch = (
        timed[timed["method"] == method].pivot_table(column, "n_samples", "seed")
        for method, column in (
            ("online-cvxmf", "fit_seconds"),
            ("online-cvxmf", "total"),
            ("cvxmf", "fit_seconds"),
        )
    )
    threshold = f"the slope of log time on log n is ≤ {SLOPE_MARGIN} online, and above it for cvxMF"
    for name, sizes in (("online cvxMF", online.index), ("cvxMF", batch.index)):
        if sizes.empty:
            return NOT_RUN
        if sizes[-1] < LEAST_RANGE * sizes[0]:
            measured = f"{name} was timed only from n = {sizes[0]:,.0f} to {sizes[-1]:,.0f}"
            finding = "The sizes span too little to tell: a slope needs a tenfold range."
            return Finding(measured, threshold, "inconclusive", finding)
    (flat, flat_noise), (rising, rising_noise) = slope(online), slope(batch)
    return Finding(
        f"online slope {flat:.2f} ± {flat_noise:.2f} up to n = {online.index[-1]:,.0f} (its number "
        f"of steps is fixed), {slope(with_labels)[0]:.2f} with labelling; cvxMF {rising:.2f} ± "
        f"{rising_noise:.2f} up to n = {batch.index[-1]:,.0f}{_time_to_error(traces)}",
        threshold,
        verdict_of(
            holds=flat + flat_noise <= SLOPE_MARGIN < rising - rising_noise,
            fails=flat - flat_noise > SLOPE_MARGIN or rising + rising_noise <= SLOPE_MARGIN,
        ),
        f"Ten times the samples take {10**flat:.1f} times as long online, where the number of "
        f"steps is fixed, and {10**rising:.1f} times as long with cvxMF.",
    )


def with_peak_memory(state: Finding, runs: pd.DataFrame) -> Finding:
    """The stored state is not all that a run holds: the spectral step needs every sample's code."""
    names = {
        "olrsc": "OLRSC with its spectral step",
        "olrsc-f": "with k-means instead",
        "lrr": "batch LRR",
        "ssc": "batch SSC",
    }
    runs = runs[(runs["experiment"] == "subspace_clustering") & runs["peak_mb"].notna()]
    own = runs[runs["method"] == "olrsc"]
    if own.empty:
        return replace(state, caveat="without the spectral step")
    largest = own.sort_values("n_samples")["dataset"].iloc[-1]
    peaks = runs[runs["dataset"] == largest].groupby("method")["peak_mb"].median()
    each = ", ".join(f"{names[name]} {peaks[name]:,.0f} MB" for name in names if name in peaks)
    beside = (
        f"with its spectral step it peaks at {peaks['olrsc']:,.0f} MB on {dataset_name(largest)}"
    )
    if "ssc" in peaks:
        beside += f", and batch SSC at {peaks['ssc']:,.0f} MB"
    return replace(
        state,
        measured=f"{state.measured}; the whole process's peak on {dataset_name(largest)}: {each}",
        caveat=f"but {beside}",
    )
