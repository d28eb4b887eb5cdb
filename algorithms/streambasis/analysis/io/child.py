"""SciPy's compiled parsers crash on some damaged files, so they get a process of their own."""

import faulthandler
import multiprocessing
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from streambasis.core.notes import InputError

CHILD = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
parse, arguments = pickle.load(sys.stdin.buffer)
try:
    result = parse(*arguments)
except Exception as error:
    result = error
pickle.dump(result, sys.stdout.buffer)
"""


def in_child(parse: Callable[..., Any], *arguments: Any) -> Any:
    """Forking is quick, but unsafe on macOS, and multiprocessing denies it to a Pool's workers."""
    can_fork = hasattr(os, "fork") and "fork" in multiprocessing.get_all_start_methods()
    try:
        if can_fork and sys.platform != "darwin" and not multiprocessing.current_process().daemon:
            context = multiprocessing.get_context("fork")
            with ProcessPoolExecutor(1, context, faulthandler.disable) as pool:
                return pool.submit(parse, *arguments).result()
        job = pickle.dumps(sys.path) + pickle.dumps((parse, arguments))
        command = [sys.executable, "-P", "-c", CHILD]
        result = pickle.loads(subprocess.check_output(command, input=job))
    except (BrokenProcessPool, subprocess.CalledProcessError):
        raise InputError("it is damaged, or too large for the memory") from None
    if isinstance(result, Exception):
        raise result
    return result
