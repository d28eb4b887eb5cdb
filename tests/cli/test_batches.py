"""Several files, and cells in batches."""

import anndata
import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, KINDS, advice, cells, counts, measurements, warned, write_10x
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from streambasis import analyze, load_pipeline, tl
from streambasis.analysis.io import InputWarning
from streambasis.analysis.prepare.alignment import Alignment

BOTH = np.tile(GROUPS, 2)


def batch(seed):
    """Cells of three kinds. Each batch raises 100 genes that are its own."""
    means = np.where(np.arange(360) // 20 == GROUPS[:, None], 9, 1)
    means[:, 60 + 100 * seed : 160 + 100 * seed] *= 6
    table = pd.DataFrame(np.random.default_rng(seed).poisson(means))
    return cells(table.rename(index="c{}".format, columns="G{}".format))


def agreement(truth, path):
    return adjusted_rand_score(truth, pd.read_csv(path)["cluster"])


def test_files_are_joined_warned_of_and_aligned(run):
    batch(0).write_h5ad("a.h5ad")
    batch(1)[:, :1:-1].copy().write_h5ad("b.h5ad")
    printed = run("fit a.h5ad b.h5ad -k 3")
    assert "358 shared columns" in printed.err and advice(printed) == "--batch file"
    assert agreement(BOTH, "joined_clusters/labels.csv") < 0.7
    assert not warned(run("fit a.h5ad b.h5ad -k 3 --batch file --labels kind --out joined.h5ad"))
    labels, copy = pd.read_csv("joined_clusters/labels.csv"), anndata.read_h5ad("joined.h5ad")
    assert adjusted_rand_score(BOTH, labels["cluster"]) == 1
    assert labels.iloc[90][["row", "file"]].tolist() == ["b:c0", "b"]
    assert copy.obs["streambasis"].astype(int).tolist() == labels["cluster"].tolist()
    assert (copy["b:c3", "G7"].X.sum(), copy.shape) == (batch(1).X[3, 7], (180, 358))
    assert (
        adjusted_rand_score(BOTH, KMeans(3, n_init=5).fit_predict(copy.obsm["X_streambasis"])) == 1
    )

    assert "1 as in the fit" in run("predict joined_clusters b.h5ad --out p.csv").err
    assert pd.read_csv("p.csv")["cluster"].tolist() == labels["cluster"][90:].tolist()
    batch(2).write_h5ad("b.h5ad")  # Another batch under a known name.
    assert "1 aligned" in run("predict joined_clusters b.h5ad --out p.h5ad").err
    found = anndata.read_h5ad("p.h5ad").obs
    assert found["streambasis_main_class"].tolist() == list(KINDS)
    novelty = load_pipeline("joined_clusters").novelty(batch(2))
    np.testing.assert_allclose(novelty, found["streambasis_novelty"], atol=1e-3)


def test_a_column_of_batches_from_python():
    both = anndata.concat([batch(0), batch(1)], label="donor", index_unique="-")
    with pytest.warns(InputWarning, match="batch='donor'"):
        analyze(both, 3)
    found = analyze(both, 3, batch="donor")
    assert adjusted_rand_score(BOTH, found.labels["cluster"]) == 1
    for rows in slice(None), slice(100, 101):
        assert found.predict(both[rows])["cluster"].tolist() == list(found.labels["cluster"][rows])
    by_file = analyze([batch(0), batch(1)], 3, batch="file")
    assert list(by_file.labels["cluster"]) == list(found.labels["cluster"])
    both.X = both.X.log1p()
    with pytest.warns(InputWarning, match="batch_key='donor'"):
        tl.cluster(both, 3)
    tl.cluster(both, 3, batch_key="donor")
    assert adjusted_rand_score(BOTH, both.obs["streambasis"]) == 1
    assert both.obsm["X_streambasis"].shape == (180, 50)


def test_files_of_several_formats_with_some_classes_and_no_batch_effect(run):
    cells(counts()).write_h5ad("a.h5ad")
    write_10x("b", counts(1).rename(index="x{}".format))
    assert not warned(run("fit a.h5ad b -k 3 --labels kind --drop-row xc5 --out o"))
    labels = pd.read_csv("o/labels.csv")
    assert labels["class"].notna().tolist() == [True] * 90 + [False] * 89
    assert adjusted_rand_score(np.delete(BOTH, 95), labels["cluster"]) == 1


def test_a_shallow_batch_is_not_taken_for_empty_droplets():
    deep = cells(counts(n_genes=150) * 30 + 1)
    shallow = cells(counts(1, n_genes=150) // 3)
    assert len(analyze([deep, shallow], 3, batch="file").labels) == 180


def test_batches_in_a_table(run):
    first, second = measurements(), measurements(1) + np.array([2, -2, 1, 12])
    pd.concat([first.assign(site=1), second.assign(site=2)]).to_csv("a.csv", index=False)
    run("fit a.csv -k 3 --batch site --out o")
    assert agreement(BOTH, "o/labels.csv") > 0.95
    assert "site" not in set(pd.read_csv("o/markers.csv")["feature"])


def test_what_cannot_be_joined_or_aligned_is_refused(run):
    cells(counts()).write_h5ad("a.h5ad")
    cells(counts().add_prefix("x")).write_h5ad("b.h5ad")
    write_10x("c", counts())
    measurements().to_csv("d.csv")
    run("fit d.csv -k 3 --out o")
    for line, cause in {
        "fit a.h5ad ./a.h5ad": "given twice",
        "fit a.h5ad b.h5ad": "share no column",
        "fit a.h5ad c --batch kind": "'kind' is not in 'c'",
        "fit a.h5ad c --labels typo": "'typo' is not there",
        "fit a.h5ad --batch typo": "it takes 'file', 'kind'",
        "fit c a.h5ad --out a.h5ad": "would be overwritten",
        "predict o d.csv --batch file": "fit it again with --batch file",
        "predict o d.csv --out p.h5ad": "give a .csv file",
    }.items():
        assert cause in run(line, 1).err


def types_in_batches(held, effect, seed=0):
    """`held` lists each batch's types, which lie 12 standard deviations apart."""
    random = np.random.default_rng(seed)
    batches, types = np.repeat([(b, t) for b, own in enumerate(held) for t in own], 60, axis=0).T
    axes = np.eye(30)
    rows = random.normal(size=(len(types), 30)) + 8.5 * axes[types] + effect * axes[10 + batches]
    return rows, batches, types


@pytest.mark.parametrize(
    ("held", "effect"),
    [
        ([(0, 1, 2), (0, 1, 2)], 15),
        ([(0, 1, 2), (0, 1, 3)], 8),
        ([(0, 1), (1, 2)], 3),
        ([(0,), (0, 1), (1,)], 4),
        ([(0, 1, 2), (0, 1, 2), (2,)], 0),
    ],
)
def test_shared_types_meet_and_the_others_stay_apart(held, effect):
    rows, batches, types = types_in_batches(held, effect)
    alignment, sets = Alignment.fit(rows, batches)
    moved = pd.DataFrame(alignment.moved(rows, batches, alignment.shifts))
    centres = moved.groupby([types, batches]).mean()
    own, points = centres.index.get_level_values(0).to_numpy(), centres.to_numpy()
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    assert distances[own[:, None] == own].max() < 3 and distances[own[:, None] != own].min() > 9
    assert not sets.any()


@pytest.mark.parametrize("held", [[(0,), (1,)], [(0, 1), (2, 3)]])
def test_batches_with_nothing_in_common_are_left_apart(held):
    rows, batches, types = types_in_batches(held, 2)
    adata = anndata.AnnData(rows, {"batch": batches})
    with pytest.warns(InputWarning, match="share no kind"):
        tl.cluster(adata, types.max() + 1, batch_key="batch")
    assert adjusted_rand_score(types, adata.obs["streambasis"]) == 1


def test_an_unseen_kind_is_novel_and_a_new_batch_is_not():
    found = analyze(batch(0)[:60], 2)
    for options in {}, {"batch": "file"}:
        with pytest.warns(InputWarning, match="fit no cluster"):
            novel = found.predict(batch(1)[:70], **options)["novelty"] > 1
        assert novel[60:].all() and novel[:60].mean() < 0.1


def test_counts_with_fractions_are_normalised_with_or_without_batches():
    random = np.random.default_rng(0)
    means = (
        np.where(np.arange(2000) // 100 == BOTH[:, None], 9, 1) * np.repeat([1, 50], 90)[:, None]
    )
    adata = anndata.AnnData(random.gamma(means), {"run": np.repeat(["shallow", "deep"], 90)})
    adata.var_names = [f"G{j}" for j in range(2000)]
    assert any("Taken for counts" in str(note) for note in analyze(adata, 3).notes)
    found = analyze(adata, 3, batch="run")
    assert any("Taken for counts" in str(note) for note in found.notes)
    assert adjusted_rand_score(BOTH, found.labels["cluster"]) == 1
    adata.X = np.log1p(adata.X)
    assert "counts" not in [note.kind for note in analyze(adata, 3, batch="run").notes]
