"""Fetch a source, check it, and store each data set made from it as arrays that can be mapped.

Usage: python -m streambasis_bench.datasets.prepare REQUEST.json STATUS.json [MIRROR]

A source that cannot be had is no failure: the status says so, and names the stand-in if any.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.preprocessing import StandardScaler

from streambasis.analysis.prepare.counts import log_normalize
from streambasis.analysis.prepare.preparation import principal_components
from streambasis_bench.datasets import download, layouts, store
from streambasis_bench.datasets.download import Unavailable
from streambasis_bench.datasets.entries import Entry, Request, Shape, Steps
from streambasis_bench.datasets.families import as_matrix
from streambasis_bench.datasets.generators import Samples
from streambasis_bench.datasets.layouts import Labelled
from streambasis_bench.datasets.status import content_digest
from streambasis_bench.datasets.store import Status, Stored
from streambasis_bench.fingerprint import file_digest

MAX_DENSE_BYTES = 2 * 2**30


def prepare(request: Request, mirror: str | None) -> Status:
    wanted, status = request.sources[0], Status()
    for source in request.sources:
        try:
            problems, inputs = obtain(source, mirror)
            made = {
                name: [_samples(*problem, steps) for problem in problems.items()]
                for name, steps in request.datasets.items()
            }
        except Unavailable as error:
            status.missing.append(source.name)
            if isinstance(error, download.Postponed):
                status.postponed.append(source.name)
            status.notes.append(f"{source.name} could not be had: {error}.{remedy(source)}")
            continue
        if source.name == wanted.fallback:
            status = Status(notes=[f"{wanted.name} was read from the files of {source.name}."])
        status.files.update(inputs)
        status.notes.extend(_checksum_warnings(source))
        stands_in = source.name == wanted.stand_in
        if stands_in:
            status.notes.append(f"{source.name} stands in for {wanted.name}, under its own name.")
        for name, samples in made.items():
            folder = store.save(source.name, samples)
            status.files.update({str(path): file_digest(path) for path in folder.glob("[!.]*")})
            sizes = [(*each.X.shape, len(each.class_names)) for each in samples]
            n, p, k = np.max(sizes, axis=0).tolist()
            shown = _renamed(name, wanted.name, source.name) if stands_in else name
            shown = source.title if name == source.name else shown
            status.datasets[name] = Stored(shown, str(folder), Shape(n, p, k, len(samples)))
        break
    return status


def _renamed(dataset: str, wanted: str, stand_in: str) -> str:
    return dataset.replace(wanted, stand_in, 1) if wanted in dataset else f"{dataset}-{stand_in}"


def obtain(entry: Entry, mirror: str | None) -> tuple[dict[str, Labelled], dict[str, str]]:
    """The problems, and the hashes of the files on which they depend."""
    files = download.remote_files(entry, mirror)
    paths = [Path(entry.path)] if entry.path else [file.path for file in files]
    unpinned = [file for file in files if not file.checksums]
    others = [path for file in unpinned for path in download.local_originals(file)]
    if entry.labels:  # It names a column or a file, and such a file may yet appear.
        others.append(Path(entry.labels))
    for last_try in (False, True):
        download.fetch_all(files)
        try:
            # Hashed first, so that an edit made during the reading shows afterwards.
            inputs = {str(path): content_digest(path) for path in [*paths, *others]}
            problems = layouts.parse(paths, entry)
            _check(problems, entry)
            break
        except Exception as error:  # Each parser has errors of its own for a damaged file.
            # With no checksum, only parsing shows damage. Set such files aside and fetch anew.
            for file in unpinned:
                file.path.replace(file.path.with_name(file.path.name + ".rejected"))
            cause = f"{', '.join(path.name for path in paths)} ({error})"
            if last_try or not unpinned or not download.are_within_reach(files):
                raise Unavailable(cause) from error
    found = {str(path) for problem in problems.values() for path in problem.files} - inputs.keys()
    return problems, inputs | {path: content_digest(Path(path)) for path in sorted(found)}


def _check(problems: Mapping[str, Labelled], entry: Entry) -> None:
    """A collection declares its largest shape and number of classes."""
    shape = tuple(np.max([each.X.shape for each in problems.values()], axis=0).tolist())
    if any(size not in (None, found) for size, found in zip(entry.shape, shape, strict=True)):
        raise ValueError(f"shape {shape} in place of {tuple(entry.shape)}")
    counts = (np.unique(each.classes, return_counts=True)[1] for each in problems.values())
    sizes = max(counts, key=len).tolist()
    if entry.classes not in (None, sizes, len(sizes)):
        raise ValueError(f"classes of sizes {sizes} in place of {entry.classes}")
    for X, *_ in problems.values():
        values = X.data if scipy.sparse.issparse(X) else X
        values = values[~np.isnan(values)] if entry.keeps_gaps else values
        if isinstance(values, np.ndarray) and not np.isfinite(values).all():  # A table has gaps.
            raise ValueError("values that are not finite")


def _samples(name: str, problem: Labelled, steps: Steps) -> Samples:
    names, y = np.unique(problem.classes, return_inverse=True)
    X, forms = as_matrix(problem.X, steps.family) if steps.family else (problem.X, {})
    forms |= {} if problem.batches is None else {"batches": problem.batches}
    classes = [str(each) for each in names[int(steps.has_noise) :]]
    return Samples(_reduce(X, steps), y - steps.has_noise, classes, name=name, forms=forms)


def _reduce(X: Any, steps: Steps) -> np.ndarray:
    if steps.log_counts:
        X = scipy.sparse.csr_array(X)
        if (X.data < 0).any() or (X.data % 1).any():
            raise Unavailable("`log_counts` needs counts")
        X = log_normalize(X)
    if steps.standardize:  # The components centre a matrix without filling it.
        X = X if steps.components else _dense(X)
        X = StandardScaler(with_mean=not steps.components).fit_transform(X)
    if steps.components:
        if steps.components >= min(X.shape):
            raise Unavailable(f"`components` must be below {min(X.shape)}")
        return principal_components(X, steps.components)
    return _dense(X)


def _dense(X: Any) -> np.ndarray:
    if not scipy.sparse.issparse(X):
        return np.ascontiguousarray(X)
    if 8 * X.shape[0] * X.shape[1] > MAX_DENSE_BYTES:
        raise Unavailable(f"{X.shape} is too large for every method to take; set `components`")
    return X.toarray()


def remedy(entry: Entry) -> str:
    if not (files := download.remote_files(entry, None)):
        return ""
    files = [file for file in files if not file.path.exists()] or files
    what = files[0].path.name + (f" and {len(files) - 1} more" if len(files) > 1 else "")
    return f" To supply it, put {what} in {files[0].path.parent}/ or in a mirror, and run again."


def _checksum_warnings(entry: Entry) -> list[str]:
    return [
        f"Warning: {file.path.name} has sha256:{file_digest(file.path)}, which no known checksum "
        "confirms; it passed the checks of shape and classes."
        for file in download.remote_files(entry, None)
        if not file.checksums and not (file.reported and download.matches(file.path, file.reported))
    ]


def main(request: str, status: str, mirror: str = "") -> None:
    prepared = prepare(Request.from_json(Path(request).read_text(encoding="utf-8")), mirror or None)
    print(*prepared.notes, sep="\n")
    prepared.write(Path(status))


if __name__ == "__main__":
    main(*sys.argv[1:])
