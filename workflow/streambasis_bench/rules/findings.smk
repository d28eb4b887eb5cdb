# Tables, figures and the report. results/products.py says what each is made from.

from streambasis_bench.results.products import FIGURES, TABLES

EMBEDDED_SAMPLES = {"quick": 250, "paper": 4000}


def reported(results):
    """The folders whose tables and figures a report shows."""
    streams = [each for each in ["results/quick/streams"] if results == "results/quick" and each in GOALS]
    return [results, *streams]


# A loop, since the tables differ in their files.
for table, declared in TABLES.items():

    rule:
        name:
            f"tabulate_{table}"
        input:
            evidence(f"paper_tables/{table}"),
        output:
            [f"results/{{scale}}/{name}" for name in files_of(f"paper_tables/{table}")],
            used=used(f"table-{table}"),
        log:
            f"results/{{scale}}/logs/table-{table}.log",
        params:
            module=f"streambasis_bench.tables.{declared.series or 'papers'}",
            series=declared.series,
            table=table,
        resources:
            cpu=1,
            mem_mb=1000,
            runtime=10,
        shell:
            "{RECORDED} {output.used} {params.module} results/{wildcards.scale}/{params.series}"
            " {params.table} > {log} 2>&1"


rule draw:
    input:
        lambda wildcards: evidence(f"figures/{wildcards.figure}")(wildcards),
    output:
        multiext("results/{scale}/figures/{figure}", ".pdf", ".png", ".csv"),
        used=used("figure-{figure}"),
    wildcard_constraints:
        figure="|".join(FIGURES),
    log:
        "results/{scale}/logs/figure-{figure}.log",
    params:
        series=lambda wildcards: FIGURES[wildcards.figure].series,
    priority: 25
    resources:
        cpu=1,
        mem_mb=1500,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.figures.draw results/{wildcards.scale}/{params.series}"
        " {wildcards.figure} > {log} 2>&1"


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


rule write_report:
    input:
        lambda wildcards: [name for each in reported(wildcards.results) for name in shown(each, "all")],
        "{results}/runs.csv",
        "{results}/notes.txt",
    output:
        "{results}/report.html",
        used=used("write_report", "{results}"),
    log:
        "{results}/logs/report.log",
    priority: 2
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=5,
    shell:
        "{RECORDED} {output.used} streambasis_bench.report.suite {output[0]} {input:q} > {log} 2>&1"
