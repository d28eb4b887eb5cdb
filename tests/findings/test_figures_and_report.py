"""The figures, the claims table and the report, from made-up runs with awkward names."""

import json
import re
import shutil
import subprocess
from html import unescape
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from streambasis.analysis.io.csv_files import write_csv
from streambasis_bench.claims import small_checks, table
from streambasis_bench.claims.statements import CLAIMS
from streambasis_bench.datasets.generators import mixture
from streambasis_bench.figures import accuracy_time, costs, draw, embedding, style
from streambasis_bench.report import committed, index, suite
from streambasis_bench.report.written import Written
from streambasis_bench.results import products
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.runs_file import TEXT_COLUMNS
from streambasis_bench.running.records import write_record
from streambasis_bench.tables.layout import write_table
from streambasis_bench.tables.summary import summarise

AWKWARD = r"_my $\bad$ & 5% <script>alert(1)</script>"
TABLES, FIGURES = (
    [name for name, product in each.items() if not product.series]
    for each in (products.TABLES, products.FIGURES)
)
# A figure without numbers is left out of the report.
PICTURES = 8
SHAPE = {"n_samples": 40, "n_features": 9}
GRIDS = {
    "subspace_clustering": [{"dataset": "dna"}, {"dataset": AWKWARD}],
    "recovery_map": [{"dimension": 1, "corruption": 0.1}, {"dimension": 2, "corruption": 0.3}],
    "recovery_convergence": [{"corruption": 0.5}],
    "rank_influence": [{"n_components": 2, "corruption": 0.1}],
    "factorization_time": [{"n_samples": 100}, {"n_samples": 1000}],
    **{name: [{}] for name in ("mixture_embedding", "factorization_convergence", "mnist_atoms")},
}


def made_up_runs(folder):
    X = mixture(0, **SHAPE).X
    atoms = {"components": X[:2] + np.array([[0], [1000]]), "weights": np.eye(2)}
    atoms |= {"representatives": X[:2], "representative_indices": [0, 1]}
    atoms |= {"representative_sets": [0, 1], "trace_step": [1, 2]}
    atoms |= {"trace_seconds": [0.1, 0.2], "trace_value": [0.5, 0.75]}
    facts = {"seed": 0, "recipe": {"generator": "mixture", "parameters": SHAPE}}
    write_record(folder / "record.npz", facts, atoms)
    usual = dict.fromkeys(TEXT_COLUMNS, "") | dict.fromkeys(["ev", "error", "purity"], 0.5)
    usual |= dict.fromkeys(["dimension", "corruption", "n_components"], np.nan)
    usual |= {
        "dataset": "made-up",
        "requested": "dna",
        "n_samples": 40,
        "n_features": 20,
        "n_clusters": 4,
        "cpu": "an abacus",
        "cpu_seconds": 3,
    }
    usual |= {"fit_seconds": 2, "label_seconds": 1, "largest_share": 0.2, "other_machine": False}
    methods = [("olrsc", "OLRSC", "ok"), ("mine", AWKWARD, "ok"), ("lrr", "LRR", "timeout")]
    return pd.DataFrame(
        usual
        | point
        | {"experiment": experiment, "method": method, "label": label, "status": status}
        | {"seed": seed, "accuracy": 0.6 + seed / 10, "record": "record.npz"}
        for experiment, points in GRIDS.items()
        for point, (method, label, status), seed in product(points, methods, (0, 1))
    )


def finish(folder, runs, own_methods=()):
    write_csv(runs, folder / "runs.csv")
    (folder / "plan.json").write_text(json.dumps({"own_methods": own_methods}))
    (folder / "notes.txt").write_text(
        f"{AWKWARD} is a stand-in.\nlrr on dna in controls: see logs/lrr.log, lrr.py.\n",
        encoding="utf-8",
    )
    published = pd.DataFrame({"dataset": "dna", "method": ["olrsc", "mine"], "accuracy": [66, 20]})
    for name in TABLES:
        cells = summarise(runs[runs["experiment"] == name], ["accuracy"], published)
        write_table(cells, folder / "paper_tables" / name)
    embedding.main(folder, 30)
    table.main(folder)
    for name in FIGURES:
        draw.main(folder, name)
    suite.main(folder / "report.html", *folder.glob("*/*.csv"))
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    return finish(folder, made_up_runs(folder))


def test_every_figure_comes_in_three_forms(results):
    expected = {f"{name}.{kind}" for name in FIGURES for kind in ("pdf", "png", "csv")}
    assert {path.name for path in (results / "figures").iterdir()} == expected


def test_numbers_are_means_of_the_finished_runs(results):
    cells = pd.read_csv(results / "figures/accuracy_time.csv").query("dataset != '(mean)'")
    assert set(cells["method"]) == {"olrsc", "mine"}
    expected = np.tile([65, np.std([60, 70], ddof=1), 3, 2], (4, 1))
    np.testing.assert_allclose(cells[["accuracy", "accuracy_sd", "seconds", "n_seeds"]], expected)


def test_an_atom_far_from_the_data_is_marked_remote(results):
    points = pd.read_csv(results / "figures/mixture_embedding.csv").query("method == 'mine'")
    near, far = points.query("kind == 'atom'")["remoteness"]
    assert near < 0.01
    assert far > 50


def test_a_new_method_is_in_the_legend_with_a_look_of_its_own(results):
    figure, _ = costs.factorization_time(Evidence(results))
    assert "<script>" in figure.legends[0].get_texts()[1].get_text()
    looks = [tuple(style.look(name).values()) for name in [*style._LOOKS, "mine"]]
    assert len(set(looks)) == len(looks)
    assert figure.axes[0].lines[1].get_color() == style.look("mine")["color"]


@pytest.mark.parametrize("kept", [0, 1000])
def test_without_finished_runs_everything_is_still_written(tmp_path, kept):
    finish(tmp_path, made_up_runs(tmp_path)[:kept].assign(status="no_data", record=""))
    claims = pd.read_csv(tmp_path / "paper_tables/claims.csv")
    assert list(claims.columns[:6]) == ["id", "claim", "measured", "threshold", "verdict", "kind"]
    assert list(claims["id"]) == list(CLAIMS)
    assert set(claims["verdict"]) == {"inconclusive"}
    page = unescape((tmp_path / "report.html").read_text(encoding="utf-8"))
    assert "No score of this run" in page
    assert "This run leaves out 12 of the paper's 12 claims." in page


def test_the_level_of_chance_is_the_share_of_the_dimensions(results):
    assert set(pd.read_csv(results / "figures/recovery_map.csv")["chance"]) == {4 / 20, 8 / 20}
    assert set(pd.read_csv(results / "figures/rank_influence.csv")["chance"]) == {2 / 20}


def test_every_point_has_a_label_that_covers_no_other(tmp_path):
    shutil.copy(Path(__file__).parents[2] / "paper_tables/runs.csv", tmp_path)
    evidence = Evidence(tmp_path)
    with style.paper_style():
        figure, cells = accuracy_time.accuracy_time(evidence)
        figure.draw_without_rendering()
    boxes = [[text.get_bbox_patch().get_extents() for text in panel.texts] for panel in figure.axes]
    assert sum(map(len, boxes)) == sum(cells["dataset"] == "(mean)")
    assert all(box.padded(-1).count_overlaps(panel) == 1 for panel in boxes for box in panel)


def test_our_solvers_are_counted_apart_from_the_papers_claims(results):
    claims = pd.read_csv(results / "paper_tables/claims.csv")
    assert set(claims["id"][claims["kind"] == "solver"]) == set(small_checks.OF_OUR_SOLVERS)
    claims["verdict"] = np.where(claims["kind"] == "solver", "holds", "fails")
    claims["caveat"] = ""
    claims.loc[claims["id"] == "olrsc-gradient", ["verdict", "caveat"]] = "holds", "if mended"
    claims.loc[claims["id"] == "cvxmf-time", ["verdict", "caveat"]] = "inconclusive", "not run"
    (papers, rows), (ours, _) = table.by_kind(claims).items()
    assert papers == "The papers' claims: 1 holds, 15 fail, 0 inconclusive, 1 not run"
    assert set(rows["verdict"]) == {"fails", "holds, if mended", "not run"}
    assert ours.endswith(f"{len(small_checks.OF_OUR_SOLVERS)} hold, 0 fail, 0 inconclusive")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A run with a user's method, which has a grid and a claim."""
    folder = tmp_path_factory.mktemp("own")
    scores = {
        ("neighbor-cut", "NeighborCut", ""): (0.9, 0.6),
        ("leiden", "Leiden", ""): (0.5, 0.65),
        ("mine", "Mine", ""): (0.4, 0.7),
        ("mine", "Mine", '{"lam": 1, "norm": "l1"}'): (0.3, 0.8),
        ("mine", "Mine", '{"lam": 100, "norm": null}'): (0.99, 0.1),
    }
    usual = made_up_runs(folder).iloc[0].to_dict() | {"experiment": "benchmarks"}
    runs = pd.DataFrame(
        usual
        | {"method": method, "label": label, "point": point, "dataset": data, "accuracy": score}
        for (method, label, point), both in scores.items()
        for data, score in zip(("usps", "orl"), both, strict=True)
    )
    claim = {"id": "mine-optimum", "claim": "Mine is optimal", "verdict": "fails"}
    claim |= {"measured": "gap 0.1", "threshold": "1e-6", "method": "mine"}
    write_csv(pd.DataFrame([claim]), folder / "claims/method_checks.csv")
    return finish(folder, runs, ["mine"])


def test_a_report_opens_with_the_users_method_and_names_the_losses(own):
    page = unescape((own / "report.html").read_text(encoding="utf-8"))
    _, mine, *_, ours = re.findall("<li>(.*)</li>", page)
    assert "<h1>Mine against the baselines" in page
    assert "Mine's accuracy averages 55.0%" in mine
    assert mine.endswith("loses on USPS (by 50.0 to NeighborCut).")
    assert re.search(r"Claims that fail \(1\):</strong>\s*<a [^>]*>Mine is optimal", page)
    assert "loses on ORL (by 10.0 to Mine)." in ours
    assert page.count("<img") == 3


def test_the_figures_of_the_benchmarks_and_of_a_grid(own):
    leads = pd.read_csv(own / "figures/benchmarks.csv").groupby("dataset")["lead"].first()
    assert leads.to_dict() == {"usps": 40, "orl": -5, "(mean)": 17.5}
    points = pd.read_csv(own / "figures/sensitivity.csv").query("dataset == 'orl'")
    assert list(points["accuracy"]) == pytest.approx([70, 80, 10])


def test_the_report_starts_with_the_answer_and_needs_nothing_else(results):
    page = (results / "report.html").read_text(encoding="utf-8")
    answer = (
        "1 of 2 published scores reproduce (ours higher: 1). Not counted, since our data differ: 2"
    )
    assert page.index(answer) < page.index("<table")
    assert "<script" not in page
    assert "an abacus" in page
    assert page.count("<img") == PICTURES
    assert all(link.startswith("data:") for link in re.findall('src="(.*?)"', page))


def test_every_link_of_the_report_leads_somewhere_and_notes_use_names(results):
    page = (results / "report.html").read_text(encoding="utf-8")
    assert set(re.findall('href="#(.*?)"', page)) <= set(re.findall(' id="(.*?)"', page))
    files = [
        link for link in re.findall('href="(.*?)"', page) if not link.startswith(("#", "data:"))
    ]
    assert "figures/rank_influence.png" in files
    assert all((results / link).exists() for link in files)
    assert "snakemake --cores 8 results/paper/figures/rank_influence.png" in page
    assert "LRR on DNA in Controls: see logs/lrr.log, lrr.py." in page


def test_the_report_marks_the_best_fixed_setting_and_times_every_rival(own):
    page = (own / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'class="best">([\d.]+)', page) == ["90.0", "70.0"]
    assert "leiden" in set(pd.read_csv(own / "figures/accuracy_time.csv")["method"])


def test_a_report_passes_over_what_an_earlier_run_left(results):
    suite.main(page := results / "papers.html", results / "figures/recovery_map.csv")
    assert page.read_text(encoding="utf-8").count("<img") == 1


def test_the_readme_has_the_index_of_the_committed_results_and_their_report(tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    assert index.as_markdown(Written(Path())) in Path("README.md").read_text(encoding="utf-8")
    committed.main(str(tmp_path / "report.html"))
    assert (tmp_path / "report.html").read_text("utf-8").count("<img") == len(products.FIGURES) - 1


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_report_fits_a_phone_and_a_desktop(results, tmp_path):
    # Headless windows have a least width, so the page is measured in frames.
    probe = """<script>onload = () => {
        const seen = [...document.querySelectorAll("iframe")].map(frame => {
            const page = frame.contentDocument, root = page.documentElement;
            const pictures = [...page.images].filter(image => image.naturalWidth).length;
            return `overflow ${root.scrollWidth - root.clientWidth}, pictures ${pictures}`;
        });
        document.body.textContent = seen.join("; ");
    }</script>"""
    address = (results / "report.html").as_uri()
    frames = "".join(f'<iframe width="{w}" src="{address}"></iframe>' for w in (360, 1280))
    (tmp_path / "probe.html").write_text(probe + frames)
    command = ["chromium", "--headless", "--no-sandbox", "--disable-background-networking"]
    command += ["--allow-file-access-from-files", f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--dump-dom", (tmp_path / "probe.html").as_uri()]
    seen = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert seen.count(f"overflow 0, pictures {PICTURES}") == 2


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_compile(results):
    folder = results / "paper_tables"
    assert r"\_my" in (folder / "subspace_clustering.tex").read_text(encoding="utf-8")
    inputs = "".join(rf"\input{{{name}}}" for name in [*TABLES, "claims"])
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (folder / "all.tex").write_text(preamble + r"\begin{document}" + inputs + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout
