"""Who waits for whom, from flight-recorder dumps."""

from __future__ import annotations

import math

from triage.job.collectives import Wait, compare, operation_kinds, operation_name, state_timeouts
from triage.job.facts import Facts
from triage.job.finding import Finding, grouped, odd_group, sentence
from triage.job.frames import FrameReader, file_name
from triage.job.log import Log
from triage.job.waits import in_step
from triage.read.model import Line, Operation, Thread, Trace


def from_traces(
    traces: list[Trace],
    log: Log,
    reader: FrameReader,
    facts: Facts,
    world_size: int,
    known_stuck: bool,
) -> Finding | None:
    ranks = {trace.rank: trace for trace in traces if trace.rank is not None}
    if not ranks:
        return None
    pending = {rank for rank, trace in ranks.items() if _outstanding(trace)}
    latest = _latest_operations(ranks)
    for members in latest.values():
        newest = max(operation.sequence for operation in members.values())
        waits = [
            _wait(ranks[r], op, log, reader) for r, op in members.items() if op.sequence == newest
        ]
        if len({wait.request for wait in waits}) > 1 and (pending or known_stuck):
            uneven_is_normal = all("uneven" in wait.kinds for wait in waits)
            if not uneven_is_normal and (found := compare(waits, facts, len(waits))):
                return found
    if not pending and not known_stuck:
        return None
    last = [
        _wait(trace, trace.operations[-1], log, reader)
        for trace in ranks.values()
        if trace.operations
    ]
    state_timeouts([wait for wait in last if wait.rank in pending], facts)
    lines = {rank: Line(trace.file, 0, "no operations recorded") for rank, trace in ranks.items()}
    lines |= {wait.rank: wait.line for wait in last if wait.rank is not None}

    late = ranks.keys() - pending if pending else set()
    if not late or not any(ranks[rank].status for rank in late):
        # Gloo counts an operation that timed out as done, so only the numbers tell.
        late |= {rank for rank, trace in ranks.items() if not trace.operations} - pending
    if not pending or len(late) > len(pending):
        late = _enqueued_less(latest) | {r for r, trace in ranks.items() if not trace.operations}
    if late and len(late) < len(ranks):
        return _found(late, lines, facts, "rank-behind", "never entered the collective")
    if astray := _in_another_group(ranks, latest):
        fact = "ranks-wait-in-different-groups"
        return _found(astray, lines, facts, fact, "went to another process group first")
    if slow := _completed_less(ranks):
        return _found(slow, lines, facts, "rank-completed-less", "stopped completing collectives")
    missing = set(range(world_size)) - ranks.keys()
    if missing and len(missing) <= len(ranks) / 2:
        facts.state("ranks-wait-for-absent-rank", [wait.line for wait in last])
        return Finding(frozenset(missing), sentence(missing, "wrote no flight-recorder dump"))
    compare(last, facts, world_size)
    return None


def _outstanding(trace: Trace) -> bool:
    if trace.status:
        return any(status.enqueued > status.completed for status in trace.status.values())
    return any(not op.retired and op.state != "completed" for op in trace.operations)


def _latest_operations(ranks: dict[int, Trace]) -> dict[str, dict[int, Operation]]:
    latest: dict[str, dict[int, Operation]] = {}
    for rank, trace in ranks.items():
        for operation in trace.operations:
            if not operation.point_to_point:
                latest.setdefault(operation.group, {})[rank] = operation
    return latest


def _enqueued_less(latest: dict[str, dict[int, Operation]]) -> set[int]:
    """Ranks behind in some group and ahead in none: a rank ahead anywhere is itself waiting."""
    late: set[int] = set()
    ahead: set[int] = set()
    for members in latest.values():
        by_sequence = grouped(members, lambda rank: members[rank].sequence)  # noqa: B023
        if len(by_sequence) > 1:
            ahead.update(by_sequence.pop(max(by_sequence)))
            late.update(rank for group in by_sequence.values() for rank in group)
    return late - ahead


def _in_another_group(ranks: dict[int, Trace], latest: dict[str, dict[int, Operation]]) -> set[int]:
    """The minority, where two groups each wait for a rank that waits in the other."""
    recorded = [rank for rank, trace in ranks.items() if trace.operations]
    sides = grouped(recorded, lambda rank: ranks[rank].operations[-1].group)
    odd = odd_group(sides, lambda _: None)
    if odd is None or not sides.keys() <= latest.keys():
        return set()
    astray = set(sides.pop(odd))
    members = latest[next(iter(sides))]
    newest = max(operation.sequence for operation in members.values())
    return {rank for rank in astray if rank in members and members[rank].sequence < newest}


def _completed_less(ranks: dict[int, Trace]) -> set[int]:
    """After a GPU error a rank goes on enqueuing, but no longer sees operations finish."""
    operations = [operation for trace in ranks.values() for operation in trace.operations]
    # Pipeline stages send and receive different numbers of times.
    groups = {op.group for op in operations} - {op.group for op in operations if op.point_to_point}
    completed: dict[str, dict[int, int]] = {group: {} for group in groups}
    for rank, trace in ranks.items():
        for group in groups & trace.status.keys():
            completed[group][rank] = trace.status[group].completed
    slow: set[int] = set()
    for members in completed.values():
        # The watchdog polls, so a count may trail by one on a healthy rank.
        most = max(members.values(), default=0)
        slow.update(rank for rank, count in members.items() if count < most - 1)
    return slow if len(slow) <= len(ranks) / 2 else set()


def _found(late: set[int], lines: dict[int, Line], facts: Facts, fact: str, what: str) -> Finding:
    evidence = tuple(lines[rank] for rank in sorted(late))
    facts.state(fact, evidence)
    others = sentence(lines.keys() - late, "waits", "wait")
    return Finding(frozenset(late), f"{sentence(late, what)} {others}", evidence[:3])


def _wait(trace: Trace, operation: Operation, log: Log, reader: FrameReader) -> Wait:
    size = sum(math.prod(shape) for shape in operation.sizes) if operation.sizes else None
    name = operation_name(operation.name.partition(" ")[0])
    standing = reader.read(Thread(list(operation.frames)))
    # A trace has no lines, so the evidence describes the entry.
    text = f"{operation.name} #{operation.sequence} in group {operation.group}"
    for frame in standing.own[:1]:
        text += f", from {frame.function} ({file_name(frame)}:{frame.line})"
    return Wait(
        trace.rank,
        operation.sequence,
        name,
        size,
        Line(trace.file, 0, text),
        operation_kinds(log, name, size),
        in_step(standing) if operation.frames else None,
        "".join(operation.dtypes[:1]),
    )
