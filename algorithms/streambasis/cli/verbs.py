"""The flags of the commands that cluster a file."""

from argparse import ArgumentParser
from pathlib import Path

from streambasis.cli.flags import (
    Command,
    add_file,
    add_overwrite,
    add_preparation,
    name_and_value,
    positive,
    whole,
)

ESTIMATORS = ("olrsc", "online-cvxmf", "orpca", "online-mf")
FIT_ESTIMATORS = ("neighbor-cut", *ESTIMATORS)


def add_commands(command: Command) -> None:
    fit = command(
        "fit",
        "find the clusters in a file, and say what they are",
        "Cluster the rows of FILE. Writes labels.csv, markers.csv (what sets each cluster apart), "
        "representatives.csv (its most typical rows), model.npz and report.html.",
        run="streambasis.cli.commands:fit",
    )
    add_file(fit)
    _add_batches(fit, "remove the differences between batches")
    add = fit.add_argument
    number = fit.add_mutually_exclusive_group().add_argument
    number("-k", "--clusters", type=whole(1), metavar="K",
           help="how many to find (default: as many as the data show)")  # fmt: skip
    number("--resolution", type=positive, metavar="R",
           help="above 1 finds more clusters, below 1 fewer (default: 1)")  # fmt: skip
    add("--out", type=Path, metavar="DIR",
        help="folder for the results (default: NAME_clusters, after the file); for AnnData, "
        "COPY.h5ad writes a copy with the results, and the rest to COPY_clusters")  # fmt: skip
    add_overwrite(fit)
    add("--method", choices=FIT_ESTIMATORS, default="neighbor-cut", type=str.lower,
        help="the default is neighbor-cut; the others need -k, "
        "and give no confidence or novelty")  # fmt: skip
    add("--text", action="append", default=[], metavar="COLUMN",
        help="documents, to be clustered by their words; beside a column of embeddings they only "
        "describe the clusters")  # fmt: skip
    _add_settings(fit, "n_neighbors=15")
    add_preparation(fit, variable_genes=True)

    cluster = command(
        "cluster",
        "cluster a file by one of the papers' methods, and write its atoms",
        "Cluster the rows of FILE. Writes labels.csv, atoms.csv, clusters.png and model.npz, and "
        "for online-cvxmf representatives.csv, the real rows behind each atom. For most data, "
        "'streambasis fit' finds better clusters, and needs no -k.",
        run="streambasis.cli.commands:cluster",
    )
    add_file(cluster)
    add = cluster.add_argument
    add("-k", "--clusters", type=whole(1), required=True, metavar="K", help="how many to find")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for the results")
    add_overwrite(cluster)
    add("--method", choices=ESTIMATORS, default="olrsc", type=str.lower,
        help="olrsc (the default) finds subspaces and ignores a row's length; online-cvxmf finds "
        "groups around atoms made of real rows; the others are their baselines")  # fmt: skip
    _add_settings(cluster, "n_components=20")
    add_preparation(cluster)

    predict = command(
        "predict",
        "label new rows with a saved model",
        "Label the rows of FILE. Columns are matched by name, and prepared as for the model. "
        "A NeighborCut model also gives each row a confidence and a novelty.",
        run="streambasis.cli.commands:predict",
    )
    predict.add_argument("model", type=Path, metavar="MODEL", help="a model.npz, or its folder")
    add_file(predict)
    _add_batches(predict, "align new batches to the model (default: as in the fit)")
    predict.add_argument(
        "--out",
        type=Path,
        metavar="CSV",
        help="file for the labels (default: standard output); for AnnData, "
        "COPY.h5ad writes a copy with them",
    )


def _add_batches(parser: ArgumentParser, purpose: str) -> None:
    add = parser.add_argument
    add("more", type=Path, nargs="*", default=[], metavar="FILE",
        help="further files, joined on the columns that all have")  # fmt: skip
    add("--batch", metavar="COLUMN",
        help=f"{purpose}; 'file' makes each file a batch")  # fmt: skip


def _add_settings(parser: ArgumentParser, example: str) -> None:
    add = parser.add_argument
    add("--set", type=name_and_value, action="append", default=[], metavar="NAME=VALUE",
        help=f"a parameter of the estimator, such as {example}; repeatable")  # fmt: skip
    add("--keep-rows", action="store_true",
        help="let model.npz hold the rows, so that it can be recut or go on learning")  # fmt: skip
    add("--seed", type=whole(0), default=0, help="of all that is random (default: 0)")
