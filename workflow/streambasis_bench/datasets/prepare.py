"""Fetch a source, check it, and store each data set made from it as arrays that can be mapped.

Usage: python -m streambasis_bench.datasets.prepare REQUEST.json STATUS.json [MIRROR]

A source that cannot be had is no failure: the status says so, and names the stand-in if any.
"""

import hashlib
import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
import sklearn.datasets
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

from streambasis.core.atomic import replacing, write_text
from streambasis_bench.datasets import download
from streambasis_bench.datasets.download import Unavailable
from streambasis_bench.datasets.layouts import LAYOUTS, Entry, Labelled
from streambasis_bench.fingerprint import digest, file_digest

PREPARED = Path("data/prepared")
MAX_DENSE_BYTES = 2 * 2**30


def prepare(request: Mapping[str, Any], mirror: str | None) -> dict[str, Any]:
    """`request` has the `sources` to try in order, and the `datasets` to make of the first."""
    status: dict[str, Any] = {"datasets": {}, "files": {}, "missing": [], "notes": []}
    wanted = request["sources"][0][0]
    for source, entry in request["sources"]:
        try:
            X, classes, originals = _obtain(source, entry, mirror)
            made = {name: _reduce(X, steps) for name, steps in request["datasets"].items()}
        except Unavailable as error:
            status["missing"].append(source)
            status["notes"].append(
                f"{source} could not be had: {error}. {_remedy(source, entry)}".strip()
            )
            continue
        for name, rows in made.items():
            folder = _store(source, rows, classes)
            originals += folder.glob("[!.]*")
            renamed = name.replace(wanted, source, 1) if wanted in name else f"{name}-{source}"
            status["datasets"][name] = {
                "name": name if source == wanted else renamed,
                "folder": str(folder),
                "shape": [*rows.shape, len(np.unique(classes))],
            }
        status["files"] = {str(path): file_digest(path) for path in set(originals)}
        status["notes"] += _checksum_warnings(source, entry)
        if source != wanted:
            status["notes"].append(f"{source} stands in for {wanted}, under its own name.")
        break
    return status


def _obtain(name: str, entry: Entry, mirror: str | None) -> tuple[Any, np.ndarray, list[Path]]:
    """The rows, their classes, and the files on which they depend."""
    files = download.remote_files(name, entry, mirror)
    paths = [Path(entry["path"])] if "path" in entry else [file.path for file in files]
    suspects = [file.path for file in files if not file.checksums]
    for last_try in (False, True):
        for file in files:
            download.fetch(file)
        try:
            X, classes = _parse(paths, entry)
            _check(X, classes, entry)
            break
        except Exception as error:  # Each parser has errors of its own for a damaged file.
            # With no checksum, only parsing shows damage. Set such files aside and fetch anew.
            for path in suspects:
                path.replace(path.with_name(path.name + ".rejected"))
            cause = f"{', '.join(path.name for path in paths)} ({error})"
            if last_try or not suspects or not all(map(download.is_within_reach, files)):
                raise Unavailable(cause) from error
    unpinned = [file for file in files if not file.checksums]
    originals = [path for file in unpinned for path in download.local_originals(file)]
    return X, classes, [path for path in [*paths, *originals] if path.is_file()]


def _parse(paths: list[Path], entry: Entry) -> Labelled:
    if "bundled" in entry:
        bunch = getattr(sklearn.datasets, f"load_{entry['bundled']}")()
        return bunch.data, bunch.target_names[bunch.target]
    if "reader" in entry:
        return LAYOUTS[entry["reader"]](paths, entry)
    from streambasis.io import Options, read  # Slow to import, and seldom needed.

    if len(paths) > 1:
        raise ValueError("several files need a `reader`")
    options = {key: entry[key] for key in ("labels", "matrix", "transpose") if key in entry}
    data = read(paths[0], Options(**options, drop=tuple(entry.get("drop", ()))))
    print(*data.notes, sep="\n", file=sys.stderr)
    if data.labels is None:
        raise ValueError("no true classes; name their column with `labels`")
    return data.X[:], data.labels


def _check(X: Any, classes: np.ndarray, entry: Entry) -> None:
    shape = entry.get("shape", X.shape)
    if any(size not in (None, found) for size, found in zip(shape, X.shape, strict=True)):
        raise ValueError(f"shape {X.shape} in place of {tuple(shape)}")
    sizes = np.unique(classes, return_counts=True)[1].tolist()
    if entry.get("classes", sizes) not in (sizes, len(sizes)):
        raise ValueError(f"classes of sizes {sizes} in place of {entry['classes']}")
    if not np.isfinite(X.data if scipy.sparse.issparse(X) else X).all():
        raise ValueError("values that are not finite")


def _reduce(X: Any, steps: Entry) -> np.ndarray:
    if steps.get("log_counts"):
        X = scipy.sparse.csr_array(X)
        if (X.data < 0).any() or (X.data % 1).any():
            raise Unavailable("`log_counts` needs counts")
        X = normalize(X, norm="l1")
        X.data = np.log1p(1e4 * X.data)
    if count := steps.get("components"):
        if count >= min(X.shape):
            raise Unavailable(f"`components` must be below {min(X.shape)}")
        return PCA(count, svd_solver="arpack", random_state=0).fit_transform(X)
    if not scipy.sparse.issparse(X):
        return np.ascontiguousarray(X)
    if 8 * X.shape[0] * X.shape[1] > MAX_DENSE_BYTES:
        raise Unavailable(f"{X.shape} is too large for every method to take; set `components`")
    return X.toarray()


def _store(name: str, X: np.ndarray, classes: np.ndarray) -> Path:
    """The folder is named by its content, and so is every run made from it."""
    names, y = np.unique(classes, return_inverse=True)
    arrays = {"X": np.ascontiguousarray(X), "y": y.astype(np.int32)}
    content = [hashlib.sha256(array.data).hexdigest() for array in arrays.values()]
    class_names = [str(each) for each in names]
    folder = PREPARED / f"{name}-{digest([content, X.shape, class_names])}"
    for stem, array in arrays.items():
        with replacing(folder / f"{stem}.npy") as partial:
            np.save(partial, array)
    write_text(folder / "classes.json", json.dumps(class_names))
    return folder


def _remedy(name: str, entry: Entry) -> str:
    if not (files := download.remote_files(name, entry, None)):
        return ""
    what = files[0].path.name + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    return f"To supply it, put {what} in {files[0].path.parent}/ or in a mirror, and run again."


def _checksum_warnings(name: str, entry: Entry) -> list[str]:
    return [
        f"Warning: {file.path.name} has sha256:{file_digest(file.path)}, which no known checksum "
        "confirms; it passed the checks of shape and classes."
        for file in download.remote_files(name, entry, None)
        if not file.checksums and not (file.reported and download.matches(file.path, file.reported))
    ]


def main(request: str, status: str, mirror: str = "") -> None:
    prepared = prepare(json.loads(Path(request).read_text(encoding="utf-8")), mirror or None)
    print(*prepared["notes"], sep="\n")
    write_text(Path(status), json.dumps(prepared, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
