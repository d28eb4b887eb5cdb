"""What one scale's jobs have stored, as claims and figures read it."""

from functools import cached_property
from pathlib import Path

import pandas as pd

from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.results.traces import read_traces
from streambasis_bench.running.listing import Scoring


class Evidence:
    """Only the runs that ended well; any experiment may have none.

    `runs` are those at each method's fixed setting, and `points` those on its own grid.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def _finished(self) -> pd.DataFrame:
        """Read on demand, since the theorems' figures need no runs.csv."""
        return read_runs(self.folder).query("status == 'ok'")

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self._finished.query("point == ''")

    @cached_property
    def points(self) -> pd.DataFrame:
        return self._finished.query("point != ''")

    @property
    def own_methods(self) -> list[str]:
        """Those that come from `method_files` and `clusterers`."""
        plan = self.folder / "plan.json"
        return list(Scoring.read(plan).own_methods) if plan.exists() else []

    def of(self, *experiments: str) -> pd.DataFrame:
        return self.runs[self.runs["experiment"].isin(experiments)]

    def first_seed(self, experiment: str) -> pd.DataFrame:
        """The runs of the lowest seed whose arrays are at hand."""
        runs = self.of(experiment).query("record != ''")
        return runs[runs["seed"] == runs["seed"].min()]

    def traces(self, experiment: str) -> pd.DataFrame:
        """A row for each point that a run's callback recorded, borrowed runs included."""
        return read_traces(self.folder, self.of(experiment))

    def measured(self, name: str) -> pd.DataFrame:
        """A file of `claims/`; empty if a filtered run left its job out."""
        path = self.folder / "claims" / f"{name}.csv"
        return pd.read_csv(path) if path.exists() else pd.DataFrame()
