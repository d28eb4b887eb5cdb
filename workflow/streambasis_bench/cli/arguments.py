"""The commands and their flags. Nothing heavy is imported, so that --help is instant."""

import argparse
import ast
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

ESTIMATORS = {
    "olrsc": "streambasis.OLRSC",
    "online-cvxmf": "streambasis.OnlineConvexMF",
    "orpca": "streambasis_baselines.ORPCA",
    "online-mf": "streambasis_baselines.OnlineMF",
}
FORMATS = ("csv", "libsvm", "npy", "npz", "mat", "mtx", "cellranger", "h5", "h5ad")


class Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"streambasis: error: {message}\nSee '{self.prog} --help'.\n")


def build_parser() -> Parser:
    parser = Parser(
        prog="streambasis",
        description="Cluster a file by online subspace clustering or online convex matrix "
        "factorization, or reproduce the two papers behind them.",
        epilog="Example: streambasis cluster cells.csv --clusters 5 --out clusters",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, details: str = "") -> Parser:
        return commands.add_parser(name, help=summary, description=details)

    cluster = command(
        "cluster",
        "cluster the rows of a file",
        "Cluster the rows of FILE. Writes labels.csv, atoms.csv, clusters.png and model.npz, and "
        "for online-cvxmf representatives.csv, the real rows behind each atom.",
    )
    _add_file(cluster)
    add = cluster.add_argument
    add("-k", "--clusters", type=_whole(1), required=True, metavar="K", help="how many to find")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for the results")
    add("--method", choices=ESTIMATORS, default="olrsc", type=str.lower,
        help="olrsc (the default) finds subspaces and ignores a row's length; online-cvxmf finds "
        "groups around atoms made of real rows; the others are their baselines")  # fmt: skip
    add("--set", type=_setting, action="append", default=[], metavar="NAME=VALUE",
        help="a parameter of the estimator, such as n_components=20; repeatable")  # fmt: skip
    add("--seed", type=_whole(0), default=0, help="of all that is random (default: 0)")
    _add_preparation(cluster)

    predict = command(
        "predict",
        "label new rows with a saved model",
        "Label the rows of FILE. Columns are matched by name, and prepared as for the model.",
    )
    predict.add_argument("model", type=Path, metavar="MODEL", help="a model.npz, or its folder")
    _add_file(predict)
    predict.add_argument(
        "--out", type=Path, metavar="CSV", help="file for the labels (default: standard output)"
    )

    compare = command(
        "compare",
        "score all methods on a file with known classes",
        "Run every suitable method and control on FILE over several seeds, and score them "
        "against --labels. Writes runs.csv, a table as CSV, Markdown and LaTeX, and report.html.",
    )
    _add_file(compare)
    add = compare.add_argument
    add("-k", "--clusters", type=_whole(1), metavar="K", help="default: the number of classes")
    add("--out", type=Path, default=Path("comparison"), metavar="DIR",
        help="folder for the results (default: comparison)")  # fmt: skip
    add("--methods", metavar="A,B", help="only these, whatever the number of rows")
    add("--method-file", type=Path, action="append", default=[], metavar="FILE",
        help="a Python file that declares a method of your own; repeatable")  # fmt: skip
    add("--seeds", type=_whole(1), default=3, metavar="N", help="runs of each method (default: 3)")
    add("--time-limit", type=_whole(1), default=600, metavar="SECONDS",
        help="for one run (default: 600)")  # fmt: skip
    _add_preparation(compare)

    command("reproduce", "run the benchmark suite: streambasis reproduce quick --cores 8")
    return parser


def _add_file(parser: Parser) -> None:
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
    add("--header", type=_whole(0), metavar="ROW", help="the row of names, from 1; 0 for none")
    add("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, '.' or ','")
    add("--encoding", default="utf-8-sig", metavar="NAME", help="of text files (default: UTF-8)")
    add("--first-index", type=int, choices=(0, 1), help="where LIBSVM indices start")
    add("--width", type=_whole(1), metavar="N", help="the number of columns of a LIBSVM file")


def _add_preparation(parser: Parser) -> None:
    add = parser.add_argument_group("preparing the rows, in this order").add_argument
    add("--counts", action="store_true",
        help="counts per 10,000, log1p, then 50 principal components")  # fmt: skip
    add("--standardize", action="store_true", help="give each column mean 0 and variance 1")
    add("--pca", type=_whole(0), metavar="N", help="keep N principal components; 0 for no PCA")


def _whole(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least} to 2^32")
        return int(text)

    return parse


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, ast.literal_eval({"true": "True", "false": "False"}.get(value, value))
    except (ValueError, SyntaxError):
        return name, value


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print("streambasis", version("streambasis"))
        parser.exit()
