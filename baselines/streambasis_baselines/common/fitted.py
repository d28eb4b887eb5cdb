"""The arrays that a fitted batch method may hold, for their check when a model file is read."""

from typing import Any

from streambasis.core.stored import FLOATS, INTEGERS, Stored


def check_fitted_arrays(state: dict[str, Any]) -> None:
    file = Stored(state)
    if file.has("n_features_in_"):
        file.lengths["features"] = file.count("n_features_in_")
    for key, shape, dtypes in (
        ("labels_", ("samples",), INTEGERS),
        ("components_", ("atoms", "features"), FLOATS),
        ("codes_", ("samples", "atoms"), FLOATS),
        ("low_rank_", ("samples", "features"), FLOATS),
        ("representation_", ("samples", "samples"), FLOATS),
        ("feature_names_in_", ("features",), (object,)),
    ):
        if file.has(key):
            file.array(key, shape, *dtypes, or_sparse=key == "representation_")
    if file.has("representation_factors_"):
        file.factors("representation_factors_", "samples")
