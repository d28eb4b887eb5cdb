"""Sentences on what is missing from a run, and on what its methods warned of."""

from collections.abc import Sequence

import pandas as pd

from streambasis_bench.running.records import FAILURES
from streambasis_bench.running.scoring import Row


def gaps(runs: pd.DataFrame) -> list[str]:
    """A sentence for each cell that lacks runs. Sizes past `max_samples` are not expected."""
    lacking = runs[runs["status"].isin([*FAILURES, "skipped"]) & runs["record"].astype(bool)]
    lacking = lacking.dropna(subset="record")
    keys = ["experiment", "dataset", "method", "status"]
    sentences = [
        f"{method} on {dataset} in {experiment}: {len(rows)} × {status} ({rows['reason'].iloc[0]})."
        for (experiment, dataset, method, status), rows in lacking.groupby(keys, sort=False)
    ]
    if lacking["status"].isin(FAILURES).any():
        sentences.append("Add retry=true to --config to try the failed runs again.")
    absent = runs["dataset"][runs["status"] == "no_data"].unique()
    return [*(f"The cells of {dataset} read no_data." for dataset in absent), *sentences]


def warned(runs: pd.DataFrame) -> list[str]:
    """A sentence for each cell in which a method warned, as it does when it has not converged."""
    noisy = runs[runs["warnings"].notna() & runs["warnings"].astype(bool)]
    return [
        f"{method} on {dataset} in {experiment} warned in {len(rows)} run(s): {rows.iloc[0]}"
        for (experiment, dataset, method), rows in noisy.groupby(
            ["experiment", "dataset", "method"], sort=False
        )["warnings"]
    ]


def without_rivals(own: Sequence[Row], borrowed: Sequence[Row]) -> list[str]:
    """A sentence for each data set that was had here, while the committed runs used a stand-in."""
    ran = {row["requested"]: row["dataset"] for row in own if row["status"] == "ok"}
    committed = {row["requested"]: row["dataset"] for row in borrowed}
    return [
        f"No rival stands beside these runs on {ran[name]}, since the committed ones are on "
        f"{committed[name]}. To run the rivals there, repeat the command with datasets={name} in "
        "place of methods=."
        for name in ran
        if committed.get(name, ran[name]) != ran[name]
    ]
