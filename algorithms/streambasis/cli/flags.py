"""Flags and kinds of values that several commands take."""

import argparse
import ast
from collections.abc import Callable
from pathlib import Path
from typing import Any

# Adds a command, given its name, its summary, its description and, as `run`, the
# "module:function" that takes the flags and returns the exit status.
Command = Callable[..., argparse.ArgumentParser]
FORMATS = ("csv", "xlsx", "parquet", "arff", "libsvm", "npy", "npz", "mat", "mtx", "cellranger",
           "h5", "h5ad", "zarr")  # fmt: skip


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="CSV, TSV, .xlsx, Parquet, ARFF, LIBSVM, .npy, .npz, .mat, .mtx, AnnData's .h5ad or "
        "Zarr, or Cell Ranger's folder, archive or .h5; - for standard input",
    )
    add = parser.add_argument_group(
        "reading the file", "A repeatable flag also takes a list, such as --drop year,site"
    ).add_argument
    add("--labels", metavar="COLUMN",
        help="the true classes, scored and kept out of the features: a column (by number if there "
        "is no header), a variable, or a text file with a class a line, "
        "or with names and classes")  # fmt: skip
    add("--labels-column", metavar="COLUMN", help="the classes, in a labels file of many columns")
    add("--format", choices=FORMATS, help="default: by the file's name")
    add("--matrix", metavar="NAME",
        help="in .h5ad X (the default), raw, a layer or an obsm entry; in .npz and .mat a "
        "variable; in .xlsx a sheet; from Cell Ranger a genome or a sample")  # fmt: skip
    add("--transpose", action="store_true", help="the file has features in rows")
    add("--index", metavar="COLUMN", help="the column that names the rows")
    add("--drop", action="append", default=[], metavar="COLUMN", help="leave it out; repeatable")
    add("--drop-row", action="append", default=[], metavar="NAME",
        help="leave it out, by name or else by number from 1; repeatable")  # fmt: skip
    add("--missing", choices=("fill", "skip"),
        help="fill a gap with its column's mean, or skip its row (default: fill it, where the "
        "method can from the most similar row)")  # fmt: skip
    add("--categorical", action="append", default=[], metavar="COLUMN",
        help="let its values shape the clusters; repeatable, or all for every text column "
        "with few values, or none (default: all, where they are most of the table)")  # fmt: skip
    add("--min-counts", type=whole(0), metavar="N", help="leave out rows that sum to less than N")
    add("--keep", action="append", default=[], metavar="COLUMN",
        help="a feature, though it looks like an identifier; repeatable")  # fmt: skip
    add("--header", type=whole(0), metavar="ROW", help="the row of names, from 1; 0 for none")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", default="utf-8-sig", metavar="NAME", help="of text files (default: UTF-8)")
    add("--first-index", type=int, choices=(0, 1), help="where LIBSVM indices start")
    add("--width", type=whole(1), metavar="N", help="the number of columns of a LIBSVM file")


def add_preparation(parser: argparse.ArgumentParser, variable_genes: bool = False) -> None:
    add = parser.add_argument_group("preparing the rows, in this order").add_argument
    if variable_genes:
        add("--counts", action=argparse.BooleanOptionalAction,
            help="drop empty droplets, counts per 10,000, log1p, variable genes, scale, 50 "
            "principal components (default: for "
            "counts from Cell Ranger or AnnData)")  # fmt: skip
        add("--genes", type=whole(1), default=2000, metavar="N",
            help="variable genes that --counts keeps (default: 2000)")  # fmt: skip
    else:
        add("--counts", action="store_true",
            help="counts per 10,000, log1p, then 50 principal components")  # fmt: skip
        parser.set_defaults(genes=None)
    add("--standardize", action="store_true", help="give each column mean 0 and variance 1")
    add("--pca", type=whole(0), metavar="N", help="keep N principal components; 0 for no PCA")


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="replace files in the folder even if they are your own, or you have changed them",
    )


def whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to 2^32")
        return int(text)

    return parse


def positive(text: str) -> float:
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def name_and_value(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError):
        return name, value
