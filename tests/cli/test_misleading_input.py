"""A column or row that is no measurement is named, with a flag that gives the right clusters."""

import numpy as np
import pandas as pd
import pytest
from made_up import KINDS, advice, ari, counts, measurements, warned, write_10x, write_lines
from sklearn.datasets import load_iris, load_wine

RANDOM = np.random.default_rng(5)
DAYS = pd.Timestamp("2023-01-01") + pd.to_timedelta(RANDOM.integers(0, 730, 90), "D")
CLUSTER = "cluster --method online-cvxmf"
EXTRA_COLUMNS = {
    "dates": {"date": DAYS.strftime("%Y%m%d")},
    "serial days": {"Tag der Messung": RANDOM.integers(45_000, 45_400, 90)},
    "coordinates": {"東": RANDOM.uniform(4e5, 5e5, 90), "-北": RANDOM.uniform(5e6, 5.02e6, 90)},
    "codes": {"l'équipe": RANDOM.choice([110, 220, 470], 90)},
}


@pytest.mark.parametrize("columns", EXTRA_COLUMNS.values(), ids=EXTRA_COLUMNS)
def test_columns_that_dwarf_the_others(run, columns):
    measurements().assign(**columns).to_csv("a.csv")
    run("fit a.csv -k 3 --out o")
    assert ari() == 1
    printed = run(f"{CLUSTER} a.csv -k 3 --out o")
    assert advice(printed).count("--drop") >= len(columns)
    assert not warned(run(f"{CLUSTER} a.csv -k 3 --out o {advice(printed)}"))
    assert ari() == 1


def test_a_giant_column_brings_no_blame_on_those_that_hold_the_clusters(run):
    values = np.random.default_rng(0).normal(20 + 9 * np.eye(3, 6)[np.arange(90) % 3])
    pd.DataFrame(values * [1000, 1, 1, 1, 1, 1]).add_prefix("m").to_csv("a.csv")
    assert "Column 'm0' dwarfs" in warned(run(f"{CLUSTER} a.csv -k 3 --out o"))


def test_cluster_gives_the_same_warning(run):
    measurements().assign(**EXTRA_COLUMNS["dates"]).to_csv("a.csv")
    assert "--drop date" in advice(run(f"{CLUSTER} a.csv -k 3 --out o"))


def test_a_large_steady_column_misleads_only_methods_that_go_by_direction(run):
    measurements().assign(year=RANDOM.choice([2023, 2024], 90)).to_csv("a.csv")
    assert "--drop year" in advice(run("cluster a.csv -k 3 --out o"))
    assert not warned(run("fit a.csv -k 3 --out o"))


def test_a_code_that_decides_the_clusters_at_equal_scale(run):
    noise = pd.DataFrame(RANDOM.normal(size=(90, 3)), columns=list("abc"))
    noise.assign(site=np.arange(90) % 2).to_csv("a.csv")
    line = "fit a.csv -k 2 --standardize --out o"
    assert "'site' alone decides" in warned(run(f"{line} --set candidates=cut"))
    # By default a code that no other column agrees with makes no clusters.
    assert "no clear clusters" in warned(run(line))
    measurements().drop(columns="age").assign(site=np.arange(90) % 2).to_csv("a.csv")
    assert "'site' alone splits" in warned(run("fit a.csv -k 6 --standardize --out o"))


def test_a_column_of_sums(run):
    table = measurements()
    table.assign(Summe=table.sum(axis=1)).to_csv("a.csv")
    assert advice(run("fit a.csv -k 3 --out o")) == "--drop Summe"


@pytest.mark.parametrize("flags", ["", "--standardize"])
@pytest.mark.parametrize("name", ["Gesamt", "t90"])
def test_a_row_of_totals_or_with_a_code_for_missing(run, name, flags):
    table = measurements()
    table.loc[name] = table.sum() if name == "Gesamt" else [30, -999, 30, 30]
    table.to_csv("a.csv")
    printed = run(f"fit a.csv -k 3 --out o {flags}")
    assert advice(printed).startswith(f"--drop-row {name}")
    run(f"fit a.csv -k 3 --out o {flags} --drop-row {name}")
    assert ari() == 1


def test_a_row_named_total_among_numeric_identifiers(run):
    table = measurements().set_axis(np.arange(90) * 7 + 50).rename_axis("tree_id")
    table.loc["Total"] = table.sum()
    table.to_csv("a.csv")
    assert "row 91 ('Total', line 92) holds totals" in run("fit a.csv -k 3 --out o", 1).err
    run("fit a.csv -k 3 --out o --drop-row Total")
    assert ari() == 1


def test_gene_positions_among_the_samples(run):
    start, length = RANDOM.integers(10**4, 10**7, 60), RANDOM.integers(300, 9000, 60)
    table = counts().T.rename_axis("Geneid")
    notes = {"Chr": "chr2", "Start": start, "End": start + length, "Strand": "-", "Length": length}
    text = pd.DataFrame(notes, table.index).join(table).to_csv(sep="\t")
    write_lines("a.txt", ["# Program:featureCounts", text])
    line = "a.txt -k 3 --transpose --counts --out o"
    flags = advice(run(f"fit {line}"))
    assert flags == "--drop-row Start --drop-row End --drop-row Length"
    write_lines("kinds.txt", KINDS)
    for command, own in ("fit", flags), (CLUSTER, flags.replace("-row", "") + " --drop G0"):
        printed = run(f"{command} {line} {own} --labels kinds.txt")
        assert "90 rows" in printed.err and "ARI 1.000" in printed.err


def test_tallies_among_the_genes(run):
    table = counts().T
    for name in "__no_feature", "__ambiguous", "N_unmapped":
        table.loc[name] = np.round(10 ** RANDOM.uniform(2, 5, 90))
    table.to_csv("a.tsv", sep="\t")
    line = "fit a.tsv -k 3 --transpose --counts --out o"
    assert "90 rows, 60 features" in run(f"{line} {advice(run(line))}").err
    assert ari() == 1


def test_empty_droplets(run):
    sizes = RANDOM.choice([0, 0, 1, 2, 9], 900)
    droplets = pd.DataFrame(RANDOM.multinomial(sizes, [1 / 60] * 60), columns=counts().columns)
    write_10x("a", pd.concat([counts(), droplets.rename(index="e{}".format)]))
    printed = run("fit a -k 3 --counts --out o")
    assert "Left out 900 rows (empty droplets" in printed.err and not warned(printed)
    assert ari() == 1
    line = f"{CLUSTER} a -k 3 --counts --out o"
    assert "--min-counts 10" in advice(run(line))
    run(f"{line} --min-counts 10")
    assert ari() == 1


def test_shallow_rows_stay_in_a_filtered_matrix_and_leave_a_raw_one_with_a_warning(run):
    table = 100 * counts()
    table.iloc[:9] = np.where(np.arange(60) < 5, 30, 0)
    table.to_csv("a.csv")
    run("fit a.csv -k 3 --counts --out o")
    assert len(pd.read_csv("o/labels.csv")) == 90
    pd.concat([table, *[table[:9]] * 40], ignore_index=True).to_csv("a.csv")
    assert "may be cells too" in warned(run("fit a.csv -k 3 --counts --out o"))


def test_genes_in_rows(run):
    barcodes = ["".join(row) + "-1" for row in RANDOM.choice(list("ACGT"), (90, 16))]
    counts().set_axis(barcodes).T.to_csv("a.csv")
    assert "--transpose" in advice(run("fit a.csv -k 3 --counts --out o"))
    assert not warned(run("fit a.csv -k 3 --counts --out o --transpose"))


def test_ordinary_data_raise_no_alarm(run):
    load_iris(as_frame=True).frame.to_csv("iris.csv", index=False)
    assert not warned(run("fit iris.csv -k 3 --labels target"))
    load_wine(as_frame=True).frame.to_csv("wine.csv", index=False)
    printed = run("fit wine.csv -k 3 --labels target --standardize")
    assert not warned(printed)
    assert float(printed.err.split("ARI ")[1][:5]) >= 0.75
    assert "need --standardize" in warned(run(f"{CLUSTER} wine.csv -k 3 --labels target --out o"))
