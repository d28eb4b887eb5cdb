"""The files that `fit` and `cluster` leave in a folder."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Any

from streambasis.core.atomic import write_text
from streambasis.explain.atoms import atom_table, member_table
from streambasis.explain.findings import Findings
from streambasis.io.csv_files import write_csv
from streambasis.io.results import Writers, check_outputs, write_results
from streambasis.prepare.recipe import write_model

FIT_FILES = ("labels.csv", "markers.csv", "representatives.csv", "model.npz", "report.html")
CLUSTER_FILES = ("labels.csv", "model.npz", "atoms.csv", "representatives.csv", "clusters.png")


def check_folder(folder: Path, names: Iterable[str], inputs: Iterable[Any]) -> None:
    """Refuse a folder that cannot take these files. This can be asked before the long steps."""
    check_outputs((folder / name for name in names), inputs)


def fit_writers(found: Findings, report: str) -> Writers:
    return {
        "labels.csv": partial(write_csv, found.labels),
        "markers.csv": partial(write_csv, found.markers),
        "representatives.csv": partial(write_csv, found.representatives),
        "model.npz": partial(write_model, found.estimator, found.recipe),
        "report.html": partial(write_text, text=report),
    }


def cluster_writers(found: Findings) -> Writers:
    from streambasis.explain.picture import draw_clusters  # It imports matplotlib.

    writers: dict[str, Any] = {
        "labels.csv": partial(write_csv, found.labels),
        "model.npz": partial(write_model, found.estimator, found.recipe),
        "atoms.csv": partial(write_csv, atom_table(found)),
    }
    if hasattr(found.estimator, "representative_indices_"):
        writers["representatives.csv"] = partial(write_csv, member_table(found))
    return writers | {"clusters.png": partial(draw_clusters, found)}


def save(found: Findings, writers: Writers, folder: Path) -> None:
    check_folder(folder, writers, found.data.files)
    write_results(folder, writers, stale=["representatives.csv"])
