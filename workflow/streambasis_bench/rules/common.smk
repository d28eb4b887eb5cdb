"""The settings, the plan of each scale and series, and the names that the rules share."""

import shlex
import sys
from dataclasses import replace
from functools import cache
from itertools import product
from pathlib import Path

from snakemake.exceptions import WorkflowError

from streambasis_bench.planning.plan import Plan
from streambasis_bench.planning.targets import asked_for, of_series
from streambasis_bench.results.products import CLAIMS, PRODUCTS, SERIES, files_of
from streambasis_bench.running.discovery import discover
from streambasis_bench.running.isolation import ONE_THREAD
from streambasis_bench.running.listing import Scoring
from streambasis_bench.running.machine import usable_cores
from streambasis_bench.settings.loading import SettingsError, load_settings

try:
    SETTINGS = load_settings(config)
except SettingsError as error:
    raise WorkflowError(str(error)) from None

# Each folder of results, with its scale and series.
PLACES = {
    str(Path("results", scale, series)): (scale, series)
    for scale, series in product(("paper", "quick"), SERIES)
}
PLANS = {}
GOALS = {}

ENVIRONMENT = " ".join(f"{name}={value}" for name, value in ONE_THREAD.items()) + " MPLBACKEND=agg"
# Takes a file, a module and its arguments, and writes to the file which code the module used.
RECORDED = f"{ENVIRONMENT} {shlex.quote(sys.executable)} -m streambasis_bench.fingerprint"


wildcard_constraints:
    scale="paper|quick",
    results="|".join(PLACES),


def cap_local_jobs():
    """No more jobs than real cores, whatever --cores says. A cluster is not capped.

    A profile could set this, but any --resources flag would drop it silently. It works only while
    the graph is built: earlier the executor is unknown, and later the scheduler has its limits.
    """
    if workflow.local_exec and "cpu" not in workflow.global_resources.keys():
        workflow.register_resource("cpu", usable_cores())


@cache
def target_filter(results):
    """The tables and figures that are asked for, or nothing if all are.

    A job on a cluster is not told the targets, so it looks at what the main process planned.
    """
    if workflow.is_main_process:
        return asked_for(workflow.dag_settings.targets, *PLACES[results])
    planned = Path(results, "jobs/scoring.todo.json")
    return Scoring.read(planned).filters.get("target", []) if planned.exists() else []


def files(results, stems):
    return [f"results/{PLACES[results][0]}/{name}" for stem in stems for name in files_of(stem)]


@cache
def methods_found():
    return discover(SETTINGS.method_files, SETTINGS.clusterers)


def plan(results):
    """Made on demand, so that `quick` never looks for the papers' data."""
    if results not in PLANS:
        cap_local_jobs()
        filters = replace(SETTINGS.filters, target=target_filter(results))
        try:
            PLANS[results] = Plan(replace(SETTINGS, filters=filters), *PLACES[results], methods_found())
        except SettingsError as error:
            raise WorkflowError(str(error)) from None
        if workflow.is_main_process:
            # As --forcerun does, for what is stale by its content. This is half internal too.
            workflow.dag.forcefiles.update(PLANS[results].stale)
            announce(PLANS[results])
    return PLANS[results]


def announce(planned):
    seconds = planned.seconds_left()
    if planned.scale == "paper" and seconds:
        cores = min(usable_cores(), workflow.resource_settings.cores or usable_cores())
        minutes = max(sum(seconds) / cores, *seconds) / 60
        print(
            f"For {planned.results}, the runs left take roughly {minutes:.0f} min on {cores} "
            "core(s). The target `quick` is a small version that takes a few minutes.",
            file=sys.stderr,
        )


def shown(results, extent):
    """The files of the tables, and with the extent "all" those of the claims and figures too."""
    stems = target_filter(results) or of_series(PLACES[results][1])
    tables = [stem for stem in stems if stem.startswith("paper_tables/") and stem != CLAIMS]
    return files(results, stems if extent == "all" else tables)


def report_of(results):
    """In `quick`, the suite's report has the streams too."""
    has_own = results in ("results/paper", "results/quick", "results/paper/streams")
    return [f"{results}/report.html"] * has_own


def products(results, extent):
    """Snakemake remakes no missing file behind an output that exists, so each stage is named."""
    stages = [*plan(results).statuses, *plan(results).listings, f"{results}/runs.csv"]
    return [*stages, *shown(results, extent), *(report_of(results) if extent == "all" else [])]


def publishes(results):
    is_whole = GOALS.get(results) == "all" and not target_filter(results)
    return PLACES[results][0] == "paper" and results in GOALS and (is_whole or SETTINGS.update)


def used(step, results="results/{scale}"):
    """Where a step notes the code that it loaded. The plan redoes the step when that changes."""
    return f"{results}/used/{step}.json"


def goal(results, extent="all"):
    scale, series = PLACES[results]
    if series and not plan(results).cells:
        if scale == "quick":
            return []
        raise WorkflowError(f"The filters leave no run of `{series}`.")
    GOALS[results] = extent
    checked = [f"{results}/strict-{extent}.txt"] * SETTINGS.strict
    return [*products(results, extent), *checked, *[f"{results}/published.txt"] * publishes(results)]


def write_descriptions():
    for planned in PLANS.values():
        planned.write_descriptions()


def print_last_lines():
    for results, planned in reversed(PLANS.items()):
        if results not in GOALS and not planned.cells:
            continue
        paths = [Path(results, name) for name in ["notes.txt", *["published.txt"] * publishes(results)]]
        text = "".join(path.read_text(encoding="utf-8") for path in paths if path.exists())
        if results in GOALS:
            pages = [name for name in products(results, GOALS[results]) if name.endswith((".md", ".html"))]
            text += f"Start with {pages[-1 if pages[-1].endswith('.html') else 0]}."
        print(f"\n{text}", file=sys.stderr)
