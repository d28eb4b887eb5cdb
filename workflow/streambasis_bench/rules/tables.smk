rule tabulate:
    input:
        "results/{scale}/runs.csv",
    output:
        tables("{scale}"),
        used=used("tabulate"),
    log:
        "results/{scale}/logs/tabulate.log",
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.tables.papers results/{wildcards.scale} > {log} 2>&1"


rule strict:
    """Fail, once all else is done, if a cell is empty."""
    input:
        lambda wildcards: products(wildcards.scale, wildcards.extent),
        gaps="results/{scale}/gaps.txt",
        notes="results/{scale}/notes.txt",
    output:
        touch("results/{scale}/strict-{extent,all|papers|tables}.txt"),
    localrule: True
    resources:
        cpu=1,
        mem_mb=100,
        runtime=1,
    shell:
        "test ! -s {input.gaps} || (echo 'strict=true, and cells are empty:'; cat {input.notes}; false) >&2"


def published_extent():
    return GOALS.get("paper", "all")


rule publish:
    """Copy to paper_tables/ and figures/, unless a cell would be lost, or a filter lacks `update`."""
    input:
        files=lambda _: tables("paper") + findings("paper", published_extent()),
        runs=["results/paper/runs.csv", "results/paper/plan.json"],
        checked=lambda _: [f"results/paper/strict-{published_extent()}.txt"] * SETTINGS.strict,
    output:
        "results/paper/published.txt",
        used="results/paper/used/publish.json",
    log:
        "results/paper/logs/publish.log",
    localrule: True
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.results.copy_out results/paper {input.files:q} > {log} 2>&1"
