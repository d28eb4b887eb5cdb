import streambasis_bench


rule tabulate:
    input:
        "results/{scale}/runs.csv",
        sorted(Path(streambasis_bench.__file__).parent.glob("published/*.csv")),
    output:
        tables("{scale}"),
    log:
        "results/{scale}/logs/tabulate.log",
    params:
        code=lambda _: code("streambasis_bench.tables.papers"),
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{PYTHON} -m streambasis_bench.tables.papers results/{wildcards.scale} > {log} 2>&1"


rule strict:
    """Fail, once all else is done, if a cell is empty."""
    input:
        lambda wildcards: products(wildcards.scale, wildcards.extent),
        gaps="results/{scale}/gaps.txt",
        notes="results/{scale}/notes.txt",
    output:
        touch("results/{scale}/strict-{extent,all|tables}.txt"),
    localrule: True
    resources:
        cpu=1,
        mem_mb=100,
        runtime=1,
    shell:
        "test ! -s {input.gaps} || (echo 'strict=true, and cells are empty:'; cat {input.notes}; false) >&2"


rule publish:
    """Copy to paper_tables/ and figures/, unless the run was filtered or a cell would be lost."""
    input:
        files=lambda _: tables("paper") + findings("paper"),
        runs=["results/paper/runs.csv", "results/paper/plan.json"],
        checked=["results/paper/strict-all.txt"] if SETTINGS["strict"] else [],
    output:
        "results/paper/published.txt",
    log:
        "results/paper/logs/publish.log",
    params:
        code=lambda _: code("streambasis_bench.results.copy_out"),
    localrule: True
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{PYTHON} -m streambasis_bench.results.copy_out results/paper {input.files:q} > {log} 2>&1"
