"""Copy a run's tables and figures to the top-level folders, unless something would be lost.

Usage: python -m streambasis_bench.results.copy_out RESULTS FILE...
"""

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from streambasis.core.atomic import replacing, write_text
from streambasis_bench.results.products import PRODUCTS
from streambasis_bench.results.runs_file import committed_name, read_runs
from streambasis_bench.results.traces import publish_traces
from streambasis_bench.running.listing import Scoring

TABLES = Path("paper_tables")
FOLDERS = ("paper_tables", "figures")


def objection(results: Path, scoring: Scoring) -> str | None:
    if scoring.filters and not scoring.update:
        filters = " and ".join(scoring.filters)
        return f"the run was filtered by {filters} (update=true brings it in all the same)"
    if scoring.has_own_settings and not scoring.update:
        return "the run had settings of its own (update=true brings it in all the same)"
    committed = TABLES / committed_name(scoring.series)
    if not committed.exists():
        return None
    before, now = _successes(read_runs(committed)), _successes(read_runs(results))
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
        f"(delete {committed} to replace them all the same)"
    )


def _successes(runs: pd.DataFrame) -> dict[tuple[str, ...], int]:
    keys = ["experiment", "requested", "dataset", "method"]
    done = runs[(runs["status"] == "ok") & (runs["point"] == "")]
    return done.groupby(keys, sort=False).size().to_dict()


def _incomplete(results: Path, scoring: Scoring) -> set[str]:
    """The figures and tables that need a borrowed run's atoms, or a measurement not made."""
    runs = read_runs(results)
    names = set(runs["experiment"][runs["borrowed"]]) & set(scoring.need_records)
    for stem, product in PRODUCTS.items():
        if not all((results / "claims" / f"{name}.csv").exists() for name in product.measured):
            names.add(Path(stem).name)
    return names


def publish(results: Path, files: Iterable[Path]) -> str:
    """Return a sentence on what was done."""
    scoring = Scoring.read(results / "plan.json")
    if reason := objection(results, scoring):
        return f"paper_tables/ and figures/ are left as they were, because {reason}."
    targets = {file: Path(*file.parts[-2:]) for file in files if file.parent.name in FOLDERS}
    left = _incomplete(results, scoring) & {file.stem for file in targets}
    copies = {source: target for source, target in targets.items() if source.stem not in left}
    committed = TABLES / committed_name(scoring.series)
    if not scoring.series:
        publish_traces(results, committed)
    for source, target in (copies | {results / "runs.csv": committed}).items():
        with replacing(target) as partial:
            shutil.copyfile(source, partial)
    done = "The tables were copied to paper_tables/."
    if any(file.parts[0] == "figures" for file in copies.values()):
        done = "The tables and figures were copied to paper_tables/ and figures/."
    rest = f" Left as they were, since their runs were not made here: {', '.join(sorted(left))}."
    return done + (rest if left else "")


def main(folder: str, *files: str) -> None:
    write_text(Path(folder, "published.txt"), publish(Path(folder), map(Path, files)) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
