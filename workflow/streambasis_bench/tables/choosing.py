"""Pick the runs that a user's table shows, in the order that the user gave."""

import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

import pandas as pd

from streambasis.analysis.io import InputError
from streambasis.analysis.io.data import listing
from streambasis_bench.results.products import TABLES
from streambasis_bench.tables.names import dataset_name


def name_of_file(file: str) -> str:
    """A data set's name as the suite would have it: wdbc for wdbc.csv.gz, and v1.2 for v1.2.csv."""
    return re.sub(r"(?i)(?<=.)(\.[a-z]\w{0,7})(\.(gz|bz2|xz))?$", "", file, count=1)


def resolve(flag: str, typed: Iterable[str], known: Mapping[str, str]) -> list[str]:
    """The ids that were typed, apart or with commas. `known` gives each id's readable name.

    That name is accepted too, and letter case counts only to tell two apart.
    """
    spellings = {name.casefold(): key for key, name in known.items()}
    spellings |= {key.casefold(): key for key in known} | {key: key for key in known}

    def find(name: str) -> str | None:
        as_file = name_of_file(name) if flag == "--datasets" else name
        return spellings.get(name) or spellings.get(name.casefold()) or spellings.get(as_file)

    names = [part.strip() for text in typed for part in ([text] if find(text) else text.split(","))]
    found = []
    for name in filter(None, names):
        if (key := find(name)) is None:
            near = get_close_matches(name.casefold(), spellings, n=1)
            hint = f"Did you mean {spellings[near[0]]!r}? " if near else ""
            raise InputError(f"{flag}: no {name!r}. {hint}There are {listing(known, 40)}")
        found.append(key)
    if not found:
        raise InputError(f"{flag} names nothing")
    return list(dict.fromkeys(found))


def choose(
    runs: pd.DataFrame, methods: Sequence[str] | None, datasets: Sequence[str] | None
) -> tuple[pd.DataFrame, dict[str, list[str]]]:
    """The runs, each cell's from one experiment, and the ids given for method and dataset."""
    known = {
        "method": dict(zip(runs["method"], runs["label"], strict=True)),
        "dataset": {name: dataset_name(name) for name in runs["dataset"].unique()},
    }
    orders = {
        key: resolve(f"--{key}s", typed, known[key])
        for key, typed in (("method", methods), ("dataset", datasets))
        if typed
    }
    for key, order in orders.items():
        runs = runs[runs[key].isin(order)]
    for key, order in orders.items():
        if absent := [name for name in order if name not in set(runs[key])]:
            other = "data sets" if key == "method" else "methods"
            raise InputError(f"--{key}s: {listing(absent)} has no runs with the chosen {other}")
    return _one_experiment_a_cell(runs, whole_experiment=not methods), orders


def _one_experiment_a_cell(runs: pd.DataFrame, whole_experiment: bool) -> pd.DataFrame:
    """Experiments differ in protocol, so their runs are never averaged.

    Where a cell is in several, the experiment that holds the most cells supplies it.
    """
    cells = runs.drop_duplicates(["experiment", "dataset", "method"])
    if not cells.duplicated(["dataset", "method"]).any():
        return runs
    finished = runs[runs["status"] == "ok"].drop_duplicates(["experiment", "dataset", "method"])
    sizes, listed = finished["experiment"].value_counts(), [*TABLES, *cells["experiment"].unique()]
    ranked = sorted(cells["experiment"].unique(), key=lambda e: (-sizes.get(e, 0), listed.index(e)))
    place = runs["experiment"].map(ranked.index)
    if whole_experiment:
        return runs[place == 0]
    return runs[place == place.groupby([runs["dataset"], runs["method"]]).transform("min")]
