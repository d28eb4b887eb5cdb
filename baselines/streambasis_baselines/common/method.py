"""What a file declares so that the suite runs its estimator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

# No paper has settings for these, so there the papers' methods have the library's defaults.
STREAMS = ("tracking", "streams")
MEMORY = ("memory", "labelled_memory")


@dataclass(frozen=True)
class Task:
    """All that a method is told about a run. The true labels are not part of it.

    ``n_clusters`` is a whole number. It is None only where a method that declares ``finds_k`` is
    asked to find it.
    """

    experiment: str
    dataset: str
    n_samples: int
    n_features: int
    n_clusters: Any
    seed: int


@dataclass(frozen=True)
class Claim:
    """A method's own check, which becomes a row of the claims table.

    Parameters
    ----------
    id : str
        Its name in the table.
    statement : str
        What is claimed, in a sentence.
    check : callable
        Takes nothing and returns two numbers or arrays: the method's, and the reference, such as
        the optimum of a cvxpy model.
    tolerance : float
        The largest relative error at which the claim holds.
    """

    id: str
    statement: str
    check: Callable[[], tuple[Any, Any]]
    tolerance: float = 1e-6


@dataclass(frozen=True)
class Method:
    """One column of the tables. The suite finds every module-level instance.

    Parameters
    ----------
    name : str
        Its name in the settings and result files: lower case, digits and hyphens.
    build : callable
        Takes a `Task` and returns an unfitted scikit-learn style clusterer. Settings that an
        experiment fixes, such as ``n_components``, are then set wherever the estimator has them.
    experiments : sequence of str
        The experiments that it joins.
    label : str, optional
        Its name in tables and figures; `name` by default.
    skip : callable, optional
        Takes a `Task` and returns the reason not to run it, or None to run it.
    batch : bool
        Whether it is a costly batch method, which gets fewer seeds.
    dtype : {"float64", "float32"}
        The precision in which it receives the data.
    keeps_settings : bool
        Whether it runs exactly as built, without the settings that an experiment fixes.
    represent : callable, optional
        In place of `build`: takes the rows and returns their n×n coefficients, dense, sparse or
        as a pair of factors. Column j expresses sample j. Its other parameters are the method's
        settings, and the labels come from `streambasis.spectral_labels`.
    claims : sequence of Claim
        Its own checks.
    finds_k : bool
        Whether it can find the number of clusters. The panel then also runs it with
        ``task.n_clusters`` set to None.
    takes_sparse : bool
        Whether the panel gives it texts as sparse TF-IDF rows, in place of 100 LSA directions.
    takes_tables : bool
        Whether the panel gives it tables as DataFrames, with their categories and gaps, in place
        of a standardized matrix.
    relabels : str, optional
        The name of an earlier method in the same file that differs from this one only in its
        labelling. The two then share one fit: the suite gives the fitted estimator these settings
        and calls its ``relabel()``.
    takes_gaps : bool
        Whether its ``partial_fit`` takes NaN as a missing entry. If not, it skips such streams.
    max_features : int, optional
        In ``streams``, it gets wider rows as so many principal components of the whole stream.
    """

    name: str
    build: Callable[[Task], Any] | None = None
    experiments: Sequence[str] = ("subspace_clustering",)
    label: str | None = None
    skip: Callable[[Task], str | None] | None = None
    batch: bool = False
    dtype: str = "float64"
    keeps_settings: bool = False
    represent: Callable[..., Any] | None = None
    claims: Sequence[Claim] = ()
    finds_k: bool = False
    takes_sparse: bool = False
    takes_tables: bool = False
    relabels: str | None = None
    takes_gaps: bool = False
    max_features: int | None = None

    def __post_init__(self) -> None:
        if (self.build is None) == (self.represent is None):
            raise ValueError(f"the method {self.name!r} needs either `build` or `represent`")
