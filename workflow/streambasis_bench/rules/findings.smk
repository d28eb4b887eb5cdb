# Claims, figures and the report. What is slow to measure is kept in claims/, apart from judging
# and drawing it.

from importlib import resources as package_data

from streambasis_bench.figures.captions import CAPTIONS

TRACES = {  # steps and seeds
    "quick": {"olrsc": (10_000, 2), "cvxmf": (10_000, 2)},
    "paper": {"olrsc": (100_000, 3), "cvxmf": (100_000, 10)},
}
EMBEDDED_SAMPLES = {"quick": 250, "paper": 4000}
STYLE = package_data.files("streambasis_bench") / "figures/paper.mplstyle"
PAGE = package_data.files("streambasis_bench") / "report/page.html"


def claim_tables(scale):
    return [f"results/{scale}/paper_tables/claims.{kind}" for kind in ("csv", "md", "tex")]


def figures(scale):
    kinds = ("pdf", "png", "csv")
    return [f"results/{scale}/figures/{name}.{kind}" for name in CAPTIONS for kind in kinds]


def findings(scale):
    return [*claim_tables(scale), *figures(scale), f"results/{scale}/report.html"]


def measured(*names):
    """A filtered run keeps these files up to date if they are there, but does not start them."""

    def files(wildcards):
        paths = [f"results/{wildcards.scale}/claims/{name}.csv" for name in names]
        return [path for path in paths if not FILTERED or Path(path).exists()]

    return files


rule claims:
    input:
        lambda _: goal("paper", "tables"),
        claim_tables("paper"),


rule check_small_claims:
    output:
        "results/{scale}/claims/small_checks.csv",
    log:
        "results/{scale}/logs/small_checks.log",
    params:
        code=lambda _: code("streambasis_bench.claims.small_checks"),
    priority: 30
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{PYTHON} -m streambasis_bench.claims.small_checks {output} > {log} 2>&1"


rule trace:
    output:
        "results/{scale}/claims/{algorithm,olrsc|cvxmf}_trace.csv",
    log:
        "results/{scale}/logs/{algorithm}_trace.log",
    params:
        size=lambda wildcards: TRACES[wildcards.scale][wildcards.algorithm],
        code=lambda _: code("streambasis_bench.claims.traces"),
    priority: 100
    resources:
        cpu=1,
        mem_mb=1500,
        runtime=20,
    shell:
        "{PYTHON} -m streambasis_bench.claims.traces {wildcards.algorithm} {params.size} {output}"
        " > {log} 2>&1"


rule judge_claims:
    input:
        "results/{scale}/runs.csv",
        measured("small_checks", "olrsc_trace", "cvxmf_trace"),
    output:
        claim_tables("{scale}"),
    log:
        "results/{scale}/logs/claims.log",
    params:
        code=lambda _: code("streambasis_bench.claims.table"),
    priority: 3
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=5,
    shell:
        "{PYTHON} -m streambasis_bench.claims.table results/{wildcards.scale} > {log} 2>&1"


rule embed:
    input:
        "results/{scale}/runs.csv",
    output:
        "results/{scale}/claims/embeddings.csv",
    log:
        "results/{scale}/logs/embeddings.log",
    params:
        size=lambda wildcards: EMBEDDED_SAMPLES[wildcards.scale],
        code=lambda _: code("streambasis_bench.figures.embedding"),
    priority: 60
    resources:
        cpu=1,
        mem_mb=2000,
        runtime=20,
    shell:
        "{PYTHON} -m streambasis_bench.figures.embedding results/{wildcards.scale} {params.size}"
        " > {log} 2>&1"


rule draw_figures:
    input:
        "results/{scale}/runs.csv",
        "results/{scale}/claims/embeddings.csv",
        measured("olrsc_trace", "cvxmf_trace"),
    output:
        figures("{scale}"),
    log:
        "results/{scale}/logs/figures.log",
    params:
        code=lambda _: code("streambasis_bench.figures.draw", STYLE),
    priority: 25
    resources:
        cpu=1,
        mem_mb=1500,
        runtime=10,
    shell:
        "{PYTHON} -m streambasis_bench.figures.draw results/{wildcards.scale} > {log} 2>&1"


rule write_report:
    input:
        "results/{scale}/runs.csv",
        "results/{scale}/notes.txt",
        tables("{scale}"),
        claim_tables("{scale}"),
        figures("{scale}"),
    output:
        "results/{scale}/report.html",
    log:
        "results/{scale}/logs/report.log",
    params:
        code=lambda _: code("streambasis_bench.report.suite", PAGE),
    priority: 2
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=5,
    shell:
        "{PYTHON} -m streambasis_bench.report.suite results/{wildcards.scale} > {log} 2>&1"
