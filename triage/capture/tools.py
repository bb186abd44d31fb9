"""Whatever hangs the job, a dead mount or a wedged driver, must not hang the capture."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")
Item = TypeVar("Item")

READ_SECONDS = 3.0

_helpers: dict[int, subprocess.Popen[bytes]] = {}
_STARTING = threading.Lock()


class Outcome(NamedTuple):
    code: int | None  # None if it ran out of time
    output: str
    errors: str


def within(read: Callable[[], T], default: T, seconds: float = READ_SECONDS) -> T:
    """What `read` returns, or `default` if it blocks or meets an OSError."""
    results = [default]

    def attempt() -> None:
        with suppress(OSError):
            results.append(read())

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(seconds)
    return results[-1]


def start_helper(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a program of ours, which a watcher must not take for part of its job."""
    # `triage run` blocks every signal, and a child would inherit that.
    options.setdefault("preexec_fn", partial(signal.pthread_sigmask, signal.SIG_SETMASK, ()))
    with _STARTING:
        process = subprocess.Popen(command, **options)
        _helpers[process.pid] = process
    return process


def is_helper(pid: int) -> bool:
    """Whether `start_helper` started it, or the session that it is in."""
    with _STARTING:
        for ended in [id for id, each in _helpers.items() if each.returncode is not None]:
            if not _group_lives(ended):  # its id may be used again
                del _helpers[ended]
        try:
            return pid in _helpers or os.getsid(pid) in _helpers
        except ProcessLookupError:
            return False


def is_awaited(pid: int) -> bool:
    """Whether it is a helper whose exit status is yet to be read. Asking reads it, if it can."""
    with _STARTING:
        return pid in _helpers and _helpers[pid].poll() is None


def _group_lives(pid: int) -> bool:
    try:
        os.killpg(pid, 0)
    except OSError:
        return False
    return True


class Tools:
    """Runs other programs, each for a limited time. Leaving the block ends those still running.

    py-spy pauses its target, and the kernel resumes the target when py-spy ends. So a tool has a
    session of its own, where Ctrl-Z cannot suspend it, and runs under `timeout`, which ends it
    even if this process has been killed.
    """

    def __init__(self) -> None:
        self._running: set[subprocess.Popen[bytes]] = set()
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Tools:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._running:
                _end(process)

    def run(
        self, command: Sequence[str], seconds: float, env: Mapping[str, str] | None = None
    ) -> Outcome:
        guard = ["timeout", "-s", "KILL", str(int(seconds) + 3)] if shutil.which("timeout") else []
        with self._lock:
            if self._closed:
                return Outcome(None, "", "")
            try:
                process = start_helper(
                    [*guard, *command],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=env,
                    start_new_session=True,
                )
            except OSError as error:
                return Outcome(127, "", f"{command[0]}: {error.strerror}")
            self._running.add(process)
        try:
            output, errors = process.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            return Outcome(None, "", "")
        finally:
            with self._lock:
                self._running.discard(process)
            _end(process)
        return Outcome(
            process.returncode, output.decode(errors="replace"), errors.decode(errors="replace")
        )

    def each(self, work: Callable[[Item], T], items: Sequence[Item], at_once: int) -> list[T]:
        with ThreadPoolExecutor(at_once) as pool:
            try:
                return list(pool.map(work, items))
            except BaseException:
                self.close()  # or the pool would wait for them
                raise


def _end(process: subprocess.Popen[bytes]) -> None:
    """SIGTERM comes first, since srun needs it to withdraw its step."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(1)
