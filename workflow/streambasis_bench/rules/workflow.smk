"""The targets. Data goes one way: prepare → run → score → tables, figures, claims → report."""


include: "common.smk"


rule all:
    default_target: True
    input:
        lambda _: goal("results/paper"),


rule papers:
    """planning/targets.py narrows it to the papers' own tables and figures."""
    input:
        lambda _: goal("results/paper"),


rule quick:
    input:
        lambda _: [name for each in PLACES if PLACES[each][0] == "quick" for name in goal(each)],


rule tables:
    input:
        lambda _: goal("results/paper", "tables"),


rule quick_tables:
    input:
        lambda _: goal("results/quick", "tables"),


rule claims:
    input:
        lambda _: goal("results/paper", "tables"),
        files("results/paper", [CLAIMS]),


def panel_goal():
    """A whole panel includes the table of batches."""
    is_whole = not plan("results/paper/panel").settings.filters.given()
    return goal("results/paper/panel") + (goal("results/paper/batches") if is_whole else [])


rule panel:
    input:
        lambda _: panel_goal(),


rule batches:
    input:
        lambda _: goal("results/paper/batches"),


rule streams:
    input:
        lambda _: goal("results/paper/streams"),


rule report:
    """From the committed tables and figures. It has no output, so that it is always made anew."""
    localrule: True
    resources:
        cpu=1,
        mem_mb=1000,
        runtime=5,
    shell:
        f"{shlex.quote(sys.executable)} -m streambasis_bench.report.committed results/report.html"


include: "data.smk"
include: "runs.smk"
include: "claims.smk"
include: "findings.smk"
include: "publishing.smk"


# Not earlier: building the graph, as a dry run does, must change nothing.
onstart:
    write_descriptions()


onsuccess:
    print_last_lines()
