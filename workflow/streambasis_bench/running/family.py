"""A run's process together with those that it starts: their memory, and their end."""

import math
import multiprocessing
import os
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

# psutil is part of the suite's extra. The command line sets no memory limit, and does without.
if HAS_PSUTIL := find_spec("psutil") is not None:
    import psutil


def peak_mb() -> float:
    """The most resident memory that this process has held; NaN on Windows."""
    if sys.platform == "win32":
        return math.nan
    import resource

    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def found() -> None:
    """Make this child the leader of a process group, which ends when its parent does."""
    if sys.platform == "win32":
        return
    import fcntl

    os.setpgid(0, 0)
    # The default actions end a process even inside compiled code.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGIO, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # It may still print to the terminal.
    # The parent's end closes this pipe, and Linux then sends the whole group SIGIO.
    parent = multiprocessing.parent_process()
    assert parent
    fcntl.fcntl(parent.sentinel, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(parent.sentinel, fcntl.F_SETFL, os.O_ASYNC)
    if not parent.is_alive():
        os._exit(1)


def set_alarm(seconds: int) -> None:
    """Ends this process where SIGIO does not, as on macOS, if its parent is gone. 0 cancels it."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def members(leader: int) -> set[Any]:
    """Its descendants, and the orphans among them, who are still in its group."""
    if not HAS_PSUTIL:
        return set()
    others = set()
    with suppress(psutil.Error):
        others.update(psutil.Process(leader).children(recursive=True))
    for pid in psutil.pids() if sys.platform != "win32" else ():
        with suppress(OSError, psutil.Error):
            if pid != leader and os.getpgid(pid) == leader:
                others.add(psutil.Process(pid))
    return others


def resident_mb(leader: int, with_members: bool) -> float:
    """Pages that forked workers share with the leader count once."""
    total = 0
    with suppress(psutil.Error):
        total += psutil.Process(leader).memory_info().rss
    for process in members(leader) if with_members else ():
        with suppress(psutil.Error):
            total += process.memory_full_info().uss
    return total / 2**20


def end(child: Any) -> None:
    for process in members(child.pid):
        with suppress(psutil.Error):
            process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.join()
