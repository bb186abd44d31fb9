"""Give the job each signal once.

The job shares our process group and terminal, so Ctrl-C, Ctrl-Z and a scheduler's signals reach
it directly. A signal sent to this process alone must be passed on. A small witness in the same
group tells the two apart.
"""

from __future__ import annotations

import os
import resource
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from typing import NoReturn

from triage.capture.system import proc
from triage.capture.tools import start_helper
from triage.capture.watch.job import WatchedJob

EVERY = signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}
STOPS = (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)
GRACE_SECONDS = 0.1  # a scheduler signals one process after another
WITNESS = [sys.executable, "-I", "-S", os.path.join(os.path.dirname(__file__), "witness.py")]


class Forwarder:
    """Make it before any thread starts: it blocks every signal, and threads inherit that."""

    def __init__(self) -> None:
        self.received: set[int] = set()
        self.mask = signal.pthread_sigmask(signal.SIG_BLOCK, EVERY)  # the one for the job
        pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
        self._witness = start_helper(
            WITNESS, stdin=pipe, stdout=pipe, stderr=quiet, bufsize=0, preexec_fn=None
        )
        self._closed = threading.Event()
        self._thread: threading.Thread | None = None

    @property
    def witness_pid(self) -> int:
        return self._witness.pid

    def attach(self, job: WatchedJob) -> None:
        self._thread = threading.Thread(target=self._forward, args=[job], daemon=True)
        self._thread.start()

    def close(self) -> None:
        """From here on, a signal ends this process as it would any other."""
        self._closed.set()
        if self._thread and self._thread.ident:
            with suppress(ProcessLookupError):
                signal.pthread_kill(self._thread.ident, signal.SIGCHLD)
            self._thread.join()
        self._witness.kill()
        self._witness.communicate()
        self.received |= _pending().keys()  # those were meant for the job
        if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, self.mask)

    def _forward(self, job: WatchedJob) -> None:
        unmatched: Counter[int] = Counter()  # the witness had these before we did
        while not self._closed.is_set():
            first = signal.sigwaitinfo(EVERY)
            if _is_sent(first):
                self.received.add(first.si_signo)
            if not _is_sent(first) or self._closed.wait(GRACE_SECONDS):
                job.reap_orphans()
                continue
            ours = _pending(first)
            self.received |= ours.keys()
            seen = unmatched + self._witnessed()
            unmatched = Counter({n: (seen - ours)[n] for n in signal.sigpending()})
            with suppress(ProcessLookupError):
                self._pass_on(job, ours, seen)

    def _pass_on(self, job: WatchedJob, ours: Counter[int], seen: Counter[int]) -> None:
        resized = signal.SIGWINCH in ours and job.relay.resize()
        if signal.SIGCONT in ours:
            job.transcript.restart()  # time spent suspended is no stall
        in_our_group = os.getpgid(job.pid) == os.getpgrp()
        for number in (ours - seen if in_our_group else ours).elements():
            job.send_signal(number)
        if resized and signal.SIGWINCH in seen:
            job.send_signal(signal.SIGWINCH)  # it asked for the size before that was copied
        for number in ours.keys() & STOPS:
            _stop_with(job, number)

    def _witnessed(self) -> Counter[int]:
        assert self._witness.stdin and self._witness.stdout
        try:
            self._witness.stdin.write(b"?")
        except OSError:
            return Counter()
        return Counter(map(int, self._witness.stdout.readline().split()))


def exit_like(code: int) -> NoReturn:
    """End with the job's status: its exit code, or by the signal that ended it."""
    if code < 0:
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(OSError):  # SIGKILL has no handler to reset
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    # Not sys.exit, which would wait for a capture that a dead mount is holding up.
    os._exit(code if code >= 0 else 128 - code)


def _is_sent(info: signal.struct_siginfo) -> bool:
    """Whether it comes from outside, and is not news of our own children or our own writes."""
    of_a_child = info.si_signo == signal.SIGCHLD and info.si_code > 0
    return not of_a_child and info.si_pid != os.getpid()


def _pending(*taken: signal.struct_siginfo) -> Counter[int]:
    infos = [*taken, *iter(lambda: signal.sigtimedwait(EVERY, 0), None)]
    return Counter(info.si_signo for info in infos if _is_sent(info))


def _stop_with(job: WatchedJob, number: int) -> None:
    """A shell sees only us, so we stop if the job does. A job that goes on needs its relay."""
    for _ in range(10):
        if signal.SIGCONT in signal.sigpending():
            return
        if proc.stat(job.pid)[:1] == ["T"]:
            signal.raise_signal(number)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
            signal.pthread_sigmask(signal.SIG_BLOCK, [number])
            return
        time.sleep(0.05)
