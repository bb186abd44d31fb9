"""What the runs of one experiment share: a folder, a deadline, Ctrl-C and the progress shown."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from triage.capture.watch.job import WatchedJob
from triage.capture.watch.transcript import Limits
from triage.errors import TriageError
from triage.experiment.model import Change, Run, Stopped
from triage.render.screen import Screen, clipped
from triage.safe_text import shareable

SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
QUIET_SECONDS = 60  # between two lines of progress, where there is no terminal to redraw


class Session:
    """While its block lasts, a signal ends no run halfway through its clean-up: see `check`."""

    def __init__(self, folder: Path, budget: float, quiet: bool = False) -> None:
        self.folder = folder
        self.count = 0
        self._deadline = time.monotonic() + budget
        self._interrupted = False
        self._quiet = quiet
        self._began = self._told = 0.0

    def __enter__(self) -> Session:
        heard = (n for n in SIGNALS if signal.getsignal(n) != signal.SIG_IGN)  # as under nohup
        self._handlers = {number: signal.signal(number, self._interrupt) for number in heard}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def check(self) -> None:
        """Raise Stopped after Ctrl-C, or once the budget is spent."""
        if self._interrupted:
            raise Stopped("interrupted")
        if time.monotonic() > self._deadline:
            raise Stopped("out-of-time")

    def begin(self, change: Change | None, words: str) -> Path:
        """Announce the next run, and return the path of its log."""
        self.check()
        self.count += 1
        self._began = self._told = time.monotonic()
        self.say(f"Run {self.count}: {words or 'unchanged'}")
        return self.folder / f"{self.count}-{change.fix if change else 'unchanged'}.log"

    @property
    def elapsed(self) -> float:
        return time.monotonic() - self._began

    @contextmanager
    def job(
        self,
        command: Sequence[str],
        limits: Limits,
        log: Path,
        change: Change | None,
        placeholders: Mapping[str, str],
        variables: Mapping[str, str],
    ) -> Iterator[WatchedJob]:
        """The command, running under the change. Nothing of it outlives the block."""
        with tempfile.TemporaryDirectory(prefix="triage-", ignore_cleanup_errors=True) as folder:
            changed = change.variables({**placeholders, "new_folder": folder}) if change else {}
            forced = {f"TRIAGE_SET_{name}": value for name, value in changed.items() if value}
            try:
                descriptor = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
            except OSError as error:
                raise TriageError(f"{log}: {error.strerror}") from error
            try:
                job = WatchedJob(
                    command,
                    limits,
                    variables={**variables, **changed, **forced},
                    switches=(change and change.switches) or ["none"],  # they take notes when off
                    output=(descriptor, descriptor),
                    stdin=subprocess.DEVNULL,
                )
            except OSError as error:
                os.close(descriptor)
                log.unlink()
                raise TriageError(f"{command[0]}: {error.strerror}") from error
            try:
                yield job
            finally:
                job.end()
                job.wait(1)
                job.reap_orphans()
                job.close()
                os.close(descriptor)

    def show(self, last_line: str) -> None:
        """Tell how the present run is going."""
        status = f"  {duration(self.elapsed)}  {shareable(last_line)}"
        if sys.stderr.isatty():
            self._write(f"\r\x1b[K{clipped(status, Screen.of(sys.stderr).width - 1)}")
        elif time.monotonic() - self._told > QUIET_SECONDS:
            self._told = time.monotonic()
            self.say(status)

    def end(self, run: Run) -> Run:
        self.say(
            f"  {run.outcome} after {duration(run.seconds)}" + f"; {run.detail}" * bool(run.detail)
        )
        return run

    def say(self, line: str) -> None:
        self._write("\r\x1b[K" * sys.stderr.isatty() + f"{shareable(line)}\n")

    def _write(self, text: str) -> None:
        if not self._quiet:
            try:
                print(text, end="", file=sys.stderr, flush=True)
            except OSError:  # the terminal has gone
                self._quiet = True

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True


def new_folder(parent: Path, prefix: str) -> Path:
    """A private folder for the runs' logs and bundles."""
    try:
        parent.mkdir(parents=True, exist_ok=True)
        made = tempfile.mkdtemp(prefix=f"{prefix}-{time.strftime('%m%d-%H%M')}-", dir=parent)
    except OSError as error:
        raise TriageError(f"{parent}: cannot hold the logs: {error.strerror}; use -o") from error
    return parent / os.path.basename(made)


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{round(seconds / 3600, 1):g} h"
