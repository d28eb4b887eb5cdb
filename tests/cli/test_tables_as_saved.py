"""A table as people save it gives the clean table's result, or a message with the cause."""

import bz2
import gzip

import numpy as np
import pytest

from streambasis.io import InputError, Options, read

CLEAN = "id,a,b,kind\ns1,1.5,-2,x\n007,0.25,4,y\nNA,3,6.5,x\n"
VALUES = [[1.5, -2], [0.25, 4], [3, 6.5]]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def table(tmp_path):
    def table(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, Options(**options))

    return table


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": EUROPEAN,
    "tabs and decimal commas": EUROPEAN.replace(";", "\t"),
    "tabs": CLEAN.replace(",", "\t"),
    "spaces": CLEAN.replace(",", "  "),
    "byte-order mark": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n  \n,,,\n"),
    "title": "Plate 4, second run\n\n" + CLEAN,
    "long preamble": "# exported by the plate reader\n" * 30 + CLEAN,
    "padded title": "Plate 4,,,\nYear,2024,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + EUROPEAN,
    "unnamed index": CLEAN[2:],
    "header of R": CLEAN[3:],
    "padded cells": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "quotes": "".join('"' + line.replace(",", '","') + '"\n' for line in CLEAN.splitlines()),
    "typographic minus": CLEAN.replace("-", "−"),
    "letter case": CLEAN.replace("kind", "Kind"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_same_result(table, content):
    data = table(content, labels="kind")
    assert data.X.tolist() == VALUES
    assert list(data.rows) == ["s1", "007", "NA"]
    assert list(data.columns) == ["a", "b"]
    assert list(data.labels) == ["x", "y", "x"]


@pytest.mark.parametrize(("name", "pack"), [("t.TSV.GZ", gzip), ("t.data.bz2", bz2)])
def test_compressed(table, name, pack):
    assert table(pack.compress(CLEAN.replace(",", "\t").encode()), name).X.tolist() == VALUES


REFUSED = [
    (CLEAN.replace("0.25", ""), "row 3, column 'a' is empty"),
    ("Title\n\n" + CLEAN.replace("0.25", "n/a"), "row 5, column 'a' holds 'n/a'"),
    (CLEAN.replace("1.5,-2", "NA,NA"), "row 2, column 'a' holds 'NA'"),
    (CLEAN.replace("6.5", "inf"), "row 4, column 'b' holds 'inf'"),
    (CLEAN.replace("6.5", '"1,234.5"'), "'1,234.5', not a plain number"),
    (CLEAN.replace("6.5", "6,5"), "row 4 has 5 cells where 4"),
    (CLEAN + "Total,4.75,8.5,\n", "row 5 .* totals"),
    (CLEAN.replace("kind\n", "kind\n,cm,kg,\n"), "rows 1 and 2 both look like the header"),
    (",2.5,3\n4.5,5,6\n0.7,8,9\n", "row 1, column '1' is empty"),
    ("NA,NA,3\n4.5,5,6\n0.7,8,9\n", "row 1, column '1' holds 'NA'"),
    ("a\tb\n1\t4.000\n3\t7\n", "'4.000' in row 2 may have a decimal mark"),
    ("a;b\n1;4,000\n3;7\n", "'4,000' in row 2 may have a decimal mark"),
    ("a;b\n0,5;4.000\n0,7;7.000\n", "'4.000', not a plain number"),
    ("400,410,420\n0.1,0.2,0.3\n0.4,0.3,0.2\n", "--header 1"),
    ("Plate 4, run 2\n1.5,2,3\n2.5,1,0\n", "row 2 has 3 cells where 2"),
    ("a,b\n", "no column of numbers"),
    ("", "empty"),
    (CLEAN.replace("s1", "é").encode("cp1252"), "--encoding"),
    (CLEAN.encode("utf-16"), "--encoding"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED)
def test_refused_with_the_cause(table, content, message):
    with pytest.raises(InputError, match=message):
        table(content)


def test_flags_settle_what_is_ambiguous(table):
    assert table("a;b\n1;4,125\n3;7\n", decimal=",").X[0, 1] == 4.125
    spectra = "400,410,420\n0.1,0.2,0.3\n0.4,0.3,0.2\n"
    assert list(table(spectra, header=1).columns) == ["400", "410", "420"]
    assert table(spectra, header=0).X.shape == (3, 3)
    assert table(CLEAN.encode("utf-16"), encoding="utf-16").X.tolist() == VALUES
    assert table(CLEAN.replace("0.25", ""), drop=["A"]).X.tolist() == [[-2], [4], [6.5]]


def test_without_a_header_no_row_is_lost(table):
    data = table("1.5,-2,x\n0.25,4,y\n3,6.5,x\n", labels="3")
    assert data.X.tolist() == VALUES
    assert list(data.labels) == ["x", "y", "x"]
    assert not data.named


@pytest.mark.parametrize(
    "content",
    [
        "0,1\n1.5,-2\n0.25,4\n3,6.5\n",
        ",0,1\n0,1.5,-2\n1,0.25,4\n2,3,6.5\n",
        "id,20,21" + CLEAN[11:].replace(",x", "").replace(",y", ""),
    ],
)
def test_a_header_of_numbers(table, content):
    assert table(content).X.tolist() == VALUES


@pytest.mark.parametrize("name", ["", "ID", "patient_id", "sampleId", "Unnamed: 0"])
def test_identifiers_are_not_features(table, name):
    data = table(f"{name},a,b\n0912,1.5,-2\n17,0.25,4\n305,3,6.5\n")
    assert data.X.tolist() == VALUES
    assert list(data.rows) == ["0912", "17", "305"]


def test_a_row_counter_is_no_feature_unless_kept(table):
    content = "n,a\n" + "".join(f"{n},0.{n}\n" for n in range(1, 6))
    assert list(table(content).columns) == ["a"]
    assert list(table(content, keep=["n"]).columns) == ["n", "a"]


def test_genes_that_end_in_id_are_features(table):
    assert list(table("BID,ID2,acid\n5,0,1\n0,3,1\n5,1,0\n").columns) == ["BID", "ID2", "acid"]


def test_what_is_left_out_or_doubtful_is_said(table):
    notes = " ".join(table("Plate 4\npatient,a,town,gap\n912,0.5,Rome,\n17,2,Rome,\n").notes)
    for part in "'Plate 4'", "(text): 'town'", "(empty): 'gap'", "'patient' is a feature":
        assert part in notes


def test_features_in_rows(table):
    data = table(
        "gene,s1,s2,s3\nkind,x,y,x\na,1.5,0.25,3\nb,-2,4,6.5\n", transpose=True, labels="kind"
    )
    assert data.X.tolist() == VALUES
    assert (list(data.rows), list(data.columns)) == (["s1", "s2", "s3"], ["a", "b"])
    assert list(data.labels) == ["x", "y", "x"]


def test_repeated_names_become_distinct(table):
    assert table("a,a,a.1\n0.5,2,3\n1,7,2\n").columns.is_unique


def test_faults_far_below_the_first_lines(table):
    rows = "a,b\n" + "0.5,1\n" * 3000
    with pytest.raises(InputError, match="row 3002, column 'b' is empty"):
        table(rows + "0.5\n")
    with pytest.raises(InputError, match="line 3002"):
        table(rows + "0.5,1,2\n")
    np.testing.assert_array_equal(table(rows + "2,True\n").X[-1], [2, 1])
