"""Compare methods over data sets: mean ranks and paired tests (Demšar, JMLR 2006)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
import scipy  # It loads `stats` on first use, which most tables are spared.

ALPHA = 0.05


@dataclass(frozen=True)
class Ranking:
    """`pairs` has a row for each test of two methods. A p-value that cannot be had is NaN."""

    n_datasets: int
    mean_ranks: pd.Series
    friedman_p: float
    critical_difference: float
    pairs: pd.DataFrame


def rank(means: pd.DataFrame, lower_is_better: bool = False, against: str | None = None) -> Ranking:
    """`means` has a row for each data set, a column for each of two or more methods, and no gap.

    The data set is the unit of every test: seeds of one data set are not independent evidence.
    Every two methods are tested, or only `against` with each of the others.
    """
    n, k = means.shape
    merits = -means if lower_is_better else means
    ranks = merits.rank(axis=1, ascending=False)
    testable = k > 2 and n > 1 and ranks.nunique(axis=1).max() > 1
    friedman = scipy.stats.friedmanchisquare(*merits.to_numpy().T).pvalue if testable else np.nan
    # Nemenyi's test.
    quantile = scipy.stats.studentized_range.ppf(1 - ALPHA, k, np.inf) / np.sqrt(2)
    difference = quantile * np.sqrt(k * (k + 1) / (6 * n))
    others = [(against, other) for other in means.columns if other != against]
    pairs = pd.DataFrame(
        {"method": one, "against": other, **paired(merits[one] - merits[other])}
        for one, other in (others if against else combinations(means.columns, 2))
    )
    pairs = pairs.assign(p_holm=holm(pairs["p"].to_numpy()))
    return Ranking(n, ranks.mean(), float(friedman), float(difference), pairs)


def paired(leads: pd.Series) -> dict[str, float]:
    """Wilcoxon's two-sided signed-rank test. Ties count for neither side."""
    leads = leads.round(9)  # Equal leads must get equal ranks.
    untied = leads[leads != 0]
    return {
        "wins": (leads > 0).sum(),
        "ties": (leads == 0).sum(),
        "losses": (leads < 0).sum(),
        "p": scipy.stats.wilcoxon(untied).pvalue if len(untied) > 1 else 1.0,
    }


def holm(p_values: np.ndarray) -> np.ndarray:
    """Holm's correction, which bounds the chance of even one false difference. SciPy lacks it."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(corrected, 1)


def indistinct_groups(ranking: Ranking) -> list[tuple[float, float]]:
    """The longest spans of mean ranks that lie within the critical difference."""
    ranks = np.sort(ranking.mean_ranks.to_numpy())
    ends = np.searchsorted(ranks, ranks + ranking.critical_difference, side="right") - 1
    return [
        (ranks[start], ranks[end])
        for start, end in enumerate(ends)
        if end > start and (start == 0 or end > ends[start - 1])
    ]
