"""A prepared data set on disk: X.npy and y.npy, which can be mapped, and the classes' names.

A collection's problems differ in width, so their entries lie end to end in X.npy, and
problems.json has each one's name, shape and classes.
"""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from streambasis.core.atomic import replacing, write_text
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.fingerprint import digest

PREPARED = Path("data/prepared")


def save(name: str, problems: Sequence[Samples]) -> Path:
    """The folder is named by its content, and so is every run made from it."""
    if len(problems) == 1:
        X, index = problems[0].X, "classes.json"
        text = json.dumps(problems[0].class_names)
    else:
        X, index = np.concatenate([each.X.ravel() for each in problems]), "problems.json"
        text = json.dumps([[each.name, each.X.shape, each.class_names] for each in problems])
    y = np.concatenate([each.y for each in problems])
    arrays = {"X": np.ascontiguousarray(X), "y": y.astype(np.int32)}
    content = [hashlib.sha256(array.data).hexdigest() for array in arrays.values()]
    folder = PREPARED / f"{name}-{digest([content, X.shape, json.loads(text)])}"
    for stem, array in arrays.items():
        with replacing(folder / f"{stem}.npy") as partial:
            np.save(partial, array)
    write_text(folder / index, text)
    return folder


def load(folder: Path) -> list[Samples]:
    X, y = np.load(folder / "X.npy", mmap_mode="r"), np.load(folder / "y.npy")
    if X.ndim == 2:
        return [Samples(X, y, json.loads((folder / "classes.json").read_bytes()))]
    problems = []
    for name, (n, p), class_names in json.loads((folder / "problems.json").read_bytes()):
        problems.append(Samples(X[: n * p].reshape(n, p), y[:n], class_names, name=name))
        X, y = X[n * p :], y[n:]
    return problems
