"""Copy a full run's tables and figures to the top-level folders, unless something would be lost.

Usage: python -m streambasis_bench.results.copy_out RESULTS FILE...
"""

import json
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from streambasis.core.atomic import replacing, write_text
from streambasis_bench.results.runs_file import read_runs

TABLES = Path("paper_tables")
FOLDERS = ("paper_tables", "figures")


def objection(results: Path) -> str | None:
    if filters := json.loads((results / "plan.json").read_text(encoding="utf-8"))["filters"]:
        return f"the run was filtered by {' and '.join(filters)}"
    if not (TABLES / "runs.csv").exists():
        return None
    before, now = _successes(read_runs(TABLES)), _successes(read_runs(results))
    lost = [
        f"{method} on {dataset} in {experiment}"
        for (experiment, requested, dataset, method), count in before.items()
        # The real data may take a stand-in's place, but not the other way round.
        if not any(
            now.get((experiment, requested, name, method), 0) >= count
            or (name != dataset and (experiment, requested, name, method) in now)
            for name in (dataset, requested)
        )
    ]
    if not lost:
        return None
    return (
        f"{len(lost)} of the cells there would lose runs, such as {lost[0]} "
        f"(delete {TABLES / 'runs.csv'} to replace them all the same)"
    )


def _successes(runs: pd.DataFrame) -> dict[tuple[str, ...], int]:
    keys = ["experiment", "requested", "dataset", "method"]
    return runs[runs["status"] == "ok"].groupby(keys, sort=False).size().to_dict()


def publish(results: Path, files: Iterable[Path]) -> str:
    """Return a sentence on what was done."""
    if reason := objection(results):
        return f"paper_tables/ and figures/ are left as they were, because {reason}."
    inside = (file.relative_to(results) for file in files)
    copies = {results / file: file for file in inside if file.parts[0] in FOLDERS}
    for source, target in {**copies, results / "runs.csv": TABLES / "runs.csv"}.items():
        with replacing(target) as partial:
            shutil.copyfile(source, partial)
    return "The tables and figures were copied to paper_tables/ and figures/."


def main(folder: str, *files: str) -> None:
    write_text(Path(folder, "published.txt"), publish(Path(folder), map(Path, files)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
