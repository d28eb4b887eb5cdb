"""The targets. Data goes one way: prepare → run → score → tables, figures, claims → report."""


include: "common.smk"


rule all:
    default_target: True
    input:
        lambda _: goal("paper", "all"),


rule papers:
    input:
        lambda _: goal("paper", "papers"),


rule quick:
    input:
        lambda _: goal("quick", "all"),
        lambda _: panel_goal("quick"),


rule tables:
    input:
        lambda _: goal("paper", "tables"),


rule quick_tables:
    input:
        lambda _: goal("quick", "tables"),


include: "data.smk"
include: "runs.smk"
include: "tables.smk"
include: "findings.smk"
include: "claims.smk"
include: "panel.smk"
include: "batches.smk"


# Not earlier: building the graph, as a dry run does, must change nothing.
onstart:
    write_descriptions()
    write_panel_descriptions()


onsuccess:
    print_last_lines()
    print_panel_lines()
