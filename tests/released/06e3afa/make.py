"""Made this folder's files, when run in it with release 06e3afa installed. The data are made up.

Never make them again: later releases must read them as they are.
"""

import shutil
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from streambasis import OLRSC, NeighborCut, OnlineConvexMF, save_model
from streambasis.cli import main
from streambasis_baselines import LRR, MF, ORPCA, SSC, ConvexMF, OnlineMF

random, y = np.random.default_rng(0), np.arange(300) % 3

# The classes overlap and some entries are far off, so that a small change moves some labels.
X = 1.5 * random.normal(size=(3, 8))[y] + random.normal(size=(300, 8))
X = (X + 8 * (random.random(X.shape) < 0.02)).round(2)
answers = {"X": X}

SUBSPACE = {"n_components": 5, "batch_size": 16, "reservoir_size": 80}
CONVEX = {"n_representatives": 5, "reservoir_size": 80}
ONLINE = {
    "olrsc_quadratic": (OLRSC, SUBSPACE),
    "olrsc_kmeans": (OLRSC, SUBSPACE | {"assign_labels": "kmeans"}),
    "olrsc_spectral": (OLRSC, SUBSPACE | {"assign_labels": "spectral"}),
    "olrsc_unscaled": (OLRSC, SUBSPACE | {"normalize": False}),
    "orpca": (ORPCA, SUBSPACE),
    "online_cvxmf": (OnlineConvexMF, CONVEX),
    "online_mf": (OnlineMF, CONVEX),
    "neighbor_cut": (NeighborCut, {"max_samples": 80}),
}
for method, (kind, settings) in ONLINE.items():
    # After 10 rows, the factorizations still wait for their start.
    for stage, seen in ("fit", 100), ("stream", 123), ("early", 10):
        if stage == "early" and settings is not CONVEX:
            continue
        model, name = kind(3, random_state=0, **settings), f"{method}_{stage}"
        (model.fit if stage == "fit" else model.partial_fit)(X[:seen])
        answers[f"{name}.predict"] = model.predict(X)
        save_model(model, f"{name}.npz")
        for question in "transform", "predict_proba", "novelty":
            if hasattr(model, question):
                answers[f"{name}.{question}"] = getattr(model, question)(X[-20:])
        answers[f"{name}.resumed"] = model.partial_fit(X[123:]).predict(X)
        if hasattr(model, "components_"):
            answers[f"{name}.resumed_components"] = model.components_
np.savez_compressed("answers.npz", **answers)

for kind in LRR, SSC, MF, ConvexMF:
    save_model(kind(3, random_state=0).fit(X[:30]), f"batch_{kind.__name__.lower()}.npz")

table = pd.DataFrame((3 * np.eye(3)[y] + random.normal(size=(300, 3))).round(2), columns=[*"abc"])
table["income"] = np.exp(y + 1.5 * random.normal(size=300)).round(2)
table["colour"] = np.where(random.random(300) < 0.8, np.array(["red", "green", "blue"])[y], "red")
table["b"] = table["b"].mask(random.random(300) < 0.05)

words = np.array(["".join(letters) for letters in product("bhkmvw", "aeiou", "dfglnprstz")])
is_used = random.random((300, 300)) < np.where(np.arange(300) // 100 == y[:, None], 0.12, 0.02)
documents = pd.DataFrame({"body": [" ".join(words[used]) for used in is_used]})

batch = np.where(np.arange(300) < 120, np.arange(300) % 2, 2)  # The last is new to the model.
rates = (2 + 4 * (np.arange(24) // 8 == y[:, None])) * random.lognormal(0, 0.4, (3, 24))[batch]
cells = pd.DataFrame(random.poisson(rates)).add_prefix("G")
cells["donor"] = np.array(["first", "second", "third"])[batch]

CLUSTER = ["cluster", "--standardize", "--drop", "donor", "--set", "reservoir_size=80"]
for name, frame, (command, *flags) in (
    ("table", table, ["fit", "--categorical", "colour", "--missing", "fill"]),
    ("documents", documents, ["fit", "--text", "body"]),
    ("cells", cells, ["fit", "--counts", "--batch", "donor", "--pca", "8"]),
    ("cluster", cells, [*CLUSTER, "--set", "n_components=5"]),
):
    frame[90:180].to_csv(f"{name}.csv", index=False)
    with TemporaryDirectory() as scratch:
        frame[:120].to_csv(known := Path(scratch, "known.csv"), index=False)
        assert main([command, str(known), "-k", "3", *flags, "--out", f"{scratch}/out"]) == 0
        shutil.move(f"{scratch}/out/model.npz", f"{name}.npz")
    assert main(["predict", f"{name}.npz", f"{name}.csv", "--out", f"{name}_predicted.csv"]) == 0
