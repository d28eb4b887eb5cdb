"""A table for a user's paper: the best in bold, mean ranks beneath, and the tests behind them."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from streambasis_bench.tables.layout import grid, mean_and_spread, remarks
from streambasis_bench.tables.ranks import ALPHA, Ranking
from streambasis_bench.tables.repeats import TUNED
from streambasis_bench.tables.summary import with_best as with_best
from streambasis_bench.tables.writers import Bold


def arranged(cells: pd.DataFrame, orders: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """A cell for every row and method, in the given order; one that was never run is blank."""
    rows = cells[["dataset", "part"]].drop_duplicates()
    columns = cells[["method", "label", "metric"]].drop_duplicates("method")
    whole = rows.merge(columns, "cross").merge(
        cells.drop(columns=["label", "metric"]), "left", ["dataset", "part", "method"]
    )
    flags = ["no_better_than_largest", "other_machine", "float32", "approximate"]
    whole[flags] = whole[flags].eq(True)
    blank = dict.fromkeys(["verdict", "tuned_to", "row_scaling"], "")
    whole = whole.fillna(blank | {"status": "not run", "n_seeds": 0}).astype({"n_seeds": int})

    def place(names: pd.Series) -> pd.Series:
        fixed = names.str.removesuffix(TUNED)
        order = list(orders.get(str(names.name), fixed.unique()))
        return 2 * fixed.map(order.index) + (fixed != names)

    whole = whole.sort_values("method", key=place, kind="stable")
    return whole.sort_values("dataset", key=place, kind="stable")[cells.columns]


def body(cells: pd.DataFrame, ranking: Ranking | None, transpose: bool) -> pd.DataFrame:
    def text(cell: Any) -> str:
        lines = "\n".join([mean_and_spread(cell), *remarks(cell)])
        return Bold(lines) if cell.best else lines

    table = grid(cells, cells["metric"].iloc[0], text)
    rows = [list(table.columns), *table.to_numpy().tolist()]
    if ranking:
        ranks = {name: f"{rank:.2f}" for name, rank in ranking.mean_ranks.items()}
        least = min(ranks.values(), key=float)
        shown = (ranks.get(name, "") for name in cells["method"].unique())
        rows.append(["Mean rank", *(Bold(rank) if rank == least else rank for rank in shown)])
    if transpose:
        rows = [list(column) for column in zip(*rows, strict=True)]
        rows[0][0] = "Method"
    table = pd.DataFrame(rows[1:], columns=rows[0], dtype=object)
    table.attrs["footer_rows"] = int(bool(ranking) and not transpose)
    return table


def opening(cells: pd.DataFrame, ranking: Ranking | None) -> str:
    counts = cells["n_seeds"][cells["n_seeds"] > 0]
    seeds = " to ".join(map(str, sorted({counts.min(), counts.max()})))
    spread = f"Mean ± standard deviation over {seeds} seeds" if seeds != "1" else "One seed"
    among = " fixed setting" if cells["tuned_to"].astype(bool).any() else ""
    text = f"{spread}; the best{among} is in bold."
    if ranking and ranking.n_datasets < cells["dataset"].nunique():
        text += f" Ranks are over the {ranking.n_datasets} data set(s) that every method ran."
    return text


def pairs_text(pairs: pd.DataFrame, labels: Mapping[str, str]) -> pd.DataFrame:
    rows = [
        [
            labels[pair.method],
            labels[pair.against],
            f"{pair.wins} / {pair.ties} / {pair.losses}",
            f"{pair.p:.3g}",
            (Bold if pair.p_holm < ALPHA else str)(f"{pair.p_holm:.3g}"),
        ]
        for pair in pairs.itertuples()
    ]
    columns = ["Method", "Against", "Wins / ties / losses", "p", "Corrected p"]
    return pd.DataFrame(rows, columns=columns, dtype=object)


def pairs_table(ranking: Ranking, labels: Mapping[str, str]) -> tuple[pd.DataFrame, str]:
    """The paired tests as text, and the note that explains them."""
    rows = pairs_text(ranking.pairs, labels)
    note = (
        f"Wilcoxon's signed-rank test, two-sided, on the means of {ranking.n_datasets} data "
        f"set(s), with Holm's correction for {len(rows)} test(s); bold is under {ALPHA}."
    )
    # The smallest p that n data sets can give is 2/2ⁿ.
    if len(rows) * 2.0 ** (1 - ranking.n_datasets) >= ALPHA:
        note += " So few data sets cannot show a difference in so many tests, however large."
    if not pd.isna(ranking.friedman_p):
        note += f" Friedman's test that all methods are alike: p = {ranking.friedman_p:.3g}."
    return rows, note
