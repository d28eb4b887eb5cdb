"""LIBSVM text: a class, then index:value pairs."""

import io
import re
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.datasets import load_svmlight_file

from streambasis.analysis.io.data import MAX_COLUMNS, Data, InputError, Options, check_shape
from streambasis.analysis.io.text import read_lines
from streambasis.core.notes import Note, Option


def read_libsvm(path: Path, options: Options) -> Data:
    # Some published files write "63: .50".
    lines = [re.sub(r":[ \t]+", ":", line).encode() for line in read_lines(path, options.encoding)]
    # Several classes are written "2,7"; a row with none starts with its first pair.
    multilabel = any(re.match(rb"\s*[^\s#]*[,:]", line) for line in lines)
    X, classes = _parse(lines, 1, multilabel)
    lowest, highest = (int(X.indices.min()), int(X.indices.max())) if X.nnz else (1, 0)
    first = min(lowest, 1) if options.first_index is None else options.first_index
    if lowest < first:
        raise InputError("it has an index 0 where they count from 1; see ", Option("first_index"))
    found = highest + 1 - first
    width = found if options.width is None else options.width
    check_shape((X.shape[0], max(width, found)), options.transpose)
    X.resize(X.shape[0], width + first)
    data = Data(
        X[:, first:], first_index=first, notes=[Note("first_index", f"Indices count from {first}.")]
    )
    if found > width:
        data.left_out(f"columns {width + 1:,} to {found:,}, beyond the width")
    if multilabel and any(len(own) > 1 for own in classes):
        if options.labels == "label":
            raise InputError("it is a multi-label file, so its rows have no one class to score")
        data.left_out("the classes, since it is a multi-label file")
        return data
    if multilabel:
        classes = np.array([own[0] if own else np.nan for own in classes])
    known = classes[~np.isnan(classes)]
    if options.labels is None and ((known % 1).any() or len(np.unique(known)) < 2):
        data.left_out("each line's first field, which holds no classes")
    elif options.labels in (None, "label") and not options.transpose:
        data.labels = classes
    return data


def _parse(lines: list[bytes], number: int, multilabel: bool) -> Any:
    """Parse with the indices as written. scikit-learn names no line, so halve to find it."""
    try:
        return load_svmlight_file(
            io.BytesIO(b"".join(lines)), zero_based=True, multilabel=multilabel
        )
    except OverflowError:
        raise InputError(f"an index is beyond the limit of {MAX_COLUMNS:,} columns") from None
    except ValueError as error:
        if len(lines) > 1:
            half = len(lines) // 2
            _parse(lines[:half], number, multilabel)
            _parse(lines[half:], number + half, multilabel)
        raise InputError(f"line {number} is not 'class index:value ...': {error}") from None
