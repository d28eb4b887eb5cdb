"""Small files with three clear groups of 30 samples, and ways to look at a command's results."""

import re
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import scipy.io
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

GROUPS = np.arange(90) // 30
KINDS = np.array(["oak", "elm", "ash"])[GROUPS]


def counts(seed=0, n_genes=60, raised=20):
    """Cells by genes. Each group raises its own genes."""
    means = np.where(np.arange(n_genes) // raised == GROUPS[:, None], 9, 1)
    table = pd.DataFrame(np.random.default_rng(seed).poisson(means))
    return table.rename(index="c{}".format, columns="G{}".format)


def measurements(seed=0):
    """Each group raises one of four columns."""
    values = np.random.default_rng(seed).normal(30 + 8 * (np.arange(4) == GROUPS[:, None]))
    table = pd.DataFrame(values.round(2), columns=["height", "girth", "crown", "age"])
    return table.rename(index="t{}".format).rename_axis("tree")


def cells(table, form=sparse.csr_matrix):
    obs = pd.DataFrame({"kind": pd.Categorical(KINDS)}, table.index)
    return anndata.AnnData(form(table.to_numpy(np.float32)), obs, pd.DataFrame(index=table.columns))


def write_10x(folder, table, prefix="", genes=None):
    Path(folder).mkdir(exist_ok=True)
    scipy.io.mmwrite(f"{folder}/{prefix}matrix.mtx", sparse.coo_array(table.T.to_numpy()))
    write_lines(f"{folder}/{prefix}barcodes.tsv", table.index)
    lines = [f"ID{j}\t{symbol}\tGene Expression" for j, symbol in enumerate(table.columns)]
    write_lines(f"{folder}/{genes or prefix + 'features.tsv'}", lines)


def write_lines(path, lines):
    Path(path).write_text("".join(f"{line}\n" for line in lines))


def libsvm_lines(classes):
    rows = counts().to_numpy()
    pairs = [" ".join(f"{j + 1}:{row[j]}" for j in np.flatnonzero(row)) for row in rows]
    return [f"{own} {line}" for own, line in zip(classes, pairs, strict=True)]


def ari(path="o/labels.csv"):
    return adjusted_rand_score(GROUPS, pd.read_csv(path)["cluster"])


def warned(printed):
    return "\n".join(re.findall(r"streambasis: warning: (.*)", printed.err))


def advice(printed):
    """The flags that the warnings end in."""
    return " ".join(re.findall(r", pass (--.*[^.\n])$", warned(printed), re.MULTILINE))
