# What is slow to measure is kept in claims/, apart from judging and drawing it.

# These rest on the methods and their runs. The others take minutes whatever the filters are.
ALWAYS_MEASURED = ("embeddings", "method_checks", "novelty")
CLAIMS_WITH = "factorization_convergence"  # An update of this experiment remakes the claims.


def evidence(stem):
    """The input function of a table or figure.

    A filtered run keeps what was measured up to date, but starts it only if it can publish the claims.
    """

    def inputs(wildcards):
        declared = PRODUCTS[stem]
        results = str(Path("results", wildcards.scale, declared.series))
        experiments = {cell.experiment for cell in plan(results).cells}
        starts = not SETTINGS.filters.given() or (SETTINGS.update and CLAIMS_WITH in experiments)
        paths = [f"{results}/runs.csv"] * bool(declared.experiments)
        for name in declared.measured:
            path = f"{results}/claims/{name}.csv"
            paths += [path] * (starts or name in ALWAYS_MEASURED or Path(path).exists())
        return paths

    return inputs


def only_the_plan(wildcards):
    """No input, but the plan is made, which finds stale outputs even if only a file is asked for."""
    plan(f"results/{wildcards.scale}")
    return []


rule check_small_claims:
    input:
        only_the_plan,
    output:
        "results/{scale}/claims/small_checks.csv",
        used=used("check_small_claims"),
    log:
        "results/{scale}/logs/small_checks.log",
    priority: 30
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.claims.small_checks {output[0]} > {log} 2>&1"


rule check_own_claims:
    output:
        "results/{scale}/claims/method_checks.csv",
        used=used("check_own_claims"),
    log:
        "results/{scale}/logs/method_checks.log",
    params:
        description=lambda wildcards: plan(f"results/{wildcards.scale}").claims_description,
    priority: 4
    resources:
        cpu=1,
        mem_mb=int(SETTINGS.memory_limit) + 400,
        runtime=int(SETTINGS.time_limit / 60) + 10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.running.own_claims {params.description} {output[0]}"
        " > {log} 2>&1"


rule measure_for_claims:
    input:
        only_the_plan,
    output:
        "results/{scale}/claims/{name,olrsc_trace|cvxmf_trace|recovery|speed}.csv",
        used=used("{name,olrsc_trace|cvxmf_trace|recovery|speed}"),
    log:
        "results/{scale}/logs/{name}.log",
    priority: 100
    resources:
        cpu=1,
        mem_mb=2000,
        runtime=20,
    shell:
        "{RECORDED} {output.used} streambasis_bench.claims.{wildcards.name} {wildcards.scale} {output[0]}"
        " > {log} 2>&1"


rule measure_novelty:
    input:
        lambda _: plan("results/paper/batches").statuses,
    output:
        "results/paper/batches/claims/novelty.csv",
        used=used("novelty", "results/paper/batches"),
    log:
        "results/paper/batches/logs/novelty.log",
    resources:
        cpu=1,
        mem_mb=2000,
        runtime=30,
    shell:
        "{RECORDED} {output.used} streambasis_bench.claims.novelty {output[0]} {input} > {log} 2>&1"


rule judge_claims:
    input:
        evidence(CLAIMS),
    output:
        [f"results/{{scale}}/{name}" for name in files_of(CLAIMS)],
        used=used("judge_claims"),
    log:
        "results/{scale}/logs/claims.log",
    priority: 3
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=5,
    shell:
        "{RECORDED} {output.used} streambasis_bench.claims.table results/{wildcards.scale} > {log} 2>&1"
