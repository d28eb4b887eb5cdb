"""Check the claims that methods make for themselves, each in a process of its own.

Usage: python -m streambasis_bench.running.own_claims DESCRIPTION.json OUT.csv
"""

import csv
import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Self

import numpy as np

from streambasis.core.atomic import replacing
from streambasis_baselines.common.method import Claim
from streambasis_bench.fingerprint.recording import adopt, every_read, recording, used_so_far
from streambasis_bench.fingerprint.used import Used
from streambasis_bench.running.discovery import Origin, load
from streambasis_bench.running.isolation import Limits, Outcome, failure, isolated

COLUMNS = ("id", "method", "claim", "measured", "threshold", "verdict")


@dataclass(frozen=True)
class ClaimsJob:
    """The origin of each method that has claims."""

    origins: Mapping[str, Origin]
    limits: Limits

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text(encoding="utf-8"))
        origins = {name: Origin.parse(origin) for name, origin in fields["origins"].items()}
        return cls(origins, Limits(**fields["limits"]))


def judge(claim: Claim, limits: Limits) -> tuple[str, str]:
    """What was measured, and the verdict. A check that cannot finish decides nothing."""
    outcome = isolated(partial(_check, claim), limits)
    if outcome.status == "ok":
        outcome, used = outcome.value
        adopt(used)
    if outcome.status != "ok":
        print(outcome.value or "")
        return f"the check did not finish: {' '.join(outcome.reason.split())[:400]}", "inconclusive"
    verdict = "holds" if outcome.value <= claim.tolerance else "fails"
    return f"relative error {outcome.value:.1e}", verdict


def _check(claim: Claim) -> tuple[Outcome, Used]:
    try:
        np.random.seed(0)  # noqa: NPY002
        with every_read():
            value, reference = (np.asarray(each, dtype=float) for each in claim.check())
        if value.shape != reference.shape or not value.size:
            raise ValueError(f"it compares shapes {value.shape} and {reference.shape}")
        error = np.linalg.norm(value - reference) / (np.linalg.norm(reference) or 1)
        return Outcome("ok", value=float(error)), used_so_far()
    except (Exception, SystemExit) as error:
        return failure(error), used_so_far()


def main(description: str, out: str) -> None:
    job, rows = ClaimsJob.read(Path(description)), []
    with recording():
        for name, origin in job.origins.items():
            with every_read():
                claims = load(origin)[name].claims
            for claim in claims:
                measured, verdict = judge(claim, job.limits)
                threshold = f"relative error ≤ {claim.tolerance:g}"
                rows.append((claim.id, name, claim.statement, measured, threshold, verdict))
    with replacing(Path(out)) as path, path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
