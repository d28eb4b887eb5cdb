rule strict:
    """Fail, once all else is done, if a cell is empty."""
    input:
        lambda wildcards: products(wildcards.results, wildcards.extent),
        gaps="{results}/gaps.txt",
        notes="{results}/notes.txt",
    output:
        touch("{results}/strict-{extent,all|tables}.txt"),
    localrule: True
    resources:
        cpu=1,
        mem_mb=100,
        runtime=1,
    shell:
        "test ! -s {input.gaps} || (echo 'strict=true, and cells are empty:'; cat {input.notes}; false) >&2"


def extent_of(wildcards):
    return GOALS.get(wildcards.results, "all")


rule publish:
    """Copy to paper_tables/ and figures/, unless a cell would be lost, or a filter lacks `update`."""
    input:
        files=lambda wildcards: shown(wildcards.results, extent_of(wildcards)),
        runs=["{results}/runs.csv", "{results}/plan.json"],
        checked=lambda wildcards: [f"{wildcards.results}/strict-{extent_of(wildcards)}.txt"]
        * SETTINGS.strict,
    output:
        "{results}/published.txt",
        used=used("publish", "{results}"),
    log:
        "{results}/logs/publish.log",
    localrule: True
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.results.copy_out {wildcards.results} {input.files:q}"
        " > {log} 2>&1"
