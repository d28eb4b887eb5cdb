"""The report describes the fit that happened, and `analyze` is `fit`."""

import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import GROUPS, KINDS, ari, cells, counts, measurements, warned
from sklearn.datasets import load_wine
from sklearn.neighbors import NearestNeighbors

import streambasis
from streambasis import analyze
from streambasis.analysis.explain.layout import lay_out, place_badges
from streambasis.analysis.explain.typical import excerpt, leftovers
from streambasis.analysis.saving import FIT_FILES
from streambasis.core.notes import InputError, InputWarning, Option


def text_of(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    return html.unescape(re.sub(r"<.*?>", "", page))


def command_in(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    return html.unescape(re.search(r'id="command">(.*?)</code>', page, re.DOTALL)[1])


def map_of(folder):
    page = Path(folder, "report.html").read_text("utf-8")
    return np.array(re.findall(r'<use [^>]* x="(.*?)" y="(.*?)"', page), float)


def share_beside_their_own(points, clusters):
    distances = np.linalg.norm(points[:, None] - points, axis=2) + 1e9 * np.eye(len(points))
    return np.mean(clusters[distances.argmin(axis=1)] == clusters)


def test_raw_wine_is_shown_as_the_model_saw_it(run):
    wine = load_wine(as_frame=True).data
    wine.to_csv("a.csv", index=False)
    assert not warned(run("fit a.csv -k 3 --out o"))
    page, clusters = text_of("o"), pd.read_csv("o/labels.csv")["cluster"].to_numpy()
    assert "on one scale" in page and "--drop" not in page
    assert share_beside_their_own(map_of("o"), clusters) > 0.9
    own = clusters == wine["alcohol"].groupby(clusters).mean().idxmin()
    levels = wine["alcohol"][own].mean(), wine["alcohol"][~own].mean()
    assert "alcohol {:.1f}, against {:.1f}".format(*levels) in page

    # Held to the raw columns, the model does follow the large one.
    run("fit a.csv -k 3 --out o --set views=euclidean")
    assert "without rescaling" in text_of("o")


@pytest.mark.parametrize(("gap", "verdict"), [(3, "touch at their edges"), (20, "well apart")])
def test_a_distant_cluster_does_not_hide_that_two_others_touch(run, gap, verdict):
    centres = np.repeat([[0, 0], [gap, 0], [0, 30]], [60, 60, 600], axis=0)
    np.save("a.npy", np.random.default_rng(0).normal(centres))
    run("fit a.npy -k 3 --out o")
    assert verdict in Path("o/report.html").read_text("utf-8")


def test_a_row_between_two_clusters_is_marked_and_listed(run):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(3.5 * np.eye(3)[GROUPS]), measurements().index)
    table.add_prefix("m").to_csv("a.csv")
    run("fit a.csv -k 3 --index tree --out o")
    unsure = set(pd.read_csv("o/labels.csv").query("confidence < 0.7")["tree"])
    page = Path("o/report.html").read_text("utf-8")
    assert 0 < len(unsure) < 20
    assert set(re.findall(r'unsure"><title>(\w+):', page)) == unsure
    assert set(re.findall(r'<th scope="row"><a [^>]*>(\w+)</a>', page)) == unsure
    linked = set(re.findall(r'<a href="(.*?)"', page))
    assert linked - {"#find"} == set(FIT_FILES) - {"report.html"}


def test_the_other_numbers_of_clusters_are_the_model_s(run):
    centres = np.array([[0, 0], [0, 7], [60, 0], [60, 7]])[np.arange(160) % 4]
    np.save("a.npy", np.random.default_rng(0).normal(centres))
    run("fit a.npy -k 3 --out o")
    others = streambasis.load_model("o/model.npz").other_n_clusters_
    assert others and re.findall(r"-k (\d+)", text_of("o").split("Map")[0]) == list(
        map(str, others)
    )


def test_the_printed_command_makes_the_same_labels(run):
    noise = np.random.default_rng(0).normal(size=90)
    measurements().assign(**{"it's  <b>": noise, "-x": noise}).to_csv("my trees.csv")
    run("""fit 'my trees.csv' -k 7 --seed 3 --drop "it's  <b>" --drop=-x --out o""")
    first = Path("o/labels.csv").read_text()
    Path("o/labels.csv").unlink()
    run(command_in("o").removeprefix("streambasis"))
    assert Path("o/labels.csv").read_text() == first

    analyze(Path("my trees.csv"), 7, random_state=3, drop=["it's  <b>", "-x"]).save("p")
    eval(command_in("p"), {"streambasis": streambasis}).save("q")
    assert Path("p/labels.csv").read_text() == Path("q/labels.csv").read_text() == first


def test_the_command_in_an_error_works(run):
    table = measurements().astype(object).assign(price=["3 or 4", *range(200, 2, -2)][:90])
    table.iloc[5, 3] = table.iloc[5, 1] = "<0.1"
    table.to_csv("my trees.csv")
    error = run("fit 'my trees.csv' -k 3 --out o", 1).err
    assert all(name in error for name in ("'age'", "'girth'", "'price'"))
    run(shlex.join(shlex.split(error.split("This would work: ")[1])[1:]))
    assert len(pd.read_csv("o/labels.csv")) >= 88


def test_the_map_shows_clusters_that_two_components_would_not():
    clusters = np.arange(240) % 8
    X = np.random.default_rng(0).normal(10 * np.eye(8)[clusters])
    assert share_beside_their_own(lay_out(X, clusters).points, clusters) == 1
    assert share_beside_their_own(lay_out(X, clusters, linear=True).points, clusters) < 1


def test_analyze_writes_what_fit_writes(run, capsys):
    table = measurements().assign(kind=KINDS)
    table.iloc[4, 0] = np.nan
    table.to_csv("a.csv")
    run("fit a.csv --labels kind --missing fill --out o")
    kept = table.copy()
    for folder, source in ("path", "a.csv"), ("frame", table):
        analyze(source, labels="kind", missing="fill").save(folder)
        assert {path.name for path in Path(folder).iterdir()} == {*FIT_FILES, ".checksums"}
        for name in FIT_FILES[:3]:
            assert Path(folder, name).read_text() == Path("o", name).read_text()
    assert table.equals(kept) and capsys.readouterr() == ("", "")


def test_analyze_takes_an_anndata_and_predicts(tmp_path):
    found = analyze(cells(counts()), 3, labels="kind")
    found.save(tmp_path)
    assert ari(tmp_path / "labels.csv") == 1 and "counts" in {note.kind for note in found.notes}
    assert found.predict(cells(counts(1)))["main_class"].tolist() == list(KINDS)


def test_python_is_told_of_options_and_not_of_flags():
    table = measurements()
    table.loc["t90"] = [30, -999, 30, 30]
    with pytest.warns(InputWarning, match=r"pass drop_row=\['t90'\]"):
        found = analyze(table, 3)
    (note,) = (note for note in found.notes if note.kind == "far_rows")
    assert list(note.rows) == ["t90"] and note.options == [Option("drop_row", ["t90"])]
    with pytest.raises(InputError, match=r"drop_row=\['t90'\]"):
        analyze(table.astype(object).mask(table < 0, "<0.1"))
    with pytest.raises(TypeError, match="standardise"):
        analyze(table, standardise=True)


@pytest.mark.parametrize(
    "wrong", [{"missing": "drop"}, {"pca": -1}, {"genes": 0}, {"method": "x"}, {"format": "x"}]
)
def test_a_wrong_option_is_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        analyze(measurements(), 3, **wrong)


def test_rows_stay_near_their_neighbours_on_the_map():
    """In many dimensions a few rows are everyone's neighbours, and were thrown far out."""
    random, clusters = np.random.default_rng(0), np.arange(1500) % 5
    X = random.normal(size=(1500, 50)) * random.lognormal(0, 0.4, (1500, 1))
    layout = lay_out(X := X + 6 * np.eye(50)[clusters], clusters)
    nearest = NearestNeighbors(n_neighbors=10).fit(X[layout.rows]).kneighbors()[1]
    points = layout.points
    to_closest = np.linalg.norm(points[nearest] - points[:, None], axis=2).min(axis=1)
    assert to_closest.max() < np.median(np.linalg.norm(points - points[::-1], axis=1))


def test_a_badge_hides_no_small_cluster():
    random, clusters = np.random.default_rng(0), np.repeat([0, 1, 2], [300, 12, 12])
    centres = np.array([[300, 200], [100, 100], [125, 100]])
    points = random.normal(centres[clusters], np.array([50, 3, 3])[clusters, None])
    for badge in place_badges(points, clusters, {0: 0, 1: 300, 2: 312}, 18, (600, 400)).values():
        is_hidden = np.linalg.norm(points - badge, axis=1) < 18
        assert (np.bincount(clusters, is_hidden) < 0.25 * np.bincount(clusters)).all()


def test_each_level_has_a_column_and_a_command_that_works(run):
    centres = np.array([[0, 0], [0, 7], [60, 0], [60, 7]])[np.arange(160) % 4]
    np.save("a.npy", np.random.default_rng(0).normal(centres))
    run("fit a.npy -k 3 --out o")
    labels, page = pd.read_csv("o/labels.csv"), Path("o/report.html").read_text("utf-8")
    assert list(labels)[-2:] == ["coarser", "finer"] and "splits into" in page
    k = labels["finer"].nunique()
    assert labels["coarser"].nunique() == 2 and k > 3
    run(re.search(rf"<code>streambasis ([^<]* -k {k} [^<]*)", page)[1])
    assert pd.read_csv(f"o_{k}/labels.csv")["cluster"].nunique() == k
    links = set(re.findall(r'data-row="(r\d+)"', page))
    assert links and links <= set(re.findall(r'<use id="(r\d+)"', page))


def test_a_cluster_of_leftovers_is_called_so_and_a_wide_one_is_not():
    random, clusters = np.random.default_rng(0), np.arange(400) % 4
    centres = 3 * random.normal(size=(4, 20))
    X = random.normal(centres[clusters], np.where(clusters == 3, 1.6, 1)[:, None])
    assert not len(leftovers(X, clusters))
    X[clusters == 3] = 3.2 * random.normal(size=(100, 20))
    assert leftovers(X, clusters).tolist() == [3]


def test_an_excerpt_comes_from_where_the_topic_s_words_are():
    text = "Dear all, thanks for writing. " * 30 + "The orbit of the shuttle decays. Regards."
    assert "orbit of the shuttle" in excerpt(text, ["shuttle", "orbit"])
