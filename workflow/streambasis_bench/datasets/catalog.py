"""Every data set by name, and the source that each is made from."""

import csv
import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import yaml

from streambasis_bench.datasets.entries import Entry, Request, Shape, Steps
from streambasis_bench.datasets.panel_sets import panel_entries

HERE = Path(__file__).parent
KINDS = ("path", "files", "bundled", "generator", "source")
HOPKINS = (
    "https://raw.githubusercontent.com/ChristosXeno/Evaluation-of-Geometric-Motion-Segmentation-"
    "Methods/83c60f4c3edf81ded709228ac2a6ed38a414b71d/Thesis%20Datasets/Hopkins155"
)


class CatalogError(ValueError):
    pass


def default_entries() -> dict[str, Any]:
    """catalog.yaml as it would be written in the settings, with what the CSV files add to it."""
    entries = yaml.load((HERE / "catalog.yaml").read_text(encoding="utf-8"), yaml.CSafeLoader)
    lines = (HERE / "hopkins155.csv").read_text(encoding="utf-8").splitlines()
    entries["hopkins155"]["files"] = {
        f"{name}_truth.mat": {
            "urls": [f"{HOPKINS}/{name}/{name}_truth.mat"],
            "checksums": [f"sha256:{checksum}"],
        }
        for name, checksum in csv.reader(lines[1:])
    }
    return entries | panel_entries(entries)


class Catalog(dict[str, Entry]):
    @classmethod
    def parse(cls, entries: Mapping[str, Mapping[str, Any]]) -> Self:
        """From entries that have passed the schema."""
        catalog = cls({name: Entry.parse({**each, "name": name}) for name, each in entries.items()})
        for entry in catalog.values():
            catalog._check(entry)
        return catalog

    def source_of(self, dataset: str) -> str:
        return self[dataset].source or dataset

    def is_chosen(self, dataset: str, chosen: Sequence[str]) -> bool:
        """`datasets=mnist` takes in its subsamples, and a data set goes with its stand-in."""
        source = self.source_of(dataset)
        stands_for = {name for name, entry in self.items() if entry.stand_in == source}
        names = {dataset, self[dataset].shown_as, source, self[source].stand_in, *stands_for}
        return not chosen or bool(names & set(chosen))

    def likely_shape(self, dataset: str, mirror: str | None) -> Shape:
        """A guess for estimates: as declared, or the stand-in's if a folder lacks the data."""
        source = self[self.source_of(dataset)]
        files = [Path(mirror or "", source.folder or source.name, file) for file in source.files]
        if mirror and "://" not in mirror and not all(file.exists() for file in files):
            source = self[source.stand_in or source.name]
        n_samples, n_features = source.shape
        classes = source.classes or 2
        return Shape(
            n_samples or 1000,
            self[dataset].components or n_features or 100,
            classes if isinstance(classes, int) else len(classes),
            len(source.files) if source.reader == "hopkins" else 1,
        )

    def request(self, source: str) -> Request:
        """What `prepare` is asked for. It does not depend on the scale, filters or mirror."""
        tried = filter(None, [source, self[source].fallback, self[source].stand_in])
        made = {name: entry.steps for name, entry in self.items() if self.source_of(name) == source}
        return Request([self[name] for name in tried], made)

    def _check(self, entry: Entry) -> None:
        place = f"data.{entry.name}"
        if sum(bool(getattr(entry, kind)) for kind in KINDS) != 1:
            raise CatalogError(f"{place} needs exactly one of {', '.join(KINDS)}.")
        is_reduced = entry.subsample or entry.steps != Steps(family=entry.family)
        if entry.generator and is_reduced:
            raise CatalogError(f"{place} is generated: set its size under `parameters`.")
        stored = sorted(name for name, each in self.items() if not (each.source or each.generator))
        for name in filter(None, [entry.source, entry.fallback, entry.stand_in]):
            if name not in stored:
                close = difflib.get_close_matches(name.lower(), stored, n=1)
                hint = f"Did you mean {close[0]!r}?" if close else f"Known: {', '.join(stored)}."
                raise CatalogError(f"Unknown source {name!r}. {hint}")
        if is_reduced and self[self.source_of(entry.name)].reader == "hopkins":
            raise CatalogError(f"{place} is a collection, whose problems are taken as they are.")
