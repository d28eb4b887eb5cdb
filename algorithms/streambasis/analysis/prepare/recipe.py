"""A model from the command line: its columns, its preparation and its estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from streambasis.analysis.io import Data, Options
from streambasis.analysis.io.data import FILE, listing
from streambasis.analysis.io.matching import arrange, find_columns
from streambasis.analysis.prepare.batches import Batches, marks_of
from streambasis.analysis.prepare.batches_version_1 import Version1Batches
from streambasis.analysis.prepare.counts import depths, empty_droplets
from streambasis.analysis.prepare.documents import Vocabulary
from streambasis.analysis.prepare.gene_novelty import GeneNovelty
from streambasis.analysis.prepare.known_classes import KnownClasses
from streambasis.analysis.prepare.preparation import (
    Preparation,
    column_means,
    fill_gaps,
    without_values,
)
from streambasis.analysis.prepare.typed import owners, typed_table
from streambasis.core import model_file
from streambasis.core.blocks import dense, map_rows, per_row
from streambasis.core.notes import InputError, Note, Option

# Genes, scales and axes suit the very cells that they were fitted to, so new ones lie farther.
SLACK = 1.1
# The recipe's parts, whose fields are stored beside its own.
PARTS = {
    "preparation": Preparation,
    "gene_novelty": GeneNovelty,
    "vocabulary": Vocabulary,
    "batches": Batches,
    "known_classes": KnownClasses,
}
AnyOptions = TypeVar("AnyOptions", bound=Options)


@dataclass(frozen=True)
class Prepared:
    """New rows, ready for the estimator."""

    X: Any
    features: Any  # The same rows in the model's columns, unprepared.
    absent: np.ndarray  # Marks the columns that the file lacked.
    empty: np.ndarray  # Marks the rows that hold nothing to go by, such as empty droplets.
    new_batches: Sequence[np.ndarray] = ()  # The places of each that was aligned to the model.


@dataclass
class Recipe:
    """How a file becomes the rows that an estimator takes. These are a model file's extras."""

    columns: list[Any]
    named: bool
    first_index: int | None = None
    matrix: str | None = None
    categorical: list[str] = field(default_factory=list)
    means: np.ndarray | None = None  # Of the columns, to stand for missing values.
    fills_gaps: bool = False  # Whether the means stand for gaps, as the user asked in the fit.
    passes_gaps: bool = False  # Whether the estimator fills gaps itself, from like rows.
    preparation: Preparation = field(default_factory=Preparation)
    gene_novelty: GeneNovelty | None = None
    text: list[str] = field(default_factory=list)  # The columns that `vocabulary` turns into rows.
    vocabulary: Vocabulary | None = None
    typed: bool = False  # Whether the estimator takes categories as such, and not as 0 and 1.
    zero_is_empty: bool = False  # Whether a row of zeros has nothing in it, like a blank document.
    main_classes: list[str] | None = None  # Of each cluster.
    batches: Batches | None = None
    known_classes: KnownClasses | None = None

    @property
    def plain_columns(self) -> list[Any]:
        """Those that a file must hold under their own names, unlike "colour=red"."""
        made_from = owners(self.columns, self.categorical)
        plain = [name for name, owner in zip(self.columns, made_from, strict=True) if not owner]
        return [] if self.vocabulary else plain

    @property
    def prepared_columns(self) -> np.ndarray:
        """The names of the columns that the estimator takes."""
        preparation, names = self.preparation, np.array(self.columns, str)
        if preparation.axes is not None:
            names = np.array([f"pca{j}" for j in range(len(preparation.axes))])
        elif self.typed:
            no_rows = np.empty((0, len(names)))
            names = self.for_estimator(no_rows, no_rows).columns.to_numpy()
        elif preparation.genes is not None:
            names = names[preparation.genes]
        return names.astype(object)

    def reading(self, options: AnyOptions) -> AnyOptions:
        """Options that read new rows as the model's own were read, unless these say otherwise."""
        # LIBSVM leaves out trailing zeros, so only the model knows how wide a file is.
        width = len(self.columns) if self.first_index is None else int(self.columns[-1])
        return replace(
            options,
            missing=options.missing or ("fill" if self.fills_gaps else None),
            keep=[*options.keep, *(self.plain_columns if self.named else ())],
            only=self.plain_columns if self.named else None,
            indicators=self.columns if self.categorical else (),
            categorical=self.categorical,
            chooses_categories=False,
            text=self.text,
            batch=options.batch or (self.batches.batch if self.batches else None),
            width=options.width or width,
            first_index=self.first_index if options.first_index is None else options.first_index,
            usual_matrix=self.matrix,
        )

    def prepare(self, data: Data, fill: bool = False) -> Prepared:
        """Put `data` in the model's columns, and prepare its rows."""
        if self.vocabulary:
            data.X, data.columns = self.vocabulary.rows(data), pd.Index(self.columns)
        places = find_columns(data, self.columns, self.named)
        plain = set(self.plain_columns)
        absent = np.array(
            [j is None and n in plain for n, j in zip(self.columns, places, strict=True)]
        )
        if absent.any():
            self._allow_absent(absent, fill, data)
        if self.categorical:
            made = tuple(f"{name}=" for name in self.categorical)
            unused = data.columns.delete([j for j in places if j is not None])
            if new := [name for name in unused if name.startswith(made)]:
                text = f"The model has not seen these categories: {listing(new)}."
                data.notes.append(Note.warning("new_categories", text, columns=new))
        data.X, data.columns = arrange(data, places), pd.Index(self.columns)
        gaps = np.isnan(dense(data.X)) if self.passes_gaps and not fill else None
        unmeasured = np.zeros(len(data.rows), bool)
        if fill or data.has_gaps:
            unmeasured = without_values(data)
            means = column_means(data.X) if self.means is None else self.means
            data.X = map_rows(lambda rows: fill_gaps(rows, means), data.X, "Filling gaps")
            if absent.any() and not self.preparation.counts:
                lacking = np.where(absent, means, 0).astype(data.X.dtype)
                data.X = map_rows(lambda rows: rows + lacking, data.X, "Filling gaps")
        self.preparation.check(data)
        counts, new = self.preparation.counts, []
        X = self.preparation.apply(data.X, absent if counts else None)
        empty = self._empty_droplets(data.X, absent) if counts else self.empty_rows(data.X)
        empty |= unmeasured
        if self.batches:
            X, new = self.batches.align(X, data, empty)
        elif data.batch:
            text = "the model keeps no rows to align a batch to; fit it again with "
            raise InputError(text, Option("batch", FILE))
        return Prepared(self.for_estimator(X, data.X, gaps), data.X, absent, empty, new)

    def _empty_droplets(self, counts: Any, absent: np.ndarray) -> np.ndarray:
        """By the fit's bound, less the share of the genes that were not measured."""
        if (bound := self.preparation.droplet_bound) is not None:
            weights = self.gene_novelty.sums.sum(axis=0) if self.gene_novelty else None
            bound = bound * np.average(~absent, weights=weights)
        return empty_droplets(*depths(counts), bound)

    def for_estimator(self, X: Any, features: Any, gaps: np.ndarray | None = None) -> Any:
        """X are the prepared `features`, and `gaps` marks the entries that were filled in."""
        X = X if gaps is None else np.where(gaps, np.nan, dense(X))
        return typed_table(X, features, self.columns, self.categorical) if self.typed else X

    def empty_rows(self, features: Any) -> np.ndarray:
        if not self.zero_is_empty:
            return np.zeros(features.shape[0], bool)
        return per_row(lambda rows: (rows != 0).sum(axis=1), features, "Checking rows") == 0

    def novelty(self, estimator: Any, rows: Prepared) -> np.ndarray:
        """The estimator's own or, if that is higher, the genes'. Infinite for an empty droplet."""
        novelty = per_row(estimator.novelty, rows.X, "Novelty")
        if self.gene_novelty is not None:
            novelty = np.maximum(
                novelty / SLACK,
                self.gene_novelty.novelty(rows.features, rows.absent, rows.new_batches),
            )
        return np.where(rows.empty, np.inf, novelty)

    def _allow_absent(self, absent: np.ndarray, fill: bool, data: Data) -> None:
        genes, counts = self.preparation.genes, self.preparation.counts
        used = np.arange(len(absent)) if genes is None else genes
        lacking = [self.columns[j] for j in used[absent[used]]]
        share = f"{len(lacking):,} of the {len(used):,} {'genes' if counts else 'columns'}"
        cause = f"the file lacks columns that the model needs: {listing(lacking)}"
        if 2 * len(lacking) > len(used):
            raise InputError(
                f"{cause}. That is {share} in use, too many to fill in. Its own are "
                f"{listing(data.columns, 3)}; see ",
                Option("transpose"),
                " and ",
                Option("matrix"),
            )
        if genes is None and not (fill and self.means is not None):
            remedy = "; ", Option("missing", "fill"), " gives them the model's means"
            raise InputError(cause, *(() if self.means is None else remedy))
        if lacking:
            text = (
                f"Filled in {share} that the model uses, with their means: {listing(lacking, 4)}."
            )
            if many := 10 * len(lacking) > len(used):
                text += " With so many missing, the labels are less sure than they seem."
            data.notes.append(Note("filled", text, columns=lacking, is_warning=many))


def write_model(estimator: Any, recipe: Recipe, path: Path) -> None:
    extras = {name: value for name, value in vars(recipe).items() if name not in PARTS}
    for part in filter(None, (getattr(recipe, name) for name in PARTS)):
        extras |= vars(part)
    model_file.write(estimator, path, extras)


def read_model(path: Path) -> tuple[Any, Recipe]:
    """From the file or its folder. A model saved from Python has no preparation."""
    path = path / "model.npz" if path.is_dir() else path
    estimator, extras = model_file.read(path)
    if not hasattr(estimator, "predict") or not hasattr(estimator, "n_features_in_"):
        raise InputError(f"{path}: this {type(estimator).__name__} cannot label new rows")
    if not extras:
        names = vars(estimator).pop("feature_names_in_", None)
        numbers = range(1, estimator.n_features_in_ + 1)
        return estimator, Recipe(list(numbers if names is None else names), names is not None)

    kinds = PARTS
    if "first_rows" in extras:  # Format version 1 held each batch's first row itself.
        extras["first_marks"] = marks_of(extras["first_rows"])
        kinds = PARTS | {"batches": Version1Batches}

    def stored(kind: type) -> dict[str, Any]:
        return {each.name: extras[each.name] for each in fields(kind) if each.name in extras}

    parts = {name: kind(**stored(kind)) for name, kind in kinds.items() if stored(kind)}
    return estimator, Recipe(**stored(Recipe), **parts)
