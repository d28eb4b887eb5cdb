"""Files as other programs write them."""

import multiprocessing
import os
import shutil
import threading
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from made_up import (
    GROUPS,
    KINDS,
    ari,
    cells,
    counts,
    libsvm_lines,
    measurements,
    write_10x,
    write_lines,
)
from scipy import sparse

from streambasis.core.blocks import dense
from streambasis.io import InputError, InputWarning, Options, blocks, read

MTX = "%%MatrixMarket matrix coordinate integer general"
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(name, **options):
    return read(Path(name), Options(**options))


def test_texts_in_a_cell_array_of_matlab_7_3():
    with h5py.File("a.mat", "w", userblock_size=512) as file:
        file["X"] = counts().T.to_numpy(float)
        names = file.create_dataset("names", (1, 90), h5py.ref_dtype)
        for i, kind in enumerate(KINDS):
            text = file.create_dataset(f"#refs#/{i}", data=np.array([list(kind.encode())], "u2").T)
            text.attrs["MATLAB_class"] = np.bytes_("char")
            names[0, i] = text.ref
        file["strings"] = np.zeros((1, 6), "u4")
        file["strings"].attrs["MATLAB_object_decode"] = 3
    assert list(load("a.mat", labels="names").labels) == list(KINDS)
    with pytest.raises(InputError, match="cellstr"):
        load("a.mat", labels="strings")


def test_samples_that_share_a_gene_file():
    for seed in 0, 1:
        write_10x("a", counts(seed), f"GSM{seed}_", genes="GSE_features.tsv")
    data = load("a", matrix="GSM1")
    assert np.array_equal(dense(data.X), counts(1))
    assert [file.name for file in data.files] == [
        "GSM1_matrix.mtx",
        "GSM1_barcodes.tsv",
        "GSE_features.tsv",
    ]
    write_lines("a/other_features.tsv", range(60))
    with pytest.raises(InputError, match="GSM1_features"):
        load("a", matrix="GSM1")


def test_a_cell_ranger_archive():
    write_10x("a", counts())
    assert np.array_equal(dense(load(shutil.make_archive("b", "gztar", ".", "a")).X), counts())


def test_libsvm_with_several_classes_or_none():
    write_lines("a.txt", libsvm_lines(["" if i == 9 else f"{y},7" for i, y in enumerate(GROUPS)]))
    data = load("a.txt")
    assert np.array_equal(dense(data.X), counts()) and data.labels is None
    assert "multi-label" in data.notes[-1]


def test_antibodies_in_anndata_are_left_out_unless_kept():
    mixed = cells(counts().assign(CD3=900, CD4=20_000))
    mixed.var["feature_types"] = ["Gene Expression"] * 60 + ["Antibody Capture"] * 2
    mixed.write_h5ad("a.h5ad")
    assert list(load("a.h5ad").columns) == list(counts())
    assert list(load("a.h5ad", keep=["CD4"]).columns) == [*counts(), "CD4"]


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("suffix", ["h5ad", "zarr"])
@pytest.mark.filterwarnings("ignore")
def test_anndata_is_streamed_in_every_layout(monkeypatch, form, suffix):
    monkeypatch.setattr(blocks, "SPOOL_BYTES", 64)
    monkeypatch.setattr(blocks, "BLOCK_ENTRIES", 1500)
    table = counts().assign(G0=0, G59=0)
    getattr(anndata.AnnData, f"write_{suffix}")(cells(table, form), f"a.{suffix}")
    data = load(f"a.{suffix}", labels="kind")
    assert np.array_equal(dense(data.X), table) and list(data.labels) == list(KINDS)
    values = data.X.data if sparse.issparse(data.X) else data.X
    while not isinstance(values, np.memmap | None):
        values = values.base
    assert values is not None


def test_a_workbook_with_a_title_a_margin_and_dates():
    table = measurements().assign(seen=pd.Timestamp("2024-03-01"), kind=KINDS)
    with pd.ExcelWriter("a.xlsx") as book:
        pd.Series(["Counted in 2024"]).to_excel(book, sheet_name="remarks", index=False)
        table.to_excel(book, sheet_name="trees", startrow=2, startcol=1)
        book.sheets["trees"]["B1"] = "Survey, spring"
    data = load("a.xlsx", labels="kind")
    assert np.array_equal(data.X, measurements()) and list(data.rows) == list(table.index)
    with pd.ExcelWriter("a.xlsx", mode="a") as book:
        measurements(1).to_excel(book, sheet_name="more")
    with pytest.raises(InputError, match="--matrix: 'trees', 'more'"):
        load("a.xlsx")
    assert np.array_equal(load("a.xlsx", matrix="more").X, measurements(1))


def test_parquet_with_an_index_typed_columns_and_vectors():
    table = measurements().astype({"age": "Float64"})
    extra = {
        "seen": pd.Timestamp("2024-03-01"),
        "plot": pd.Categorical(GROUPS.astype(str)),
        "kind": KINDS,
    }
    table.assign(**extra, v=list(np.eye(3)[GROUPS])).to_parquet("a.parquet")
    data = load("a.parquet", labels="kind")
    assert np.array_equal(data.X, np.c_[measurements(), np.eye(3)[GROUPS]])
    assert list(data.rows) == list(table.index) and list(data.labels) == list(KINDS)


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet"])
def test_fit_reads_spreadsheets(run, name):
    table = measurements().assign(kind=KINDS).reset_index()
    (table.to_excel if name == "a.xlsx" else table.to_parquet)(name, index=False)
    run(f"fit {name} -k 3 --labels kind --out o")
    assert ari() == 1


@pytest.mark.parametrize("names", [range(101, 191), np.random.default_rng(0).permutation(90) + 500])
def test_samples_named_by_numbers(names):
    counts().set_axis(names).T.rename_axis("gene").to_csv("a.csv")
    data = load("a.csv", transpose=True)
    assert np.array_equal(data.X, counts()) and list(data.rows) == list(map(str, names))


def test_a_doubtful_first_row_is_data_with_a_warning():
    write_lines("a.csv", ["g,9,50,7,12,3", *[f"g{i},1,0,0,{i},2" for i in range(9)]])
    with pytest.warns(InputWarning, match="--header 1"):
        assert len(load("a.csv").rows) == 10


def test_a_column_names_the_rows_only_if_its_values_are_distinct():
    gases = counts(n_genes=4).set_axis(["CO", "NO", "index", "O3"], axis=1)
    gases.assign(patient_id=GROUPS).to_csv("a.csv", index=False)
    data = load("a.csv")
    assert list(data.columns) == list(gases) and list(data.rows) == list(range(1, 91))


def test_a_repeated_gene_does_not_cost_the_others_their_names():
    counts().rename(columns={"G9": "G0"}).T.rename_axis("gene").to_csv("a.csv")
    assert list(load("a.csv", transpose=True).columns[8:11]) == ["G8", "G0.1", "G10"]


def test_matrix_market_numbers_are_read_whole():
    write_lines("a.mtx", [MTX, "% from R", "2 2 2", "1 1 1e+05", "2 2 7"])
    assert dense(load("a.mtx").X).tolist() == [[100_000, 0], [0, 7]]
    write_lines("a.mtx", [MTX, "2 2 2", "1 1 1,5", "2 2 7"])
    with pytest.raises(InputError, match="'1 1 1,5' is not plain"):
        load("a.mtx")


def test_a_huge_empty_matrix_is_refused_but_not_a_raw_one():
    write_lines("a.mtx", [MTX, "90000000 1900000 1", "1 1 1"])
    sparse.save_npz("a.npz", sparse.coo_array(([1], ([0], [0])), shape=(90_000_000, 9)))
    for name in "a.mtx", "a.npz":
        with pytest.raises(InputError, match="90,000,000 rows but holds 1 value"):
            load(name)
    write_lines("a.mtx", [MTX, "33000 6794880 1", "1 1 1"])
    assert load("a.mtx", transpose=True).X.shape == (6_794_880, 33_000)


def test_reading_where_there_is_no_fork(monkeypatch):
    monkeypatch.delattr(os, "fork", raising=False)
    monkeypatch.setattr(multiprocessing, "get_all_start_methods", lambda: ["spawn"])
    write_10x("a", counts())
    assert np.array_equal(dense(load("a").X), counts())


SHUFFLED = pd.Series(KINDS, counts().index, name="kind").sample(frac=1, random_state=0)
LABEL_FILES = {
    "no header": SHUFFLED.to_csv(header=False),
    "header and tabs": SHUFFLED.to_csv(sep="\t"),
    "R": SHUFFLED.to_csv(index_label=False),
    "names last": SHUFFLED.reset_index().iloc[:, ::-1].to_csv(index=False, sep=";"),
    "title": "Plate 4\nby genotype\n" + SHUFFLED.to_csv(),
    "further rows": SHUFFLED.to_csv() + "c500,yew\n",
}


@pytest.mark.parametrize("text", LABEL_FILES.values(), ids=LABEL_FILES)
def test_a_labels_file_with_names_is_joined_by_name(text):
    counts().to_csv("a.csv")
    Path("kinds.csv").write_text(text)
    data = load("a.csv", labels="kinds.csv")
    assert list(data.labels) == list(KINDS) and data.files == [Path("a.csv"), Path("kinds.csv")]


def test_a_labels_file_that_cannot_be_joined():
    counts().to_csv("a.csv")
    for labels, cause in [
        (SHUFFLED.add_suffix("-1"), "not those of its rows"),
        (SHUFFLED.to_frame().assign(plate=1), "--labels-column: 'kind', 'plate'"),
        (pd.concat([SHUFFLED, pd.Series({"c0": "yew"})]), "'c0' two classes"),
        (SHUFFLED[:80], "10 row.s. have no class"),
    ]:
        labels.to_csv("kinds.csv")
        with pytest.raises(InputError, match=cause):
            load("a.csv", labels="kinds.csv")


def test_classes_with_separators_in_them_go_by_position():
    counts().to_csv("a.csv")
    write_lines("kinds.txt", classes := [f"tree, {kind}" for kind in KINDS])
    assert list(load("a.csv", labels="kinds.txt").labels) == classes


@needs_pipes
def test_no_row_of_a_pipe_is_lost(run):
    os.mkfifo("rows")
    threading.Thread(target=write_lines, args=("rows", libsvm_lines(GROUPS)), daemon=True).start()
    run("fit rows -k 3 --out o")
    assert ari() == 1


def test_standard_input(run, monkeypatch):
    write_lines("a.svm", libsvm_lines(GROUPS))
    run("cluster a.svm -k 3 --out o")
    with open("a.svm") as file:
        monkeypatch.setattr("sys.stdin", file)
        assert run("predict o /dev/stdin").out == Path("o/labels.csv").read_text()


@needs_pipes
@pytest.mark.parametrize("command", ["fit", "cluster"])
def test_results_go_through_links_and_pipes(run, command):
    measurements().to_csv("a.csv")
    Path("o").symlink_to("folder", target_is_directory=True)
    Path("folder").mkdir()
    for name in "labels.csv", "model.npz":
        Path("o", name).symlink_to(Path(name).absolute())
    run(f"{command} a.csv -k 3 --out o")
    assert all(Path(name).is_symlink() for name in ("o", "o/labels.csv", "o/model.npz"))
    assert len(pd.read_csv("labels.csv")) == 90

    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(pd.read_csv("pipe")), daemon=True)
    reader.start()
    run("predict model.npz a.csv --out pipe")
    reader.join(30)
    assert Path("pipe").is_fifo() and len(received[0]) == 90
