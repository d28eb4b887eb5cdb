"""The records of the catalogue. settings.schema.yaml explains each key."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass(frozen=True)
class Shape:
    """Of a collection, the largest size among its problems."""

    n_samples: int
    n_features: int
    n_classes: int
    n_problems: int = 1


@dataclass(frozen=True)
class FileEntry:
    urls: Sequence[str] = ()
    checksums: Sequence[str] = ()
    reported: str | None = None


@dataclass(frozen=True)
class Steps:
    """What is done to a source's rows, in this order, before they are stored."""

    log_counts: bool = False
    standardize: bool = False
    components: int | None = None
    family: str | None = None
    has_noise: bool = False


@dataclass(frozen=True)
class Entry:
    """A data set. It has exactly one of `path`, `files`, `bundled`, `generator` and `source`."""

    name: str
    path: str | None = None
    files: Mapping[str, FileEntry] = field(default_factory=dict)
    bundled: str | None = None
    generator: str | None = None
    source: str | None = None
    folder: str | None = None
    reader: str | None = None
    labels: str | None = None
    drop: Sequence[str] = ()
    matrix: str | None = None
    transpose: bool = False
    parameters: Mapping[str, Any] = field(default_factory=dict)
    shape: Sequence[int | None] = (None, None)
    classes: int | Sequence[int] | None = None
    fallback: str | None = None
    stand_in: str | None = None
    subsample: int | None = None
    log_counts: bool = False
    standardize: bool = False
    components: int | None = None
    experiments: Sequence[str] | None = None
    shown_as: str | None = None
    family: str | None = None
    part: str | None = None
    has_noise: bool = False
    keeps_order: bool = False
    keeps_gaps: bool = False

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        files = {name: FileEntry(**facts) for name, facts in fields.get("files", {}).items()}
        return cls(**{**fields, "files": files})

    @property
    def title(self) -> str:
        return self.shown_as or self.name

    @property
    def steps(self) -> Steps:
        reduction = self.log_counts, self.standardize, self.components
        return Steps(*reduction, self.family, self.has_noise)


@dataclass(frozen=True)
class Request:
    """The `sources` to try in order, and the `datasets` to make of the first that can be had."""

    sources: Sequence[Entry]
    datasets: Mapping[str, Steps]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1)  # Unsorted: the order of files matters.

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        steps = {name: Steps(**each) for name, each in fields["datasets"].items()}
        return cls([Entry.parse(entry) for entry in fields["sources"]], steps)
