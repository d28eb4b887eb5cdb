"""Where one method stands in a table, in a sentence that names every loss."""

import pandas as pd

from streambasis_bench.tables.layout import row_name
from streambasis_bench.tables.metrics import METRICS
from streambasis_bench.tables.summary import means_by_row

NAMED_RIVALS = 3


def standing(cells: pd.DataFrame, method: str, metric: str = "accuracy") -> str:
    """Empty if the method is not in the table. Only fixed settings are compared."""
    own = cells[(cells["method"] == method) & (cells["metric"] == metric)]
    if own.empty:
        return ""
    labels = dict(zip(cells["method"], cells["label"], strict=True))
    means = means_by_row(cells, metric)
    if method not in means:
        return f"{labels[method]} has no finished run ({', '.join(own['status'].unique())})."
    text, sign = METRICS[metric].text, -1 if METRICS[metric].lower_is_better else 1
    ran = means.dropna(subset=method)
    ours, others = ran[method], ran.drop(columns=method)
    names = [row_name(*row) for row in ran.index]

    title = METRICS[metric].title.removesuffix(" (%)").lower()
    if len(ran) == 1:
        opening = f"{labels[method]}'s {title} on {names[0]} is {text(ours.iloc[0])}%"
    else:
        kind = "rows" if ran.index.get_level_values("part").astype(bool).any() else "data sets"
        opening = f"{labels[method]}'s {title} averages {text(ours.mean())}% on {len(ran)} {kind}"
    complete = others.dropna(axis=1).mean().sort_values(ascending=sign < 0)[:NAMED_RIVALS]
    if len(complete):
        rivals = (f"{text(mean)} for {labels[name]}" for name, mean in complete.items())
        opening += f", against {', '.join(rivals)}"

    merits = sign * METRICS[metric].printed(others.dropna(how="all"))
    sentences = [f"{opening}."]
    if merits.empty:
        sentences.append("No other method has a result to set beside it.")
    else:
        behind = (merits.max(axis=1) - sign * METRICS[metric].printed(ours)).dropna()
        behind = behind[behind > 0].sort_values(ascending=False)
        losses = ", ".join(
            f"{row_name(*row)} (by {text(gap)} to {labels[merits.loc[row].idxmax()]})"
            for row, gap in behind.items()
        )
        best = f"It is the best or tied on {len(merits) - len(behind)} of {len(merits)}"
        sentences.append(f"{best}, and loses on {losses}." if losses else f"{best}.")
        if alone := [row_name(*row) for row in ran.index.difference(merits.index)]:
            sentences.append(f"That leaves out {', '.join(alone)}, where no other method ran.")
    failed = own[(own["status"] != "ok")]
    if len(failed):
        cases = (f"{row_name(c.dataset, c.part)} ({c.status})" for c in failed.itertuples())
        sentences.append(f"Runs are missing on {', '.join(cases)}.")
    return " ".join(sentences)
