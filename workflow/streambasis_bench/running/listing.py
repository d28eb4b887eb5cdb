"""What passes from the jobs and the plan to the scoring."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from streambasis.core.atomic import write_text

EARLIER = "earlier.json"  # In the results: every run that has been scored there and not replaced.


@dataclass(frozen=True)
class Listed:
    """A run with its `record`, or with the `status` and `reason` of having none.

    `requested` is the data set that was asked for, where `dataset` may be its stand-in.
    `columns` are further columns of runs.csv, and `made` is a hash of the record.
    """

    experiment: str
    requested: str
    method: str
    code: str
    protocol: str
    own_settings: str
    columns: dict[str, Any]
    data_status: str | None = None
    record: str = ""
    made: str = ""
    status: str = ""
    reason: str = ""

    @property
    def cell(self) -> tuple[str, str, str]:
        return self.experiment, self.requested, self.method


def read_listing(path: Path) -> list[Listed]:
    return [Listed(**row) for row in json.loads(path.read_text(encoding="utf-8"))]


def write_listing(path: Path, rows: Iterable[Listed]) -> None:
    write_text(path, json.dumps([asdict(row) for row in rows]))


def settings_text(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, sort_keys=True, ensure_ascii=False) if settings else ""


@dataclass(frozen=True)
class Borrowable:
    """The protocol that committed runs of an experiment and data set must have.

    The panel's runs of version 0.1.0 have none, and serve where the panel `is_default`.
    `own_settings` are by method. The methods `run_here` are not borrowed.
    """

    experiment: str
    requested: str
    protocol: str
    is_default: bool
    own_settings: Mapping[str, str]
    run_here: Sequence[str]


@dataclass(frozen=True)
class Scoring:
    """The scoring's description, which stays with the results as plan.json."""

    series: str = ""
    listings: Sequence[str] = ()
    expects_runs: bool = True
    statuses: Sequence[str] = ()
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()
    filters: Mapping[str, Sequence[str]] = field(default_factory=dict)
    update: bool = False
    has_own_settings: bool = False
    own_methods: Sequence[str] = ()
    rivals: Sequence[str] = ()
    column_order: Sequence[str] = ()
    row_order: Mapping[str, Sequence[str]] = field(default_factory=dict)
    need_records: Sequence[str] = ()
    kept: Sequence[Listed] = ()
    set_aside: Sequence[Listed] = ()
    committed: str | None = None
    committed_digest: str | None = None
    borrowable: Sequence[Borrowable] = ()

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text(encoding="utf-8"))
        for name, kind in (("kept", Listed), ("set_aside", Listed), ("borrowable", Borrowable)):
            fields[name] = [kind(**each) for each in fields.get(name, ())]
        return cls(**fields)
