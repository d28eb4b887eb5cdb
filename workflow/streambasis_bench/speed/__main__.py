"""Run the benchmarks, and write results/speed/speed.md. Keep the machine idle meanwhile."""

import argparse
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.prepare import prepare
from streambasis_bench.datasets.samples import Recipe, draw
from streambasis_bench.datasets.store import Status
from streambasis_bench.running.machine import machine_facts
from streambasis_bench.speed import mini_batches, neighbor_cut, online, scale, single_cell
from streambasis_bench.speed.measure import Data, Row
from streambasis_bench.tables.writers import write_markdown

RESULTS = Path("results/speed")
PARTS = (neighbor_cut, online, mini_batches, scale, single_cell)
BENCHMARKS = {each.__name__: each for part in PARTS for each in part.BENCHMARKS}


def _data(mirror: str | None) -> Data:
    catalog = Catalog.parse(default_entries())

    @cache
    def status(source: str) -> Status:
        return prepare(catalog.request(source), mirror)

    def data(name: str) -> tuple[np.ndarray, np.ndarray]:
        found = status(catalog.source_of(name))
        if not (stored := found.datasets.get(name)):
            raise SystemExit(found.notes[0])
        size = catalog[name].subsample
        samples = draw(Recipe(stored.folder, size, row_length=1), 0)
        return samples.X, samples.y

    return data


def _cells(row: Row) -> dict[str, str]:
    return {
        "What": row.what,
        "Against": row.against,
        "Ours": f"{row.ours:.4g} {row.unit}",
        "Theirs": f"{row.theirs:.4g} {row.unit}",
        "Reached": row.lead,
        "Our precision": row.precision[0],
        "Their precision": row.precision[1],
        "Our quality": row.quality[0],
        "Their quality": row.quality[1],
        "Note": row.note,
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m streambasis_bench.speed", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(BENCHMARKS)}; default: all")
    parser.add_argument("--mirror", help="a folder or an address that replaces the publishers")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    data = _data(arguments.mirror)
    for name in arguments.names or BENCHMARKS:
        rows = []
        for row in BENCHMARKS[name](data):
            rows.append(_cells(row))
            print(*rows[-1].values(), sep=" | ", flush=True)
        write_csv(pd.DataFrame(rows), RESULTS / f"{name}.csv")
    done = [path for name in BENCHMARKS if (path := RESULTS / f"{name}.csv").exists()]
    table = pd.concat(pd.read_csv(path, dtype=str, keep_default_na=False) for path in done).fillna(
        ""
    )
    write_markdown({"Speed": table}, RESULTS / "speed.md", "; ".join(machine_facts().values()))


if __name__ == "__main__":
    main()
