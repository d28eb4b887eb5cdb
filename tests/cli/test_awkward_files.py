"""Files as other programs write them."""

import multiprocessing
import os
import re
import shutil
import tarfile
import threading
import zipfile
from decimal import Decimal
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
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

from streambasis.analysis.io import InputError, Options, read
from streambasis.core import blocks
from streambasis.core.blocks import dense

MTX = "%%MatrixMarket matrix coordinate integer general"
needs_pipes = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes here")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(name, **options):
    return read(Path(name), Options(**options))


def warnings_of(data):
    return " ".join(str(note) for note in data.notes if note.is_warning)


def left_out(data):
    notes = [note for note in data.notes if note.kind == "left_out"]
    return {name: re.search(r"\((.*?)\)", str(note))[1] for note in notes for name in note.columns}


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


def test_a_cell_ranger_archive(monkeypatch):
    monkeypatch.delattr(tarfile.TarFile, "extract")  # Python 3.11.2 has no safe one.
    write_10x("a", counts())
    assert np.array_equal(dense(load(shutil.make_archive("b", "gztar", ".", "a")).X), counts())


def test_an_archive_writes_nothing_outside_its_folder():
    write_10x("a", counts())
    with tarfile.open("b.tar", "w") as archive:
        archive.add("a/matrix.mtx", "../matrix.mtx")
    with pytest.raises(InputError, match="outside"):
        load("b.tar")


@pytest.mark.skipif(not hasattr(os, "fork"), reason="spawning is slow")
@pytest.mark.filterwarnings("ignore")
def test_a_cell_ranger_folder_in_a_pool():
    write_10x("a", counts())
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(dense(pool.apply(load, ["a"]).X), counts())


def test_a_run_gives_its_filtered_matrix():
    def write(folder, table):
        Path(folder).mkdir(parents=True)
        write_10x(folder, table)

    write("run/outs/multi/count/raw_feature_bc_matrix", counts()[:7])
    write("run/outs/per_sample_outs/one/count/sample_raw_feature_bc_matrix", counts()[:8])
    write("run/outs/per_sample_outs/one/count/sample_filtered_feature_bc_matrix", counts()[:3])
    assert [len(load(folder).rows) for folder in ("run", "run/outs")] == [3, 3]
    write("run/outs/per_sample_outs/two/count/sample_filtered_feature_bc_matrix", counts()[:4])
    with pytest.raises(InputError, match=r"choose.*outs/one.*outs/two"):
        load("run/outs")
    assert [len(load("run", matrix=name).rows) for name in ("one", "two", "multi")] == [3, 4, 7]


def test_the_list_of_molecules_is_named():
    with h5py.File("molecule_info.h5", "w") as file:
        for name in "barcode_idx", "count", "feature_idx", "gem_group", "umi":
            file[name] = np.ones(5, "u4")
    with pytest.raises(InputError, match=r"list of molecules.*filtered_feature_bc_matrix\.h5"):
        load("molecule_info.h5")


def test_a_quotation_mark_in_a_list_of_genes_or_classes():
    write_10x("a", counts().rename(columns={"G3": '"wide', "G9": 'narrow"'}))
    write_lines("kinds.csv", [f"c{i},{chr(34) * (i in (3, 9))}oak" for i in range(90)])
    data = load("a", labels="kinds.csv")
    assert data.X.shape == (90, 60) and list(data.labels[2:5]) == ["oak", '"oak', "oak"]


@pytest.mark.parametrize("gap", [None, "", "nan"])
def test_features_of_no_stated_type_are_genes(gap):
    joined = cells(counts())
    kinds = ["Gene Expression"] * 40 + [gap] * 19 + ["Antibody Capture"]
    joined.var["feature_types"] = pd.Categorical(kinds)
    assert list(read(joined, Options()).columns) == list(counts())[:59]


def test_libsvm_with_several_classes_or_none():
    write_lines("a.txt", libsvm_lines(["" if i == 9 else f"{y},7" for i, y in enumerate(GROUPS)]))
    data = load("a.txt")
    assert np.array_equal(dense(data.X), counts()) and data.labels is None
    assert "multi-label" in str(data.notes[-1])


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
    with pytest.raises(InputError, match="`matrix`: 'trees', 'more'"):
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


VECTORS = [[0.5, 1.0, 2.0], None, [3.0, None, 5.0], [6.0, 7.0, 8.0]]


@pytest.mark.parametrize(
    "kind", [pa.list_(pa.float64()), pa.large_list(pa.float32()), pa.list_(pa.float32(), 3)]
)
def test_vectors_with_gaps(kind):
    pq.write_table(pa.table({"v": pa.array(VECTORS, kind), "n": [4, 2, 4, 3]}), "a.parquet")
    assert np.isnan(load("a.parquet").X[1]).tolist() == [True, True, True, False]
    assert load("a.parquet", missing="skip").X.tolist() == [[0.5, 1, 2, 4], [6, 7, 8, 3]]
    assert list(load("a.parquet", drop=["v"]).columns) == ["n"]


def test_tensors_and_vectors_in_a_frame():
    values = measurements().to_numpy()
    pq.write_table(
        pa.table({"v": pa.FixedShapeTensorArray.from_numpy_ndarray(values.copy())}), "a.pq"
    )
    typed = pd.Series(list(values), dtype=pd.ArrowDtype(pa.list_(pa.float64())))
    typed.to_frame("v").to_parquet("b.pq")
    for data in load("a.pq"), load("b.pq"), read(pd.DataFrame({"v": list(values)}), Options()):
        assert np.array_equal(data.X, values) and data.columns[3] == "v_3"


def test_nested_values_are_no_classes():
    frame = measurements().assign(kind=[{"name": kind} for kind in KINDS])
    with pytest.raises(InputError, match="'kind' holds structs"):
        read(frame, Options(labels="kind"))


def test_parquet_columns_go_by_their_types():
    columns = {
        "ragged": [[0.5], [1.0, 2.0], [3.0]],
        "spark": [{"size": 1, "values": [0.5]}] * 3,
        "box": [{"w": 1}, {"w": 2}, None],
        "tags": [["x"], [], ["y", "z"]],
        "boxes": [[[1], [2, 3]]] * 3,
        "extra": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int8())),
        "thumbnail": [b"\xff1", b"\xff2", b"\xff3"],
        "day": pa.array([1, 1, 2], pa.date32()),
        "nothing": [None] * 3,
        "price": [Decimal("1.25"), Decimal("2.50"), Decimal("0.75")],
    }
    pq.write_table(pa.table(columns), "a.parquet")
    data = load("a.parquet")
    assert data.X.tolist() == [[1.25], [2.5], [0.75]] and list(data.rows) == [1, 2, 3]
    kinds = ["vectors", "vectors", "structs", "lists", "nested lists", "maps", "bytes", "dates"]
    assert left_out(data) == dict(zip(columns, [*kinds, "empty"], strict=False))
    assert "'ragged', 'spark'" in warnings_of(data)
    assert not warnings_of(load("a.parquet", drop=["ragged,spark"]))


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(1000, 1090),
        pd.RangeIndex(0, 180, 2),
        pd.Index(2020 + GROUPS, name="year"),
        pd.Index(np.arange(90) / 4 + 0.1, name="depth"),
        pd.period_range("2020-01", periods=90, freq="M"),
        pd.MultiIndex.from_arrays([KINDS, np.arange(90) % 30], names=["kind", "visit"]),
    ],
)
def test_a_stored_index_names_the_rows_and_is_no_feature(index):
    measurements().set_axis(index).to_parquet("a.parquet")
    data = load("a.parquet")
    assert np.array_equal(data.X, measurements())
    assert list(data.rows) == list(map(str, index.get_level_values(0)))


@pytest.mark.parametrize("decimal", [None, ","])
def test_true_numbers_in_a_workbook_beside_typed_ones(decimal):
    table = measurements()
    table.assign(age=[str(age).replace(".", ",") for age in table["age"]]).to_excel("a.xlsx")
    assert np.array_equal(load("a.xlsx", decimal=decimal).X, table)


@pytest.mark.parametrize("result", ["", "0", "7"])
def test_formulas(result):
    def save(table):
        table.to_excel("bare.xlsx")
        with zipfile.ZipFile("bare.xlsx") as bare, zipfile.ZipFile("a.xlsx", "w") as book:
            for name in bare.namelist():
                text = re.sub(
                    "</f><v ?/?>(</v>)?", f"</f><v>{result}</v>", bare.read(name).decode()
                )
                book.writestr(name, text)

    save(measurements().assign(twice="=B2*2"))
    if result == "7":
        assert load("a.xlsx").X[:, 4].tolist() == [7] * 90
        return
    assert "(formulas never computed): 'twice'" in warnings_of(load("a.xlsx"))
    save(measurements().assign(age=["=B2*2", *GROUPS[1:]]))
    assert "never computed count as gaps, in 'age'" in warnings_of(load("a.xlsx"))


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
    data = load("a.csv")
    assert len(data.rows) == 10 and "header=1" in warnings_of(data)


def test_measurements_with_the_names_of_identifiers_stay_features():
    gases = counts(n_genes=4).set_axis(["CO", "NO", "index", "O3"], axis=1)
    gases.assign(patient_id=GROUPS).to_csv("a.csv", index=False)
    data = load("a.csv")
    assert list(data.columns) == list(gases) and list(data.rows) == list(map(str, GROUPS))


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
        (SHUFFLED.to_frame().assign(plate=1), "`labels_column`: 'kind', 'plate'"),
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
