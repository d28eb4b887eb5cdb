"""The flags of the commands that cluster a file."""

from pathlib import Path

from streambasis_bench.cli.arguments.common import (
    Command,
    add_file,
    add_preparation,
    name_and_value,
    whole,
)

ESTIMATORS = {
    "olrsc": "streambasis.OLRSC",
    "online-cvxmf": "streambasis.OnlineConvexMF",
    "orpca": "streambasis_baselines.ORPCA",
    "online-mf": "streambasis_baselines.OnlineMF",
}


def add_commands(command: Command) -> None:
    cluster = command(
        "cluster",
        "cluster the rows of a file",
        "Cluster the rows of FILE. Writes labels.csv, atoms.csv, clusters.png and model.npz, and "
        "for online-cvxmf representatives.csv, the real rows behind each atom.",
    )
    add_file(cluster)
    add = cluster.add_argument
    add("-k", "--clusters", type=whole(1), required=True, metavar="K", help="how many to find")
    add("--out", type=Path, required=True, metavar="DIR", help="folder for the results")
    add("--method", choices=ESTIMATORS, default="olrsc", type=str.lower,
        help="olrsc (the default) finds subspaces and ignores a row's length; online-cvxmf finds "
        "groups around atoms made of real rows; the others are their baselines")  # fmt: skip
    add("--set", type=name_and_value, action="append", default=[], metavar="NAME=VALUE",
        help="a parameter of the estimator, such as n_components=20; repeatable")  # fmt: skip
    add("--seed", type=whole(0), default=0, help="of all that is random (default: 0)")
    add_preparation(cluster)

    predict = command(
        "predict",
        "label new rows with a saved model",
        "Label the rows of FILE. Columns are matched by name, and prepared as for the model.",
    )
    predict.add_argument("model", type=Path, metavar="MODEL", help="a model.npz, or its folder")
    add_file(predict)
    predict.add_argument(
        "--out", type=Path, metavar="CSV", help="file for the labels (default: standard output)"
    )
