"""Where and how the sides of a cycle part, which is what separates the divergence causes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from triage.job.analyse.graph import Waits
from triage.job.facts import Finding, shown
from triage.job.frames import StackTrace, bare_name, file_name
from triage.job.observe.state import RankState
from triage.knowledge.facts import Fact
from triage.read.model import Enclosure, Frame


def parting_findings(waits: Waits) -> Iterator[Finding]:
    samples = sorted((side[0] for side in waits.sides), key=lambda state: state not in waits.odd)
    lines = [state.line for state in samples]
    oldest = [w for state in samples for w in state.waits[:1]]
    if waits.source and all(wait.pairwise for wait in oldest):
        yield shown(Fact.RANKS_WAIT_FOR_EACH_OTHERS_SENDS, (wait.line for wait in oldest))
        return
    if waits.source and len({wait.group for wait in oldest}) > 1:
        yield shown(Fact.RANKS_WAIT_IN_DIFFERENT_GROUPS, (wait.line for wait in oldest))
        return
    stacks = [state.process.main for state in samples if state.process]
    if stacks and all(stack.activity.has("pairwise") for stack in stacks):
        return
    if len({stack.place for stack in stacks}) > 1:
        yield shown(Fact.RANKS_IN_DIFFERENT_COLLECTIVES, lines)
        if _within_one_call(stacks):
            yield shown(Fact.RANKS_PART_WITHIN_ONE_CALL, lines)
        if all(stack.in_step for stack in stacks):
            yield shown(Fact.RANKS_SPLIT_INSIDE_STEP, lines)
    elif len({(wait.name, wait.barrier, wait.in_step) for wait in oldest}) == 1:
        return  # one operation with different shapes, for which no side's place matters
    if waits.odd:
        yield from _odd_side(waits.odd, waits.rest[0])


def parting_frames(ours: StackTrace, theirs: StackTrace) -> tuple[Frame | None, Frame | None]:
    """The outermost frames in which two stacks differ; None for a stack that ends before it."""
    python = ([f for f in reversed(s.frames) if not f.native] for s in (ours, theirs))
    for mine, other in zip_longest(*python):
        if not (mine and other and _function(mine) == _function(other) and mine.line == other.line):
            return mine, other
    return None, None


def own_enclosures(ours: StackTrace, theirs: StackTrace) -> list[tuple[Frame, Enclosure]]:
    """The statements around our frames and not around theirs, from the outermost inwards."""
    shared = {(file_name(frame), e[:2]) for frame in theirs.own for e in frame.enclosures}
    inside = {(file, line) for file, (kind, line) in shared if kind == "loop"}
    return [
        (frame, enclosure)
        for frame in reversed(ours.own)
        for enclosure in reversed(frame.enclosures)
        if (file_name(frame), enclosure[:2]) not in shared
        and enclosure.kind not in ("loop", "try")
        and (enclosure.kind != "after-loop" or (file_name(frame), enclosure.line) in inside)
    ]


def _odd_side(odd: tuple[RankState, ...], other: RankState) -> Iterator[Finding]:
    first = odd[0]
    lines = first.line, other.line
    if other.waiting and first.in_step:
        both = other.in_step
        yield shown(Fact.RANKS_SPLIT_INSIDE_STEP if both else Fact.ODD_RANK_STILL_IN_STEP, lines)
    elif other.in_step:
        yield shown(Fact.ODD_RANK_LEFT_STEP, lines)
    if all(state.rank >= 0 for state in odd):
        is_zero = [state.rank for state in odd] == [0]
        yield shown(Fact.ODD_RANK_IS_ZERO if is_zero else Fact.ODD_RANK_NOT_ZERO, lines)
    if first.stack and not first.process:
        yield from (Finding(tag, True, (first.line,)) for tag in first.stack.tags)
    if first.stack and other.stack:
        yield from _by_source_code(first.stack, other.stack)


def _by_source_code(odd: StackTrace, other: StackTrace) -> Iterator[Finding]:
    for frame, enclosure in own_enclosures(odd, other):
        yield shown(Fact.ODD_RANK_ENCLOSED_BY, [frame.at], enclosure.kind)
    test = odd.tag("under-rank-test")
    if test and test[:3] not in [frame[:3] for frame in other.own]:
        yield shown(Fact.ODD_RANK_ENCLOSED_BY, [test.at], "rank-test")
    mine, theirs = parting_frames(odd, other)
    if not (mine and theirs and _function(mine) == _function(theirs)) or odd.in_step:
        return
    loop, ours = other.tag("may-hold-loop"), set(map(_function, odd.own))
    if other.in_step and loop and _function(loop) not in ours:
        callers = other.own[other.own.index(loop) :]
        left = sum(_function(frame) not in ours for frame in callers)
        yield shown(Fact.ODD_RANK_LEFT_LOOP, [mine.at, loop.at], left)
    elif mine in odd.own[1:] and (mine.line or 0) < (theirs.line or 0):
        yield shown(Fact.ODD_RANK_IN_EXTRA_CALL, [mine.at, theirs.at])


def _function(frame: Frame) -> tuple[str, str]:
    return bare_name(frame), file_name(frame)


def _within_one_call(sides: list[StackTrace]) -> bool:
    """Whether the loop made the same call of the user's on every rank, so that none has left it."""
    calls = [side.tag("may-hold-loop") for side in sides]
    if any(s.in_step or s.own[:1] == [call] for s, call in zip(sides, calls, strict=True)):
        return False
    return all(calls) and len({(call.function, call.line) for call in calls if call}) == 1
