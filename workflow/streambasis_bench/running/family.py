"""A worker's process together with those that it starts: their memory, and their end."""

import ctypes
import fcntl
import os
import resource
import signal
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_earlier_peak = 0.0


def peak_mb() -> float:
    """The most resident memory that this process has held since `reset_peak`.

    Below a peak that could not be reset, only the present size is known. The parent's polls
    make up for that.
    """
    return highest if (highest := _highest_mb()) > _earlier_peak else resident_mb(os.getpid())


def return_freed_memory() -> None:
    """glibc would keep it, and it would count towards the next run's peak."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def reset_peak() -> None:
    global _earlier_peak
    with suppress(OSError):  # Only Linux can do it.
        Path("/proc/self/clear_refs").write_text("5")
    _earlier_peak = _highest_mb()


def _highest_mb() -> float:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def end_with_parent(lifeline: int) -> None:
    """The parent's end closes this pipe, and Linux then sends the whole process group SIGIO."""
    # The default actions end a process even inside compiled code.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGIO, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)


def members(leader: int) -> set[psutil.Process]:
    """Its descendants, and the orphans among them, who are still in its group."""
    others = set()
    with suppress(psutil.Error):
        others.update(psutil.Process(leader).children(recursive=True))
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if pid != leader and os.getpgid(pid) == leader:
                others.add(psutil.Process(pid))
    return others


def resident_mb(leader: int, with_members: bool = False) -> float:
    """Pages that the members share with the leader count once."""
    total = 0
    with suppress(psutil.Error):
        total += psutil.Process(leader).memory_info().rss
    for process in members(leader) if with_members else ():
        with suppress(psutil.Error):
            total += process.memory_full_info().uss
    return total / 2**20


def end(leader: int) -> None:
    for process in members(leader):
        with suppress(psutil.Error):
            process.kill()
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
