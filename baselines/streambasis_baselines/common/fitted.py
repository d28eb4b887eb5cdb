"""The arrays that a fitted batch method may hold, and their check when a model file is read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

# A letter is a size on which all must agree: samples, features, atoms and rank.
SHAPES = {
    "labels_": ["n"],
    "components_": ["kp"],
    "codes_": ["nk"],
    "low_rank_": ["np"],
    "representation_": ["nn"],
    "representation_factors_": ["nr", "rn"],
    "feature_names_in_": ["p"],
}
KINDS = {"labels_": "iu", "feature_names_in_": "OU"}


def check_fitted_arrays(state: Mapping[str, Any]) -> None:
    sizes = {"p": state["n_features_in_"]} if "n_features_in_" in state else {}
    for name, shapes in SHAPES.items():
        if name not in state:
            continue
        arrays = state[name] if isinstance(state[name], tuple) else (state[name],)
        if len(arrays) != len(shapes):
            raise ValueError(f"{name} has {len(arrays)} array(s) in place of {len(shapes)}")
        for array, letters in zip(arrays, shapes, strict=True):
            values = array.data if sparse.issparse(array) else array
            if not isinstance(values, np.ndarray) or values.dtype.kind not in KINDS.get(name, "f"):
                raise ValueError(f"{name} is not an array of the right type")
            wanted = tuple(map(sizes.setdefault, letters, array.shape))
            if array.ndim != len(letters) or array.shape != wanted:
                raise ValueError(f"{name} has the shape {array.shape}, which does not fit the rest")
            if values.dtype.kind == "f" and not np.isfinite(values).all():
                raise ValueError(f"{name} has values that are not finite")
