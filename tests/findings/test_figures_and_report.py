"""The figures, the claims table and the report, from made-up runs with awkward names."""

import re
import shutil
import subprocess
from itertools import product

import numpy as np
import pandas as pd
import pytest

from streambasis_bench.claims import table
from streambasis_bench.claims.statements import CLAIMS
from streambasis_bench.datasets.generators import mixture
from streambasis_bench.figures import draw, embedding, style
from streambasis_bench.figures.captions import CAPTIONS
from streambasis_bench.report import suite
from streambasis_bench.results.csv_files import write_csv
from streambasis_bench.results.evidence import Evidence
from streambasis_bench.results.runs_file import TEXT_COLUMNS
from streambasis_bench.running.records import write_record
from streambasis_bench.tables.cells import write_table
from streambasis_bench.tables.summary import summarise

AWKWARD = r"_my $\bad$ & 5% <script>alert(1)</script>"
PICTURES = len(CAPTIONS) - 1  # Without a grid there is no sensitivity to show.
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


def finish(folder, runs):
    write_csv(runs, folder / "runs.csv")
    (folder / "notes.txt").write_text(f"{AWKWARD} is a stand-in.\n", encoding="utf-8")
    published = pd.DataFrame({"dataset": "dna", "method": ["olrsc", "mine"], "accuracy": [66, 20]})
    for name in suite.TABLES:
        cells = summarise(runs[runs["experiment"] == name], ["accuracy"], published)
        write_table(cells, folder / "paper_tables" / name)
    embedding.main(folder, 30)
    for stage in (table, draw, suite):
        stage.main(folder)
    return folder


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    return finish(folder, made_up_runs(folder))


def test_every_figure_comes_in_three_forms(results):
    expected = {f"{name}.{kind}" for name in CAPTIONS for kind in ("pdf", "png", "csv")}
    assert {path.name for path in (results / "figures").iterdir()} == expected


def test_numbers_are_means_of_the_finished_runs(results):
    cells = pd.read_csv(results / "figures/accuracy_time.csv")
    assert set(cells["method"]) == {"olrsc", "mine"}
    expected = np.tile([65, np.std([60, 70], ddof=1), 3, 2], (4, 1))
    np.testing.assert_allclose(cells[["accuracy", "accuracy_sd", "seconds", "n_seeds"]], expected)


def test_an_atom_far_from_the_data_is_marked_remote(results):
    points = pd.read_csv(results / "figures/mixture_embedding.csv").query("method == 'mine'")
    near, far = points.query("kind == 'atom'")["remoteness"]
    assert near < 0.01
    assert far > 50


def test_a_new_method_is_in_the_legend_with_a_look_of_its_own(results):
    figure, _ = draw.costs.factorization_time(Evidence(results))
    assert "<script>" in figure.legends[0].get_texts()[1].get_text()
    looks = [tuple(style.look(name).values()) for name in [*style._LOOKS, "mine"]]
    assert len(set(looks)) == len(looks)
    assert figure.axes[0].lines[1].get_color() == style.look("mine")["color"]


@pytest.mark.parametrize("kept", [0, 1000])
def test_without_finished_runs_everything_is_still_written(tmp_path, kept):
    finish(tmp_path, made_up_runs(tmp_path)[:kept].assign(status="no_data", record=""))
    claims = pd.read_csv(tmp_path / "paper_tables/claims.csv")
    assert list(claims.columns) == ["id", "claim", "measured", "threshold", "verdict", "kind"]
    assert list(claims["id"]) == list(CLAIMS)
    assert set(claims["verdict"]) == {"inconclusive"}
    assert "No score of this run" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_report_starts_with_the_answer_and_needs_nothing_else(results):
    page = (results / "report.html").read_text(encoding="utf-8")
    answer = "1 of 2 published scores reproduce (ours higher: 1; not comparable and not counted: 2)"
    assert page.index(answer) < page.index("<table")
    assert "<script" not in page
    assert "an abacus" in page
    assert page.count("<img") == PICTURES
    assert all(link.startswith(("data:", "#")) for link in re.findall('(?:src|href)="(.*?)"', page))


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
    inputs = "".join(rf"\input{{{name}}}" for name in [*suite.TABLES, "claims"])
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}"
    (folder / "all.tex").write_text(preamble + r"\begin{document}" + inputs + r"\end{document}")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout
