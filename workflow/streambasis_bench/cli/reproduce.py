"""`streambasis reproduce`: run the workflow that the package holds, in the current folder."""

import os
import sys
from argparse import Namespace
from importlib.util import find_spec
from pathlib import Path
from subprocess import Popen

WORKFLOW = Path(__file__).parents[1] / "rules" / "workflow.smk"
DEFAULT_FLAGS = ("--scheduler", "greedy", "--keep-going", "--rerun-incomplete")


def run(given: Namespace) -> int:
    """Hand the arguments to Snakemake, and return its exit status."""
    if find_spec("snakemake") is None:
        print("The suite needs Snakemake: install streambasis with [bench].", file=sys.stderr)
        return 2
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", os.fspath(WORKFLOW)]
    process = Popen([*snakemake, *DEFAULT_FLAGS, *given.arguments])
    try:
        return process.wait()
    except KeyboardInterrupt:  # Snakemake got it too, and needs a moment to release its lock.
        return process.wait()
