"""The committed runs that may stand beside a filtered run's own."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.running.listing import Scoring
from streambasis_bench.running.machine import machine_facts


def borrow(
    scoring: Scoring, made_here: Collection[tuple[str, str, str]]
) -> tuple[list[dict[str, Any]], list[str]]:
    """The rows of an equal protocol, and a sentence for each place where they differ."""
    if not scoring.committed:
        return [], []
    wanted = {(each.experiment, each.requested): each for each in scoring.borrowable}
    cpu, rows, declined = machine_facts()["cpu"], [], {}
    for row in read_runs(Path(scoring.committed)).to_dict("records"):
        experiment, requested, method = cell = row["experiment"], row["requested"], row["method"]
        terms = wanted.get((experiment, requested))
        if terms is None or method in terms.run_here or cell in made_here:
            continue
        if not (row["protocol"] == terms.protocol if row["protocol"] else terms.is_default):
            declined[f"{requested} in {experiment}"] = "the experiment's settings or data differ"
        elif row["own_settings"] != terms.own_settings.get(method, ""):
            declined[f"{method} on {requested} in {experiment}"] = "its method_settings differ"
        else:
            row["protocol"] = terms.protocol
            is_elsewhere = row["cpu"] not in (cpu, "") and row["status"] == "ok"
            rows.append(row | {"record": "", "borrowed": True, "other_machine": is_elsewhere})
    notes = [f"The committed runs of {what} are left out: {why}." for what, why in declined.items()]
    return rows, notes
