# Not a parameter of the rule: where a file comes from does not change what it holds.
MIRROR = shlex.quote(SETTINGS.mirror or "")


rule prepare:
    """Fetch one source, check it, and store the data sets made from it."""
    output:
        status=r"data/status/{source,.+-[0-9a-f]+}.json",
        used=r"data/status/{source,.+-[0-9a-f]+}.used.json",
    log:
        "data/logs/{source}.log",
    priority: 1_000_000
    resources:
        cpu=1,
        mem_mb=3000,
        runtime=120,
    shell:
        # Standard error is left alone, for the progress of downloads.
        "{RECORDED} {output.used} streambasis_bench.datasets.prepare"
        " data/status/{wildcards.source}.todo.json {output.status} {MIRROR} > {log}"
