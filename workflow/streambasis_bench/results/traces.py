"""traces.csv: what the runs of the runs.csv beside it recorded part-way, so it can be borrowed."""

from pathlib import Path

import pandas as pd

from streambasis.analysis.io.csv_files import read_csv, write_csv
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.listing import Scoring
from streambasis_bench.running.records import read_arrays

TEXTS = ["experiment", "dataset", "method"]
OF_A_RUN = [*TEXTS, "corruption", "seed"]
OF_A_POINT = ["step", "seconds", "value"]
TRACED = ("recovery_convergence", "factorization_convergence")


def read_traces(results: Path, runs: pd.DataFrame) -> pd.DataFrame:
    """A row for each point of these runs, in their order and with their columns.

    A run that was made here has its points in its record, and a borrowed one in the committed file.
    """
    points = []
    for run in runs[~runs["borrowed"]].itertuples():
        arrays, names = read_arrays(results, run), [getattr(run, key) for key in OF_A_RUN]
        recorded = zip(*(arrays.get(f"trace_{part}", ()) for part in OF_A_POINT), strict=True)
        points += [(*names, *point) for point in recorded]
    if runs["borrowed"].any():
        committed = _beside(Path(str(Scoring.read(results / "plan.json").committed)))
        if committed.exists():  # Earlier versions kept no traces.
            borrowed = read_csv(committed, TEXTS).merge(runs.loc[runs["borrowed"], OF_A_RUN])
            points += borrowed[OF_A_RUN + OF_A_POINT].itertuples(index=False, name=None)
    traces = pd.DataFrame(points, columns=OF_A_RUN + OF_A_POINT)
    return runs.merge(traces.astype(runs.dtypes[OF_A_RUN]), on=OF_A_RUN)


def publish_traces(results: Path, runs_file: Path) -> None:
    """Write the traces of `results` beside `runs_file`, the copy of its runs.csv."""
    runs = read_runs(results)
    traced = runs[runs["experiment"].isin(TRACED) & (runs["status"] == "ok")]
    write_csv(read_traces(results, traced)[OF_A_RUN + OF_A_POINT], _beside(runs_file))


def _beside(runs_file: Path) -> Path:
    """traces.csv for runs.csv, and committed_traces.csv for the wheel's committed_runs.csv."""
    return runs_file.with_name(runs_file.name.replace("runs", "traces"))
