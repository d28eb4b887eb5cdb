"""`streambasis fit`: from a file to clusters, with what sets them apart and what to beware of."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from streambasis.core.blocks import first_entry, sample_rows
from streambasis.io import Data, InputError
from streambasis.io.csv_files import write_csv
from streambasis.io.data import warn
from streambasis.io.text import OPENERS
from streambasis.prepare.recipe import write_model
from streambasis.tl import confidence, uns_entry
from streambasis_bench.cli.describe import effect_sizes, marker_table, representative_table
from streambasis_bench.cli.fitting import clear_outputs, fit_file, make_estimator
from streambasis_bench.cli.inputs import check_outputs, drop_empty_droplets, note, read_file, say
from streambasis_bench.cli.labels import label_table
from streambasis_bench.report.clusters import Findings, write_cluster_report
from streambasis_bench.report.embedding import embed

FILES = ("labels.csv", "markers.csv", "representatives.csv", "model.npz", "report.html")
ANNDATA = ("h5ad", "zarr")
MANY_GENES = 2000


def run(settings: Namespace) -> int:
    if settings.method != "neighbor-cut" and settings.clusters is None:
        raise InputError(f"--method {settings.method} needs the number of clusters; pass -k")
    estimator = make_estimator(settings)
    if settings.resolution is not None:
        estimator.set_params(resolution=settings.resolution)
    copy = _choose_outputs(settings)
    paths = [settings.out / name for name in FILES]
    check_outputs(settings, paths + [copy] * bool(copy))

    with _keeping_warnings() as warned:
        data = read_file(settings)
        if copy and (data.format not in ANNDATA or settings.transpose or settings.file.is_fifo()):
            raise InputError(
                f"--out {copy} is for an AnnData file with cells in rows; give a folder"
            )
        _settle_counts(data, settings)
        fitted = fit_file(estimator, data, settings)
    clusters, preparation = fitted.clusters, fitted.recipe.preparation
    sureness = confidence(estimator, fitted.X) if hasattr(estimator, "novelty") else None
    labels = label_table(data, clusters, **({} if sureness is None else {"confidence": sureness}))
    effects = effect_sizes(fitted.moments)
    markers = marker_table(data, fitted.moments, effects, preparation.counts)
    representatives = representative_table(data, fitted.X, clusters, sureness)

    clear_outputs(paths)
    for table, path in zip((labels, markers, representatives), paths, strict=False):
        write_csv(table, path)
    write_model(estimator, fitted.recipe, paths[3])
    if copy:
        from streambasis_bench.cli.annotated import write_annotated  # It imports anndata.

        entry = uns_entry(estimator, matrix=data.matrix, preparation=", ".join(preparation.steps()))
        write_annotated(settings.file, copy, data, clusters, sureness, entry)
        say(f"Wrote {copy}, with the clusters in obs['streambasis'].")
    by_direction = getattr(estimator, "view_", "euclidean") != "euclidean"
    names = None if preparation.steps() else data.columns
    embedding = embed(fitted.X, clusters, by_direction, names)
    findings = Findings(data, clusters, sureness, effects, markers, representatives, warned)
    write_cluster_report(paths[4], findings, embedding, estimator, settings)
    say(f"Wrote to {settings.out}: {', '.join(FILES)}.")
    if warned:
        say(f"Read the {len(warned)} warning(s) above before you rely on these clusters.")
    return 0


def _choose_outputs(settings: Namespace) -> Path | None:
    """Make `settings.out` a folder, and return the .h5ad file that it named, if any."""
    copy = settings.out if settings.out and settings.out.suffix.lower() == ".h5ad" else None
    if copy:
        settings.out = copy.with_name(f"{copy.stem}_clusters")
    elif settings.out is None:
        file = settings.file.resolve() if settings.file.is_dir() else settings.file
        name = Path(file.stem if file.suffix.lower() in OPENERS else file.name).stem
        settings.out = Path(f"{'stdin' if name == '-' else name}_clusters")
    return copy


def _settle_counts(data: Data, settings: Namespace) -> None:
    """Single-cell files of whole numbers hold counts. A table may hold anything, so only ask."""
    if settings.counts is None:
        rows = data.X[sample_rows(data.X, 1000)]
        whole = first_entry(rows, lambda values: (values < 0) | (values % 1 > 0)) is None
        of_cells = data.format in ("cellranger", "h5", *ANNDATA) and data.named
        settings.counts = whole and of_cells
        if settings.counts:
            note(data, "Taken for counts, as all are whole numbers; --no-counts says otherwise.")
        elif whole and data.named and len(data.columns) >= MANY_GENES and rows.max() > 1:
            warn("The values look like counts, and are used as they are. For genes, pass --counts")
    if settings.counts and settings.min_counts is None:
        drop_empty_droplets(data)


@contextmanager
def _keeping_warnings() -> Iterator[list[str]]:
    """They are shown at once, as ever, and listed for the report too."""
    messages: list[str] = []
    with warnings.catch_warnings():
        show = warnings.showwarning

        def keep(message: Warning | str, *details: Any, **more: Any) -> None:
            messages.append(str(message))
            show(message, *details, **more)

        warnings.showwarning = keep
        yield messages
