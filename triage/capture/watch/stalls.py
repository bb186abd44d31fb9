"""Look at a watched job whose output has paused, and tell whether it works, or is stuck."""

from __future__ import annotations

import os
import time
from importlib.util import find_spec
from typing import NamedTuple

from triage.capture.bundle import Bundle, host_name
from triage.capture.result import Capture, Plan, has_advanced
from triage.capture.system.environment import number
from triage.capture.system.machine import Machine
from triage.capture.tools import Tools
from triage.capture.watch.job import WatchedJob
from triage.capture.watch.transcript import Pause
from triage.errors import InputError
from triage.read.measurements import Record, words_of

NO_PSUTIL = "no process was read, since psutil is missing: install hang-triage[capture]"
# Two dumps of a fast loop can agree by chance, which is too little to call a job stuck.
ROUNDS = 4
MOST_TASKS_THAT_CAPTURE_ALL = 8


class Stall(NamedTuple):
    pause: Pause
    bundle: Bundle  # the capture, with the output
    advice: list[str]
    progress: str  # what shows that the job gets work done, though its output does not
    doubt: str  # why it may; empty if nothing moved during the capture
    stuck: bool  # nothing has moved for the whole of `stall_after`, so it may be ended
    ranks_wait: bool


class _Look(NamedTuple):
    pause: float  # when that began
    capture: Capture
    still_since: float


class StallFinder:
    """Call `check` about once a second. `interval` is the longest that one capture watches."""

    def __init__(self, job: WatchedJob, interval: float = 3.0) -> None:
        self._job = job
        self._limits = job.transcript.limits
        self._window = min(interval, self._limits.stall_after)
        self._tools = Tools()
        self._last: _Look | None = None
        self._due = 0.0

    def close(self) -> None:
        """End any tool that a check is waiting for."""
        self._tools.close()

    def check(self) -> Stall | None:
        """None unless a capture was due, which takes some seconds, and the pause outlasted it.

        A job that is not stuck is looked at again, since it may yet stop.
        """
        self._job.reap_orphans()
        stall_after, transcript = self._limits.stall_after, self._job.transcript
        pause = transcript.pause(stall_after)
        if not (half := pause or transcript.pause(stall_after / 2)):
            return None
        if self._last and self._last.pause != half.since:
            self._last, self._due = None, 0.0
        if time.monotonic() < self._due:
            return None
        if not pause:
            # A slow job's counters do not rise within one capture, so they are read early too.
            if not self._last and stall_after > self._window:
                self._last = _Look(half.since, Capture(), time.monotonic())  # in case it fails
                self._last = _Look(half.since, self._capture(rounds=1), time.monotonic())
            return None
        self._due = time.monotonic() + stall_after  # in case it fails
        stall = self._look(pause)
        now = transcript.pause(stall_after)
        return stall if now and now.since == pause.since and self._job.wait(0) is None else None

    def _look(self, pause: Pause) -> Stall | None:
        stall_after, began = self._limits.stall_after, time.monotonic()
        taken = self._capture(ROUNDS)
        earlier, now = self._last, time.monotonic()
        if earlier and not taken.progress:
            taken.progress = _advance(earlier.capture, taken)
        doubt = taken.progress or taken.sign_of_life
        repetition = pause.repetition
        harmless = repetition and not repetition.troubled and (doubt or taken.main_thread_writes)
        if repetition and not repetition.waiting:
            doubt = doubt or "it still prints, and the lines do not say that it waits"
        elif taken.main_thread_writes and not (repetition or pause.filtered):
            doubt = doubt or "it keeps writing, though not to its output"

        unmoved = earlier is not None and earlier.capture.places == taken.places
        still_since = now if doubt else earlier.still_since if earlier and unmoved else began
        stuck = not doubt and now - still_since >= stall_after
        self._last = _Look(pause.since, taken, still_since)
        self._due = (
            float("inf") if stuck else still_since + stall_after - self._window * (not doubt)
        )
        if harmless:
            return None  # it works, and says so in the same words each time
        bundle = Bundle()
        bundle.add_log(self._job.transcript.log())
        bundle.merge(taken.bundle)
        return Stall(pause, bundle, taken.advice, taken.progress, doubt, stuck, taken.ranks_wait)

    def _capture(self, rounds: int) -> Capture:
        if find_spec("psutil") is None:
            taken = Capture(sign_of_life="without psutil, nothing shows that it stands still")
            unread: Record = {"kind": "no-stacks", "value": "psutil-missing"}
            taken.bundle.notes.append(NO_PSUTIL)
            taken.bundle.add_node(host_name(), [], Machine(), [unread])
            return taken

        from triage.capture.cluster.slurm import capture_job
        from triage.capture.node import capture
        from triage.capture.system.processes import describe, tree

        plan = Plan(self._window / (ROUNDS - 1), rounds, self._limits.progress)
        roots, slurm_job = self._job.roots(), os.environ.get("SLURM_JOB_ID")
        if slurm_job and any(m and m.program == "srun" for m in map(describe, tree(roots))):
            return capture_job(slurm_job, self._tools, plan)
        notes = []
        if slurm_job and _sees_whole_step():
            try:
                return capture_job(slurm_job, self._tools, plan, step=os.environ["SLURM_STEP_ID"])
            except InputError as error:
                notes.append(f"only this node was captured: {error}")
        taken = capture(roots, self._tools, plan)
        taken.bundle.notes += notes
        return taken


def _sees_whole_step() -> bool:
    """Whether srun started several watchers, and this one should capture all their jobs."""
    tasks = number(os.environ, "SLURM_STEP_NUM_TASKS") or 0
    first = number(os.environ, "SLURM_PROCID") == 0
    return (
        "SLURM_STEP_ID" in os.environ
        and tasks > 1
        and (first or tasks <= MOST_TASKS_THAT_CAPTURE_ALL)
    )


def _advance(earlier: Capture, later: Capture) -> str:
    """The words for a count that has changed since the earlier capture, which the bundle gains."""
    for key, record in later.counts.items():
        first = earlier.counts.get(key, record)["last"]
        if has_advanced(first, record["last"]):
            record = record | {"first": first}
            later.bundle.add_measurement(str(record["host"]), record)
            return words_of(record, f"process {record.get('pid')}")
    return ""
