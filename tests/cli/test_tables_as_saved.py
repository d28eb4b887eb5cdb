"""A table as people save it gives the clean table's result, or a message with the cause."""

import bz2
import gzip
import re

import numpy as np
import pandas as pd
import pytest

from streambasis.analysis.io import InputError, Options, read
from streambasis.analysis.prepare.recipe import Recipe
from streambasis.cli.terminal import as_flags
from streambasis.core.notes import word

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


def said(data):
    return " ".join(map(str, data.notes))


def warnings_of(data):
    return " ".join(str(note) for note in data.notes if note.is_warning)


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
    (CLEAN.replace("6.5", "inf"), r"row 3 .*line 4\), column 'b' holds 'inf'"),
    (CLEAN.replace("6.5", '"1,23.5"'), "'1,23.5', not a plain number"),
    (CLEAN.replace("6.5", "<0.1"), "'<0.1', not a plain number"),
    (CLEAN.replace("6.5", "6,5"), "line 4 has 5 cells where 4"),
    (CLEAN + "Total,4.75,8.5,\n", r"row 4 \('Total', line 5\) holds totals"),
    (CLEAN.replace("kind\n", "kind\n,cm,kg,\n"), "lines 1 and 2 both look like the header"),
    (",2.5,3\n4.5,5,6\n0.7,8,9\n", "starts with a gap.*--header 1.*--header 0"),
    ("NA,NA,3\n4.5,5,6\n0.7,8,9\n", "starts with a gap"),
    ("a\tb\n1\t4.000\n3\t7\n", "'4.000' in column 'b' may have a decimal mark"),
    ("a;b\n1;4,000\n3;7\n", "'4,000' in column 'b' may have a decimal mark"),
    ("a,b\n0.5,1.250 €\n0.7,980 €\n", "'1.250 €' in column 'b' may have a decimal mark"),
    ("a,b\n0.5,$4\n0.7,€7\n", "column 'b' mixes units"),
    ("a,b\n0.5,4%\n0.7,0.07\n", "column 'b' mixes units"),
    ("400,410,420\n0.1,0.2,0.3\n0.4,0.3,0.2\n", "--header 1"),
    ("Plate 4, run 2\n1.5,2,3\n2.5,1,0\n", "line 2 has 3 cells where 2"),
    ("a,b\n", "no rows below the header"),
    ("a,b\nv,w\nx,y\nz,u\n", "no column of numbers or categories.*--text"),
    ("", "empty"),
    (CLEAN.replace("s1", "é").encode("cp1252"), "--encoding"),
    (CLEAN.encode("utf-16"), "--encoding"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED)
def test_refused_with_the_cause(table, content, message):
    with pytest.raises(InputError) as error:
        table(content)
    assert re.search(message, word(error.value.parts, as_flags))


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


@pytest.mark.parametrize(("names", "index"), [("3210", True), ("3210", False), ("2031", False)])
def test_numbered_columns_in_another_order(table, names, index):
    frame = pd.DataFrame(np.arange(48).reshape(12, 4) + 0.5, list("abcdefghijkl"), list(names))
    data = table(frame.rename_axis("tree").to_csv(index=index))
    assert list(data.columns) == list(names) and len(data.rows) == 12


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
    notes = said(table("Plate 4\npatient,a,town,gap\n912,0.5,Rome,\n,,,\n17,2,Rome,\n"))
    for part in (
        "'Plate 4'",
        "1 blank line",
        "(text): 'town'",
        "(empty): 'gap'",
        "'patient' is a feature",
    ):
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
    with pytest.raises(InputError, match=r"row 3001 \(line 3002\), column 'b' holds 'x'"):
        table(rows + "0.5,x\n")
    np.testing.assert_array_equal(table(rows + "0.5\n").X[-1], [0.5, np.nan])
    with pytest.raises(InputError, match="line 3002"):
        table(rows + "0.5,1,2\n")
    np.testing.assert_array_equal(table(rows + "2,True\n").X[-1], [2, 1])


def named(names, separator="\t"):
    rows = [[name, f"{i % 7}.5", str(i % 3)] for i, name in enumerate(names)]
    return "".join(separator.join(row) + "\n" for row in [["name", "a", "b"], *rows])


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize(
    "odd",
    [
        {8: '"wide', 60: '"narrow'},
        {8: '"wide', 60: '12"'},
        {8: '"wide', 9: 'long"'},
        {8: '"', 9: '"'},
        {0: '"wide'},
        {1199: '"wide'},
        {1100: '"wide', 1150: 'narrow"'},
    ],
)
def test_a_stray_quotation_mark_swallows_no_row(table, odd, separator):
    with pytest.raises(InputError, match=f"quotation mark .* line {min(odd) + 2:,} "):
        table(named([odd.get(i, f"p{i}") for i in range(1200)], separator))


@pytest.mark.parametrize("top", ['a,b,"t\n', '"Title\na,b,t\n'])
def test_nor_does_one_that_opens_above_the_rows(table, top):
    rows = "0.5,1,w\n" * 8
    with pytest.raises(InputError, match=r"quotation mark .* line 1 "):
        table(top + rows + '0.5,1,w"\n' + rows)
    assert table('"a\n2020","b\n(cm)",t\n' + rows).X.shape == (8, 2)


def test_quotation_marks_that_swallow_nothing_are_read(table):
    names = ['12" pipe', '"wide" part', '"two\nlines"', '"""quoted"""', '5"']
    data = table(named(names))
    assert list(data.rows) == ['12" pipe', "wide part", "two\nlines", '"quoted"', '5"']
    assert "1 line(s) lie between quotation marks" in said(data) and not warnings_of(data)


def test_rows_of_words_between_quotation_marks_are_warned_of(table):
    assert "2 line(s)" in warnings_of(table("q,r\n" + "x,u\ny,v\n" * 5 + '"x,u\ny,v\nx",u\n'))


@pytest.mark.parametrize("heading", ["", "name", "patient_id"])
def test_repeated_names_stay_unless_another_column_is_distinct(table, heading):
    content = f"{heading},a,code\ntwin,0.5,k\ntwin,1.5,l\nsolo,2,m\n"
    assert list(table(content).rows) == ["k", "l", "m"]
    assert list(table(content, drop=["code"]).rows) == ["twin", "twin", "solo"]
    assert table(content, drop=["code"], drop_row=["2"]).X.tolist() == [[0.5], [2]]


@pytest.mark.parametrize("names", [None, "abcde", "aabbc", [5, 4, 3, 2, 9], [70, 31, 52, 43, 9]])
def test_the_row_in_a_message_is_the_one_that_drop_row_takes(table, names):
    frame = pd.DataFrame({"a": [0.5, 1.5, 2.5, "<1", 4.5], "b": 1.5}, names and list(names))
    content = "Title\n\n" + frame.to_csv(index=bool(names)).replace("\n", "\n\n", 2)
    with pytest.raises(InputError, match="line 9") as error:
        table(content)
    row = re.search(r"row '?(\w+)", str(error.value))[1]
    assert table(content, drop_row=[row]).X[:, 0].tolist() == [0.5, 1.5, 2.5, 4.5]


DAYS = pd.date_range("2025-01-05", periods=12, freq="9D")
SPELLINGS = [
    *("%Y-%m-%d", "%d.%m.%Y", "%d.%m.%y", "%d. %m. %Y", "%Y.%m.%d.", "%m/%d/%y", "%d-%m-%Y"),
    *("%Y/%m/%d", "%d %m %Y", "%d-%b-%y", "%b %d, %Y", "%A, %d %B %Y", "%d%b%Y", "%Y年%m月%d日"),
    *("%d.%m.%Y %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%m/%d/%Y %I:%M %p", "%Y-%m", "%b-%y", "%c"),
    "%Y%m%dT%H%M%S",
]


AS_NUMBERS = ["%Y%m%d", "%Y%m%d%H%M", "%Y%m%d%H%M%S", "%m.%Y"]


@pytest.mark.parametrize("spelling", SPELLINGS + AS_NUMBERS)
@pytest.mark.parametrize("marks", [",.", ";,"])
def test_dates_are_left_out_in_every_spelling(table, spelling, marks):
    frame = pd.DataFrame({"a": np.arange(12) / 8, "day": DAYS.strftime(spelling)})
    data = table(frame.to_csv(sep=marks[0], decimal=marks[1]))
    assert data.X.tolist() == frame[["a"]].to_numpy().tolist()
    assert "dates): 'day'" in said(data) and bool(warnings_of(data)) == (spelling in AS_NUMBERS)


def test_large_numbers_are_dates_only_if_all_of_them_are(table):
    assert table("a\n20250105\n20250114\n20250231\n20250123\n").X.shape == (4, 1)
    assert table("rate,size\n1.1984,1.2\n1.2011,4.2\n1.2025,7.2\n1.1999,2.2\n").X.shape == (4, 2)


AMOUNTS = [
    (["$1,234.50", "-$5.00", "($7.25)", "$ -"], [1234.5, -5, -7.25, 0]),
    (["$1,234", "$980", "$12,000", "$5"], [1234, 980, 12_000, 5]),
    (["1.234,50 €", "-5,00 €", "7 €", "0,25 €"], [1234.5, -5, 7, 0.25]),
    (["1\u202f234,5", "12\xa0000", "7", "1 000 000"], [1234.5, 12_000, 7, 1e6]),
    (["CHF 1'234.50", "CHF 5.00", "7.5", "CHF -3"], [1234.5, 5, 7.5, -3]),
    (["₹1,23,456", "₹999", "₹1,000", "₹0"], [123_456, 999, 1000, 0]),
    (["Rs. 1,500", "Rs. 20", "Rs 7.50", "0"], [1500, 20, 7.5, 0]),
    (["1,234,567", "1,234", "12", "0"], [1_234_567, 1234, 12, 0]),
    (["1.234.567", "1.234", "12", "0"], [1_234_567, 1234, 12, 0]),
    (["5%", "12.5 %", "-0.7%", "0"], [0.05, 0.125, -0.007, 0]),
]


@pytest.mark.parametrize(("cells", "values"), AMOUNTS)
@pytest.mark.parametrize("marks", [",.", ";,", "\t."])
def test_amounts_are_numbers(table, cells, values, marks):
    frame = pd.DataFrame({"a": [0.5, 1.5, 2.25, 3], "b": cells})
    data = table(frame.to_csv(sep=marks[0], decimal=marks[1], index=False))
    assert data.X.T.tolist() == [[0.5, 1.5, 2.25, 3], values]
    assert "Read as numbers: 'b'" in said(data)


def test_other_columns_tell_thousands_from_decimals(table):
    assert table("a;b\n0,5;4.000\n0,7;7.000\n").X[:, 1].tolist() == [4000, 7000]
    assert table('a,b\n0.5,"4,000"\n0.7,70\n').X[:, 1].tolist() == [4000, 70]


@pytest.mark.parametrize("code", ["EUR12", "18-25", "(18, 25]", "555 123 4000", "10.0.0.1"])
def test_codes_and_ranges_are_text(table, code):
    data = table(f'a,b\n0.5,"{code}"\n1,"{code}"\n')
    assert list(data.columns) == ["a"] and "(text): 'b'" in said(data)


@pytest.mark.parametrize("form", [list, np.array, tuple, lambda v: " ".join(map(str, v))])
def test_vectors_in_text_are_left_out_with_a_warning(table, form):
    vectors = np.random.default_rng(0).normal(size=(5, 20))
    content = pd.DataFrame({"v": [str(form(v)) for v in vectors], "a": 0.5}).to_csv(index=False)
    data = table(content)
    assert "(vectors): 'v'" in warnings_of(data) and list(data.rows) == [1, 2, 3, 4, 5]
    assert not warnings_of(table(content, drop=["v"]))


def test_one_error_lists_all_that_blocks_a_table_and_its_fixes_work(table):
    rows = [f"s{i},{i % 4}.5,{i % 5},{i % 3},${i % 6}" for i in range(40)]
    rows[3], rows[5], rows[9] = "s3,,1,2,$1", "s5,0.5,ill,NA,$1", "s9,0.5,1,2,€1"
    content = "\n".join(["id,a,b,c,d", *rows, "Total,80,80,40,$96"])
    with pytest.raises(InputError, match="3 things block it") as error:
        table(content)
    for part in "totals", "'ill'", "mixes units":
        assert part in str(error.value)
    data = table(content, **{fix.name: fix.value for fix in error.value.fixes})
    assert data.X.shape == (39, 3) and np.isnan(data.X).sum() == 1
    with pytest.raises(InputError, match=r"(?s)5 things.*'knd' is not there.*'e' is not") as error:
        table(content, labels="knd", drop=["e"])
    assert not error.value.fixes


def test_lists_with_commas_and_names_with_commas(table):
    content = 'a,b,"a,b","x, y",z\n0.5,2,3,4,5\n1.5,1,0,2,7\n'
    assert list(table(content, drop=["a,b"]).columns) == ["a", "b", "x, y", "z"]
    assert list(table(content, drop=["b, a"]).columns) == ["a,b", "x, y", "z"]
    assert list(table(content, drop=["z,x, y"]).columns) == ["a", "b", "a,b"]
    assert table(content, categorical=["b,z"]).categorical == ["b", "z"]


ANSWERS = pd.DataFrame({"q": ["yes", "no", "NA", "none"] * 3, "r": ["red", "red", "blue"] * 4})
SENTENCES = [f"Note {i}; see 1; 2; 3\nthen go on" for i in range(12)]


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("header", [True, False])
def test_a_table_without_numbers_uses_its_categories(table, separator, header):
    data = table("Survey\n" + ANSWERS.to_csv(sep=separator, header=header, index=False))
    q, r = "qr" if header else "12"
    assert data.categorical == [q, r] and data.X.shape == (12, 6)
    assert list(data.columns[:4]) == [f"{q}=na", f"{q}=no", f"{q}=none", f"{q}=yes"]


def test_a_model_that_knows_na_as_a_category_keeps_it(table):
    options = Recipe(["q=na", "q=no"], True, categorical=["q"]).reading(Options())
    data = table(ANSWERS.to_csv(), **vars(options))
    assert data.X[:, list(data.columns).index("q=na")].tolist() == [0, 0, 1, 0] * 3


def test_text_columns_are_handed_on_in_step_with_the_rows(table):
    content = ANSWERS.assign(a=np.arange(12) / 8, plate=[7, 9] * 6, body=SENTENCES).to_csv()
    data = table(content, batch="plate", categorical=["none"], drop_row=["0"])
    assert list(data.columns) == ["a"] and list(data.annotations) == ["q", "r", "plate", "body"]
    assert data.annotations[data.batch].tolist() == ["9", "7"] * 5 + ["9"]
    assert table(content, categorical=["all"]).categorical == ["q", "r"]
    data = table(content, text=["Body"])
    assert data.X.shape == (12, 0) and data.annotations[data.text[0]].tolist() == SENTENCES


@pytest.mark.parametrize("more", [{}, {"topic": list("xyz") * 4}])
def test_documents_alone(table, more):
    long = [*SENTENCES[:-1], "word " * 40_000 + "end"]
    data = table(pd.DataFrame({"body": long, **more}).to_csv(index=False), text=["body"])
    assert data.annotations["body"].tolist() == long and not warnings_of(data)
