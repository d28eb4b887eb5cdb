"""The settings, the plan of each scale, and the names that the rules share."""

import shlex
import sys
from pathlib import Path

from snakemake.exceptions import WorkflowError

from streambasis_bench.planning import Plan
from streambasis_bench.fingerprint import code_digest as code
from streambasis_bench.running.machine import usable_cores
from streambasis_bench.settings import FILTERS, SettingsError, load_settings

try:
    SETTINGS = load_settings(config)
except SettingsError as error:
    raise WorkflowError(str(error)) from None

FILTERED = any(SETTINGS[key] for key in FILTERS)
TABLES = ("subspace_clustering", "labelling_time", "matrix_factorization", "controls")
PLANS = {}
GOALS = {}

# Times are fair only with one thread a job.
ONE_THREAD = " ".join(f"{pool}_NUM_THREADS=1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA"))
PYTHON = f"{ONE_THREAD} MPLBACKEND=agg {shlex.quote(sys.executable)}"


wildcard_constraints:
    scale="paper|quick",


def cap_local_jobs():
    """No more jobs than real cores, whatever --cores says. A cluster is not capped.

    A profile could set this, but any --resources flag would drop it silently. It works only while
    the graph is built: earlier the executor is unknown, and later the scheduler has its limits.
    """
    if workflow.local_exec and "cpu" not in workflow.global_resources.keys():
        workflow.register_resource("cpu", usable_cores())


def plan(scale):
    """Made on demand, so that `quick` never looks for the papers' data."""
    if scale not in PLANS:
        cap_local_jobs()
        try:
            PLANS[scale] = Plan(SETTINGS, scale)
        except SettingsError as error:
            raise WorkflowError(str(error)) from None
        if workflow.is_main_process:
            PLANS[scale].forget_stale()
            announce(PLANS[scale])
    return PLANS[scale]


def announce(planned):
    seconds = planned.seconds_left()
    if planned.scale == "paper" and seconds:
        cores = min(usable_cores(), workflow.resource_settings.cores or usable_cores())
        minutes = max(sum(seconds) / cores, *seconds) / 60
        print(
            f"At the papers' sizes, the runs left take roughly {minutes:.0f} min on {cores} "
            "core(s). The target `quick` is a small version that takes about 3 min.",
            file=sys.stderr,
        )


def tables(scale):
    folder = f"results/{scale}/paper_tables"
    return [f"{folder}/{name}.{suffix}" for name in TABLES for suffix in ("csv", "md", "tex")]


def products(scale, extent):
    """Snakemake remakes no missing file behind an output that exists, so each stage is named."""
    stages = [*plan(scale).statuses, *plan(scale).listings, f"results/{scale}/runs.csv"]
    return [*stages, *tables(scale), *(findings(scale) if extent == "all" else [])]


def goal(scale, extent):
    GOALS[scale] = extent
    checked = [f"results/{scale}/strict-{extent}.txt"] if SETTINGS["strict"] else []
    published = ["results/paper/published.txt"] if (scale, extent) == ("paper", "all") else []
    return [*products(scale, extent), *checked, *published]


def print_last_lines():
    for scale, extent in GOALS.items():
        results = Path("results", scale)
        names = ["notes.txt", *["published.txt"] * ((scale, extent) == ("paper", "all"))]
        text = "".join((results / name).read_text() for name in names if (results / name).exists())
        where = results / ("report.html" if extent == "all" else "paper_tables")
        print(f"\n{text}The results are in {results}/; start with {where}.", file=sys.stderr)
