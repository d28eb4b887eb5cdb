# What is slow to measure is kept in claims/, apart from judging and drawing it.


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
        description=lambda wildcards: plan(wildcards.scale).claims_description,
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


rule judge_claims:
    input:
        "results/{scale}/runs.csv",
        "results/{scale}/claims/method_checks.csv",
        measured("small_checks", "olrsc_trace", "cvxmf_trace", "recovery", "speed"),
    output:
        claim_tables("{scale}"),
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
