"""Call functions in a worker, under limits that cover the processes it starts too.

A worker is a new interpreter, never a fork, which the system's libraries on macOS do not survive.
It serves one call after another, so that a method is imported and compiled once.
"""

import errno
import gc
import itertools
import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection, Pipe
from typing import Any, Self

from streambasis_bench.fingerprint.recording import RARELY, recording
from streambasis_bench.running import family

# Times are fair only with one thread a run.
ONE_THREAD = {f"{pool}_NUM_THREADS": "1" for pool in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
ONE_THREAD["VECLIB_MAXIMUM_THREADS"] = "1"
POLL_SECONDS = 0.05
FAMILY_POLLS = 10  # Looking through all processes at every poll would slow the timed runs.
# A worker that ends with one of these was stopped from outside: its run is not to blame.
DISK_FULL = 75
INTERRUPTS = (-signal.SIGINT, -signal.SIGTERM)
PROGRAM = f"""
import sys
_, connection, lifeline, *sys.path[:] = sys.argv
from {__name__} import serve
serve(int(connection), int(lifeline))
"""


@dataclass(frozen=True)
class Limits:
    seconds: float = 3600
    memory_mb: float | None = None


@dataclass(frozen=True)
class Outcome:
    """`family_mb` is the most that the worker and its own children were seen to hold together."""

    status: str
    reason: str = ""
    value: Any = None
    family_mb: float = 0


class Worker:
    """It starts with the first call, and ends with a call that kills it or passes a limit."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.warm_mb = 0.0  # What it held when its user first found it ready.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def is_running(self) -> bool:
        return self._process is not None

    @property
    def resident_mb(self) -> float:
        return family.resident_mb(self._process.pid) if self._process else 0

    def call(self, limits: Limits, function: Callable[..., Any], *arguments: Any) -> Outcome:
        """The function's value, or why there is none. Its clock starts once it is imported."""
        process = self._process = self._process or self._start()
        if outcome := self._watch(process, (limits, function, arguments), limits):
            if outcome.status in ("timeout", "out_of_memory"):
                self.stop()
            return outcome
        code = process.wait()
        self.stop()
        return _death(code, limits)

    def stop(self) -> None:
        if self._process:
            family.end(self._process.pid)
            self._process.wait()
            self._connection.close()
            os.close(self._lifeline)
            self._process, self.warm_mb = None, 0.0

    def _start(self) -> subprocess.Popen[bytes]:
        self._connection, far_end = Pipe()
        lifeline, self._lifeline = os.pipe()
        inherited = (far_end.fileno(), lifeline)
        process = subprocess.Popen(
            [sys.executable, "-c", PROGRAM, *map(str, inherited), *sys.path],
            stdin=subprocess.DEVNULL,
            env=os.environ | ONE_THREAD,
            pass_fds=inherited,
            start_new_session=True,
        )
        far_end.close()
        os.close(lifeline)
        return process

    def _watch(self, process: subprocess.Popen[bytes], call: Any, limits: Limits) -> Outcome | None:
        """The call's outcome, or the limit that it passed, or None if the worker died."""
        try:
            self._connection.send(call)
            self._connection.recv()  # It is ready.
            deadline, most, polls = time.monotonic() + limits.seconds, 0.0, itertools.count(1)
            while not self._connection.poll(POLL_SECONDS):
                # Its own children may hold the pipe open.
                if process.poll() is not None and not self._connection.poll():
                    return None
                if time.monotonic() > deadline:
                    return _too_slow(limits)
                most = max(most, family.resident_mb(process.pid, next(polls) % FAMILY_POLLS == 0))
                if limits.memory_mb and most > limits.memory_mb:
                    return _too_large(limits)
            return replace(self._connection.recv(), family_mb=most)
        except (EOFError, OSError):
            return None


def _death(code: int, limits: Limits) -> Outcome:
    if code in INTERRUPTS:
        raise KeyboardInterrupt
    if code == DISK_FULL:
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    if code == -signal.SIGALRM:
        return _too_slow(limits)
    if code == -signal.SIGKILL:
        return Outcome("out_of_memory", "killed by the system, most likely for its memory")
    ending = signal.strsignal(-code) if code < 0 else f"exit status {code}"
    return Outcome("error", f"the interpreter died: {ending}")


def serve(handle: int, lifeline: int) -> None:
    """The worker's side. It notes what it uses from the start."""
    family.end_with_parent(lifeline)
    gc.set_threshold(RARELY)
    connection, folder = Connection(handle), os.getcwd()
    try:
        with recording():
            while True:
                limits, function, arguments = connection.recv()
                connection.send(None)
                # This ends a worker without a parent where SIGIO does not, as on macOS.
                signal.alarm(int(min(limits.seconds, 1e8)) + 5)
                outcome = _attempt(function, arguments, limits)
                signal.alarm(0)
                os.chdir(folder)  # A method may have left it.
                sys.stdout.flush()
                connection.send(outcome)
    except (EOFError, ConnectionError):
        os._exit(0)  # At once: a plain exit would wait for a method's workers and threads.
    except BaseException as error:
        traceback.print_exc()
        os._exit(DISK_FULL if is_disk_full(error) else 1)


def _attempt(function: Callable[..., Any], arguments: tuple[Any, ...], limits: Limits) -> Outcome:
    family.reset_peak()
    try:
        value = function(*arguments)
    except (Exception, SystemExit) as error:
        return failure(error)
    if limits.memory_mb and family.peak_mb() > limits.memory_mb:  # A peak between two polls.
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
