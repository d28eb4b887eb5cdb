"""Tables with categories, documents, and rows with nothing in them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, KINDS, advice, ari, measurements, warned
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

from streambasis import analyze, load_pipeline
from streambasis.analysis.prepare.recipe import read_model, write_model
from streambasis.core.notes import Option

TOPICS = [
    "orbit rocket moon launch crew",
    "goal puck team coach season",
    "oven flour salt bake egg",
]


def posts(seed=0):
    """Each has a few words of its topic, among stop words and words that all topics share."""
    random = np.random.default_rng(seed)
    shared = ["the", "and", "today", "people", "think", "really", "2024"]
    words = [[*random.choice(TOPICS[g].split(), 6), *random.choice(shared, 6)] for g in GROUPS]
    return pd.DataFrame({"body": [" ".join(random.permutation(each)) for each in words]})


def test_text_columns_describe_the_clusters_without_shaping_them():
    # In the first group 24 of 30 are female, and elsewhere 20 of 60. A coin says nothing.
    sex = np.where(np.arange(90) % 30 < np.where(GROUPS == 0, 24, 10), "female", "male")
    table = measurements().assign(sex=sex, coin=["heads", "tails"] * 45)
    found = analyze(table, 3)
    assert found.labels.equals(analyze(measurements(), 3).labels)
    own = found.categories[found.categories["cluster"] == found.labels["cluster"][0]]
    shares = own.set_index("value").loc["female", ["share", "share_elsewhere"]]
    assert shares.tolist() == [0.8, 0.3333]
    assert Option("categorical", ["sex", "coin"]) in [o for n in found.notes for o in n.options]
    page = found._repr_html_()
    assert "80% female, against 33%" in page and "% heads" not in page


@pytest.mark.parametrize("gaps", [0.02, 0.25])
def test_answers_alone_are_clustered_and_gaps_make_no_cluster(run, gaps):
    random = np.random.default_rng(0)
    codes = np.where(
        random.random((90, 10)) < 0.92, GROUPS[:, None], random.integers(0, 3, (90, 10))
    )
    table = pd.DataFrame(np.array(["agree", "unsure", "disagree"])[codes]).add_prefix("q")
    table = table.mask(random.random(table.shape) < gaps)
    table.loc[::2, "q0"] = None  # A question that half of every group skipped.
    table.to_csv("a.csv", index=False)
    assert not warned(run("fit a.csv --out o"))
    assert ari() == 1
    assert all("=" in name for name in pd.read_csv("o/markers.csv")["feature"])
    labels = pd.read_csv("o/labels.csv")["cluster"].tolist()
    table[:5].to_csv("b.csv", index=False)  # These rows lack most of the categories.
    run("predict o b.csv --out p.csv")
    assert pd.read_csv("p.csv")["cluster"].tolist() == labels[:5]
    assert load_pipeline("o").predict(table).tolist() == labels


def test_predict_gives_each_cluster_s_main_class(run):
    known = np.where((np.arange(90) % 30 < 3) & (GROUPS < 2), KINDS, "")
    known[0] = "elm"  # Outvoted by two oaks.
    measurements().assign(kind=known).to_csv("a.csv")
    measurements(1).to_csv("b.csv")
    run("fit a.csv -k 3 --labels kind --out o")
    run("predict o b.csv --out p.csv")
    found = pd.read_csv("p.csv", keep_default_na=False)
    assert list(found)[-3:] == ["main_class", "voted_class", "voted_share"]
    assert found["main_class"].tolist() == [*KINDS[:60], *[""] * 30]


def test_documents_are_clustered_and_described_by_their_words(run):
    posts().assign(stars=[4, None, 1] * 30).to_csv("a.csv")
    assert not warned(run("fit a.csv --text body -k 3 --out o"))
    labels, markers = pd.read_csv("o/labels.csv")["cluster"], pd.read_csv("o/markers.csv")
    assert ari() == 1 and not {"the", "2024", "stars"} & set(markers["feature"])
    for group, topic in enumerate(TOPICS):
        own = markers[markers["cluster"] == labels[30 * group]]
        assert set(own["feature"][:5]) == set(topic.split())
    typical = pd.read_csv("o/representatives.csv").iloc[0]
    assert typical["excerpt"] == posts()["body"][typical.iloc[2]]
    assert typical["excerpt"] in Path("o/report.html").read_text("utf-8")

    new = pd.DataFrame({"id": list("abc"), "body": ["The MOON's orbit!", "Bake an egg.", "Zebras"]})
    new.to_csv("b.csv", index=False)
    assert "('c')" in warned(run("predict o b.csv --out p.csv"))
    predicted = pd.read_csv("p.csv")
    assert predicted["cluster"][:2].tolist() == [labels[0], labels[60]]
    assert predicted["confidence"][2] == 0
    new[["id"]].assign(stars=1).to_csv("c.csv", index=False)
    assert "the model's column 'body' is not there" in run("predict o c.csv", 1).err
    for X in new, new["body"], list(new["body"]):
        assert load_pipeline("o").predict(X).tolist() == predicted["cluster"].tolist()


def test_documents_that_were_not_named_are_pointed_out(run):
    posts().to_csv("a.csv")
    assert run("fit a.csv", 1).err.endswith("would work: streambasis fit a.csv --text body\n")
    posts().assign(kind=KINDS, city="New York City").to_csv("a.csv")
    assert "words in 'body', pass --text body\n" in run("fit a.csv").err


def test_numbers_that_dwarf_categories_are_to_be_scaled_and_not_dropped(run):
    (100 * measurements()).assign(bark=KINDS).to_csv("a.csv")
    line = "fit a.csv -k 3 --categorical bark --method online-cvxmf --out o"
    assert advice(run(line)) == "--standardize"
    assert not warned(run(f"{line} --standardize")) and ari() == 1


def test_an_earlier_model_in_which_na_was_a_category_still_knows_it(run):
    table = pd.DataFrame({"region": np.array(["EU", "US", "SA"])[GROUPS]})
    table.to_csv("a.csv")
    run("fit a.csv --categorical region --method online-cvxmf -k 3 --out o")
    estimator, recipe = read_model(Path("o"))
    recipe.columns = [name.replace("=us", "=na") for name in recipe.columns]
    write_model(estimator, recipe, Path("o/model.npz"))
    table.replace("US", "NA").to_csv("b.csv")
    assert not warned(run("predict o b.csv --out p.csv")) and ari("p.csv") == 1


def test_beside_embeddings_the_text_only_describes():
    others = np.arange(90) % 2  # The embeddings split the rows in another way than the topics do.
    vectors = np.random.default_rng(0).normal(6 * np.eye(2, 8)[others])
    bodies = posts()["body"] + np.where(others, " odd", " pair")
    table = pd.DataFrame({"body": bodies, "embedding": list(vectors)})
    found = analyze(table, 2, text="body")
    assert adjusted_rand_score(others, found.labels["cluster"]) == 1
    assert set(found.markers.query("rank == 1")["feature"]) == {"odd", "pair"}
    assert found.predict(table[["embedding"]])["cluster"].equals(found.labels["cluster"])


def test_a_pipeline_reads_vectors_and_amounts_as_predict_does(tmp_path):
    table = pd.DataFrame({"size": list(measurements().to_numpy()), "price": ["$1,200.50"] * 90})
    found = analyze(table, 3)
    found.save(tmp_path)
    assert load_pipeline(tmp_path).predict(table).tolist() == found.labels["cluster"].tolist()


def test_texts_that_share_no_word_are_refused():
    with pytest.raises(ValueError, match="share a word"):
        analyze(pd.DataFrame({"body": ["one apple", "two pears", "a plum", "42"]}), text="body")


@pytest.mark.parametrize("form", [sparse.csr_array, np.asarray])
def test_rows_of_zeros_are_named_and_neither_confident_nor_typical(form):
    chances = np.where(np.arange(600) // 200 == GROUPS[:, None], 0.15, 0.005)
    words = np.random.default_rng(0).random((90, 600)) < chances
    with pytest.warns(UserWarning, match="25 row"):
        found = analyze(form(np.r_[words, np.zeros((25, 600))]))
    (note,) = (note for note in found.notes if note.is_warning)
    assert list(note.rows) == list(range(91, 116))
    assert adjusted_rand_score(GROUPS, found.labels["cluster"][:90]) == 1
    assert found.labels["cluster"].nunique() == 3 and not found.labels["confidence"][90:].any()
    assert found.representatives["row"].max() <= 90


def test_the_origin_of_a_few_columns_is_a_point_like_any_other():
    table = measurements() - measurements().iloc[0]
    assert analyze(table, 3).labels["confidence"][0] > 0.9


def test_the_notes_say_what_the_model_did():
    income = np.random.default_rng(0).lognormal(sigma=1.5, size=90)
    table = measurements().drop(columns="age").assign(bark=KINDS, income=income)
    found = analyze(table, 3, categorical="bark")
    (said,) = (str(note) for note in found.notes if note.kind == "model")
    assert "'bark' as a category" in said and "skewed column 'income'" in said
    assert found.estimator.candidate_ in said.partition("come from")[2]
    assert said.replace("'", "&amp;#39;") in found._repr_html_()


def test_no_candidate_is_credited_with_a_single_cluster():
    with pytest.warns(UserWarning, match="no clear clusters"):
        page = analyze(np.random.default_rng(0).normal(size=(200, 3)))._repr_html_()
    assert "1 cluster, as it found no clear division" in page and "come from" not in page


def test_a_category_does_not_make_many_numbers_count_alike():
    vectors = np.random.default_rng(0).normal(12 * np.eye(3, 400)[GROUPS])
    table = pd.DataFrame(vectors).add_prefix("v").assign(coin=["heads", "tails"] * 45)
    assert adjusted_rand_score(GROUPS, analyze(table, categorical="coin").labels["cluster"]) == 1
