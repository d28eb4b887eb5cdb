"""Every format gives the matrix that was saved, and refuses what is damaged or too large."""

import gzip
import io
import sys
import zipfile

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse
from sklearn.datasets import dump_svmlight_file

from streambasis.analysis.io import READERS, InputError, Options, read
from streambasis.cli.flags import FORMATS
from streambasis.core import blocks

X = np.array([[1.0, 0, 3], [0, 5, 0], [7, 0, 0], [2, 2, 9]])
Y = np.array([1, 2, 1, 2])
CELLS, GENES = ["c1", "c2", "c3", "c4"], ["A", "B", "C"]


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def write_h5(path):
    counts = sparse.csc_array(np.c_[X, Y].T.astype(int))
    with h5py.File(path, "w") as file:
        for name in "data", "indices", "indptr", "shape":
            file[f"matrix/{name}"] = getattr(counts, name)
        file["matrix/barcodes"] = np.array(CELLS, "S")
        file["matrix/features/name"] = np.array([*GENES, "CD3"], "S")
        file["matrix/features/feature_type"] = np.array(["Gene Expression"] * 3 + ["Antibody"], "S")


def write_h5ad(path, form=sparse.csr_matrix):
    obs = pd.DataFrame({"y": pd.Categorical(Y)}, CELLS)
    cells = anndata.AnnData(form(X), obs, pd.DataFrame(index=GENES))
    cells.raw = anndata.AnnData(form(2 * X[:, :2]), var=pd.DataFrame(index=GENES[:2]))
    cells.layers["counts"], cells.obsm["X_pca"] = form(3 * X), 4 * X[:, :2]
    cells.write_h5ad(path)


def write_mat73(path):
    with h5py.File(path, "w", userblock_size=512) as file:
        file["fea"], file["y"] = X.T, Y[None]


def write_arff(path):
    header = [f"@attribute {gene} real" for gene in GENES]
    rows = [",".join(map(str, row)) for row in X]
    path.write_text("\n".join(["@relation r", *header, "@data", *rows]))


WRITERS = {
    "a.csv": lambda path: pd.DataFrame(X, CELLS, GENES).to_csv(path),
    "a.npy": lambda path: np.save(path, X.astype(">i2")),
    "a.npz": lambda path: np.savez(path, data=X, y=Y),
    "sparse.npz": lambda path: sparse.save_npz(path, sparse.csc_array(X), compressed=False),
    "a.mat": lambda path: scipy.io.savemat(path, {"fea": sparse.csc_array(X), "y": Y}),
    "v73.mat": write_mat73,
    "a.mtx": lambda path: scipy.io.mmwrite(path, sparse.coo_array(X)),
    "one.scale.t": lambda path: dump_svmlight_file(X, Y, str(path), zero_based=False),
    "zero": lambda path: dump_svmlight_file(X, Y, str(path), zero_based=True),
    "a.arff": write_arff,
    "a.parquet": lambda path: pd.DataFrame(X, CELLS, GENES).to_parquet(path),
    "a.xlsx": lambda path: pd.DataFrame(X, CELLS, GENES).to_excel(path),
    "a.h5": write_h5,
    "a.h5ad": write_h5ad,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    for name, write in WRITERS.items():
        write(folder / name)
    return folder


def test_the_flag_offers_every_reader():
    assert set(FORMATS) == set(READERS)


@pytest.mark.parametrize("name", WRITERS)
def test_round_trip(folder, name):
    np.testing.assert_array_equal(dense(read(folder / name, Options()).X), X)
    np.testing.assert_array_equal(dense(read(folder / name, Options(transpose=True)).X), X.T)


@pytest.mark.parametrize("name", ["a.npz", "a.mat", "v73.mat", "a.h5ad"])
def test_classes_in_a_variable(folder, name):
    assert list(read(folder / name, Options(labels="y")).labels) == ["1", "2", "1", "2"]


def test_classes_in_a_column_or_a_file(folder, tmp_path):
    data = read(folder / "a.npy", Options(labels="2"))
    assert (list(data.labels), data.X.tolist()) == (["0", "5", "0", "2"], X[:, ::2].tolist())
    classes = tmp_path / "classes.txt"
    classes.write_text("x\ny\nx\nz\n\n")
    assert list(read(folder / "a.h5", Options(labels=str(classes))).labels) == list("xyxz")
    classes.write_text("class\nx\ny\nx\nz\n")
    with pytest.raises(InputError, match="4 rows but 5 labels"):
        read(folder / "a.npy", Options(labels=str(classes)))


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
def test_matrices_of_anndata(tmp_path, form):
    write_h5ad(tmp_path / "a.h5ad", form)
    for matrix, expected in ("raw", 2 * X[:, :2]), ("counts", 3 * X), ("obsm/X_pca", 4 * X[:, :2]):
        data = read(tmp_path / "a.h5ad", Options(matrix=matrix))
        np.testing.assert_array_equal(dense(data.X), expected)
        assert list(data.rows) == CELLS


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_large_matrix_stays_on_disk(tmp_path, monkeypatch, form):
    monkeypatch.setattr(blocks, "SPOOL_BYTES", 8)
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 4)
    write_h5ad(tmp_path / "a.h5ad", form)
    matrix = read(tmp_path / "a.h5ad", Options()).X
    np.testing.assert_array_equal(dense(matrix), X)
    values = matrix.data if sparse.issparse(matrix) else matrix
    while not isinstance(values, np.memmap | None):
        values = values.base
    assert values is not None


@pytest.mark.parametrize(("genes", "ending"), [("genes", ""), ("features", ".gz")])
def test_cell_ranger_folder(tmp_path, genes, ending):
    matrix = io.BytesIO()
    scipy.io.mmwrite(matrix, sparse.coo_array(X.T))
    files = {
        "matrix.mtx": matrix.getvalue(),
        "barcodes.tsv": "\r\n".join(CELLS).encode(),
        f"{genes}.tsv": "".join(f"ENSG{gene}\t{gene}\n" for gene in GENES).encode(),
    }
    (tmp_path / "hg19").mkdir()
    for name, content in files.items():
        (tmp_path / "hg19" / (name + ending)).write_bytes(
            gzip.compress(content) if ending else content
        )
    data = read(tmp_path, Options())
    assert (dense(data.X).tolist(), list(data.rows), list(data.columns)) == (
        X.tolist(),
        CELLS,
        GENES,
    )


def test_libsvm_quirks(tmp_path):
    path = tmp_path / "protein"
    path.write_bytes(b"1 1: .50 3:2\r\n\r\n2 2:1 # note\r\n")
    assert dense(read(path, Options(width=4)).X).tolist() == [[0.5, 0, 2, 0], [0, 1, 0, 0]]
    assert dense(read(path, Options(first_index=0)).X)[0].tolist() == [0, 0.5, 0, 2]
    path.write_text("1 1:1\n2 1:2\n1 2:x\n2 1:1\n")
    with pytest.raises(InputError, match="line 3"):
        read(path, Options())


def test_real_files(formats):
    for version, stem, h5, shape in [
        ("1.2.0", "filtered_gene_bc_matrices", "_h5.h5", (12, 343)),
        ("3.0.0", "filtered_feature_bc_matrix", ".h5", (1107, 507)),
    ]:
        one, other = (
            read(formats / f"cellranger_{version}" / (stem + e), Options()) for e in ("", h5)
        )
        assert one.X.shape == shape
        assert (one.X != other.X).nnz == 0
        assert one.rows.equals(other.rows) and one.columns.equals(other.columns)
    with pytest.raises(InputError, match=r"`matrix`.*hg19_chr21"):
        read(formats / "cellranger_1.2.0/multiple_genomes.h5", Options())
    options = Options(matrix="raw", labels="bulk_labels")
    old, new = (read(path, options) for path in sorted(formats.glob("*.h5ad")))
    assert old.X.shape == (700, 765)
    assert (old.X != new.X).nnz == 0
    assert list(old.labels) == list(new.labels)
    assert read(formats / "libsvm_usps_test_first299", Options()).X.shape == (299, 256)


def test_tiny_files_that_declare_huge_sizes(tmp_path):
    huge = 10**12
    banner = "%%MatrixMarket matrix coordinate real general\n"
    (tmp_path / "wide.mtx").write_text(f"{banner}2 {huge} 1\n1 1 1\n")
    (tmp_path / "full.mtx").write_text(f"{banner}2 2 {huge}\n1 1 1\n")
    (tmp_path / "wide.svm").write_text(f"1 {huge}:1\n")
    (tmp_path / "less_wide.svm").write_text(f"1 {10**9}:1\n")
    sparse.save_npz(tmp_path / "wide.npz", sparse.coo_array(([1], ([0], [0])), shape=(2, huge)))
    with (
        zipfile.ZipFile(tmp_path / "dense.npz", "w") as archive,
        archive.open("X.npy", "w") as file,
    ):
        header = {"descr": "<f8", "fortran_order": False, "shape": (2, huge)}
        np.lib.format.write_array_header_1_0(file, header)
    for name, key in ("a.h5ad", "X"), ("a.h5", "matrix/data"), ("v73.mat", "fea"):
        WRITERS[name](tmp_path / name)
        with h5py.File(tmp_path / name, "a") as file:
            del file[key]
            file.create_dataset(key, (4, huge), "f4", chunks=(1, 100))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="limit"):
            read(path, Options())


def test_bad_arrays(tmp_path):
    path = tmp_path / "a.npy"
    for array, message in [
        (np.where(X == 5, np.inf, X), "row '2', column '2' is inf"),
        (X + 1j, "not real numbers"),
        (X[0], "rows and columns"),
        (X[:0], "no rows"),
        (X.astype(object), "Python objects"),
    ]:
        np.save(path, array)
        with pytest.raises(InputError, match=message):
            read(path, Options())


def returns_sound_data_or_raises_its_error(path):
    try:
        data = read(path, Options())
    except InputError as error:
        assert str(error).startswith(f"{path}: ")
    else:
        assert data.X.shape == (len(data.rows), len(data.columns))
        assert data.columns.is_unique
        values = data.X.data if sparse.issparse(data.X) else data.X
        assert not np.isinf(values).any() and np.isnan(values).any() == data.has_gaps


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=12, derandomize=True, deadline=None, database=None)
@given(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4), st.booleans())
def test_any_damage(folder, name, where, cut, patch, truncate):
    content = (folder / name).read_bytes()
    at = int(where * len(content))
    path = folder / f"damaged-{name}"
    path.write_bytes(content[:at] + patch + (b"" if truncate else content[at + cut :]))
    returns_sound_data_or_raises_its_error(path)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.text('0123.,;:-e"ab \t\n', max_size=60))
def test_any_text(folder, text):
    (folder / "any.txt").write_text(text)
    returns_sound_data_or_raises_its_error(folder / "any.txt")


@settings(max_examples=40, derandomize=True, deadline=None, database=None)
@given(arrays(float, (3, 2), elements=st.floats(-1e30, 1e30)), st.sampled_from([",.", ";,", "\t."]))
def test_any_numbers_are_read_exactly(folder, values, marks):
    values = np.vstack([values, [0.5, 0.5]])
    pd.DataFrame(values, columns=["a", "b"]).to_csv(
        folder / "any.csv", sep=marks[0], decimal=marks[1]
    )
    np.testing.assert_array_equal(read(folder / "any.csv", Options()).X, values)


def test_arff_with_ranges_dates_categories_and_gaps(tmp_path):
    path = tmp_path / "a.arff"
    header = """% A remark.
        @RELATION plants
        @attribute 'leaf size'\tINTEGER [1,10]
        @attribute seen date "yyyy-MM-dd"
        @attribute colour{red, 'dark blue'}
        @attribute class {0,1}
        @DATA
    """
    path.write_text(header + "2.5,2025-01-02,red,0\n?,?,'dark blue',1\n{0 3,1 ?,2 ?}\n")
    data = read(path, Options(labels="class", categorical=["colour"], missing="fill"))
    assert list(data.columns) == ["leaf size", "colour=dark blue", "colour=red"]
    np.testing.assert_array_equal(data.X, [[2.5, 0, 1], [np.nan, 1, 0], [3, 0, 0]])
    assert list(data.labels) == ["0", "1", "0"]
    path.write_text(header + "2,?,red,0\n2,?,100%,0\n")
    with pytest.raises(InputError, match=r"100% not found .* row 2"):
        read(path, Options())


@pytest.mark.parametrize("kind", [MemoryError, TypeError, AttributeError, KeyError, NameError])
@pytest.mark.parametrize(
    ("name", "step"),
    [
        ("a.csv", "pandas.read_csv"),
        ("a.mtx", "scipy.io.mmread"),
        ("a.npy", "streambasis.analysis.io.select"),
    ],
)
def test_a_fault_of_the_program_is_not_blamed_on_the_file(folder, monkeypatch, name, step, kind):
    def fail(*_, **__):
        raise kind

    if name == "a.mtx" and sys.platform != "linux":
        pytest.skip("only a forked child sees the patch")
    monkeypatch.setattr(step, fail)
    with pytest.raises(kind):
        read(folder / name, Options())


def test_data_in_memory_are_read_as_their_files_are(folder):
    frame, cells = pd.DataFrame(X, CELLS, GENES), anndata.read_h5ad(folder / "a.h5ad")
    for source in frame, cells, anndata.read_h5ad(folder / "a.h5ad", backed="r"):
        data = read(source, Options(drop=["B"]))
        assert dense(data.X).tolist() == X[:, ::2].tolist() and list(data.rows) == CELLS
    assert read(cells, Options(batch="y")).annotations["y"].tolist() == Y.tolist()
    for source in X, X.tolist(), sparse.coo_array(X):
        assert dense(read(source, Options()).X).tolist() == X.tolist()
