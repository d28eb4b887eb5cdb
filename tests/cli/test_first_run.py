"""The first run on a table, on documents or on cells gives a result to keep."""

import anndata
import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, KINDS, counts, measurements
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score

from streambasis import analyze
from streambasis.core.notes import InputWarning

Y = np.arange(300) % 3


def score(found, truth=GROUPS):
    return adjusted_rand_score(truth, found.labels["cluster"])


@pytest.mark.parametrize("n_numbers", [1, 4])
def test_answers_decide_when_they_are_most_of_the_table(n_numbers):
    random, words = np.random.default_rng(0), np.array(["Disagree", "Neutral", "Agree"])
    own = np.where(random.random((11, 300)) < 0.85, Y, random.integers(3, size=(11, 300)))
    table = pd.DataFrame(words[own.T]).add_prefix("q")
    table[[f"x{j}" for j in range(n_numbers)]] = random.normal(50, 9, (300, n_numbers))
    assert score(analyze(table, 3), Y) > 0.9
    with pytest.warns(UserWarning, match="no clear clusters"):
        assert score(analyze(table, 3, categorical="none"), Y) < 0.1


def test_a_few_gaps_lose_no_row():
    table = measurements().mask(np.random.default_rng(1).random((90, 4)) < 0.02)
    found = analyze(table)
    assert score(found) > 0.9
    assert found.predict(table)["cluster"].equals(found.labels["cluster"])


@pytest.mark.parametrize(("gap", "reading"), [("", "a value"), ("NA", "a gap")])
def test_na_is_a_category_unless_the_numbers_use_it_for_gaps(tmp_path, gap, reading):
    table = measurements().assign(region=np.array(["NA", "EU", "AS"])[GROUPS])
    table.iloc[7, 3] = np.nan
    table.to_csv(tmp_path / "a.csv", na_rep=gap)
    found = analyze(tmp_path / "a.csv", 3, categorical="region")
    assert any(f"NA is {reading}" in str(note) for note in found.notes)
    assert ("region=na" in set(found.markers["feature"])) == (not gap)


@pytest.mark.parametrize("index", [np.arange(90), [f"t{i}" for i in range(90)]])
def test_the_results_carry_the_frame_s_index(index):
    table = measurements().set_axis(index).assign(group=GROUPS).sample(frac=1, random_state=0)
    table.iloc[5, 0] = np.nan
    found = analyze(table, 3, drop="group", missing="skip")
    table["fitted"] = found.labels["cluster"]
    table["predicted"] = found.predict(table[::-1], missing="skip")["cluster"]
    assert table["fitted"].isna().tolist() == [i == 5 for i in range(90)]
    assert table["fitted"].equals(table["predicted"])
    assert adjusted_rand_score(*table.dropna()[["group", "fitted"]].T.to_numpy()) == 1


def test_one_wild_value_brings_no_advice_to_drop_its_column():
    wine = load_wine(as_frame=True).data
    wine.loc[20, "proline"] = -9999
    with pytest.warns(InputWarning, match="drop_row"):
        found = analyze(wine, 3)
    assert "drop" not in [option.name for note in found.notes for option in note.options]


@pytest.mark.parametrize(
    "topics",
    [
        ["खेल खिलाड़ी गेंद बल्ला मैदान", "किसान खेती पानी बीज मिट्टी", "चुनाव नेता सरकार मंत्री संसद"],
        ["பந்து வீரர் வெற்றி அணி", "மழை விதை நெல் உரம்", "தேர்தல் அரசு சட்டம் அமைச்சர்"],
        ["top up amount not", "call back please me", "bill due now again"],
    ],
)
def test_the_topics_words_stay_whole_and_the_common_ones_are_no_markers(topics):
    random = np.random.default_rng(0)
    texts = [
        " ".join([*random.choice(topics[c].split(), 5), *random.choice(["die", "das", "und"], 6)])
        for c in Y
    ]
    found = analyze(pd.DataFrame({"body": texts}), 3, text="body")
    assert score(found, Y) > 0.95
    assert set(found.markers["feature"]) == set(" ".join(topics).split())


@pytest.mark.parametrize("effect", [0, 0.3, 1])
@pytest.mark.parametrize("held", ["01 12", "012 013", "012 012", "01 12 23"])
def test_aligning_joins_the_shared_types_and_no_others(held, effect):
    random = np.random.default_rng(7)
    base = random.gamma(0.6, 2, 400) + 0.05
    means = base * np.where(random.random((4, 400)) < 0.1, 6, 1)
    pairs = [(number, int(kind)) for number, own in enumerate(held.split()) for kind in own]
    donors, types = np.repeat(pairs, 60, axis=0).T
    X = random.poisson(means[types] * np.exp(effect * random.normal(size=(3, 400)))[donors])
    cells = anndata.AnnData(X.astype("f4"), {"donor": donors.astype(str)})
    assert score(analyze(cells, len(set(types)), batch="donor"), types) > 0.95


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("batch", [None, "batch"])
def test_estimated_counts_are_counts_and_a_filtered_matrix_loses_no_cell(formats, batch):
    cells = anndata.read_h5ad(formats / "batches/panc8_500.h5ad")
    found = analyze(cells, 8, batch=batch)
    assert len(found.labels) == cells.n_obs
    assert any("Taken for counts" in str(note) for note in found.notes)


@pytest.mark.parametrize(("make", "options"), [(measurements, {}), (counts, {"counts": True})])
def test_known_classes_may_be_finer_than_the_clusters(make, options):
    found = analyze(make().assign(kind=KINDS), 2, labels="kind", **options).predict(make(1))
    assert (found["main_class"] == KINDS).mean() < 0.7
    assert (found["voted_class"] == KINDS).all() and found["voted_share"].median() > 0.9
