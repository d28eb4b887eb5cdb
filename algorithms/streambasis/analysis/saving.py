"""The files that `fit` and `cluster` leave in a folder."""

from pathlib import Path

from streambasis.analysis.explain.atoms import atom_table, member_table
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.io.csv_files import write_csv
from streambasis.analysis.io.results import writing_results
from streambasis.analysis.prepare.recipe import write_model
from streambasis.core.atomic import write_text

FIT_FILES = ("labels.csv", "markers.csv", "representatives.csv", "model.npz", "report.html")
CLUSTER_FILES = ("labels.csv", "model.npz", "atoms.csv", "representatives.csv", "clusters.png")
EITHER = FIT_FILES + CLUSTER_FILES


def save_fit(found: Findings, report: str, folder: Path, overwrite: bool) -> None:
    with writing_results(folder, FIT_FILES, found.data.files, overwrite, EITHER) as stage:
        write_csv(found.labels, stage / "labels.csv")
        write_csv(found.markers, stage / "markers.csv")
        write_csv(found.representatives, stage / "representatives.csv")
        write_model(found.model, found.recipe, stage / "model.npz")
        write_text(stage / "report.html", report)


def cluster_files(method: str) -> list[str]:
    """Only online cvxMF makes its atoms of real rows."""
    return [n for n in CLUSTER_FILES if n != "representatives.csv" or method == "online-cvxmf"]


def save_cluster(found: Findings, folder: Path, overwrite: bool) -> None:
    from streambasis.analysis.explain.picture import draw_clusters  # It imports matplotlib.

    names = cluster_files(found.settings.method)
    with writing_results(folder, names, found.data.files, overwrite, EITHER) as stage:
        write_csv(found.labels, stage / "labels.csv")
        write_model(found.model, found.recipe, stage / "model.npz")
        write_csv(atom_table(found), stage / "atoms.csv")
        if "representatives.csv" in names:
            write_csv(member_table(found), stage / "representatives.csv")
        draw_clusters(found, stage / "clusters.png")
