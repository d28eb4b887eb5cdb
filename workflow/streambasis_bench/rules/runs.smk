RETRY = "retry" if SETTINGS.retry else ""


def job(wildcards):
    return plan(wildcards.results).jobs[wildcards.job]


rule run:
    """Fit the methods of one file. The records stay when a job is cut off; its output lists them."""
    input:
        lambda wildcards: job(wildcards).statuses,
    output:
        listing=r"{results}/jobs/{job,.+-[0-9a-f]+}.json",
        used=r"{results}/jobs/{job,.+-[0-9a-f]+}.used.json",
    log:
        "{results}/logs/{job}.log",
    priority: lambda wildcards: round(job(wildcards).seconds)
    resources:
        cpu=1,
        mem_mb=int(SETTINGS.memory_limit) + 400,
        runtime=lambda wildcards: job(wildcards).minutes_allowed,
    shell:
        "{RECORDED} {output.used} streambasis_bench.running.job"
        " {wildcards.results}/jobs/{wildcards.job}.todo.json {output.listing} {RETRY}"
        " > {log} 2>&1"


rule score:
    input:
        lambda wildcards: plan(wildcards.results).listings + plan(wildcards.results).statuses,
    output:
        [f"{{results}}/{name}" for name in ("runs.csv", "notes.txt", "gaps.txt", "plan.json")],
        used=used("score", "{results}"),
    log:
        "{results}/logs/score.log",
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=30,
    shell:
        "{RECORDED} {output.used} streambasis_bench.results.collect"
        " {wildcards.results}/jobs/scoring.todo.json {wildcards.results} > {log} 2>&1"
