"""`triage run`: run a job, and diagnose it when it stalls or fails."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from triage.capture.bundle import Bundle, host_name
from triage.capture.nccl import traces
from triage.capture.system import machine
from triage.capture.tools import Tools
from triage.capture.watch import readiness
from triage.capture.watch.job import WatchedJob
from triage.capture.watch.relay import STDERR, write
from triage.capture.watch.reporter import Reporter, Settings
from triage.capture.watch.signals import Forwarder
from triage.capture.watch.stalls import Stall, StallFinder
from triage.errors import TriageError
from triage.read.bundle import TRACES
from triage.read.measurements import Record, words_of
from triage.safe_text import shareable

OUTPUT_LOST, KILLED, NOT_EXECUTABLE, NOT_FOUND = 74, 75, 126, 127
CHECK_SECONDS = (2, 4, 8, 15, 30, 60, 120)  # from the start, until the job runs Python
_WANTED_ENDINGS = (-signal.SIGINT, 128 + signal.SIGINT, -signal.SIGPIPE)


def run(command: Sequence[str], settings: Settings) -> int:
    """The status to exit with; negative for a signal."""
    signals = Forwarder()
    try:
        job = WatchedJob(command, settings.limits, hook=settings.hook, signal_mask=signals.mask)
    except OSError as error:
        write(STDERR, f"triage: {shareable(command[0])}: {error.strerror}\n".encode())
        signals.close()
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
    signals.attach(job)
    watch = Watch(job, settings)
    watch.start(command, signals.witness_pid)
    code = job.wait() or 0
    killed = watch.stop()
    job.remove_files()
    signals.close()
    job.close()
    if killed:
        code = KILLED
    elif failure := job.relay.failure:
        watch.reporter.say(f"Some of the job's output is lost: {failure.strerror}.")
        code = OUTPUT_LOST if code in (0, -signal.SIGPIPE) else code
    elif code and code not in _WANTED_ENDINGS and signal.SIGINT not in signals.received:
        watch.explain_exit(code)
    watch.reporter.finish()
    return code


def bundle_of_exit(job: WatchedJob, code: int) -> Bundle:
    """What is left of a job that has ended: its output, its traces and the machine's state."""
    prefixes = traces.prefixes(job.environment, os.path.expanduser("~"))
    dumps = traces.written_since(prefixes, job.started)
    raw = {f"{TRACES}/{name}": data for name, data in dumps.items()}
    bundle = Bundle()
    bundle.add_log(job.transcript.log())
    with Tools() as tools:
        state = machine.inspect(os.getpid(), job.started, tools)
    bundle.add_node(host_name(), [], state, [_ending(code)], raw)
    return bundle


def _ending(code: int) -> Record:
    ending: Record = {"kind": "command-ended", "value": code}
    if code < 0:
        ending |= {"by": "signal", "signal": -code, "name": repr(signal.strsignal(-code))}
    return ending


class Watch:
    def __init__(self, job: WatchedJob, settings: Settings) -> None:
        self.reporter = Reporter(job.relay, settings)
        self._job = job
        self._settings = settings
        self._finder = StallFinder(job, settings.interval)
        self._over = threading.Event()
        self._acting = threading.Lock()
        self._ready = threading.Event()
        self._killed = False
        # The pause that was last spoken of, and how bad it then looked.
        self._told = (0.0, 0)

    def start(self, command: Sequence[str], python_pid: int) -> None:
        threading.Thread(target=self._watch, args=(command, python_pid), daemon=True).start()

    def stop(self) -> bool:
        """Whether the job was killed here."""
        self._ready.wait(2)
        self._over.set()
        self._finder.close()
        with self._acting:
            return self._killed

    def explain_exit(self, code: int) -> None:
        with self._harmless():
            bundle = bundle_of_exit(self._job, code)
            self.reporter.say(f"T{words_of(_ending(code))[1:]}.")
            self.reporter.report(bundle, stalled=False)

    def _watch(self, command: Sequence[str], python_pid: int) -> None:
        checks: list[float] = []
        with self._harmless():
            reason = readiness.why_no_stacks(command, self._job, self._settings.hook, python_pid)
            self._warn_of_no_stacks(reason)
            if not reason:
                checks = [time.monotonic() + seconds for seconds in CHECK_SECONDS]
        self._ready.set()
        while not self._over.wait(min(1, self._settings.limits.stall_after / 10)):
            with self._harmless():
                if checks and time.monotonic() > checks[0]:
                    del checks[0]
                    if (found := readiness.why_none_so_far(self._job)) is not None:
                        checks.clear()
                        self._warn_of_no_stacks(found)
                if stall := self._finder.check():
                    with self._acting:
                        if not self._over.is_set():
                            self._act(stall)

    def _warn_of_no_stacks(self, reason: str) -> None:
        if reason:
            self.reporter.say(f"If this job stalls there will be no stacks: {reason}.")

    def _act(self, stall: Stall) -> None:
        """A pause is spoken of once, and again if it comes to look worse, or its cause is found."""
        repetition = stall.pause.repetition
        works = stall.progress and not (stall.ranks_wait or (repetition and repetition.troubled))
        severity = 1 if works else 2 if stall.doubt else 3
        kill = self._settings.kill
        worse = (stall.pause.since, severity) > self._told
        if worse or (severity == 2 and self.reporter.differs(stall.bundle)):
            self._told = (stall.pause.since, severity)
            with self._harmless():
                if works:
                    self.reporter.keep(stall.bundle)
                    self.reporter.say(
                        f"{stall.pause.words} The job works, and is left running: {stall.progress}."
                    )
                else:
                    self.reporter.say(stall.pause.words, *stall.advice)
                    self.reporter.report(stall.bundle, stalled=True, still=not stall.doubt)
            if kill and stall.doubt and not works:
                self.reporter.say(f"The job is left running: {shareable(stall.doubt)}.")
            elif kill and not (stall.doubt or stall.stuck):
                self.reporter.say("The job will be ended if it goes on standing still.")
        if kill and stall.stuck:
            self.reporter.say(f"Nothing moves. Ending the job, with exit code {KILLED}.")
            self._killed = True
            self._job.end()

    @contextmanager
    def _harmless(self) -> Iterator[None]:
        """No fault of ours may cost the job, or change its exit code."""
        try:
            yield
        except Exception as error:
            if threading.current_thread() is threading.main_thread() or self._job.wait(0.1) is None:
                cause = str(error) if isinstance(error, TriageError) else repr(error)
                self.reporter.say(f"The diagnosis is incomplete: {shareable(cause)}")
