"""Dump a job's processes, and look deeper where Python's frames do not explain a wait.

The hook's answer comes first. If the main thread is in native code and cannot give one, py-spy
reads the process, and where that is denied faulthandler does.
"""

from __future__ import annotations

import time
from collections import defaultdict
from contextlib import suppress
from itertools import takewhile

from triage.capture.model import Member
from triage.capture.roles import Roles
from triage.capture.stacks.frames import FrameMaker, RawFrame, RawThread
from triage.capture.stacks.hooked import Answer
from triage.capture.stacks.spy import DENIED, Spy, Unreadable
from triage.capture.system import proc
from triage.capture.system.environment import allowed
from triage.capture.system.processes import can_be_paused
from triage.capture.system.waits import can_be_interrupted
from triage.read.model import Thread

NO_PY_SPY = "it does not run the hook, and py-spy is missing: install hang-triage[capture]"
NO_ANSWER = "it cannot answer the hook now, and py-spy is missing: install hang-triage[capture]"
ANSWER_SECONDS, SETTLE_SECONDS = 0.5, 1.0
MOST_NATIVE_DUMPS = 6  # each spends a second of CPU on PyTorch's symbols
DEEPEST_NATIVE = 40


class Dumper:
    def __init__(self, spy: Spy | None) -> None:
        self._spy = spy
        self._maker = FrameMaker()

    def ask(self, member: Member, round_number: int) -> None:
        """Add this round's stacks, if the hook answers in time."""
        if not member.hook:
            return
        states = proc.thread_states(member.pid)
        if can_be_interrupted(member.pid, member.pid) and member.hook.ask():
            silent = member.asked and not member.answers
            member.asked = True
            if answer := member.hook.answer(ANSWER_SECONDS / (4 if silent else 1)):
                threads = self._note(member, answer, states)
                member.stacks[round_number] = [self._maker.thread(member, t) for t in threads]
            _settle(member)

    def take_late_answer(self, member: Member, seconds: float = 0) -> bool:
        """Whether there was one. A rank that was waiting for its GPU answers between two steps."""
        if answer := member.hook and member.hook.answer(seconds):
            self._note(member, answer, {})
        return bool(answer)

    def dump(self, member: Member, round_number: int) -> None:
        """Add this round's stacks from outside, or say in `member.problem` why not."""
        try:
            threads = self._from_py_spy(member)
            member.variables.append([self._maker.variables(member, each) for each in threads])
        except Unreadable as error:
            if not (threads := _from_faulthandler(member)):
                member.problem = str(error)
                return
        member.stacks[round_number] = [self._maker.thread(member, each) for each in threads]

    def add_native_frames(self, group: list[Member]) -> None:
        """One dump serves the group and every round, so that equal stacks still compare equal."""
        sample = group[0]
        if not (self._spy and can_be_paused(sample.pid)):
            return
        with suppress(Unreadable):
            raw = self._spy.dump(sample.pid, pause=True, native=True)[0]
            main = self._maker.thread(sample, raw)
            python = [frame for frame in main.frames if not frame.native]
            expected = sample.main_threads[-1].frames
            if [frame[1:3] for frame in python[:1]] != [frame[1:3] for frame in expected[:1]]:
                return
            native = list(takewhile(lambda frame: frame.native, main.frames))[:DEEPEST_NATIVE]
            for member in group:
                member.native_from = sample.pid
                for thread in member.main_threads:
                    thread.frames[:0] = native

    def _note(self, member: Member, answer: Answer, states: dict[int, str]) -> list[RawThread]:
        threads = [
            RawThread(
                [RawFrame(*frame) for frame in each["frames"]],
                each["name"],
                each["id"],
                active=states.get(each["id"]) == "R",
                daemon=each["daemon"],
            )
            for each in answer["threads"]
        ]
        member.answers.append(answer)
        member.variables.append([self._maker.variables(member, each) for each in threads])
        # It may have set these itself. Its rank is left as it was given, for the tree to explain.
        member.environment |= {
            k: v for k, v in allowed(answer["environment"]).items() if "RANK" not in k
        }
        return threads

    def _from_py_spy(self, member: Member) -> list[RawThread]:
        """A sleeping process is read without pausing it. A running one would give a torn stack."""
        if not self._spy:
            raise Unreadable(NO_ANSWER if member.hook else NO_PY_SPY)
        pausable = can_be_paused(member.pid)
        running = member.samples[-1].state == "R"
        try:
            return self._spy.dump(member.pid, pause=pausable and running)
        except Unreadable as error:
            if str(error) == DENIED or not pausable:
                raise
        return self._spy.dump(member.pid, pause=not running)


def python_place(thread: Thread) -> tuple[object, ...]:
    """py-spy qualifies a function's name and the hook does not, so only files and lines count."""
    return tuple(frame[1:3] for frame in thread.frames if not frame.native)


def unexplained(roles: Roles) -> list[list[Member]]:
    """Groups that stand still in one place and wait alike, the smallest first."""
    groups = defaultdict(list)
    for member in roles.involved:
        places = set(map(python_place, member.main_threads))
        if len(places) != 1 or member.transient:
            continue
        stack = roles.stacks[member][-1]
        if stack.activity.generic or (stack.thread.active and stack.activity.needs_peers):
            groups[places.pop(), member.wait.kind].append(member)
    return sorted(groups.values(), key=len)[:MOST_NATIVE_DUMPS]


def _from_faulthandler(member: Member) -> list[RawThread]:
    """Any thread can write every thread's stack. Only the main one's state is known."""
    states = proc.thread_states(member.pid)
    able = (thread for thread in (member.pid, *states) if can_be_interrupted(member.pid, thread))
    if not (member.hook and (thread := next(able, None))):
        return []
    threads = [RawThread([RawFrame(*each) for each in stack]) for stack in member.hook.dump(thread)]
    _settle(member)
    active = member.samples[-1].state == "R"
    main = [each._replace(name="MainThread", id=member.pid, active=active) for each in threads[:1]]
    return main + threads[1:]


def _settle(member: Member) -> None:
    """Let a thread that our signal woke fall asleep again, or that would count as work."""
    deadline = time.monotonic() + SETTLE_SECONDS
    earlier = None
    while member.samples[-1].state == "S" and time.monotonic() < deadline:
        status = proc.status(member.pid)
        switches = status.get("voluntary_ctxt_switches")
        if not status.get("State", "").startswith("R") and switches == earlier:
            return
        earlier = switches
        time.sleep(0.01)
