"""Run a job, and diagnose it when it stalls or fails."""

from __future__ import annotations

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from triage.api import StrPath, diagnose
from triage.capture import machine
from triage.capture.bundle import Bundle, Capture, host_name
from triage.capture.logs import OUR_PREFIX
from triage.capture.relay import STDERR, Relay, write
from triage.capture.saving import save
from triage.capture.signals import Forwarder
from triage.capture.timeouts import Tools
from triage.capture.transcript import Stall, Transcript
from triage.errors import TriageError
from triage.read.measurements import Record, words_of
from triage.report import Report
from triage.safe_text import shareable

KILLED, NOT_EXECUTABLE, NOT_FOUND = 75, 126, 127
# Two dumps of a fast loop can agree by chance, which is too little to kill on.
ROUNDS_BEFORE_KILL = 4
NO_PSUTIL = "no process was read, since psutil is missing: install hang-triage[capture]"
_WANTED_ENDINGS = (-signal.SIGINT, 128 + signal.SIGINT, -signal.SIGPIPE)


@dataclass(frozen=True)
class Settings:
    stall_after: float
    interval: float
    kill: bool
    bundles: Path | None
    signatures: Sequence[StrPath]
    render: Callable[[Report], str]


def run(command: Sequence[str], settings: Settings) -> int:
    """The status to exit with; negative for a signal."""
    transcript = Transcript(settings.stall_after)
    relay, signals, started = Relay(transcript.add), Forwarder(), time.time()
    try:
        # Inherited descriptors stay open, since MPI launchers speak to their ranks through one.
        job = subprocess.Popen(command, stdout=relay.stdout, stderr=relay.stderr, close_fds=False)
    except OSError as error:
        write(STDERR, f"triage: {shareable(command[0])}: {error.strerror}\n".encode())
        signals.close()
        return NOT_FOUND if isinstance(error, FileNotFoundError) else NOT_EXECUTABLE
    relay.start()
    signals.attach(job)
    watch = Watch(job, relay, transcript, settings)
    signal.signal(signal.SIGWINCH, watch.resized)
    signal.signal(signal.SIGCONT, watch.resumed)
    watch.start()
    code = job.wait()
    killed = watch.stop()
    signals.close()
    relay.finish()
    if killed:
        return KILLED
    if code and code not in _WANTED_ENDINGS and signal.SIGINT not in signals.received:
        watch.explain_exit(code, started)
    return code


class Watch:
    def __init__(
        self, job: subprocess.Popen[bytes], relay: Relay, transcript: Transcript, settings: Settings
    ) -> None:
        self._job = job
        self._relay = relay
        self._transcript = transcript
        self._settings = settings
        self._tools = Tools()
        self._over = threading.Event()
        self._acting = threading.Lock()
        self._killed = False
        self._resumed = time.monotonic()
        # The last stall that was diagnosed, and the last whose job was found to stand still.
        self._told: float | None = None
        self._settled: float | None = None

    def start(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> bool:
        """Whether the job was killed here."""
        self._over.set()
        self._tools.close()
        with self._acting:
            return self._killed

    def resized(self, number: int, _: object) -> None:
        self._relay.resize()
        self._job.send_signal(number)  # it may have asked for the size before it was copied

    def resumed(self, *_: object) -> None:
        """Time spent suspended is no stall."""
        self._resumed = time.monotonic()

    def explain_exit(self, code: int, started: float) -> None:
        ending: Record = {"kind": "command-ended", "value": code}
        if code < 0:
            ending |= {"by": "signal", "signal": -code, "name": repr(signal.strsignal(-code))}
        with self._harmless(), Tools() as tools:
            bundle = Bundle()
            bundle.add_log(self._transcript.log())
            bundle.add_node(host_name(), [], machine.inspect(os.getpid(), started, tools), [ending])
            self._say(f"T{words_of(ending)[1:]}.")
            self._tell(bundle, stalled=False)

    def _watch(self) -> None:
        patience = self._settings.stall_after
        looked: dict[float, float] = {}  # when the latest stall was last looked at
        while not self._over.wait(min(1, patience / 10)):
            stall = self._transcript.stall()
            if stall is None or stall.since == self._settled:
                continue
            if stall.until - max(self._resumed, looked.get(stall.since, 0)) >= patience:
                with self._harmless():
                    self._look(stall)
                looked = {stall.since: time.monotonic()}

    def _look(self, stall: Stall) -> None:
        """A job that still moves is looked at again, since it may yet stop."""
        repetition = stall.repetition
        bundle, life, advice, main_thread_prints = self._capture()
        with self._acting:
            now = self._transcript.stall()
            if self._over.is_set() or now is None or now.since != stall.since:
                return
            if repetition and not repetition.troubled and (life or main_thread_prints):
                return  # it works, and says so in the same words each time
            if repetition and not repetition.waiting:
                life = life or "it still prints, and the lines do not say that it waits"
            if life and self._told == stall.since:
                return
            self._told = stall.since
            if not life:
                self._settled = stall.since
            with self._harmless():
                self._say(stall.words, *advice)
                self._tell(bundle, stalled=True)
            if self._settings.kill and life:
                self._say(f"The job is left running: {life}.")
            elif self._settings.kill:
                from triage.capture.ending import end_job

                self._say(f"Nothing moves. Ending the job, with exit code {KILLED}.")
                self._killed = True
                end_job(self._job.pid)

    def _capture(self) -> Capture:
        bundle = Bundle()
        bundle.add_log(self._transcript.log())
        if find_spec("psutil") is None:
            bundle.notes.append(NO_PSUTIL)
            unread: Record = {"kind": "no-stacks", "value": "psutil-missing"}
            bundle.add_node(host_name(), [], machine.Machine(), [unread])
            return Capture(bundle, "without psutil, nothing shows that it stands still", [])

        from triage.capture.node import capture
        from triage.capture.slurm import capture_job, job_behind

        rounds = ROUNDS_BEFORE_KILL if self._settings.kill else 2
        interval = min(self._settings.interval, self._settings.stall_after) / (rounds - 1)
        with Tools() as self._tools:
            if slurm_job := job_behind(self._job.pid):
                taken = capture_job(slurm_job, self._tools, interval, rounds)
            else:
                taken = capture([self._job.pid], self._tools, interval, rounds)
        bundle.merge(taken.bundle)
        return taken._replace(bundle=bundle)

    def _tell(self, bundle: Bundle, stalled: bool) -> None:
        """Unless a folder was named, only a stall with something wrong leaves a file behind."""
        data, folder = bundle.packed(), self._settings.bundles
        trouble = True
        with self._harmless():
            report = diagnose(files={"bundle": data}, signatures=self._settings.signatures)
            trouble = report.at_least("uncertain")
            self._say(*self._settings.render(report).splitlines())
        if folder or (stalled and trouble):
            self._say(save(data, str(folder or ""), host_name()).words)

    def _say(self, *lines: str) -> None:
        text = "\n" * self._relay.mid_line + "".join(f"{OUR_PREFIX}{line}\n" for line in lines)
        self._relay.mid_line = False
        write(STDERR, text.encode(errors="replace"))

    @contextmanager
    def _harmless(self) -> Iterator[None]:
        """No fault of ours may cost the job, or change its exit code."""
        try:
            yield
        except Exception as error:
            if not self._over.is_set() or self._job.returncode:
                cause = str(error) if isinstance(error, TriageError) else repr(error)
                self._say(f"The diagnosis is incomplete: {shareable(cause)}")
