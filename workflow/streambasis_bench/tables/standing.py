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

    merits = sign * others.dropna(how="all")
    sentences = [f"{opening}."]
    if merits.empty:
        sentences.append("No other method has a result to set beside it.")
    else:
        # A difference that the table does not show is a tie.
        behind = (merits.max(axis=1) - sign * ours).dropna().sort_values(ascending=False)
        behind = behind[[float(text(abs(gap))) > 0 and gap > 0 for gap in behind]]
        losses = ", ".join(
            f"{row_name(*row)} (by {text(gap)} to {labels[merits.loc[row].idxmax()]})"
            for row, gap in behind.items()
        )
        best = f"It is the best or tied on {len(merits) - len(behind)} of {len(merits)}"
        sentences.append(f"{best}, and loses on {losses}." if losses else f"{best}.")
    failed = own[(own["status"] != "ok")]
    if len(failed):
        cases = (f"{row_name(c.dataset, c.part)} ({c.status})" for c in failed.itertuples())
        sentences.append(f"Runs are missing on {', '.join(cases)}.")
    return " ".join(sentences)
