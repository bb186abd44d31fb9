"""Start a job with the hook and behind the relay, and keep track of all its processes."""

from __future__ import annotations

import ctypes
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from triage.capture.nccl import traces
from triage.capture.stacks.hooked import FOLDER_PREFIX, python_path
from triage.capture.system import proc
from triage.capture.tools import is_awaited, is_helper
from triage.capture.watch.relay import STDERR, STDOUT, Relay
from triage.capture.watch.transcript import Limits, Transcript

PR_SET_CHILD_SUBREAPER = 36


class WatchedJob:
    """Starts the command, or raises OSError. Leaving the block ends nothing: see `end`.

    Its output goes to the descriptors in `output`. `switches` are named in hook/switches.py.
    Orphans of the job become children of this process, and each child that is younger than the job
    is taken for one. So watch one job at a time, and start other programs through `Tools`.
    """

    def __init__(
        self,
        command: Sequence[str],
        limits: Limits,
        *,
        variables: Mapping[str, str | None] = {},
        hook: bool = True,
        switches: Sequence[str] = (),
        output: tuple[int, int] = (STDOUT, STDERR),
        stdin: int | None = None,
        signal_mask: Collection[int] = (),
    ) -> None:
        self.started = time.time()
        self.transcript = Transcript(limits)
        self.relay = Relay(self.transcript.add, *output)
        wanted = {**_own_environment(), **variables}  # None unsets one
        self.environment = {name: value for name, value in wanted.items() if value is not None}
        self.hook_folder = self._add_hook(switches) if hook else None
        self._pipe_stem = (
            traces.new_pipe_stem() if hook and traces.PIPE not in self.environment else None
        )
        if self._pipe_stem:
            self.environment[traces.PIPE] = self._pipe_stem
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        try:
            self._process = subprocess.Popen(
                command,
                stdin=stdin,
                stdout=self.relay.stdout,
                stderr=self.relay.stderr,
                env=self.environment,
                close_fds=False,  # MPI launchers speak to their ranks through a descriptor
                preexec_fn=partial(signal.pthread_sigmask, signal.SIG_SETMASK, signal_mask),
            )
        except OSError:
            self.relay.start()
            self.close()
            raise
        self.pid = self._process.pid
        self._start_ticks = int(proc.stat(self.pid)[proc.START_TIME])
        self._reaping = threading.Lock()
        self.relay.start()

    def __enter__(self) -> WatchedJob:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self, seconds: float | None = None) -> int | None:
        """Its exit status, negative for a signal; None if it is still running after that time."""
        try:
            return self._process.wait(seconds)
        except subprocess.TimeoutExpired:
            return None

    def send_signal(self, number: int) -> None:
        self._process.send_signal(number)

    def roots(self) -> list[int]:
        """The command, and the processes that it has orphaned."""
        stats = ((pid, proc.stat(pid)) for pid in proc.process_ids())
        return [
            pid
            for pid, fields in stats
            if fields
            and int(fields[proc.PARENT]) == os.getpid()
            and int(fields[proc.START_TIME]) >= self._start_ticks
            and fields[proc.STATE] != "Z"
            and not is_helper(pid)
        ]

    def reap_orphans(self) -> None:
        """Do for those that have ended what init would."""
        with self._reaping, suppress(ChildProcessError):
            while ended := os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                if ended.si_pid == self.pid or is_awaited(ended.si_pid):
                    return  # whoever started it is about to
                os.waitpid(ended.si_pid, 0)

    def end(self) -> None:
        """End every process of the job. Needs psutil."""
        from triage.capture.watch.ending import end_job

        end_job(self.roots)

    def close(self) -> None:
        """Pass on the rest of the output, and remove the hook's files."""
        self.relay.finish()
        self.remove_files()

    def remove_files(self) -> None:
        if self.hook_folder:
            shutil.rmtree(self.hook_folder, ignore_errors=True)
        for path in traces.pipes(self._pipe_stem) if self._pipe_stem else ():
            with suppress(OSError):
                os.remove(path)

    def _add_hook(self, switches: Sequence[str]) -> str | None:
        """The folder where its processes will register; None if none can be made."""
        try:
            folder = tempfile.mkdtemp(prefix=FOLDER_PREFIX)
            # This tells the hook which output is watched, and keeps the folder from being empty.
            Path(folder, f"output-{os.fstat(self.relay.stdout).st_ino}").touch(0o600)
        except OSError:
            return None
        self.environment["PYTHONPATH"] = python_path(self.environment)
        self.environment["TRIAGE_HOOK_FOLDER"] = folder
        if switches:
            self.environment["TRIAGE_SWITCHES"] = ",".join(switches)
        return folder


def _own_environment() -> dict[str, str]:
    """As it was given to us. Where the locale is C, Python sets LC_CTYPE as it starts."""
    environment = {name: value for name, value in os.environ.items() if name != "LC_CTYPE"}
    given = (each.partition("=") for each in proc.text_of("/proc/self/environ").split("\0"))
    return environment | {name: value for name, _, value in given if name == "LC_CTYPE"}
