"""Read a runs.csv that a user names: the suite's, compare's, or one saved by a spreadsheet."""

import json
import re
from pathlib import Path

import pandas as pd

from streambasis.analysis.io import InputError, as_regular_file
from streambasis.analysis.io.csv_files import FORMULA
from streambasis.analysis.io.records import read_rows
from streambasis_bench.results.runs_file import with_later_columns
from streambasis_bench.tables.metrics import METRICS, SCORES

MOST_BYTES = 200_000_000  # The full suite writes about 2 MB.
TEXTS = ("experiment", "dataset", "requested", "method", "label", "status", "sequence", "point")
NUMBERS = (*METRICS, "seed", "n_clusters", "largest_share", "row_length")
STATUSES = ("ok", "skipped", "timeout", "out_of_memory", "error", "no_data")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-")


def read_saved_runs(path: Path) -> pd.DataFrame:
    """The runs, with every column of `TEXTS`. The index is each run's line in the file."""
    runs = _texts(path)
    for name in runs.columns.intersection(NUMBERS):
        runs[name] = _numbers(runs[name], path)
    for name in runs.columns.intersection(SCORES):
        _refuse(runs[name], runs[name].abs() > 1, path, "is no fraction; 85% is written 0.85")
    if "other_machine" in runs:
        runs["other_machine"] = runs["other_machine"].str.lower().isin(["true", "1"])
    if "commit" in runs:  # Ours, perhaps of an earlier version. Of others' nothing is assumed.
        runs = with_later_columns(runs)
    runs = runs.assign(**{name: "" for name in TEXTS if name not in runs})
    for name in ("dataset", "method"):
        _refuse(runs[name], runs[name] == "", path, "is empty")
    _refuse(runs["point"], ~runs["point"].map(_is_point), path, 'is not like {"lam": 0.1}')
    status = runs["status"].str.lower().replace("", "ok")
    _refuse(runs["status"], ~status.isin(STATUSES), path, f"is none of {', '.join(STATUSES)}")
    return runs.assign(
        status=status,
        label=runs["label"].where(runs["label"] != "", runs["method"]),
        requested=runs["requested"].where(runs["requested"] != "", runs["dataset"]),
    )


def _texts(path: Path) -> pd.DataFrame:
    try:
        with as_regular_file(path) as file:
            if file.stat().st_size > MOST_BYTES:
                raise InputError(f"over {MOST_BYTES // 10**6} MB is too large for a table of runs")
            rows = read_rows(file)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8") from None
    except InputError as error:
        raise InputError(f"{path}: ", *error.parts) from None
    header_line, names = _header(rows, path)
    # Files joined end to end repeat their header.
    rows = {line: row for line, row in rows.items() if line > header_line and _names(row) != names}
    if not rows:
        raise InputError(f"{path} holds no runs")
    width = max(place for place, name in enumerate(names) if name) + 1
    for line, row in rows.items():
        if len(row) < width or "".join(row[len(names) :]):
            raise InputError(f"{path}, line {line}: {len(row)} field(s) under {len(names)} names")
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"{path} has two columns named {twice[0]!r}")
    defused = re.compile("^'" + FORMULA)
    cells = [[defused.sub("", cell) for cell in row[:width]] for row in rows.values()]
    return pd.DataFrame(cells, list(rows), names[:width]).drop(columns="", errors="ignore")


def _header(rows: dict[int, list[str]], path: Path) -> tuple[int, list[str]]:
    """The line and the names of the first row that holds the two key columns."""
    for line, row in rows.items():
        if {"dataset", "method"} <= set(names := _names(row)):
            if {"metric", "mean"} <= set(names):
                raise InputError(f"{path} is a finished table; name the runs.csv behind it")
            return line, names
    raise InputError(f"{path} has no header with the columns dataset and method; is it a runs.csv?")


def _names(row: list[str]) -> list[str]:
    return ["_".join(name.lower().split()) for name in row]


def _numbers(texts: pd.Series, path: Path) -> pd.Series:
    given = texts.where(~texts.str.lower().isin(MISSING), "")
    commas = given.str.contains(",")
    # A column in which every comma could also group thousands is not guessed at.
    if commas.any() and given[commas].str.fullmatch(r"[1-9]\d{0,2},\d{3}").all():
        _refuse(texts, commas, path, "may have a decimal comma or group thousands; use a point")
    if not given.str.contains(".", regex=False).any():
        given = given.str.replace(",", ".")
    numbers = pd.to_numeric(given.str.replace("−", "-"), errors="coerce").astype(float)
    _refuse(texts, ~(numbers.abs() < float("inf")) & (given != ""), path, "is not a number")
    return numbers


def _is_point(text: str) -> bool:
    try:
        return not text or isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _refuse(column: pd.Series, wrong: pd.Series, path: Path, fault: str) -> None:
    if wrong.any():
        line = wrong.idxmax()
        raise InputError(f"{path}, line {line}: {column.name} {str(column[line])[:40]!r} {fault}")
