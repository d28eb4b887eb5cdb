"""The publishers' layouts, on made-up files and on the mirror's."""

import io
import tarfile
import tracemalloc

import h5py
import numpy as np
import pytest
import scipy.io
import scipy.sparse
from sklearn.datasets import load_svmlight_file

from streambasis_bench.datasets import layouts
from streambasis_bench.datasets.catalog import Catalog, default_entries
from streambasis_bench.datasets.entries import Entry, Shape
from streambasis_bench.datasets.prepare import prepare

CATALOG = Catalog.parse(default_entries())


def test_the_full_pbmc_layout_is_parsed_sparse_and_leaves_no_files(tmp_path):
    pbmc = CATALOG["pbmc"]
    paths, sizes = [tmp_path / name for name in pbmc.files][:2], pbmc.classes[:2]
    for path, n_cells in zip(paths, sizes, strict=True):
        cells = np.arange(n_cells)
        counts = scipy.sparse.coo_array((cells + 1, (cells * 2, cells)), shape=(32738, n_cells))
        scipy.io.mmwrite(matrix := io.BytesIO(), counts)
        members = {
            "matrix.mtx": matrix.getvalue(),
            "genes.tsv": b"".join(b"id%d\tgene%d\n" % (j, j) for j in range(32738)),
            "barcodes.tsv": b"".join(b"cell%d\n" % i for i in cells),
            "../../../escaped": b"no",
        }
        with tarfile.open(path, "w:gz") as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(f"filtered_matrices_mex/hg19/{name}")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    tracemalloc.start()
    X, classes, *_ = layouts.populations(paths, pbmc)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert X.shape == (sum(sizes), 32738)
    assert np.unique(classes, return_counts=True)[1].tolist() == sizes
    assert (X[10085 + 7, 14], classes[10085 + 7]) == (8, "cd14_monocytes")
    assert peak < 200e6
    assert sorted(tmp_path.rglob("*")) == sorted(paths)


def test_the_parts_of_a_libsvm_matrix_share_their_columns(tmp_path):
    paths = [tmp_path / "train", tmp_path / "test"]
    paths[0].write_bytes(b"1 0:1 2: .5\r\n2 1:3\r\n")
    paths[1].write_bytes(b"2 1:4\n")
    X, classes, *_ = layouts.libsvm(paths, Entry("toy"))
    assert X.toarray().tolist() == [[1, 0, 0.5], [0, 3, 0], [0, 4, 0]]
    assert classes.tolist() == ["1", "2", "2"]


def test_a_row_that_starts_with_a_hash_is_no_comment(tmp_path):
    (path := tmp_path / "toy.data").write_text("1,2,a\n#N/A,3,b\n4,5,b\n")
    with pytest.raises(ValueError, match="#N/A"):
        layouts.class_last([path], Entry("toy"))


def test_plates_are_joined_by_the_names_of_genes_and_cells(tmp_path):
    texts = [
        '"a","b"\n"g1",1,2\n"g2",3,4\n"g3",5,6\n',
        '"cell_line_demuxlet"\n"b","B"\n"a","A"\n',
        '"c"\n"g3",7\n"g1",8\n',
        '"cell_line_demuxlet"\n"c","C"\n',
    ]
    paths = [tmp_path / f"{index}.csv" for index in range(4)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    X, classes, *_ = layouts.cellbench(paths, Entry("toy"))
    assert (X.tolist(), classes.tolist()) == ([[1, 5], [2, 6], [8, 7]], ["A", "B", "C"])


def test_usps_is_blurred_into_the_copy_that_the_paper_used(mirror, formats):
    X, y, *_ = layouts.usps([mirror / "usps/zip.test.gz"], CATALOG["usps"])
    expected, classes = load_svmlight_file(str(formats / "libsvm_usps_test_first299"))
    assert np.abs(X[:299] - expected.toarray()).max() < 1e-5
    assert np.array_equal(y[:299] + 1, classes)


def test_both_copies_of_usps_declare_the_same_classes():
    sizes = {str(digit + 1): size for digit, size in enumerate(CATALOG["usps"].classes)}
    assert CATALOG["usps-libsvm"].classes == [sizes[name] for name in sorted(sizes)]


@pytest.mark.parametrize(
    ("source", "name", "shape"),
    [
        ("protein", "protein-2871", Shape(2871, 357, 3)),
        ("wine", "wine", Shape(178, 13, 3)),
        ("orl", "orl", Shape(400, 1024, 40)),
        ("pendigits", "pendigits", Shape(10992, 16, 10)),
        ("cellbench-3", "cellbench-3", Shape(274, 50, 3)),
        ("hopkins155", "hopkins155", Shape(556, 200, 3, 155)),
    ],
)
def test_the_mirrors_files_pass_the_checks(mirror, tmp_path, monkeypatch, source, name, shape):
    monkeypatch.chdir(tmp_path)
    made = prepare(CATALOG.request(source), str(mirror)).datasets[source]
    assert (made.name, made.shape) == (name, shape)


def test_cluto_numbers_its_terms_from_0_and_has_a_line_for_each_class(tmp_path):
    (rows := tmp_path / "rows.txt").write_text("3 4\n2 0 5 2 1\n0\n1 1 7\n")
    (classes := tmp_path / "classes.txt").write_text("0 1 0\n1 0 1\n")
    X, found, *_ = layouts.cluto([rows, classes], Entry("made"))
    assert X.toarray().tolist() == [[5, 0, 1, 0], [0, 0, 0, 0], [0, 7, 0, 0]]
    assert list(found) == [1, 0, 1]


def test_counts_in_hdf5_are_read_whole_across_blocks(tmp_path):
    counts = np.random.default_rng(0).poisson(0.3, (1200, 5))
    with h5py.File(path := tmp_path / "cells.h5", "w") as file:
        file["X"], file["Y"] = counts, np.arange(1200)[:, None] % 3
    X, classes, *_ = layouts.counts_h5([path], Entry("made"))
    assert (X.toarray() == counts).all() and list(classes[:4]) == [0, 1, 2, 0]


def test_a_typed_table_keeps_its_categories_and_gaps(tmp_path):
    head = "".join(f"@attribute {each}\n" for each in ("id real", "x real", "c {1,2}", "y {a,b}"))
    (path := tmp_path / "t.arff").write_text(f"@relation t\n{head}@data\n1,?,2,a\n2,0.5,?,b\n")
    table, classes, *_ = layouts.typed_table([path], Entry("made", drop=["id"]))
    assert table.dtypes.astype(str).to_dict() == {"x": "float64", "c": "category"}
    assert list(table.isna().sum()) == [1, 1] and list(classes) == ["a", "b"]
