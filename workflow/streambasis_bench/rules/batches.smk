# The table of cells in batches, which is part of a panel that has no filter and no own method.

from streambasis_bench.fingerprint.used import Present

BATCHES = Path("results/paper/panel/batches.txt")  # Empty, or it says why there is no table.


def batches_goal():
    if workflow.is_main_process and BATCHES.exists():
        if BATCHES.stat().st_size or not Present().agrees_with(BATCHES.with_suffix(".used.json")):
            workflow.dag.forcefiles.add(str(BATCHES))
    return [str(BATCHES)]


rule batches:
    input:
        lambda _: batches_goal(),


rule batches_run:
    output:
        note=BATCHES,
        used=BATCHES.with_suffix(".used.json"),
    log:
        "results/paper/logs/batches.log",
    params:
        check="test ! -s" if SETTINGS.strict else "true",
    resources:
        cpu=1,
        mem_mb=2000,
        runtime=30,
    shell:
        "{RECORDED} {output.used} streambasis_bench.panel.batches results/paper {MIRROR} > {log} 2>&1"
        " && cat {output.note} >&2 && {params.check} {output.note}"
