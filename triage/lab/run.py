"""Starts a scenario, and waits for it to be ready, to stall or to exit."""

import contextlib
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .launch import Launch, prepare
from .processes import end_job, job_processes
from .scenario import LabError, Scenario

POLL_SECONDS = 0.25


@dataclass(frozen=True)
class ScenarioRun:
    """A started scenario. Its waits raise LabError after `deadline`, a monotonic time."""

    scenario: Scenario
    launch: Launch
    process: subprocess.Popen[bytes]
    folder: Path
    deadline: float

    @property
    def log(self) -> Path:
        return self.folder / "output"

    def failure(self, what: str) -> LabError:
        """Return an error that names the scenario and quotes the end of its log."""
        tail = self.log.read_text(errors="replace").splitlines()[-80:]
        return LabError("\n    ".join([f"{self.scenario.name}: {what}. Its log ends:", *tail]))

    def wait_until_ready(self) -> None:
        while True:
            alive = self.process.poll() is None
            if re.search(self.scenario.ready, self.log.read_text(errors="replace")):
                return
            self._sleep_or_fail(alive, f"printing {self.scenario.ready!r}")

    def wait_until_stalled(self, quiet: float) -> None:
        """Wait for `quiet` seconds without output and, unless the hang spins, without work."""
        size, since = -1, time.monotonic()
        ran: set[int] = set()
        while time.monotonic() - since < quiet:
            self._sleep_or_fail(self.process.poll() is None, "hanging")
            running = {process.pid for process in job_processes(self.launch) if process.running}
            # Seen running twice in a row is work; once may be a poll loop waking up.
            working = bool(running & ran) and not self.scenario.busy
            if working or self.log.stat().st_size != size:
                size, since = self.log.stat().st_size, time.monotonic()
            ran = running

    def wait_for_exit(self) -> int:
        try:
            return self.process.wait(max(0, self.deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            raise self.failure("ran out of time before exiting") from None

    def _sleep_or_fail(self, alive: bool, goal: str) -> None:
        if not alive:
            raise self.failure(f"exited with {self.process.returncode} before {goal}")
        if time.monotonic() > self.deadline:
            raise self.failure(f"ran out of time before {goal}")
        time.sleep(POLL_SECONDS)


@contextlib.contextmanager
def start(scenario: Scenario, *, limit: float, fixed: bool = False) -> Iterator[ScenarioRun]:
    """Start the scenario in a temporary folder. On exit, kill it and delete the folder."""
    with tempfile.TemporaryDirectory(prefix="lab") as name:
        folder = Path(name).resolve()
        launch = prepare(scenario, folder, fixed=fixed)
        with (folder / "output").open("ab") as log:
            process = subprocess.Popen(
                launch.command,
                env=launch.env,
                cwd=launch.cwd,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield ScenarioRun(scenario, launch, process, folder, time.monotonic() + limit)
        finally:
            process.kill()
            end_job(launch)
            process.wait()
