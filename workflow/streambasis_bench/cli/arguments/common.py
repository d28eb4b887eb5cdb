"""Flags and kinds of values that several commands take."""

import argparse
import ast
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Adds a command, given its name, its summary and its description.
Command = Callable[..., argparse.ArgumentParser]
FORMATS = ("csv", "libsvm", "npy", "npz", "mat", "mtx", "cellranger", "h5", "h5ad")


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, LIBSVM, .npy, .npz, .mat, .mtx, .h5ad, or Cell Ranger's folder or .h5",
    )
    add = parser.add_argument_group("reading the file").add_argument
    add("--labels", metavar="COLUMN",
        help="the true classes, scored and kept out of the features: a column (by number if there "
        "is no header), a variable, or a text file with a class a line")  # fmt: skip
    add("--format", choices=FORMATS, help="default: by the file's name")
    add("--matrix", metavar="NAME",
        help="in .h5ad X (the default), raw, a layer or an obsm entry; in .npz and .mat a "
        "variable; from Cell Ranger a genome")  # fmt: skip
    add("--transpose", action="store_true", help="the file has features in rows")
    add("--index", metavar="COLUMN", help="the column that names the rows")
    add("--drop", action="append", default=[], metavar="COLUMN", help="leave it out; repeatable")
    add("--keep", action="append", default=[], metavar="COLUMN",
        help="a feature, though it looks like an identifier; repeatable")  # fmt: skip
    add("--header", type=whole(0), metavar="ROW", help="the row of names, from 1; 0 for none")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", default="utf-8-sig", metavar="NAME", help="of text files (default: UTF-8)")
    add("--first-index", type=int, choices=(0, 1), help="where LIBSVM indices start")
    add("--width", type=whole(1), metavar="N", help="the number of columns of a LIBSVM file")


def add_preparation(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("preparing the rows, in this order").add_argument
    add("--counts", action="store_true",
        help="counts per 10,000, log1p, then 50 principal components")  # fmt: skip
    add("--standardize", action="store_true", help="give each column mean 0 and variance 1")
    add("--pca", type=whole(0), metavar="N", help="keep N principal components; 0 for no PCA")


def whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to 2^32")
        return int(text)

    return parse


def name_and_value(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError):
        return name, value
