"""From a catalogue entry to the rows of a run, and what makes them stale."""

from dataclasses import astuple
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse

from streambasis_bench.datasets.catalog import Catalog, CatalogError, default_entries
from streambasis_bench.datasets.entries import Request, Shape
from streambasis_bench.datasets.generators import motions
from streambasis_bench.datasets.prepare import prepare
from streambasis_bench.datasets.samples import (
    Recipe,
    draw,
    draw_problems,
    generated_shape,
)
from streambasis_bench.datasets.status import Status, is_current

STATUS = Path("status.json")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def prepared(**entry):
    catalog = Catalog.parse({"mine": entry})
    prepare(catalog.request("mine"), None).write(STATUS)
    assert is_current(STATUS, catalog, None), Status.read(STATUS).notes
    return catalog, Status.read(STATUS).datasets["mine"]


def write_cells(folder):
    Path(folder).mkdir(parents=True)
    counts = scipy.sparse.coo_array(np.arange(12).reshape(3, 4))
    scipy.io.mmwrite(f"{folder}/matrix.mtx", counts)
    Path(folder, "genes.tsv").write_text("1\ta\n2\tb\n3\tc\n")
    Path(folder, "barcodes.tsv").write_text("w\nx\ny\nz\n")


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("types.txt", "T\nB\n", "B\nT\n"),
        ("cells/hg19/matrix.mtx", " 11", " 12"),
        ("cells/hg19/genes.tsv", "\tb", "\td"),
        ("cells/hg19/barcodes.tsv", "w", "v"),
    ],
)
def test_an_edit_to_any_file_that_was_read_makes_the_data_stale(file, old, new):
    write_cells("cells/hg19")
    Path("types.txt").write_text("T\nT\nB\nB\n")
    catalog, _ = prepared(path="cells", labels="types.txt")
    Path("cells/notes.txt").write_text("Nothing reads this.")
    assert is_current(STATUS, catalog, None)
    Path(file).write_text(Path(file).read_text().replace(old, new))
    assert not is_current(STATUS, catalog, None)


def test_a_second_matrix_in_the_folder_makes_the_data_stale():
    write_cells("cells/hg19")
    Path("types.txt").write_text("T\nT\nB\nB\n")
    catalog, _ = prepared(path="cells", labels="types.txt")
    write_cells("cells/mm10")
    assert not is_current(STATUS, catalog, None)


def test_a_request_survives_its_file():
    catalog = Catalog.parse(default_entries())
    for source in ("usps", "pbmc", "hopkins155"):
        text = catalog.request(source).to_json()
        assert Request.from_json(text).to_json() == text


def test_a_stand_in_is_standardized_too_under_its_own_name(tmp_path):
    request = Catalog.parse(default_entries()).request("wine")
    stored = prepare(request, str(tmp_path)).datasets["wine-standardized"]
    X = draw(Recipe(stored.folder), 0).X
    assert stored.name == "wine-sklearn-standardized"
    np.testing.assert_allclose([X.mean(axis=0) + 1, X.std(axis=0)], 1)


def test_a_collection_keeps_each_point_with_its_track_and_class():
    tracks = {}
    for name, n_points, n_frames, k in ("cars", 9, 4, 3), ("arm", 6, 5, 2):
        x = np.ones((3, n_points, n_frames))
        x[:2] = np.random.default_rng(k).random((2, n_points, n_frames))
        scipy.io.savemat(f"{name}_truth.mat", {"x": x, "s": np.arange(n_points)[:, None] % k + 1})
        tracks[name] = {(*x[:2, i].T.ravel(), i % k) for i in range(n_points)}
    files = {f"{name}_truth.mat": {"urls": [f"{name}_truth.mat"]} for name in tracks}
    _, stored = prepared(reader="hopkins", files=files)
    assert stored.shape == Shape(9, 10, 3, 2)
    recipe = Recipe(stored.folder)
    problems = draw_problems(recipe, 1)
    assert {each.name: set(map(tuple, np.c_[each.X, each.y])) for each in problems} == tracks
    with pytest.raises(ValueError, match="collection of 2"):
        draw(recipe, 1)


def test_generated_motions_lie_in_affine_subspaces_of_dimension_three():
    problems = motions(0, noise=0)
    sizes = np.max([(*each.X.shape, len(each.class_names)) for each in problems], axis=0)
    assert (*sizes, len(problems)) == astuple(generated_shape("motions", {}))
    for each in problems:
        body = each.X[each.y == 0]
        assert np.linalg.matrix_rank(body - body.mean(axis=0), tol=1e-9) == 3
        assert np.linalg.matrix_rank(each.X, tol=1e-9) == 4 * len(each.class_names)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"labels": "type"}, "exactly one of"),
        ({"source": "mnst"}, "Did you mean 'mnist'"),
        ({"generator": "mixture", "standardize": True}, "is generated"),
        ({"source": "hopkins155", "subsample": 50}, "is a collection"),
    ],
)
def test_a_wrong_entry_is_named(entry, message):
    with pytest.raises(CatalogError, match=message):
        Catalog.parse(default_entries() | {"mine": entry})
