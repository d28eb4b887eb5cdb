"""`streambasis table`, from a file of runs to the files that it writes."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from streambasis.cli import main
from streambasis_bench.tables.ranks import holm, indistinct_groups, rank
from streambasis_bench.tables.standing import standing
from streambasis_bench.tables.summary import summarise
from streambasis_bench.tables.writers import ACCENTED, MATHEMATICS

DATASETS = ["dna", "usps", "orl", "yaleb", "iris", "wine", "coil20", "mnist"]
LEVELS = {"weak": 0.5, "fair": 0.6, "mine": 0.7}


def made(**changes):
    """Each method leads the one before by 10 points on every data set."""
    return pd.DataFrame(
        {"experiment": "benchmarks", "dataset": dataset, "method": method, "seed": seed}
        | {"label": method.title(), "status": "ok", "fit_seconds": level, "point": ""}
        | {"accuracy": round(level + place / 100 + seed / 50, 2)}
        for place, dataset in enumerate(DATASETS)
        for method, level in LEVELS.items()
        for seed in (0, 1)
    ).assign(**changes)


@pytest.fixture
def table(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    made().to_csv("runs.csv", index=False)

    def table(line="", *more, runs=None, status=0):
        if runs is not None:
            pd.concat(runs).to_csv("runs.csv", index=False)
        assert main(["table", "runs.csv", *line.split(), *more]) == status
        return capsys.readouterr()

    return table


def rows(printed):
    lines = printed.out.split("\n\n")[1].splitlines()
    return [line[2:-2].split(" | ") for line in lines if "---" not in line]


def test_the_order_is_the_users_and_the_best_is_bold(table):
    assert rows(table("--methods mine,Weak --datasets usps dna")) == [
        ["Data set", "Mine", "Weak"],
        ["USPS", "**72.0 ± 1.4**", "52.0 ± 1.4"],
        ["DNA", "**71.0 ± 1.4**", "51.0 ± 1.4"],
        ["Mean rank", "**1.00**", "2.00"],
    ]


def test_the_least_time_is_the_best(table):
    found = rows(table("--metric fit_seconds --datasets dna --transpose"))
    assert found[:2] == [["Method", "DNA", "Mean rank"], ["Weak", "**0.500 ± 0.000**", "**1.00**"]]


def test_a_missing_cell_keeps_its_place_and_its_row_is_not_ranked(table):
    runs = made().query("not (method == 'mine' and dataset == 'dna')")
    printed = table("--methods mine,weak --datasets dna,usps", runs=[runs])
    assert rows(printed)[1] == ["DNA", "not run", "**51.0 ± 1.4**"]
    assert rows(printed)[3] == ["Mean rank", "**1.00**", "2.00"]
    assert "over the 1 data set(s) that every method ran" in printed.out
    assert "So few data sets cannot show a difference" in printed.out


def test_the_tests_are_corrected_for_their_number(table):
    table("--out t.csv")
    pairs = pd.read_csv("t-tests.csv")
    assert pairs[["wins", "ties", "losses"]].to_numpy().tolist() == [[0, 0, 8]] * 3
    np.testing.assert_allclose(pairs[["p", "p_holm"]], [[2 / 2**8, 6 / 2**8]] * 3)
    cells = pd.read_csv("t.csv")
    assert set(cells["method"][cells["best"]]) == {"mine"}
    assert list(cells["mean_rank"][:3]) == [3, 2, 1]
    assert Path("t-ranks.pdf").read_bytes().startswith(b"%PDF")


def test_one_method_against_the_others_needs_a_smaller_correction(table):
    table("--against Mine --out t.csv")
    pairs = pd.read_csv("t-tests.csv")
    assert pairs[["method", "wins", "p_holm"]].to_numpy().tolist() == [["mine", 8, 4 / 2**8]] * 2


def test_means_that_print_the_same_are_tied_in_bold_in_ranks_and_in_tests(table):
    runs = made().query("method != 'fair' and seed == 0")
    runs = runs.assign(accuracy=np.where(runs["method"] == "mine", 0.7096, 0.7104))
    printed = table("--against mine", runs=[runs])
    assert rows(printed)[1][1:] == ["**71.0**", "**71.0**"]
    assert rows(printed)[-1][1:] == ["**1.50**", "**1.50**"]
    assert "| 0 / 8 / 0 |" in printed.out
    assert standing(summarise(runs, ["accuracy"]), "mine").endswith("best or tied on 8 of 8.")


def test_a_data_set_without_rivals_is_named_and_is_no_win():
    cells = summarise(made().query("method == 'mine' or dataset != 'dna'"), ["accuracy"])
    assert standing(cells, "mine").endswith(
        "7 of 7. That leaves out DNA, where no other method ran."
    )


def test_the_problems_of_a_collection_can_be_the_pairs(table):
    runs = made(experiment="motion", sequence=lambda runs: runs["dataset"], dataset="hopkins155")
    assert "| 1 / 0 / 0 |" in table("--against mine", runs=[runs]).out
    printed = table("--against mine --datasets hopkins155 --per-problem")
    assert rows(printed)[1][0] == "hopkins155/dna"
    assert "| 8 / 0 / 0 | 0.00781 |" in printed.out


def test_holm_never_gives_a_larger_p_a_smaller_correction():
    np.testing.assert_allclose(holm(np.array([0.04, 0.01, 0.03, 0.6])), [0.09, 0.04, 0.09, 0.6])


def test_the_critical_difference_is_nemenyis():
    ranking = rank(pd.DataFrame(np.tile([4, 3, 2, 1], (14, 1))))
    # The tabulated quantile for four methods is 2.569, and Friedman's statistic here is 3 × 14.
    assert ranking.critical_difference == pytest.approx(2.569 * np.sqrt(20 / 84), abs=1e-3)
    assert ranking.friedman_p == pytest.approx(4.01e-9, rel=0.01)
    assert indistinct_groups(ranking) == [(1, 2), (2, 3), (3, 4)]


def test_equal_methods_show_no_difference():
    ranking = rank(pd.DataFrame(np.ones((9, 3))))
    assert list(ranking.pairs["p_holm"]) == [1, 1, 1]
    assert indistinct_groups(ranking) == [(2, 2)]


def test_a_tuned_cell_stands_beside_the_fixed_one_and_wins_nothing(table):
    weak = made().query("method == 'weak'")
    points = [weak.assign(point=f'{{"lam": {lam}}}', accuracy=lam) for lam in (0.2, 0.9)]
    printed = table("--methods weak,mine --datasets dna", runs=[made(), *points])
    assert rows(printed) == [
        ["Data set", "Weak", "Weak, tuned§", "Mine"],
        ["DNA", "51.0 ± 1.4", "90.0 ± 0.0§<br>lam = 0.9", "**71.0 ± 1.4**"],
        ["Mean rank", "2.00", "", "**1.00**"],
    ]
    assert "chosen by the true labels" in printed.out


def test_experiments_are_never_averaged(table):
    other = made(experiment="controls", accuracy=0.1).query("method == 'mine'")
    printed = table("--methods mine,weak --datasets dna", runs=[other, made()])
    assert rows(printed)[1][1] == "**71.0 ± 1.4**"
    assert "experiment(s) benchmarks;" in printed.err
    assert rows(table("--experiment controls"))[1] == ["DNA", "**10.0 ± 0.0**"]


def test_files_are_joined(table, capsys):
    made(method="new", label="New").query("accuracy > 0.695").to_csv("more.csv")
    made().query("method == 'weak'").to_csv("runs.csv")
    assert rows(table("more.csv --datasets dna"))[1] == ["DNA", "51.0 ± 1.4", "**71.0 ± 1.4**"]


def test_a_file_from_a_spreadsheet_gives_the_same_table(table):
    clean = table().out
    saved = made().rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    saved = "My runs\n\n" + saved.replace("\n", "\n;;;;;;;;\n", 3)
    Path("runs.csv").write_text(saved, encoding="utf-8-sig", newline="\r\n")
    assert table().out == clean


def test_a_stray_quotation_mark_swallows_no_run(table):
    table()
    lines = made().assign(reason="none").to_csv(index=False).splitlines()
    lines[2], lines[8] = lines[2].replace("none", '"none'), lines[8] + '"'
    Path("runs.csv").write_text("\n".join(lines))
    assert "quotation mark" in table(status=1).err


def test_runs_of_version_0_1_get_their_precision_and_protocol(table):
    old = made(experiment="controls", commit="abc", record="").drop(columns="point")
    printed = table("--metric fit_seconds", runs=[old.replace({"weak": "kmeans"})])
    assert rows(printed)[1][1:3] == ["**0.500 ± 0.000\\***", "0.600 ± 0.000"]
    assert "scaled to length 1." in printed.out
    assert "The samples were" not in table(runs=[made()]).out


def test_the_committed_runs_give_the_committed_cells(table):
    committed = Path(__file__).parents[2] / "paper_tables"
    shutil.copy(committed / "runs.csv", "runs.csv")
    found = rows(table("--methods ssc,olrsc --datasets usps --experiment subspace_clustering"))
    cells = pd.read_csv(committed / "subspace_clustering.csv")
    means = cells.query("dataset == 'usps' and metric == 'accuracy'").set_index("method")["mean"]
    assert [text.strip("*")[:4] for text in found[1][1:]] == [
        f"{means[method]:.1f}" for method in ("ssc", "olrsc")
    ]


@pytest.mark.parametrize(
    ("line", "runs", "cause"),
    [
        ("--methods mien", None, "Did you mean 'mine'?"),
        ("--datasets yale", None, "Did you mean 'yaleb'?"),
        ("--metric acuracy", None, "Did you mean 'accuracy'?"),
        ("--experiment benchmark", None, "Did you mean 'benchmarks'?"),
        ("--metric nmi", None, "they have accuracy, fit_seconds"),
        ("--per-problem", None, "needs the runs of a collection"),
        ("--out t.docx", None, "must end in .tex, .md, .csv"),
        ("--out runs.csv", None, "would be overwritten"),
        ("--out t.tex --label a}b", None, "a LaTeX label may hold"),
        ("none.csv", None, "none.csv"),
        ("", [made(), made(accuracy=0.1)], "weak on dna has seed 0 more than once"),
        ("", [made(accuracy=85)], "line 2: accuracy '85.0' is no fraction"),
        ("", [made(accuracy="high")], "line 2: accuracy 'high' is not a number"),
        ("", [made(fit_seconds="1,234")], "decimal comma or group thousands"),
        ("", [made(status="done")], "line 2: status 'done' is none of ok, skipped"),
        ("", [made(status="timeout")], "none of the chosen runs ended"),
        ("", [made(metric="accuracy", mean=1)], "is a finished table"),
        ("", [made().drop(columns="method")], "no header with the columns"),
        ("", [made()[:0]], "holds no runs"),
    ],
)
def test_an_error_names_its_cause_and_writes_nothing(table, line, runs, cause):
    assert cause in table(line, runs=runs, status=1).err.splitlines()[-1]
    assert [path.name for path in Path().iterdir()] == ["runs.csv"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles_whatever_the_names(table):
    odd = r"\input{x} 5% & $a_b$ ’“”—… ℓ₁²∞ " + "".join([*MATHEMATICS, *sorted(ACCENTED)])
    runs = made(dtype="float32").replace({"Mine": odd[:25], "dna": "[d]"})
    table("--out t.tex --metric fit_seconds --label tab:my_time --caption", odd, runs=[runs])
    assert r"\textbf{0.500 $\pm$ 0.000{*}}" in Path("t.tex").read_text()
    Path("main.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx}\begin{document}"
        r"\input{t}\input{t-tests}\includegraphics{t-ranks.pdf}\end{document}"
    )
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main"]
    done = subprocess.run(command, capture_output=True, timeout=120)
    assert done.returncode == 0, done.stdout[-1000:]
    labels = re.findall(r"\\newlabel\{(.*?)\}", Path("main.aux").read_text())
    assert labels == ["tab:my_time", "tab:my_time-tests"]
