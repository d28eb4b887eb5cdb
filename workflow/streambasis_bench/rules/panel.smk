# The panel. It is a target of its own; `quick` includes a small one.

from streambasis_bench.panel.plan import PanelPlan

PANELS = {}


def panel_plan(scale):
    if scale not in PANELS:
        cap_local_jobs()
        try:
            PANELS[scale] = PanelPlan(SETTINGS, scale)
        except SettingsError as error:
            raise WorkflowError(str(error)) from None
        if workflow.is_main_process:
            workflow.dag.forcefiles.update(PANELS[scale].stale)
    return PANELS[scale]


def table_files(scale, name):
    return [f"results/{scale}/paper_tables/{name}.{suffix}" for suffix in ("csv", "md", "tex")]


def panel_goal(scale):
    """Nothing if the filters leave the panel no runs."""
    planned = panel_plan(scale)
    files = table_files(scale, "panel")
    if scale == "paper" and not (SETTINGS.filters.given() or planned.own or SETTINGS.part != "all"):
        files += batches_goal()
    checked = [f"{planned.folder}/strict.txt"] * SETTINGS.strict
    return [planned.status, *planned.jobs, *files, *checked] if planned.jobs else []


def write_panel_descriptions():
    for planned in PANELS.values():
        if planned.jobs:
            planned.write_descriptions()


def print_panel_lines():
    notes = Path("results/paper/panel/notes.txt")
    if "paper" in PANELS and notes.exists():
        print(f"\n{notes.read_text(encoding='utf-8')}", end="", file=sys.stderr)


rule panel:
    input:
        lambda _: panel_goal("paper"),


rule panel_prepare:
    output:
        status="data/panel/{scale}-{names,[0-9a-f]+}.json",
        used="data/panel/{scale}-{names,[0-9a-f]+}.used.json",
    log:
        "data/logs/panel-{scale}-{names}.log",
    priority: 1_000_000
    resources:
        cpu=1,
        mem_mb=3000,
        runtime=120,
    shell:
        "{RECORDED} {output.used} streambasis_bench.panel.prepare {wildcards.scale}"
        " data/panel/{wildcards.scale}-{wildcards.names}.todo.json {output.status} {MIRROR} > {log}"


rule panel_run:
    input:
        lambda wildcards: panel_plan(wildcards.scale).status,
    output:
        listing="results/{scale}/panel/jobs/{job}.csv",
        used="results/{scale}/panel/jobs/{job}.used.json",
    log:
        "results/{scale}/logs/panel.{job}.log",
    resources:
        cpu=1,
        mem_mb=int(SETTINGS.memory_limit) + 400,
        runtime=int(SETTINGS.time_limit / 60) + 120,
    shell:
        "{RECORDED} {output.used} streambasis_bench.panel.job"
        " results/{wildcards.scale}/panel/jobs/{wildcards.job}.todo.json {output.listing} > {log} 2>&1"


rule panel_write:
    """Write the tables and the figure, and copy those of a full run to the top-level folders."""
    input:
        lambda wildcards: [panel_plan(wildcards.scale).status, *panel_plan(wildcards.scale).jobs],
    output:
        table_files("{scale}", "panel"),
        [f"results/{{scale}}/paper_tables/panel_{name}.csv" for name in ("runs", "tests")],
        [f"results/{{scale}}/figures/panel.{suffix}" for suffix in ("pdf", "png", "csv")],
        [f"results/{{scale}}/panel/{name}" for name in ("notes.txt", "gaps.txt", "outline.json")],
        used="results/{scale}/panel/outline.used.json",
    log:
        "results/{scale}/logs/panel.log",
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=10,
    shell:
        "{RECORDED} {output.used} streambasis_bench.panel.write results/{wildcards.scale} > {log} 2>&1"


rule panel_strict:
    input:
        "results/{scale}/panel/gaps.txt",
    output:
        touch("results/{scale}/panel/strict.txt"),
    localrule: True
    resources:
        cpu=1,
        mem_mb=100,
        runtime=1,
    shell:
        "test ! -s {input} || (echo 'strict=true, and runs are missing:'; cat {input}; false) >&2"
