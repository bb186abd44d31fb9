"""Dump a job's processes, and look deeper where Python's frames do not explain a wait."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from itertools import takewhile

from triage.capture.model import Member
from triage.capture.processes import can_be_paused
from triage.capture.spy import DENIED, Spy, Unreadable
from triage.job.frames import FrameReader, StackTrace
from triage.read.model import Thread

MOST_NATIVE_DUMPS = 6  # each spends a second of CPU on PyTorch's symbols
DEEPEST_NATIVE = 40


def dump(spy: Spy, member: Member, round_number: int) -> None:
    """A sleeping process is read without pausing it. A running one would give a torn stack."""
    pausable = can_be_paused(member.pid)
    running = member.samples[-1].state == "R"
    for pause in (running, not running) if pausable else (False,):
        try:
            member.stacks[round_number] = spy.dump(member.pid, pause=pause)
        except Unreadable as error:
            reason = str(error)
            if reason == DENIED:
                break
        else:
            return
    member.problem = reason


def python_place(thread: Thread) -> tuple[object, ...]:
    return tuple(frame[:3] for frame in thread.frames if not frame.native)


def is_launcher(stack: StackTrace) -> bool:
    return "launcher" in stack.tags and "rank-entry" not in stack.tags


def is_bystander(stack: StackTrace) -> bool:
    """A launcher, a helper or an idle worker: it polls, and that tells nothing."""
    return is_launcher(stack) or "helper" in stack.tags or stack.only_plumbing


def unexplained(members: list[Member], reader: FrameReader) -> list[list[Member]]:
    """Groups that stand still in one place and wait alike, the smallest first."""
    groups = defaultdict(list)
    for member in members:
        places = set(map(python_place, member.main_threads))
        if len(places) != 1 or member.transient:
            continue
        stack = reader.read(member.main_threads[-1])
        spinning = stack.thread.active and stack.activity.needs_peers
        if (stack.activity.generic or spinning) and not is_bystander(stack):
            groups[places.pop(), member.wait.kind].append(member)
    return sorted(groups.values(), key=len)[:MOST_NATIVE_DUMPS]


def add_native_frames(spy: Spy, group: list[Member]) -> None:
    """One dump serves the group and every round, so that equal stacks still compare equal."""
    sample = group[0]
    if not can_be_paused(sample.pid):
        return
    with suppress(Unreadable):
        main = spy.dump(sample.pid, pause=True, native=True)[0]
        python = [frame for frame in main.frames if not frame.native]
        expected = sample.main_threads[-1].frames
        if [frame[1:3] for frame in python[:1]] != [frame[1:3] for frame in expected[:1]]:
            return
        native = list(takewhile(lambda frame: frame.native, main.frames))[:DEEPEST_NATIVE]
        for member in group:
            member.native_from = sample.pid
            for thread in member.main_threads:
                thread.frames[:0] = native
