"""A prepared data set on disk, and the status that says what came of preparing its source.

A folder holds X.npy and y.npy, which can be mapped, the classes' names, and the rows' other forms.
A collection's problems differ in width, so their entries lie end to end in X.npy, and
problems.json has each one's name, shape and classes.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse

from streambasis.core.atomic import replacing, write_text
from streambasis_bench.datasets.entries import Shape
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.fingerprint import digest

PREPARED = Path("data/prepared")


@dataclass(frozen=True)
class Stored:
    """A prepared data set. `name` is the stand-in's, if one was used."""

    name: str
    folder: str
    shape: Shape


@dataclass(frozen=True)
class Status:
    """`files` has the hash of all that was read and written, and `missing` the sources not had.

    Those among them that are `postponed` met a host's limit on requests.
    """

    datasets: dict[str, Stored] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    postponed: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> Self:
        fields = json.loads(path.read_text(encoding="utf-8"))
        datasets = {
            name: Stored(stored["name"], stored["folder"], Shape(**stored["shape"]))
            for name, stored in fields["datasets"].items()
        }
        return cls(**fields | {"datasets": datasets})

    def write(self, path: Path) -> None:
        write_text(path, json.dumps(asdict(self), indent=1))


def save(name: str, problems: Sequence[Samples]) -> Path:
    """The folder is named by its content, and so is every run made from it."""
    X, y, _ = _joined(problems)
    arrays = [X, y, *(form for form in problems[0].forms.values() if type(form) is np.ndarray)]
    content = [hashlib.sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays]
    index = [[each.name, each.X.shape, each.class_names] for each in problems]
    write(folder := PREPARED / f"{name}-{digest([content, index])}", problems)
    return folder


def write(folder: Path, problems: Sequence[Samples]) -> None:
    X, y, (index, text) = _joined(problems)
    for stem, part in {"X": X, "y": y, **problems[0].forms}.items():
        suffix = ".parquet" if stem == "table" else ".npz" if sparse.issparse(part) else ".npy"
        with replacing(folder / f"{stem}{suffix}") as partial:
            if suffix == ".parquet":
                part.to_parquet(partial)
            elif suffix == ".npz":
                sparse.save_npz(partial, sparse.csr_array(part), compressed=False)
            else:
                np.save(partial, np.ascontiguousarray(part))
    write_text(folder / index, text)


def _joined(problems: Sequence[Samples]) -> tuple[Any, np.ndarray, tuple[str, str]]:
    """X, y, and the name and text of the file that explains them."""
    y = np.concatenate([each.y for each in problems]).astype(np.int32)
    if len(problems) == 1:
        return problems[0].X, y, ("classes.json", json.dumps(problems[0].class_names))
    text = json.dumps([[each.name, each.X.shape, each.class_names] for each in problems])
    return np.concatenate([each.X.ravel() for each in problems]), y, ("problems.json", text)


def load(folder: Path, forms: Sequence[str] = ()) -> list[Samples]:
    """With those of the named forms that the folder has."""
    files = {path.stem: path for path in folder.iterdir()}
    X, y = _read(files["X"]), np.load(files["y"])
    if X.ndim == 2:
        found = {name: _read(files[name]) for name in forms if name in files}
        return [Samples(X, y, json.loads(files["classes"].read_bytes()), forms=found)]
    problems = []
    for name, (n, p), class_names in json.loads(files["problems"].read_bytes()):
        problems.append(Samples(X[: n * p].reshape(n, p), y[:n], class_names, name=name))
        X, y = X[n * p :], y[n:]
    return problems


def _read(path: Path) -> Any:
    if path.suffix == ".parquet":
        import pandas as pd  # Most workers do without it.

        return pd.read_parquet(path)
    return sparse.load_npz(path) if path.suffix == ".npz" else np.load(path, mmap_mode="r")
