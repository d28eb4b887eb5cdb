# Claims, figures and the report. What is slow to measure is kept in claims/, apart from judging
# and drawing it.

from streambasis_bench.figures.captions import CAPTIONS
from streambasis_bench.results.copy_out import TRACES_IN_CLAIMS

EMBEDDED_SAMPLES = {"quick": 250, "paper": 4000}


def claim_tables(scale):
    return [f"results/{scale}/paper_tables/claims.{kind}" for kind in ("csv", "md", "tex")]


def figures(scale):
    kinds = ("pdf", "png", "csv")
    return [f"results/{scale}/figures/{name}.{kind}" for name in CAPTIONS for kind in kinds]


def findings(scale, extent):
    page = [f"results/{scale}/report.html"] * (extent == "all")
    return [] if extent == "tables" else [*claim_tables(scale), *figures(scale), *page]


def measured(*names):
    """A filtered run keeps these files up to date, but starts them only if it can publish the claims."""

    def files(wildcards):
        paths = [f"results/{wildcards.scale}/claims/{name}.csv" for name in names]
        experiments = {cell.experiment for cell in plan(wildcards.scale).cells}
        starts = not SETTINGS.filters.given() or (SETTINGS.update and TRACES_IN_CLAIMS in experiments)
        return [path for path in paths if starts or Path(path).exists()]

    return files


def only_the_plan(wildcards):
    """No input, but the plan is made, which finds stale outputs even if only a file is asked for."""
    plan(wildcards.scale)
    return []


rule claims:
    input:
        lambda _: goal("paper", "tables"),
        claim_tables("paper"),


rule embed:
    input:
        "results/{scale}/runs.csv",
    output:
        "results/{scale}/claims/embeddings.csv",
        used=used("embed"),
    log:
        "results/{scale}/logs/embeddings.log",
    params:
        size=lambda wildcards: EMBEDDED_SAMPLES[wildcards.scale],
    priority: 60
    resources:
        cpu=1,
        mem_mb=2000,
        runtime=20,
    shell:
        "{RECORDED} {output.used} streambasis_bench.figures.embedding results/{wildcards.scale} {params.size}"
        " > {log} 2>&1"


rule draw_figures:
    input:
        "results/{scale}/runs.csv",
        "results/{scale}/claims/embeddings.csv",
        measured("olrsc_trace", "cvxmf_trace"),
    output:
        figures("{scale}"),
        used=used("draw_figures"),
    log:
        "results/{scale}/logs/figures.log",
    priority: 25
    resources:
        cpu=1,
        mem_mb=1500,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.figures.draw results/{wildcards.scale} > {log} 2>&1"


rule write_report:
    input:
        "results/{scale}/runs.csv",
        "results/{scale}/notes.txt",
        tables("{scale}"),
        claim_tables("{scale}"),
        figures("{scale}"),
    output:
        "results/{scale}/report.html",
        used=used("write_report"),
    log:
        "results/{scale}/logs/report.log",
    priority: 2
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=5,
    shell:
        "{RECORDED} {output.used} streambasis_bench.report.suite results/{wildcards.scale} > {log} 2>&1"
