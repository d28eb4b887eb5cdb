"""What `fit`, `cluster` and `predict` do with their flags."""

import shlex
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from streambasis.analysis import saving
from streambasis.analysis.explain.findings import Findings
from streambasis.analysis.explain.report import render_report
from streambasis.analysis.fitting import fit_rows, make_estimator
from streambasis.analysis.io import Data
from streambasis.analysis.io.csv_files import write_csv
from streambasis.analysis.io.results import check_folder, check_outputs
from streambasis.analysis.io.text import OPENERS
from streambasis.analysis.predicting import predict_rows
from streambasis.analysis.prepare.reading import read_rows
from streambasis.analysis.prepare.recipe import read_model
from streambasis.analysis.prepare.settings import AnalysisSettings
from streambasis.cli.terminal import as_flags, say, say_note
from streambasis.core.compiling import explaining_waits
from streambasis.core.notes import InputError


def settings_from(given: Namespace) -> AnalysisSettings:
    flags: dict[str, Any] = vars(given) | {"n_clusters": vars(given).get("clusters")}
    flags["set"] = dict(flags.get("set", ()))
    return AnalysisSettings(
        **{f.name: flags[f.name] for f in fields(AnalysisSettings) if f.name in flags}
    )


@explaining_waits(say)
def fit(given: Namespace) -> int:
    folder, copy = _outputs(Path("joined") if given.more else given.file, given.out)
    found = _fit_file(given, folder, saving.FIT_FILES, copy)
    name = ", ".join(file.name or str(file) for file in _files(given))
    report = render_report(
        found, name, partial(_command, given, folder), as_flags, saving.FIT_FILES
    )
    saving.save_fit(found, report, folder, given.overwrite)
    if copy:
        _write_copy(given.file, copy, found, found.estimator, found.recipe)
    say(f"Wrote to {folder}: {', '.join(saving.FIT_FILES)}.")
    if count := sum(note.is_warning for note in found.data.notes):
        say(f"Read the {count} warning(s) above before you rely on these clusters.")
    return 0


@explaining_waits(say)
def cluster(given: Namespace) -> int:
    names = saving.cluster_files(given.method)
    found = _fit_file(given, given.out, names)
    found.recipe.main_classes = None  # For this model, `predict` writes the columns of labels.csv.
    saving.save_cluster(found, given.out, given.overwrite)
    say(f"Wrote to {given.out}: {', '.join(names)}.")
    say("'streambasis fit' finds better clusters in most data, needs no -k, and writes a report.")
    return 0


@explaining_waits(say)
def predict(given: Namespace) -> int:
    model = given.model / "model.npz" if given.model.is_dir() else given.model
    check_outputs([given.out] if given.out else [], [*_files(given), given.labels, model])
    estimator, recipe = read_model(model)
    found = predict_rows(estimator, recipe, _source(given), settings_from(given), say_note)
    if given.out is None:
        with tempfile.TemporaryDirectory() as folder:
            write_csv(found.labels, Path(folder, "labels.csv"))
            sys.stdout.write(Path(folder, "labels.csv").read_text(encoding="utf-8"))
    elif given.out.suffix.lower() == ".h5ad":
        _check_copy(given, found.data, "a .csv file")
        _write_copy(given.file, given.out, found, estimator, recipe)
    else:
        write_csv(found.labels, given.out)
        say(f"Wrote {given.out}.")
    return 0


def _command(given: Namespace, folder: Path, n_clusters: int | None) -> str:
    """The one that was given or, for another number of clusters, one with a folder of its own."""
    if n_clusters is None:
        return given.command_line
    replaced = ArgumentParser(add_help=False, allow_abbrev=False)
    replaced.add_argument("-k", "--clusters", "--resolution", "--out")
    kept = replaced.parse_known_args(shlex.split(given.command_line))[1]
    out = f"{folder.resolve().name if folder.name in ('', '..') else folder}_{n_clusters}"
    return shlex.join([*kept, "-k", str(n_clusters), "--out", out])


def _files(given: Namespace) -> tuple[Path, ...]:
    return given.file, *vars(given).get("more", ())


def _source(given: Namespace) -> Path | tuple[Path, ...]:
    return files if len(files := _files(given)) > 1 else given.file


def _fit_file(
    given: Namespace, folder: Path, names: Sequence[str], copy: Path | None = None
) -> Findings:
    """All that can be refused is refused before the long step."""
    settings, inputs = settings_from(given), [*_files(given), given.labels]
    estimator = make_estimator(settings)
    check_folder(folder, names, inputs, given.overwrite)
    check_outputs([copy] if copy else [], inputs)
    data = read_rows(_source(given), settings, say_note)
    if copy:
        _check_copy(given, data, "a folder")
    folder.resolve().mkdir(parents=True, exist_ok=True)
    return fit_rows(estimator, data, settings)


def _check_copy(given: Namespace, data: Data, other: str) -> None:
    is_stored = given.file.is_file() or given.file.is_dir()
    is_anndata = data.format in ("h5ad", "zarr") and is_stored and not given.transpose
    if not (is_anndata or data.joined):
        text = f"--out {given.out} is for an AnnData file with cells in rows, or for several files"
        raise InputError(f"{text}; give {other}")


def _write_copy(source: Path, copy: Path, *results: Any) -> None:
    from streambasis.analysis.annotated import write_annotated  # It imports anndata.

    write_annotated(source, copy, *results)
    say(f"Wrote {copy}, with the clusters in obs['streambasis'].")


def _outputs(file: Path, out: Path | None) -> tuple[Path, Path | None]:
    """The folder for the results, and the .h5ad file that --out named, if any."""
    if out is None:
        file = file.resolve() if file.is_dir() else file
        name = Path(file.stem if file.suffix.lower() in OPENERS else file.name).stem
        return Path(f"{'stdin' if name == '-' else name}_clusters"), None
    if out.suffix.lower() == ".h5ad":
        return out.with_name(f"{out.stem}_clusters"), out
    return out, None
