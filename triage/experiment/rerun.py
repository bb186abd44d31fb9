"""Run the user's job once, under a change, and judge how that went."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from triage.api import diagnose
from triage.capture.bundle import Bundle
from triage.capture.saving import write_whole
from triage.capture.watch.job import WatchedJob
from triage.capture.watch.run import bundle_of_exit
from triage.capture.watch.stalls import Stall, StallFinder
from triage.capture.watch.transcript import Limits
from triage.errors import InputError
from triage.experiment import interfaces
from triage.experiment.model import Change, Outcome, Run, Stopped
from triage.experiment.reach import Reach
from triage.experiment.session import Session
from triage.experiment.usage import read_usage
from triage.knowledge.base import KnowledgeBase
from triage.report import RankedCause
from triage.safe_text import shareable

POLL_SECONDS = 0.2
# In multiples of `stall_after`: how long a job may spin, retry or chatter without progress.
DOUBTFUL_PAUSE = 4
# In multiples of the stalled run's length: when a job that works in silence is past the stall.
SILENT_WORK = 3
LIKELY = 0.8
LONGEST_DETAIL = 160
READ_AT_ONCE = 2**20


class _Ending(NamedTuple):
    outcome: Outcome
    detail: str = ""
    bundle: Bundle | None = None


class JobRunner:
    def __init__(
        self, command: Sequence[str], limits: Limits, session: Session, base: KnowledgeBase
    ) -> None:
        self.placeholders = interfaces.placeholders("")
        self._command, self._limits, self._session, self._base = command, limits, session, base
        needs = {n for fix in base.fixes.values() for setting in fix.trial for n in setting.needs}
        self._watched = ",".join(sorted(needs))
        self._stall: Reach | None = None  # the furthest place where the job has stalled
        self._stall_seconds = math.inf
        self._died_of = ""  # the cause, if the first run did not stall but died, as at a timeout

    def run(self, change: Change | None) -> Run:
        """Raises Stopped, once the job has been ended."""
        session, reach = self._session, Reach(self._limits.progress)
        words = change.words(self.placeholders) if change else ""
        log = session.begin(change, words)
        notes = log.with_suffix(".notes").absolute()
        variables = {"TRIAGE_NOTES": str(notes), "TRIAGE_WATCHED": self._watched}
        try:
            with (
                session.job(
                    self._command, self._limits, log, change, self.placeholders, variables
                ) as job,
                log.open(encoding="utf-8", errors="replace", newline="") as output,
            ):
                ending = self._watch(job, output, reach)
                seconds = session.elapsed
            if isinstance(ending, int):
                reach = _reach_of(log, self._limits.progress)  # its end comes as the job closes
                ending = self._judge_exit(job, ending, reach)
            usage = read_usage(notes, self._command, ending.bundle)
        finally:
            notes.unlink(missing_ok=True)
        outcome, detail, bundle = ending
        causes = self._causes(bundle) if bundle else ()
        if self._stall is None:
            self._stall, self._stall_seconds = reach, seconds
            self._died_of = causes[0].id if causes and outcome == "failed" else ""
            self.placeholders = interfaces.placeholders(usage.master)
        elif outcome == "stalled" and reach.steps > self._stall.steps:
            self._stall = reach
        # A change can bring a trouble of its own, as spawn does to a script with no main guard.
        if outcome == "stalled":
            relapsed = not change or reach.tracebacks == 0 or self._stall.tracebacks > 0
        else:
            alike = not change or self._died_of in [cause.id for cause in causes[:2]]
            relapsed = bool(bundle and self._died_of and alike)
        if causes and causes[0].probability >= LIKELY and (outcome == "failed" or not relapsed):
            detail = f"{causes[0].title} ({causes[0].id})"
        detail = shareable(detail)[:LONGEST_DETAIL]
        saved = self._save(bundle, log) if bundle else None
        return session.end(
            Run(change, words, outcome, detail, seconds, log, usage, relapsed, bundle, saved)
        )

    def _causes(self, bundle: Bundle) -> tuple[RankedCause, ...]:
        return diagnose(files={"bundle": bundle.packed()}, signatures=self._base).causes

    def _watch(self, job: WatchedJob, output: TextIO, reach: Reach) -> _Ending | int:
        """Until it stalls, is clearly past the stall, or exits with the status returned."""
        session, past_since, stall = self._session, math.inf, None
        with closing(StallFinder(job)) as finder:
            while (status := job.wait(POLL_SECONDS)) is None:
                before = (reach.steps, reach.lines)
                reach.add(output.read(READ_AT_ONCE))
                session.show(reach.last)
                try:
                    session.check()
                except Stopped as stop:
                    paused = job.transcript.pause(session.elapsed / 4)
                    works = not paused or (stall and stall.progress)
                    if self._stall or stop.reason == "interrupted" or not works:
                        raise
                    return _Ending("progressed", "it had not stalled when the budget was spent")
                if self._stall and reach.is_past(self._stall):
                    # It must keep going for a while, so that a crash or a later stall is seen.
                    past_since = min(past_since, session.elapsed)
                    held = session.elapsed - past_since >= self._limits.stall_after
                    if held and (reach.steps, reach.lines) > before:
                        return _Ending("progressed", f"the last line is: {reach.last}")
                with suppress(InputError):  # the job ended under the capture
                    if found := finder.check():
                        stall = found
                        if ending := self._judge_pause(stall, reach):
                            return ending
        session.check()  # Ctrl-C reaches the job too
        return status

    def _judge_pause(self, stall: Stall, reach: Reach) -> _Ending | None:
        pause, limit = stall.pause, self._limits.stall_after
        # A slow start must not rule a fix out, so it gets as long as the first run took.
        due = not self._stall or self._session.elapsed >= self._stall_seconds
        retries = pause.repetition and pause.repetition.troubled
        if stall.progress and not (stall.ranks_wait or retries):
            silent = self._stall and not self._stall.steps
            if silent and self._session.elapsed > SILENT_WORK * self._stall_seconds:
                return _Ending("progressed", stall.progress)
        elif stall.stuck or (due and pause.until - pause.since >= DOUBTFUL_PAUSE * limit):
            reach.add("\n")  # a bar's last state has no line end
            place = f"the last line is: {reach.last}" if reach.last else "it printed nothing"
            return _Ending("stalled", place, stall.bundle)
        return None

    def _judge_exit(self, job: WatchedJob, status: int, reach: Reach) -> _Ending:
        if status:
            detail = reach.error or f"exit status {status}"
            return _Ending("failed", detail, bundle_of_exit(job, status))
        if shortfall := self._stall and reach.shortfall(self._stall):
            return _Ending("failed", shortfall)
        return _Ending("finished")

    def _save(self, bundle: Bundle, log: Path) -> Path | None:
        path = log.with_suffix(".tar.gz")
        try:
            write_whole(path, bundle.packed())
        except OSError as error:
            self._session.say(f"{path}: {error.strerror}")
            return None
        return path


def _reach_of(log: Path, progress: str | None) -> Reach:
    reach = Reach(progress)
    with log.open(encoding="utf-8", errors="replace", newline="") as output:
        for line in output:
            reach.add(line)
    reach.add("\n")
    return reach
