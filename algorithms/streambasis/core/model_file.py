"""Models on disk: a zip file of one JSON document and NumPy arrays. Nothing is ever unpickled."""

import json
import math
import os
import zipfile
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from streambasis.core.atomic import replacing
from streambasis.core.migration import from_version_1

FORMAT = "streambasis-model"
VERSION = 2
REGISTRY = "streambasis.estimators"  # entry points: further packages whose estimators are stored
_MAX_BYTES = 32 * 2**30
_MAX_JSON_BYTES = 2**28


def save_model(estimator: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write an estimator, fitted or in mid-stream, to a file that later releases can read.

    The file appears whole or not at all. A `callback` is not stored.

    Parameters
    ----------
    estimator : estimator
        Any estimator of the library or of its baselines.
    path : str or path
        The file to write, by convention with the suffix ``.npz``.
    """
    write(estimator, Path(path), extras={})


def load_model(path: str | os.PathLike[str]) -> Any:
    """Read an estimator written by `save_model` or by ``streambasis cluster``.

    Parameters
    ----------
    path : str or path
        The file to read.

    Returns
    -------
    estimator
        It predicts, and continues `partial_fit`, exactly as the saved one would have.
    """
    return read(Path(path))[0]


def write(estimator: BaseEstimator, path: Path, extras: Mapping[str, Any]) -> None:
    """Store the estimator and, beside it, whatever its user needs to feed it."""
    kind = type(estimator)
    name = f"{kind.__module__.partition('.')[0]}.{kind.__name__}"
    if _estimator_class(name) is not kind:
        raise ValueError(f"Only the estimators of streambasis can be saved, not {kind.__name__}.")
    held = estimator._stored_state() if hasattr(estimator, "_stored_state") else vars(estimator)
    state = {key: value for key, value in held.items() if key != "callback"}
    arrays: dict[str, np.ndarray] = {}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "class": name,
        "state": {key: _encode(value, f"state/{key}", arrays) for key, value in state.items()},
        "extras": {key: _encode(value, f"extras/{key}", arrays) for key, value in extras.items()},
    }
    with (
        replacing(path) as partial,
        zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr("model.json", json.dumps(document, indent=1, allow_nan=False))
        for key, array in arrays.items():
            with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read(path: Path) -> tuple[Any, dict[str, Any]]:
    """The estimator and the extras."""
    with path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_archive(archive)
        except Exception as error:  # Zip, JSON and NumPy raise all kinds on a damaged file.
            raise ValueError(f"{path} cannot be read as a streambasis model: {error}") from error


def _read_archive(archive: zipfile.ZipFile) -> tuple[Any, dict[str, Any]]:
    size = sum(member.file_size for member in archive.infolist())
    if size > _MAX_BYTES or archive.getinfo("model.json").file_size > _MAX_JSON_BYTES:
        raise ValueError("it passes the limit of 32 GiB, or of 256 MiB of JSON")
    document = json.loads(archive.read("model.json"))
    if document["format"] != FORMAT:
        raise ValueError(f"its format is {document['format']!r}")
    if document["version"] not in (1, VERSION):
        raise ValueError(
            f"it has format version {document['version']}, and this release reads versions "
            f"1 to {VERSION}; upgrade streambasis"
        )
    kind = _estimator_class(document["class"])
    if kind is None:
        raise ValueError(f"{document['class']!r} is not an estimator of this release")
    state, extras = (
        {key: _decode(value, archive) for key, value in document[part].items()}
        for part in ("state", "extras")
    )
    if document["version"] == 1:
        state = from_version_1(kind, state)
    estimator = kind()  # Settings added since the file was written get their defaults.
    getattr(estimator, "_restore_state", vars(estimator).update)(state)
    return estimator, extras


def find_estimator(name: str) -> type:
    """The public estimator of this name, from the library or a package that has registered."""
    return next(filter(None, (_estimator_class(f"{package}.{name}") for package in _packages())))


@cache
def _packages() -> list[str]:
    return ["streambasis", *(entry.module for entry in entry_points(group=REGISTRY))]


def _estimator_class(name: str) -> type | None:
    package, _, attribute = name.partition(".")
    if package not in _packages() or attribute not in import_module(package).__all__:
        return None
    found = getattr(import_module(package), attribute)
    return found if isinstance(found, type) and issubclass(found, BaseEstimator) else None


def _encode(value: Any, key: str, arrays: dict[str, np.ndarray]) -> Any:
    """JSON's own values stand for themselves; any other is an object with one key, its kind."""

    def each(items: Any) -> list[Any]:
        return [_encode(item, f"{key}.{i}", arrays) for i, item in enumerate(items)]

    if isinstance(value, np.ndarray) and value.dtype == object:
        return {"strings": [str(item) for item in value]}
    if isinstance(value, np.generic) or (isinstance(value, float) and not math.isfinite(value)):
        arrays[key] = np.asarray(value)
        return {"scalar": key}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return each(value)
    if isinstance(value, tuple):
        return {"tuple": each(value)}
    if isinstance(value, np.random.RandomState):
        return {"random_state": each(value.get_state(legacy=True))}
    if sparse.issparse(value):
        rows = sparse.csr_array(value)
        return {"csr": each([rows.data, rows.indices, rows.indptr, rows.shape])}
    if hasattr(value, "__array__"):
        arrays[key] = np.asarray(value)
        return {"array": key}
    raise ValueError(
        f"{key.partition('/')[2]} is a {type(value).__name__}, which a model file cannot hold."
    )


def _decode(value: Any, archive: zipfile.ZipFile) -> Any:
    if isinstance(value, list):
        return [_decode(item, archive) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, content),) = value.items()
    content = _decode(content, archive)
    match kind:
        case "array" | "scalar":
            with archive.open(f"{content}.npy") as member:
                array = np.lib.format.read_array(member, allow_pickle=False)
                if member.read(1):  # The checksum is compared only at a member's end.
                    raise ValueError(f"{content} is longer than its header says")
            return array if kind == "array" else array[()]
        case "strings":
            return np.array(content, dtype=object)
        case "tuple":
            return tuple(content)
        case "random_state":
            random = np.random.RandomState(0)
            random.set_state(tuple(content))
            return random
        case "csr":
            matrix = sparse.csr_array(tuple(content[:3]), shape=content[3])
            matrix.check_format(full_check=True)
            return matrix
    raise ValueError(f"it holds a value of the unknown kind {kind!r}")
