"""Made this folder's files, when run in it with release f03ccc6 installed. The data are made up."""

import shutil

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import make_blobs

from streambasis import NeighborCut, save_model
from streambasis_bench.cli import main

random, y = np.random.default_rng(0), np.arange(240) % 3
dense = make_blobs(240, 8, centers=3, cluster_std=3.5, random_state=0)[0].round(2)
words = random.random((240, 300)) < np.where(np.arange(300) // 100 == y[:, None], 0.1, 0.01)
answers = {"dense": dense, "words": words}

for name, rows in ("dense", dense), ("sparse", sparse.csr_array(words, dtype=np.float32)):
    model = NeighborCut(3, random_state=0).fit(rows[:90])
    save_model(model, f"{name}.npz")
    for question in "predict", "predict_proba", "novelty":
        answers[f"{name}.{question}"] = getattr(model, question)(rows)

stream = NeighborCut(3, max_samples=80, random_state=0).partial_fit(dense[:120])
save_model(stream, "stream.npz")
answers["stream.kept"] = stream.representative_indices_
answers["stream.kept_at_the_end"] = stream.partial_fit(dense[120:]).representative_indices_
np.savez_compressed("answers.npz", **answers)

table = pd.DataFrame((4 * np.eye(3)[y] + random.normal(size=(240, 3))).round(2), columns=[*"abc"])
table["colour"] = np.where(random.random(240) < 0.8, np.array(["red", "green", "blue"])[y], "red")
counts = random.poisson(1 + 3 * (np.arange(30) // 10 == y[:, None]))
for name, frame, flags in (
    ("table", table, ["--categorical", "colour"]),
    ("counts", pd.DataFrame(counts).add_prefix("G"), ["--counts"]),
):
    frame[:90].to_csv("known.csv", index=False)
    frame[60:150].to_csv(f"{name}.csv", index=False)
    main(["fit", "known.csv", "-k", "3", *flags, "--out", "scratch/out"])
    shutil.move("known.csv", "scratch")
    shutil.move("scratch/out/model.npz", f"{name}.npz")
    main(["predict", f"{name}.npz", f"{name}.csv", "--out", f"{name}_predicted.csv"])
    shutil.rmtree("scratch")
