"""Look at a job's processes several times: their state, stacks, files and collectives."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from triage.capture import progress
from triage.capture.model import Member, Sample
from triage.capture.nccl import ras
from triage.capture.result import Plan
from triage.capture.roles import Roles
from triage.capture.stacks.dumps import Dumper, unexplained
from triage.capture.stacks.spy import Spy, find_py_spy
from triage.capture.system import processes
from triage.capture.system.files import written_files
from triage.capture.tools import Tools, is_helper
from triage.errors import InputError

DUMPS_AT_ONCE = min(16, 2 * (os.cpu_count() or 1))
QUESTIONS_AT_ONCE = 64


class Rounds:
    def __init__(self, roots: Sequence[int], tools: Tools, background: ThreadPoolExecutor) -> None:
        self._roots, self._tools, self._background = roots, tools, background
        program = find_py_spy()
        self._dumper = Dumper(Spy(program, tools) if program else None)
        self._left: dict[Member, Sample] = {}  # each as the last round left it
        self.members = _newcomers(roots, [])
        if not self.members:
            raise InputError("the job ended before it could be captured")
        self.since = min(member.started for member in self.members) - 0.1
        self.files: list[progress.Files] = []  # after the first round, and after the last
        self.ras_reports: list[Future[bytes]] = []  # likewise

    def take(self, plan: Plan) -> None:
        for number in range(1, plan.rounds + 1):
            if number > 1:
                time.sleep(plan.interval)
                for newcomer in _newcomers(self._roots, self.members):
                    newcomer.transient = True
                    self.members.append(newcomer)
            self._round(number, last=number == plan.rounds, plan=plan)
        self.members = [member for member in self.members if member.samples]

    def add_native_frames(self) -> None:
        groups = unexplained(Roles(self.members))
        self._tools.each(self._dumper.add_native_frames, groups, DUMPS_AT_ONCE)

    def _round(self, number: int, last: bool, plan: Plan) -> None:
        alive = [member for member in self.members if self._sample(member)]
        pythons = [member for member in alive if member.python and member.state != "Z"]
        self._tools.each(partial(self._dumper.ask, round_number=number), pythons, QUESTIONS_AT_ONCE)
        silent = [member for member in pythons if number not in member.stacks]
        self._tools.each(partial(self._dumper.dump, round_number=number), silent, DUMPS_AT_ONCE)
        self._left = {m: sample for m in alive if (sample := processes.sample(m.pid))}
        if number == 1 or last:
            self.files.append(written_files(alive, self.since))
            if address := ras.listener(alive):
                self.ras_reports.append(self._background.submit(ras.report, address))
        if last:  # one answer shows no counter rising
            late = [member for member in silent if len(member.answers) == 1]
            wait = partial(self._dumper.take_late_answer, seconds=plan.interval * plan.rounds)
            self._tools.each(wait, late, QUESTIONS_AT_ONCE)

    def _sample(self, member: Member) -> bool:
        """Whether it is still there."""
        sample = processes.sample(member.pid)
        ended = sample is None or (
            sample.state == "Z" and any(s.state != "Z" for s in member.samples)
        )
        if ended:
            member.transient = True
            member.problem = "it ended during the capture" if member.python else ""
        if sample:
            member.samples.append(sample)
            # An answer to the hook, late or to another watcher, is no activity of the job's.
            answered = self._dumper.take_late_answer(member)
            if start := self._left.get(member):
                calm = sample._replace(
                    io_bytes=start.io_bytes, written=start.written, wakeups=start.wakeups
                )
                member.intervals.append((start, calm if answered else sample))
        return not ended


def _newcomers(roots: Sequence[int], known: list[Member]) -> list[Member]:
    pids = {member.pid for member in known}
    new = (pid for pid in processes.tree(roots) if pid not in pids and not is_helper(pid))
    described = filter(None, map(processes.describe, new))
    members = [member for member in described if not processes.is_triage(member.command)]
    by_pid = {member.pid: member for member in (*known, *members)}
    for member in sorted(members, key=lambda member: member.started):
        if (parent := by_pid.get(member.parent)) and parent.command == member.command:
            member.loaded = parent.loaded  # a fork runs the code that its parent read
    return members
