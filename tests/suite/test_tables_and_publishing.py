import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from streambasis.analysis.explain.scores import score_labels
from streambasis.analysis.io.csv_files import read_csv, write_csv
from streambasis_bench.planning.plan import Plan
from streambasis_bench.results.copy_out import publish
from streambasis_bench.results.notes import without_rivals
from streambasis_bench.results.runs_file import read_runs
from streambasis_bench.settings.loading import load_settings
from streambasis_bench.tables.layout import grid, read_cells, write_table
from streambasis_bench.tables.papers import table_cells
from streambasis_bench.tables.summary import summarise, verdict

PAPER = Path("results/paper")
ODD = "=a_b & 5% <i>|{$x}\\ ~^# λ 漢 [é]"


def runs(*rows):
    usual = {"experiment": "subspace_clustering", "dataset": "dna", "method": "olrsc"}
    usual |= {"status": "ok", "accuracy": 0.5, "largest_share": 0.3, "fit_seconds": 2.0}
    return pd.DataFrame(
        {"requested": row.get("dataset", "dna"), "cpu": "abacus", **usual, **row} for row in rows
    )


def test_accuracy_matches_one_to_one_and_purity_by_majority():
    scores = score_labels(np.array([0, 0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 1, 1]))
    assert (scores["accuracy"], scores["purity"], scores["largest_share"]) == (4 / 6, 5 / 6, 5 / 6)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 4)), min_size=1), st.permutations(range(5))
)
def test_scores_ignore_the_names_of_clusters(pairs, names):
    truth, labels = np.transpose(pairs)
    renamed = score_labels(truth, np.array(names)[labels])
    assert renamed == pytest.approx(score_labels(truth, labels))


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(-1, 4)), min_size=1))
def test_scores_are_scikit_learn_s(pairs):
    truth, labels = map(np.array, zip(*pairs, strict=True))
    scores = score_labels(truth, labels)
    assert scores["ari"] == pytest.approx(adjusted_rand_score(truth, labels), abs=1e-12)
    assert scores["nmi"] == pytest.approx(normalized_mutual_info_score(truth, labels), abs=1e-12)


@pytest.mark.parametrize(
    ("mean", "sd", "expected"),
    [
        (64.1, 0, "reproduced"),
        (72, 2.5, "within noise"),
        (72, 2.4, "higher"),
        (64, np.nan, "lower"),
    ],
)
def test_verdicts(mean, sd, expected):
    assert verdict(mean, sd, published=67.1) == expected


def test_cells_stand_beside_the_published_values():
    cells = table_cells(
        runs(
            {"accuracy": 0.64},
            {"accuracy": 0.68},
            {"status": "timeout", "accuracy": np.nan},
            {"dataset": "protein-2871", "requested": "protein", "accuracy": 0.3},
            {"dataset": "usps", "status": "no_data", "accuracy": np.nan},
        ),
        "subspace_clustering",
    )
    assert list(grid(cells, "accuracy")["olrsc"]) == [
        "66.0 ± 2.8 (2)\nother seeds: timeout\npaper 67.11\nreproduced",
        "30.0† (1)\npaper 43.3\nnot comparable",
        "no data\npaper 65.95",
    ]
    assert grid(cells, "fit_seconds")["olrsc"][1] == "2.0 (1)\npaper 24.66"


def test_factorizations_are_judged_by_purity_and_the_mixture_not_at_all():
    common = {"experiment": "matrix_factorization", "method": "mf", "purity": 2 / 3}
    made = runs(common | {"dataset": "iris"}, common | {"dataset": "synthetic"})
    judged = table_cells(made, "matrix_factorization").query("verdict != ''")
    assert judged[["metric", "verdict"]].to_numpy().tolist() == [
        ["purity", "reproduced"],
        ["purity", "not comparable"],
    ]


def test_texts_stay_text_in_a_spreadsheet_and_come_back_the_same(tmp_path):
    texts = ["=1+1", "+x", "-2", "@a", " =b", "NA", "", "007"]
    write_csv(pd.DataFrame({"name": texts, "value": -1.5}), tmp_path / "t.csv")
    assert (tmp_path / "t.csv").read_text().splitlines()[1:6] == [
        f"{text},-1.5" for text in ("'=1+1", "'+x", "-2", "'@a", "' =b")
    ]
    assert list(read_csv(tmp_path / "t.csv", ["name"])["name"]) == texts


@pytest.fixture
def odd_table(tmp_path):
    made = runs({"dataset": ODD, "label": ODD}, {"dataset": "[b]", "label": ODD}, {"label": ODD})
    published = pd.DataFrame([{"dataset": "dna", "method": "olrsc", "accuracy": 50}])
    write_table(summarise(made, ["accuracy"], published), tmp_path / "odd")
    return tmp_path / "odd"


def test_names_are_escaped(odd_table):
    assert read_cells(odd_table.with_suffix(".csv"))["dataset"][0] == ODD
    assert r"=a\_b \& 5% \<i\>\|{\$x}" in odd_table.with_suffix(".md").read_text()
    assert r"=a\_b \& 5\% \textless{}i" in odd_table.with_suffix(".tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_latex_compiles(odd_table):
    document = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    document += r"\begin{document}\input{odd}\end{document}"
    (odd_table.parent / "main.tex").write_text(document)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "main"]
    done = subprocess.run(command, cwd=odd_table.parent, capture_output=True)
    assert done.returncode == 0, done.stdout[-1000:]


STAND_IN = {"dataset": "protein-2871", "requested": "protein"}


@pytest.mark.parametrize(
    ("committed", "new", "filters", "objection"),
    [
        ([{}], [{}, {"method": "mine"}], "{}", None),
        ([STAND_IN] * 3, [{"dataset": "protein"}], "{}", None),
        ([{}], [{}], '{"methods": ["olrsc"]}', "filtered by methods"),
        ([{}], [{"status": "no_data"}], "{}", "olrsc on dna"),
        ([{}, {}], [{}, {"status": "error"}], "{}", "olrsc on dna"),
        ([{}, {"method": "ssc"}], [{}], "{}", "ssc on dna"),
        ([{"dataset": "protein"}], [STAND_IN], "{}", "olrsc on protein"),
    ],
)
def test_publishing_never_loses_a_cell(tmp_path, monkeypatch, committed, new, filters, objection):
    monkeypatch.chdir(tmp_path)
    write_csv(runs(*committed), Path("paper_tables/runs.csv"))
    before = Path("paper_tables/runs.csv").read_text()
    for path in (PAPER / "runs.csv", PAPER / "figures/a.csv"):
        write_csv(runs(*new).assign(fit_seconds=9, seed=0, corruption=np.nan), path)
    (PAPER / "plan.json").write_text(f'{{"filters": {filters}}}')
    message = publish(PAPER, [PAPER / "figures/a.csv", PAPER / "report.html"])
    assert (objection or "were copied") in message
    assert Path("figures/a.csv").exists() == (objection is None)
    assert (Path("paper_tables/runs.csv").read_text() == before) == (objection is not None)


def test_one_method_is_set_beside_the_committed_runs(drive, method_file):
    committed = runs({"method": "ssc", "dataset": "iris", "label": "SSC"}, {"label": "OLRSC"})
    cells = Plan(load_settings({"experiments": "controls"}), "paper").cells
    protocols = committed["dataset"].map({cell.dataset: cell.protocol for cell in cells})
    committed = committed.assign(experiment="controls", protocol=protocols)
    write_csv(committed, Path("paper_tables/runs.csv"))
    Path("empty").mkdir()
    file = method_file(extra="['controls'], label='Mine'")
    chosen = {"methods": "mine", "datasets": "iris,wine", "seeds": 1}
    drive(
        "paper",
        str(PAPER / "paper_tables/controls.csv"),
        method_files=file,
        mirror="empty",
        **chosen,
    )
    times = grid(read_cells(PAPER / "paper_tables/controls.csv"), "fit_seconds")
    assert list(times["Data set"]) == ["Iris", "Iris (scikit-learn)", "Wine (scikit-learn)"]
    assert times["SSC"][0] == "2.0‡ (1)"
    assert times["Mine"][1].endswith(" (1)")
    assert "‡" not in times["Mine"][1]


def test_a_method_on_data_that_no_rival_has_is_told_how_to_get_rivals():
    mine = {"requested": "protein", "dataset": "protein", "status": "ok"}
    (note,) = without_rivals([mine], [STAND_IN])
    assert "protein-2871" in note and "datasets=protein" in note
    assert without_rivals([mine | STAND_IN], [STAND_IN]) == []


def test_runs_of_a_later_format_are_refused(tmp_path):
    write_csv(runs({}).assign(format_version=3), tmp_path / "runs.csv")
    with pytest.raises(ValueError, match="format version 3"):
        read_runs(tmp_path)
