"""Call a function in a child process, under limits that cover the processes it starts too."""

import errno
import itertools
import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from threadpoolctl import threadpool_limits

from streambasis_bench.running import family
from streambasis_bench.running.family import peak_mb

POLL_SECONDS = 0.05
FAMILY_POLLS = 10  # Looking through all processes at every poll would slow the timed runs.
# A child that ends with one of these was stopped from outside: its run is not to blame.
DISK_FULL = 75
INTERRUPTS = (-signal.SIGINT, -signal.SIGTERM)


@dataclass(frozen=True)
class Limits:
    seconds: float = 3600
    memory_mb: float | None = None


@dataclass(frozen=True)
class Outcome:
    """`family_mb` is the most that the child and its own children were seen to hold together."""

    status: str
    reason: str = ""
    value: Any = None
    family_mb: float = 0


def isolated(
    work: Callable[[], Any], limits: Limits, then: Callable[[], None] | None = None
) -> Outcome:
    """Return the value of `work()`, or why there is none.

    If `work` succeeds, the child goes on to `then()`, free of the limits. Where there is no fork,
    both must be picklable, and the time limit starts when the child has imported them.
    """
    can_fork = "fork" in multiprocessing.get_all_start_methods() and hasattr(os, "fork")
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, then, limits, sender))
    child.start()
    sender.close()
    try:
        outcome = _watch(child, receiver, limits)
        if then and outcome and outcome.status == "ok":
            child.join()
        elif outcome is None:
            child.join(1)  # Its pipe may close a moment before it has an exit code.
    finally:
        family.end(child)
        receiver.close()
    code = child.exitcode
    child.close()
    if code in INTERRUPTS:
        raise KeyboardInterrupt
    if code == DISK_FULL:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if outcome:
        return outcome
    if code < 0 and code == -signal.SIGALRM:
        return _too_slow(limits)
    if code < 0 and code == -signal.SIGKILL:
        return Outcome("out_of_memory", "killed by the system, most likely for its memory")
    ending = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return Outcome("error", f"the interpreter died: {ending}")


def _watch(child: Any, receiver: Connection, limits: Limits) -> Outcome | None:
    """The child's outcome, or the limit that it passed, or None if it died without a word."""
    try:
        receiver.recv()  # It is ready.
        deadline, most, polls = time.monotonic() + limits.seconds, 0.0, itertools.count(1)
        while not receiver.poll(POLL_SECONDS):
            # Its own children may hold the pipe open.
            if not child.is_alive() and not receiver.poll():
                return None
            if time.monotonic() > deadline:
                return _too_slow(limits)
            if limits.memory_mb:
                most = max(most, family.resident_mb(child.pid, next(polls) % FAMILY_POLLS == 0))
                if most > limits.memory_mb:
                    return _too_large(limits)
        outcome = receiver.recv()
    except (EOFError, OSError):
        return None
    return Outcome(outcome.status, outcome.reason, outcome.value, most)


def _serve(
    work: Callable[[], Any], then: Callable[[], None] | None, limits: Limits, sender: Connection
) -> None:
    try:
        family.found()
        threadpool_limits(1, "openmp")  # Its threads are lost in a fork, and would be awaited.
        sender.send(None)
        family.set_alarm(int(min(limits.seconds, 1e8)) + 5)
        outcome = _attempt(work, limits)
        family.set_alarm(0)
        sys.stdout.flush()  # The parent ends this process as soon as it has the outcome.
        sys.stderr.flush()
        sender.send(outcome)
        if then and outcome.status == "ok":
            then()
    except BaseException as error:
        traceback.print_exc()
        os._exit(DISK_FULL if is_disk_full(error) else 1)
    sys.stdout.flush()
    os._exit(0)  # At once: a plain exit would wait for a method's workers and threads.


def _attempt(work: Callable[[], Any], limits: Limits) -> Outcome:
    try:
        value = work()
    except (Exception, SystemExit) as error:
        return failure(error)
    if limits.memory_mb and peak_mb() > limits.memory_mb:  # A peak between two polls.
        return _too_large(limits)
    return Outcome("ok", value=value)


def failure(error: BaseException) -> Outcome:
    """What an exception that is being handled means for a run. `value` is its traceback."""
    if is_disk_full(error):
        raise error
    if isinstance(error, MemoryError):
        return Outcome("out_of_memory", str(error) or "MemoryError")
    return Outcome("error", f"{type(error).__name__}: {error}", traceback.format_exc())


def is_disk_full(error: BaseException) -> bool:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)


def _too_slow(limits: Limits) -> Outcome:
    return Outcome("timeout", f"passed the time limit of {limits.seconds:g} s")


def _too_large(limits: Limits) -> Outcome:
    return Outcome("out_of_memory", f"passed the memory limit of {limits.memory_mb:g} MB")
