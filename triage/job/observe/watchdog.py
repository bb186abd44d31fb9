"""What the log says of each rank: timeouts, the watchdog's counters and mismatch errors."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Iterator, Mapping

from triage.job.log import Log, Mark
from triage.job.observe.state import (
    Group,
    Observation,
    RankState,
    Wait,
    operation_kinds,
    operation_name,
)
from triage.job.rank_map import RankMap
from triage.read.model import Line

DEFAULT_GROUP = "0"
# How many ranks must be seen to wait before a lone absentee is named, in a job of unstated size.
ENOUGH_WITNESSES = 3
ENOUGH_IN_AN_EXCERPT = 7
LAST_LINES = 5
NODE_SIZES = (3, 4, 8)  # in ranks; a node of 6 or 16 counts as two

Counters = dict[tuple[int, str], Mark]  # the latest, by rank and group


def first_timeouts(log: Log, ranks: RankMap) -> dict[int | None, Wait]:
    """Each rank's first timeout, in the group that the counters show it to belong to."""
    counters = _counters(log, ranks)
    unfinished = {key: mark for key, mark in counters.items() if _unfinished(mark)}
    by_work = {(rank, m.number("completed")): group for (rank, group), m in unfinished.items()}
    groups = {group for _, group in unfinished}
    usual = groups.pop() if len(groups) == 1 else DEFAULT_GROUP
    waits: dict[int | None, Wait] = {}
    for mark in log.marks("timeout"):
        rank = ranks.rank_of(mark.line)
        if rank not in waits or (not waits[rank].name and "operation" in mark.fields):
            before = (mark.number("sequence") or 0) - 1
            group = by_work.get((-1 if rank is None else rank, before), usual)
            waits[rank] = _wait(log, ("watchdog", group), mark)
    for line in _cut_timeouts(log):
        if (rank := ranks.rank_of(line)) is not None:
            waits.setdefault(rank, Wait(("watchdog", usual), None, "", None, line))
    return dict(zip(waits, _without_cut_requests(list(waits.values())), strict=True))


def observe_log(log: Log, ranks: RankMap, timeouts: dict[int | None, Wait]) -> Observation:
    states = [
        *(RankState(r, wait.line, waits=(wait,)) for r, wait in timeouts.items() if r is not None),
        *_from_counters(_counters(log, ranks), timeouts),
        *_mismatches(log),
        *_named_as_missing(log, ranks),
    ]
    return Observation(states, stuck=bool(states or timeouts))


def may_name_absentee(log: Log, ranks: RankMap, states: Mapping[int, RankState]) -> bool:
    """Whether the one rank that does not wait was silent, rather than left out."""
    if any(ranks.rank_of(line) is None for line in _cut_timeouts(log)):
        return False
    if ranks.stated_size and not log.clipped:
        return True
    waiting = {rank for rank, state in states.items() if state.waiting and rank >= 0}
    # An excerpt leaves lines out, but seldom rank 0's alone.
    doubtful = log.clipped and 0 in waiting
    return len(waiting) >= (ENOUGH_IN_AN_EXCERPT if doubtful else ENOUGH_WITNESSES)


def silent_nodes(log: Log, ranks: RankMap, waiting: Collection[int | None]) -> set[int]:
    """The ranks of whole nodes that never wrote a line, where several other nodes all waited."""
    unseen = set(range(ranks.stated_size)) - ranks.seen
    if log.clipped or not unseen or not ranks.seen <= set(waiting):
        return set()
    for size in NODE_SIZES:
        nodes = {rank // size for rank in unseen}
        whole = len(nodes) * size == len(unseen) and ranks.stated_size % size == 0
        if whole and len(ranks.seen) >= 2 * len(unseen):
            return unseen
    return set()


def silent_ranks(log: Log, ranks: RankMap, timeouts: dict[int | None, Wait]) -> tuple[int, ...]:
    """The ranks that did not report a timeout that others reported."""
    reported = {rank for rank, wait in timeouts.items() if not wait.line.prose}
    if not reported - {None}:
        return ()
    if any(ranks.rank_of(line) is None for line in _cut_timeouts(log)):
        return ()
    if log.marks("folded") or (log.clipped and len(reported) * 2 <= ranks.size):
        return ()  # more likely left out of the paste than silent
    return tuple(rank for rank in range(ranks.size) if rank not in reported)


def _cut_timeouts(log: Log) -> Iterator[Line]:
    """A file's last line if it begins as others' timeouts do, and its first if it ends so."""
    whole = {re.sub(r"\d+", "0", mark.line.text) for mark in log.marks("timeout")[:8]}
    for document in log.documents if whole else ():
        for index, holds in ((-1, str.startswith), (0, str.endswith)):
            if document.lines and not document.pasted:
                text = re.sub(r"\d+", "0", document.lines[index].text)
                if any(holds(other, text) for other in whole - {text}):
                    yield document.lines[index]


def _without_cut_requests(waits: list[Wait]) -> list[Wait]:
    """A line without the size that others give for its operation was cut: it shows no request."""
    sized = {wait.name for wait in waits if wait.size is not None}
    return [
        wait._replace(name="") if wait.size is None and wait.name in sized else wait
        for wait in waits
    ]


def _counters(log: Log, ranks: RankMap) -> Counters:
    return {
        (rank, mark.fields.get("group", DEFAULT_GROUP)): mark
        for mark in log.marks("counters")
        if (rank := ranks.rank_of(mark.line)) is not None
    }


def _unfinished(mark: Mark) -> bool:
    return mark.number("enqueued") != mark.number("completed")


def _from_counters(counters: Counters, timeouts: dict[int | None, Wait]) -> Iterator[RankState]:
    # Sends and receives are numbered apart from collectives, but share the counters.
    mixed = {wait.group[1] for wait in timeouts.values() if wait.pairwise} | {
        name
        for (_, name), mark in counters.items()
        if (mark.number("completed") or 0) > (mark.number("enqueued") or 0)
    }
    for (rank, name), mark in counters.items():
        group: Group = ("watchdog", name)
        enqueued, completed = mark.number("enqueued"), mark.number("completed")
        waits: tuple[Wait, ...] = ()
        if _unfinished(mark) and not (rank in timeouts and timeouts[rank].group == group):
            oldest = None if name in mixed else max(completed or 0, 0) + 1
            waits = (Wait(group, oldest, "", None, mark.line),)
        counts = {group: None if name in mixed else enqueued}
        yield RankState(rank, mark.line, enqueued=counts, waits=waits)


def _mismatches(log: Log) -> Iterator[RankState]:
    """Both sides of each "Detected mismatch between collectives" error."""
    marks = log.marks("mismatch-own") + log.marks("mismatch-peer")
    first = {mark.number("rank"): mark for mark in reversed(marks)}
    waits = [_wait(log, ("mismatch", DEFAULT_GROUP), mark) for mark in first.values()]
    for rank, wait in zip(first, _without_cut_requests(waits), strict=True):
        if rank is not None:
            # One error describes one moment, whatever numbers the ranks have for it.
            yield RankState(rank, wait.line, waits=(wait._replace(sequence=None),))


def _named_as_missing(log: Log, ranks: RankMap) -> Iterator[RankState]:
    # A warning about late ranks counts only while it is the latest news: they may have come since.
    latest = max([len(log.lines) - LAST_LINES, *(step.position for step in log.marks("step")[-1:])])
    warnings = [mark for mark in log.marks("late-ranks")[-1:] if mark.position >= latest]
    for mark in log.marks("missing-ranks") + warnings:
        # A writer that calls itself by another number counts within a group.
        writer = mark.number("writer")
        if writer is None or ranks.rank_of(mark.line) in (None, writer):
            for rank in re.findall(r"\d{1,7}", mark.fields["ranks"]):
                yield RankState(int(rank), mark.line, awaited=True)


def _wait(log: Log, group: Group, mark: Mark) -> Wait:
    size = mark.number("size")
    if "shape" in mark.fields:
        size = math.prod(map(int, re.findall(r"\d{1,12}", mark.fields["shape"])[:8]))
    name = operation_name(mark.fields.get("operation", ""))
    kinds = operation_kinds(log, name, size)
    return Wait(group, mark.number("sequence"), name, size, mark.line, kinds)
