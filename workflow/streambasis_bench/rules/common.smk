"""The settings, the plan of each scale, and the names that the rules share."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

from snakemake.exceptions import WorkflowError

from streambasis_bench.planning.plan import Plan
from streambasis_bench.running.listing import Scoring
from streambasis_bench.running.machine import usable_cores
from streambasis_bench.settings.loading import SettingsError, load_settings
from streambasis_bench.tables.names import TABLES

try:
    SETTINGS = load_settings(config)
except SettingsError as error:
    raise WorkflowError(str(error)) from None

PLANS = {}
GOALS = {}

# Times are fair only with one thread a job.
ONE_THREAD = " ".join(f"{pool}_NUM_THREADS=1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"))
ONE_THREAD += " VECLIB_MAXIMUM_THREADS=1"
# Runs are forked from a process that has used Numba's threads, which OpenMP does not survive.
ENVIRONMENT = f"{ONE_THREAD} NUMBA_THREADING_LAYER=workqueue MPLBACKEND=agg"
# Takes a file, a module and its arguments, and writes to the file which code the module used.
RECORDED = f"{ENVIRONMENT} {shlex.quote(sys.executable)} -m streambasis_bench.fingerprint"


wildcard_constraints:
    scale="paper|quick",


def cap_local_jobs():
    """No more jobs than real cores, whatever --cores says. A cluster is not capped.

    A profile could set this, but any --resources flag would drop it silently. It works only while
    the graph is built: earlier the executor is unknown, and later the scheduler has its limits.
    """
    if workflow.local_exec and "cpu" not in workflow.global_resources.keys():
        workflow.register_resource("cpu", usable_cores())


def only_the_papers():
    """A job on a cluster is not told the target, so it looks at what the main process planned."""
    if workflow.is_main_process:
        apart = {"quick", "quick_tables", "panel", "batches"}
        return set(workflow.dag_settings.targets) - apart == {"papers"}
    return "target" in Scoring.read(Path("results/paper/jobs/scoring.todo.json")).filters


def plan(scale):
    """Made on demand, so that `quick` never looks for the papers' data."""
    if scale not in PLANS:
        cap_local_jobs()
        target = ["papers"] if scale == "paper" and only_the_papers() else []
        try:
            settings = replace(SETTINGS, filters=replace(SETTINGS.filters, target=target))
            PLANS[scale] = Plan(settings, scale)
        except SettingsError as error:
            raise WorkflowError(str(error)) from None
        if workflow.is_main_process:
            # As --forcerun does, for what is stale by its content. This is half internal too.
            workflow.dag.forcefiles.update(PLANS[scale].stale)
            announce(PLANS[scale])
    return PLANS[scale]


def announce(planned):
    seconds = planned.seconds_left()
    if planned.scale == "paper" and seconds:
        cores = min(usable_cores(), workflow.resource_settings.cores or usable_cores())
        minutes = max(sum(seconds) / cores, *seconds) / 60
        print(
            f"At the papers' sizes, the runs left take roughly {minutes:.0f} min on {cores} "
            "core(s). The target `quick` is a small version that takes a few minutes.",
            file=sys.stderr,
        )


def tables(scale):
    folder = f"results/{scale}/paper_tables"
    return [f"{folder}/{name}.{suffix}" for name in TABLES for suffix in ("csv", "md", "tex")]


def products(scale, extent):
    """Snakemake remakes no missing file behind an output that exists, so each stage is named."""
    stages = [*plan(scale).statuses, *plan(scale).listings, f"results/{scale}/runs.csv"]
    return [*stages, *tables(scale), *findings(scale, extent)]


def publishes(scale):
    return scale == "paper" and (GOALS[scale] == "all" or SETTINGS.update)


def used(step):
    """Where a step notes the code that it loaded. The plan redoes the step when that changes."""
    return f"results/{{scale}}/used/{step}.json"


def goal(scale, extent):
    GOALS[scale] = extent
    checked = [f"results/{scale}/strict-{extent}.txt"] if SETTINGS.strict else []
    published = ["results/paper/published.txt"] if publishes(scale) else []
    return [*products(scale, extent), *checked, *published]


def write_descriptions():
    for planned in PLANS.values():
        planned.write_descriptions()


def print_last_lines():
    for scale, extent in GOALS.items():
        results = Path("results", scale)
        names = ["notes.txt", *["published.txt"] * publishes(scale)]
        text = "".join((results / name).read_text() for name in names if (results / name).exists())
        where = results / ("report.html" if extent == "all" else "paper_tables")
        print(f"\n{text}The results are in {results}/; start with {where}.", file=sys.stderr)
