"""A data set laid out as a stream: the order of its rows, their faults, and the checkpoints."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from streambasis_bench.datasets.generators import Samples

OWN_ORDER = "own-order"  # The only scenario of a data set that keeps its order.
TURNOVER = "turnover"
WITH_GAPS = "half-missing"
AT_ONCE = "at-once"  # The shuffled stream's rows, given to `fit`.
HELD_OUT_SHARE = 0.2
MAX_HELD_OUT = 1000


@dataclass(frozen=True)
class Scenario:
    """The classes' arrangements are cut to `max_rows` rows. The other scenarios keep all."""

    name: str
    checkpoints: int
    max_rows: int | None = None


@dataclass(frozen=True)
class Stream:
    """A method learns from `X` in order, and is examined after each of the counts `stops`.

    There it labels that checkpoint's `questions`, whose classes are `truths`. A stream for
    tracking has neither.
    """

    X: np.ndarray
    n_clusters: int
    stops: np.ndarray
    questions: list[np.ndarray] = field(default_factory=list)
    truths: list[np.ndarray] = field(default_factory=list)
    is_at_once: bool = False


def lay_out(samples: Samples, scenario: Scenario, seed: int) -> Stream:
    # Apart from the data's own random numbers, and from the method's.
    return SCENARIOS[scenario.name](samples, scenario, np.random.default_rng([seed, 2]))


def _tracked(
    samples: Samples,
    scenario: Scenario,
    random: np.random.Generator,
    wrong: float = 0,
    missing: float = 0,
) -> Stream:
    """The rows in their order, with these shares of the entries off by up to ±1, and missing."""
    X = samples.X.copy()
    if wrong:
        is_wrong = random.random(X.shape) < wrong
        X[is_wrong] += random.uniform(-1, 1, is_wrong.sum())
    if missing:
        X[random.random(X.shape) < missing] = np.nan
    return Stream(X, len(samples.class_names), _stops(len(X), scenario))


def _shuffled(samples: Samples, scenario: Scenario, random: np.random.Generator) -> Stream:
    shown, held_out = _split(samples, random)
    shown = shown[: scenario.max_rows]
    stops = _stops(len(shown), scenario)
    return _examined(samples, shown, stops, [held_out] * len(stops))


def _at_once(samples: Samples, scenario: Scenario, random: np.random.Generator) -> Stream:
    return replace(_shuffled(samples, replace(scenario, checkpoints=1), random), is_at_once=True)


def _sorted(samples: Samples, scenario: Scenario, random: np.random.Generator) -> Stream:
    """The shuffled stream's rows, class by class. All classes so far are asked for."""
    shown, held_out = _split(samples, random)
    place = random.permutation(len(samples.class_names))[samples.y]
    shown = shown[: scenario.max_rows]
    shown = shown[np.argsort(place[shown], kind="stable")]
    stops = _stops(len(shown), scenario)
    asked = [held_out[place[held_out] <= place[shown[stop - 1]]] for stop in stops]
    return _examined(samples, shown, stops, asked)


def _turnover(samples: Samples, scenario: Scenario, random: np.random.Generator) -> Stream:
    """Half of the classes are present. After each phase the oldest leaves, and a new one arrives.

    A class gives an equal part of its rows to each phase in which it is present.
    """
    shown, held_out = _split(samples, random)
    n_classes = len(samples.class_names)
    n_present = max(n_classes // 2, min(n_classes, 2))
    n_phases = n_classes - n_present + 1
    place = random.permutation(n_classes)[samples.y]
    parts = [np.array_split(shown[place[shown] == each], n_present) for each in range(n_classes)]
    phases = [
        random.permutation(np.concatenate([parts[first + age][age] for age in range(n_present)]))
        for first in range(n_phases)
    ]
    share = min(1, (scenario.max_rows or np.inf) / sum(map(len, phases)))
    phases = [phase[: round(share * len(phase))] for phase in phases]
    ends = np.cumsum([len(phase) for phase in phases])
    # The checkpoints keep step with the phases, which differ in length as the classes do in size.
    times = np.linspace(0, n_phases, scenario.checkpoints + 1)[1:]
    stops = np.unique(np.ceil(np.interp(times, range(n_phases + 1), [0, *ends])).astype(int))
    firsts = np.searchsorted(ends, stops)
    asked = [held_out[np.isin(place[held_out] - first, range(n_present))] for first in firsts]
    return replace(_examined(samples, np.concatenate(phases), stops, asked), n_clusters=n_present)


def _own_order(samples: Samples, scenario: Scenario, random: np.random.Generator) -> Stream:
    """A fifth of each stretch is held out, and asked for at its end.

    Where the data come in batches, those are the stretches, and each is shuffled.
    """
    rows = np.arange(len(samples.y))
    if (batches := samples.forms.get("batches")) is None:
        stretches = np.array_split(rows, min(scenario.checkpoints, len(rows) // 10 or 1))
    else:
        stretches = np.split(rows, np.flatnonzero(np.diff(batches)) + 1)
    shown, asked = [], []
    for stretch in stretches:
        held_out, rest = np.split(random.permutation(stretch), [_n_held_out(len(stretch))])
        shown.append(np.sort(rest) if batches is None else rest)
        asked.append(held_out)
    return _examined(samples, np.concatenate(shown), np.cumsum(list(map(len, shown))), asked)


def _n_held_out(n_rows: int) -> int:
    return min(round(HELD_OUT_SHARE * n_rows), MAX_HELD_OUT)


def _split(samples: Samples, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The rows to show and those to hold out, each in random order."""
    held_out, shown = np.split(random.permutation(len(samples.y)), [_n_held_out(len(samples.y))])
    return shown, held_out


def _stops(n_rows: int, scenario: Scenario) -> np.ndarray:
    return np.unique(-(-n_rows * np.arange(1, scenario.checkpoints + 1) // scenario.checkpoints))


def _examined(
    samples: Samples, shown: np.ndarray, stops: np.ndarray, asked: list[np.ndarray]
) -> Stream:
    questions, truths = [samples.X[rows] for rows in asked], [samples.y[rows] for rows in asked]
    return Stream(samples.X[shown], len(samples.class_names), stops, questions, truths)


SCENARIOS: dict[str, Callable[[Samples, Scenario, np.random.Generator], Stream]] = {
    "clean": _tracked,
    "gross-errors": partial(_tracked, wrong=0.1),
    WITH_GAPS: partial(_tracked, missing=0.5),
    "shuffled": _shuffled,
    AT_ONCE: _at_once,
    "sorted": _sorted,
    TURNOVER: _turnover,
    OWN_ORDER: _own_order,
}
