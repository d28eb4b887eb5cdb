"""SciPy's compiled parsers crash on some damaged files, so they get a process of their own."""

import faulthandler
import multiprocessing
import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any

from joblib.externals import loky

from streambasis.io.data import InputError


def in_child(parse: Callable[..., Any], *arguments: Any) -> Any:
    can_fork = hasattr(os, "fork") and "fork" in multiprocessing.get_all_start_methods()
    if can_fork and sys.platform != "darwin":
        pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork"), faulthandler.disable)
    else:  # Unlike multiprocessing's spawn, loky does not run the caller's script again.
        pool = loky.ProcessPoolExecutor(1, initializer=faulthandler.disable)
    try:
        with pool:
            return pool.submit(parse, *arguments).result()
    except BrokenProcessPool:
        raise InputError("it is damaged, or too large for the memory") from None
