"""Call a function in a forked child, under a time limit and a memory limit."""

import errno
import os
import resource
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import Any, NoReturn

POLL_SECONDS = 0.05
# A child that ends with one of these was stopped from outside: its run is not to blame.
DISK_FULL = 75
INTERRUPTS = (-signal.SIGINT, -signal.SIGTERM)


@dataclass(frozen=True)
class Limits:
    seconds: float = 3600
    memory_mb: float | None = None


@dataclass(frozen=True)
class Outcome:
    status: str
    reason: str = ""
    value: Any = None


def peak_mb() -> float:
    """The most resident memory that this process has held."""
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit


def isolated(
    work: Callable[[], Any], limits: Limits, then: Callable[[], None] | None = None
) -> Outcome:
    """Return the value of `work()`, or why there is none.

    If `work` succeeds, the child goes on to `then()`, free of the limits.
    """
    sys.stdout.flush()
    sys.stderr.flush()
    receiver, sender = Pipe(duplex=False)
    if (child := os.fork()) == 0:
        receiver.close()
        _serve(work, then, limits, sender)
    sender.close()
    try:
        outcome = _watch(child, receiver, limits)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    except BaseException:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        raise
    finally:
        receiver.close()
    if code in INTERRUPTS:
        raise KeyboardInterrupt
    if code == DISK_FULL:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if outcome:
        return outcome
    if code == -signal.SIGALRM:
        return _too_slow(limits)
    if code == -signal.SIGKILL:
        return Outcome("out_of_memory", "killed by the system, most likely for its memory")
    ending = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return Outcome("error", f"the interpreter died: {ending}")


def _watch(child: int, receiver: Connection, limits: Limits) -> Outcome | None:
    """The child's outcome, or the limit that it passed, or None if it died without a word."""
    deadline = time.monotonic() + limits.seconds
    while not receiver.poll(POLL_SECONDS):
        if time.monotonic() > deadline:
            passed = _too_slow(limits)
        elif limits.memory_mb and _resident_mb(child) > limits.memory_mb:
            passed = _too_large(limits)
        else:
            continue
        os.kill(child, signal.SIGKILL)
        return passed
    try:
        return receiver.recv()
    except (EOFError, OSError):
        return None


def _serve(
    work: Callable[[], Any], then: Callable[[], None] | None, limits: Limits, sender: Connection
) -> NoReturn:
    code = 1
    try:
        # The default actions end a process even inside compiled code. The alarm ends a child
        # whose parent was killed and no longer watches it.
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
            signal.signal(number, signal.SIG_DFL)
        signal.alarm(int(limits.seconds) + 2)
        outcome = _attempt(work, limits)
        signal.alarm(0)
        sender.send(outcome)
        if then and outcome.status == "ok":
            then()
        code = 0
    except BaseException as error:
        traceback.print_exc()
        code = DISK_FULL if _disk_full(error) else 1
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
        finally:
            os._exit(code)


def _attempt(work: Callable[[], Any], limits: Limits) -> Outcome:
    try:
        value = work()
    except MemoryError as error:
        return Outcome("out_of_memory", str(error) or "MemoryError")
    except (Exception, SystemExit) as error:
        if _disk_full(error):
            raise
        return Outcome("error", f"{type(error).__name__}: {error}", traceback.format_exc())
    if limits.memory_mb and peak_mb() > limits.memory_mb:  # A peak between two polls.
        return _too_large(limits)
    return Outcome("ok", value=value)


def _disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _resident_mb(child: int) -> float:
    import psutil  # Part of the suite's extra; the command line sets no memory limit.

    try:
        return psutil.Process(child).memory_info().rss / 2**20
    except psutil.NoSuchProcess:
        return 0


def _too_slow(limits: Limits) -> Outcome:
    return Outcome("timeout", f"passed the time limit of {limits.seconds:g} s")


def _too_large(limits: Limits) -> Outcome:
    return Outcome("out_of_memory", f"passed the memory limit of {limits.memory_mb:g} MB")
