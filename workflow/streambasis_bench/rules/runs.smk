RETRY = "retry" if SETTINGS["retry"] else ""


def job(wildcards):
    return plan(wildcards.scale).jobs[wildcards.job]


rule run:
    """Fit the methods of one file. The records stay when a job is cut off; its output lists them."""
    input:
        lambda wildcards: job(wildcards).statuses,
        description="results/{scale}/jobs/{job}.todo.json",
    output:
        r"results/{scale}/jobs/{job,.+-[0-9a-f]+}.json",
    log:
        "results/{scale}/logs/{job}.log",
    priority: lambda wildcards: round(job(wildcards).seconds)
    resources:
        cpu=1,
        mem_mb=int(SETTINGS["memory_limit"]) + 400,
        runtime=lambda wildcards: job(wildcards).minutes_allowed,
    shell:
        "{PYTHON} -m streambasis_bench.running.job {input.description} {output} {RETRY} > {log} 2>&1"


rule score:
    input:
        lambda wildcards: plan(wildcards.scale).listings + plan(wildcards.scale).statuses,
        description=lambda wildcards: str(plan(wildcards.scale).description),
    output:
        [f"results/{{scale}}/{name}" for name in ("runs.csv", "notes.txt", "gaps.txt", "plan.json")],
    log:
        "results/{scale}/logs/score.log",
    params:
        code=lambda _: code("streambasis_bench.results.collect"),
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=30,
    shell:
        "{PYTHON} -m streambasis_bench.results.collect {input.description} results/{wildcards.scale}"
        " > {log} 2>&1"
