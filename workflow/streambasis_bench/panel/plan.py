"""Which methods run on which of the panel's data sets, in which jobs, and what is stale."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from streambasis.core.atomic import write_text
from streambasis_bench.datasets.panel_sets import FAMILIES, PARTS, panel_sets
from streambasis_bench.datasets.status import is_current
from streambasis_bench.fingerprint import digest, file_digest
from streambasis_bench.fingerprint.used import Present
from streambasis_bench.panel.records import (
    COMMITTED_RUNS,
    RIVALS,
    TRACKS,
    Entrant,
    Job,
    Outline,
    best_points,
    read_runs,
)
from streambasis_bench.planning.checks import check_method_names
from streambasis_bench.running.discovery import Discovery, discover
from streambasis_bench.running.isolation import Limits
from streambasis_bench.running.listing import settings_text
from streambasis_bench.settings.loading import SettingsError
from streambasis_bench.settings.records import Settings, Tuning

HERE = Path(__file__).parent
SHIPPED_RUNS = HERE / "committed_runs.csv"  # In a checkout, a link to the committed file.
SEEDS = {"paper": {"design": 1, "test": 3}, "quick": {"design": 1, "test": 2}}
QUICK_POINTS = 2
NOT_QUICK = ("umap-kmeans",)  # It compiles for longer than all the rest runs.


class PanelPlan:
    def __init__(self, settings: Settings, scale: str, found: Discovery | None = None) -> None:
        self.settings, self.scale, self.folder = settings, scale, f"results/{scale}/panel"
        self.found = found or discover(settings.method_files, settings.clusterers)
        check_method_names(settings, scale, self.found)
        self.own = [name for name, origin in self.found.origins.items() if origin.is_own]
        kept = filter(Path.exists, [COMMITTED_RUNS, SHIPPED_RUNS] if scale == "paper" else [])
        self.committed = next(kept, None)
        self.sets = panel_sets(scale)
        named = settings.filters.datasets or self.sets
        self.chosen = [name for name in self.sets if name in named and self._is_in_part(name)]
        if scale == "paper" and not self.chosen:
            raise SettingsError("The filters leave none of the panel's data sets.")
        entrants = [self._entrant(name) for name in self._methods()] if self.chosen else []
        needs = {each.name: self._datasets(each) for each in entrants}
        self.prepared = [name for name in self.sets if any(name in e for e in needs.values())]
        self.status = f"data/panel/{scale}-{digest(self.prepared)}.json"
        self.jobs = {
            f"{self.folder}/jobs/{title}-{digest(asdict(job))}.csv": job
            for title, job in self._jobs(entrants, needs)
        }

    def _is_in_part(self, name: str) -> bool:
        return self.settings.part in ("all", self.sets[name].part)

    def _methods(self) -> list[str]:
        """A user's own methods run alone, since the others' runs are committed."""
        filters = self.settings.filters
        joined = [name for name, each in self.found.methods.items() if "panel" in each.experiments]
        if self.scale == "paper":
            return list(filters.methods or self.own or joined)
        joined = [name for name in joined if name not in NOT_QUICK and not filters.experiments]
        return [name for name in joined if name in (filters.methods or joined)]

    def _entrant(self, name: str) -> Entrant:
        tuning = self.settings.method_settings.get(name, Tuning())
        rival = {} if name in self.own else RIVALS.get(name, {})
        tracks = list(TRACKS) if self.found.methods[name].finds_k else ["given"]
        grids: dict[str, dict[str, list[str]]] = {}
        for family, track in product(rival.get("families", FAMILIES), tracks):
            points = _points(tuning.grid) if tuning.grid else _rival_points(rival, family, track)
            is_cut = self.scale == "quick" and not tuning.grid
            grids.setdefault(family, {})[track] = points[:QUICK_POINTS] if is_cut else points
        chosen: dict[str, dict[str, str]] = {}
        if rival and self.committed and self.settings.part == "test" and tuning == Tuning():
            for (method, family, track), point in best_points(read_runs(self.committed)).items():
                if method == name:
                    chosen.setdefault(family, {})[track] = point
        seeds = {part: self.settings.seeds or SEEDS[self.scale][part] for part in PARTS}
        return Entrant(
            *(name, self.found.origins[name], tuning.settings, grids, chosen),
            seeds=dict.fromkeys(PARTS, 1) if rival.get("deterministic") else seeds,
            is_rival=bool(rival),
            ignores_k=rival.get("ignores_k", False),
        )

    def _datasets(self, entrant: Entrant) -> list[str]:
        """Those chosen, and the design sets on which a setting for the test part must be picked."""
        tested = {self.sets[name].family for name in self.chosen if self.sets[name].part == "test"}
        tuned = {family for family, tracks in entrant.grids.items() if any(tracks.values())}
        untuned = (tested & tuned) - entrant.chosen.keys()
        return [
            name
            for name, each in self.sets.items()
            if name in self.chosen or (each.part == "design" and each.family in untuned)
        ]

    def _jobs(
        self, entrants: Sequence[Entrant], needs: Mapping[str, list[str]]
    ) -> Iterator[tuple[str, Job]]:
        """Starting a job takes seconds, so a method is split only if it may well run alone."""
        groups: dict[str, tuple[list[Entrant], list[str]]] = {}
        for entrant in entrants:
            for name in needs[entrant.name]:
                if self.scale == "quick":
                    title = entrant.name if entrant.origin.is_own else "shipped.all"
                else:
                    title = (
                        f"{entrant.name}.{'all' if entrant.is_rival else self.sets[name].family}"
                    )
                members, datasets = groups.setdefault(title, ([], []))
                members += [entrant] * (entrant not in members)
                datasets += [name] * (name not in datasets)
        limits = Limits(self.settings.time_limit, self.settings.memory_limit)
        for title, (members, datasets) in groups.items():
            code = digest([str(HERE), [asdict(each.origin) for each in members]])
            journal = f"{self.folder}/runs/{title}-{code}.jsonl"
            yield title, Job(self.scale, members, datasets, self.status, journal, limits)

    @cached_property
    def outline(self) -> Outline:
        settings = self.settings
        narrowed = [*settings.filters.given(), *["part"] * (settings.part != "all")]
        changed = self.own or settings.method_settings or settings.seeds
        objection = None
        if not settings.update and (narrowed or changed):
            cause = f"was filtered by {' and '.join(narrowed)}" if narrowed else "had own settings"
            objection = f"the run {cause} (update=true brings it in all the same)"
        notes = [f"{name} was left out. {reason}" for name, reason in self.found.broken.items()]
        notes += [
            f"The settings of {name} for single data sets do not apply in the panel."
            for name, tuning in settings.method_settings.items()
            if tuning.per_dataset
        ]
        notes += [
            f"{n} is not in the panel." for n in settings.filters.datasets if n not in self.sets
        ]
        outline = Outline(
            scale=self.scale,
            datasets=list(self.sets) if settings.update else self.chosen,
            listings=list(self.jobs),
            status=self.status,
            subjects=self.own,
            committed=None,
            committed_digest=None,
            objection=objection,
            notes=notes,
        )
        if not (self.committed and (narrowed or self.own)):
            return outline
        return replace(
            outline, committed=str(self.committed), committed_digest=file_digest(self.committed)
        )

    @cached_property
    def stale(self) -> list[str]:
        """The outputs that exist but must be made again."""
        present, outline = Present(), f"{self.folder}/outline.json"
        outputs = [path for path in [self.status, *self.jobs, outline] if Path(path).exists()]
        entries: Any = {name: each.entry for name, each in self.sets.items()}

        def stands(output: str) -> bool:
            if not present.agrees_with(Path(output).with_suffix(".used.json")):
                return False
            if output == self.status:
                return is_current(Path(output), entries, self.settings.mirror)
            if output == outline:
                return Path(output).read_text(encoding="utf-8") == json.dumps(asdict(self.outline))
            return not self.settings.retry or (read_runs(Path(output))["status"] == "ok").all()

        return [path for path in outputs if not stands(path)]

    def write_descriptions(self) -> None:
        """The only step that writes. The workflow takes it when it starts to run jobs."""
        described = {self.status: self.prepared, f"{self.folder}/outline": asdict(self.outline)}
        described |= {listing: asdict(job) for listing, job in self.jobs.items()}
        for output, description in described.items():
            write_text(Path(output).with_suffix(".todo.json"), json.dumps(description))


def _points(axes: Mapping[str, Sequence[Any]]) -> list[str]:
    return [settings_text(dict(zip(axes, each, strict=True))) for each in product(*axes.values())]


def _rival_points(rival: Mapping[str, Any], family: str, track: str) -> list[str]:
    return [
        point
        for block in rival.get("grid", ())
        if family in block.get("families", FAMILIES) and track == block.get("track", track)
        for point in _points({k: v for k, v in block.items() if k not in ("families", "track")})
    ]
