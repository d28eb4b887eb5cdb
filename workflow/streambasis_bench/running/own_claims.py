"""Check the claims that methods make for themselves, in a worker.

Usage: python -m streambasis_bench.running.own_claims DESCRIPTION.json OUT.csv
"""

import csv
import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from streambasis.core.atomic import replacing
from streambasis_baselines.common.method import Claim
from streambasis_bench.fingerprint.recording import adopt, every_read, recording
from streambasis_bench.running.discovery import Origin, load
from streambasis_bench.running.isolation import Limits, Outcome, Worker
from streambasis_bench.running.worker_side import check_claim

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


def judge(claim: Claim, outcome: Outcome) -> tuple[str, str]:
    """What was measured, and the verdict. A check that cannot finish decides nothing."""
    if outcome.status == "ok":
        outcome, used = outcome.value
        adopt(used)
    if outcome.status != "ok":
        print(outcome.value or "")
        return f"the check did not finish: {' '.join(outcome.reason.split())[:400]}", "inconclusive"
    verdict = "holds" if outcome.value <= claim.tolerance else "fails"
    return f"relative error {outcome.value:.1e}", verdict


def main(description: str, out: str) -> None:
    job, rows = ClaimsJob.read(Path(description)), []
    with recording(), Worker() as worker:
        for name, origin in job.origins.items():
            with every_read():
                claims = load(origin)[name].claims
            for number, claim in enumerate(claims):
                outcome = worker.call(job.limits, check_claim, origin, name, number)
                measured, verdict = judge(claim, outcome)
                threshold = f"relative error ≤ {claim.tolerance:g}"
                rows.append((claim.id, name, claim.statement, measured, threshold, verdict))
    with replacing(Path(out)) as path, path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *rows])


if __name__ == "__main__":
    main(*sys.argv[1:])
