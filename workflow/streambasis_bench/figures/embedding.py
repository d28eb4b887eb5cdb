"""The t-SNE behind the two embedding figures; a job of its own, since it is slow."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.manifold import TSNE
from sklearn.neighbors import NearestNeighbors

from streambasis.core.atomic import write_text
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.running.records import read_arrays, read_samples

COLUMNS = ["experiment", "dataset", "kind", "method", "label", "group", "x", "y", "remoteness"]


def embed(folder: Path, runs: pd.DataFrame, max_samples: int) -> pd.DataFrame:
    """One map of a data set's samples together with every method's atoms and representatives.

    t-SNE puts even a far point beside its nearest samples, so `remoteness` keeps an atom's true
    distance to the nearest sample, in units of the median distance between neighbouring samples.
    """
    samples = read_samples(folder, runs.iloc[0])
    X = samples.X
    models = [(run, read_arrays(folder, run)) for run in runs.itertuples()]
    models = [(run, arrays) for run, arrays in models if "components" in arrays]
    some = np.random.default_rng(0).permutation(len(X))[:max_samples]
    kept = [arrays.get("representative_indices", some[:0]) for _, arrays in models]
    shown = np.unique(np.concatenate([some, *kept]))
    points = np.vstack([X[shown], *(arrays["components"] for _, arrays in models)])
    tsne = TSNE(perplexity=min(30, len(points) / 4), max_iter=500, random_state=0)
    places = pd.DataFrame(tsne.fit_transform(points), columns=["x", "y"])

    neighbours = NearestNeighbors(n_neighbors=2).fit(X)
    spacing = np.median(neighbours.kneighbors(X[shown])[0][:, 1])
    classes = np.asarray(samples.class_names)[samples.y[shown]]
    parts, start = [places[: len(shown)].assign(kind="sample", group=classes)], len(shown)
    for (run, arrays), indices in zip(models, kept, strict=True):
        atoms, names = arrays["components"], {"method": run.method, "label": run.label}
        remoteness = neighbours.kneighbors(atoms)[0][:, 0] / spacing
        own = places[start : start + len(atoms)].assign(group=range(len(atoms)), **names)
        parts.append(own.assign(kind="atom", remoteness=remoteness))
        members = places.iloc[np.searchsorted(shown, indices)].assign(**names)
        parts.append(members.assign(kind="representative", group=arrays.get("representative_sets")))
        start += len(atoms)
    return pd.concat(part for part in parts if len(part))


def main(folder: Path, max_samples: int) -> None:
    evidence = Evidence(folder)
    maps = [
        embed(folder, runs, max_samples).assign(experiment=experiment, dataset=dataset)
        for experiment in ("mixture_embedding", "pbmc_embedding")
        for dataset, runs in evidence.first_seed(experiment).groupby("dataset", sort=False)
    ]
    table = (pd.concat(maps) if maps else pd.DataFrame()).reindex(columns=COLUMNS)
    write_text(folder / "claims/embeddings.csv", table.to_csv(index=False, float_format="%.5g"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
