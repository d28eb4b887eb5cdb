"""`streambasis table`: a table for a paper, with ranks and tests, from stored runs."""

from argparse import Namespace
from pathlib import Path

import pandas as pd

from streambasis.analysis.io import InputError
from streambasis.analysis.io.csv_files import write_csv
from streambasis.cli.terminal import say
from streambasis_bench.figures.captions import CAPTIONS
from streambasis_bench.figures.critical_difference import critical_difference
from streambasis_bench.figures.style import paper_style, save
from streambasis_bench.results.products import TABLES, title_of
from streambasis_bench.tables import own_table
from streambasis_bench.tables.choosing import choose, resolve
from streambasis_bench.tables.layout import legend
from streambasis_bench.tables.metrics import ERRORS, METRICS
from streambasis_bench.tables.ranks import Ranking, rank
from streambasis_bench.tables.repeats import CELL, split_problems, with_defaults, with_parts
from streambasis_bench.tables.saved_runs import read_saved_runs
from streambasis_bench.tables.summary import means_by_row, summarise
from streambasis_bench.tables.writers import markdown, write_latex, write_markdown

SUFFIXES = (".tex", ".md", ".csv")
MOST_METHODS = 60  # Every two are tested, and no page holds more.


def run(settings: Namespace) -> int:
    _check_out(settings)
    runs = _of_experiments(pd.concat(map(_read, settings.runs), ignore_index=True), settings)
    runs, orders = choose(runs, settings.methods, settings.datasets)
    if settings.per_problem:
        if (runs["sequence"] == "").all():
            raise InputError("--per-problem needs the runs of a collection, such as Hopkins155")
        runs, orders = split_problems(runs), {k: v for k, v in orders.items() if k != "dataset"}
    _check_runs(runs)
    metric = _metric(runs, settings.metric)
    cells = summarise(runs, [metric])
    if lacking := [name for name in orders.get("method", ()) if name not in set(cells["method"])]:
        raise InputError(f"{lacking[0]!r} has no {metric}: it gives no representation")
    if cells["mean"].isna().all():
        raise InputError(f"none of the chosen runs ended with a value of {metric}")
    cells = own_table.with_best(own_table.arranged(cells, orders), metric)
    if used := [name for name in runs["experiment"].unique() if name]:
        say(f"From the experiment(s) {', '.join(used)}; --experiment chooses.")
    if cells["row_scaling"].replace("", None).nunique() > 1:
        say(
            "Warning: these runs scaled their samples in different ways; the table's note says how."
        )
    ranking = _ranking(cells, metric, settings.against)
    _write(cells, ranking, settings.caption or METRICS[metric].title, settings)
    return 0


def _read(path: Path) -> pd.DataFrame:
    """With the same columns from every file."""
    return with_defaults(read_saved_runs(path))


def _beside(out: Path, ending: str) -> Path:
    return out.with_name(out.stem + ending)


def _check_out(settings: Namespace) -> None:
    if not (out := settings.out):
        return
    if out.suffix.lower() not in SUFFIXES:
        raise InputError(f"--out must end in {', '.join(SUFFIXES)}, which {out.name!r} does not")
    for path in filter(Path.exists, [out, _beside(out, f"-tests{out.suffix}")]):
        if any(source.exists() and path.samefile(source) for source in settings.runs):
            raise InputError(f"{path} is an input and would be overwritten; choose another --out")


def _of_experiments(runs: pd.DataFrame, settings: Namespace) -> pd.DataFrame:
    """Those named; otherwise all but the ones that exist for a figure."""
    names = [name for name in runs["experiment"].unique() if name]
    if settings.experiment:
        known = {name: title_of(name) for name in names}
        return runs[runs["experiment"].isin(resolve("--experiment", settings.experiment, known))]
    of_tables = runs[~runs["experiment"].isin(CAPTIONS.keys() - TABLES.keys())]
    return of_tables if len(of_tables) else runs


def _check_runs(runs: pd.DataFrame) -> None:
    if (count := runs["method"].nunique()) > MOST_METHODS:
        raise InputError(f"{count:,} methods are over {MOST_METHODS}; choose some with --methods")
    parted = with_parts(runs)
    twice = parted[parted.duplicated([*CELL, "point", "sequence", "seed"])]
    if len(twice):
        run = twice.iloc[0]
        raise InputError(
            f"{run['method']} on {run['dataset']} has seed {run['seed']:g} more than once, with "
            "nothing to tell the runs apart; drop one, or give it another name"
        )


def _one(flag: str, typed: str, known: dict[str, str]) -> str:
    name, *more = resolve(flag, [typed], known)
    if more:
        raise InputError(f"{flag} takes one name")
    return name


def _metric(runs: pd.DataFrame, typed: str) -> str:
    known = {name: kind.title for name, kind in METRICS.items()}
    metric = _one("--metric", typed, known)
    if runs["accuracy" if metric in ERRORS else metric].isna().all():
        there = ", ".join(name for name in METRICS if runs[name].notna().any()) or "no metric"
        raise InputError(f"the chosen runs have no {metric}; they have {there}")
    return metric


def _ranking(cells: pd.DataFrame, metric: str, against: str | None) -> Ranking | None:
    means = means_by_row(cells, metric)
    means = means[[name for name in cells["method"].unique() if name in means]].dropna()
    if cells["part"].astype(bool).any():
        say("No ranks or tests: the points of a sweep are not independent data sets.")
    elif means.empty or means.shape[1] < 2:
        say("No ranks or tests: they need two methods, and a data set that every method ran.")
    else:
        labels = {c.method: c.label for c in cells.itertuples() if c.method in means}
        against = against and _one("--against", against, labels)
        return rank(METRICS[metric].printed(means), METRICS[metric].lower_is_better, against)
    return None


def _write(cells: pd.DataFrame, ranking: Ranking | None, caption: str, settings: Namespace) -> None:
    out, label = settings.out, settings.label
    labels = dict(zip(cells["method"], cells["label"], strict=True))
    ranks = cells["method"].map(ranking.mean_ranks if ranking else {})
    table = own_table.body(cells, ranking, settings.transpose)
    note = legend(cells, own_table.opening(cells, ranking))
    # Each is a file's ending, its caption, its text, its note, and its numbers.
    parts = [("", caption, table, note, cells.assign(mean_rank=ranks))]
    if ranking:
        title = f"Paired tests: {METRICS[cells['metric'].iloc[0]].title}"
        parts.append(("-tests", title, *own_table.pairs_table(ranking, labels), ranking.pairs))
    if out is None:
        print("\n".join(markdown({title: text}, note) for _, title, text, note, _ in parts), end="")
        return

    written = []
    for ending, title, text, note, numbers in parts:
        written.append(path := _beside(out, ending + out.suffix))
        if out.suffix.lower() == ".tex":
            write_latex({title: text}, path, note, label and label + ending)
        elif out.suffix.lower() == ".md":
            write_markdown({title: text}, path, note)
        else:
            write_csv(numbers, path)
    if ranking:
        with paper_style():
            save(critical_difference(ranking, labels), _beside(out, "-ranks"))
        written += [_beside(out, "-ranks.pdf"), _beside(out, "-ranks.png")]
    say(f"Wrote {', '.join(map(str, written))}.")
