"""What flight-recorder dumps say of each rank."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

from triage.job.frames import FrameReader, file_name
from triage.job.grouping import grouped
from triage.job.log import Log
from triage.job.observe.state import (
    Group,
    Observation,
    RankState,
    Wait,
    operation_kinds,
    operation_name,
)
from triage.read.model import Line, Operation, Thread, Trace

_PEER = re.compile(r"(?:->|<-)(\d{1,7})$")
BATCH_END = "coalesced"  # closes a batch of sends and receives, and alone carries its state


def observe_traces(
    traces: list[Trace], log: Log, reader: FrameReader, has_failed: bool
) -> Observation:
    """`has_failed` says that the job timed out, after which Gloo shows nothing as unfinished."""
    by_rank = {trace.rank: trace for trace in traces if trace.rank is not None}
    members = {name: ranks for trace in by_rank.values() for name, ranks in trace.members.items()}
    latest = {rank: _latest_collectives(trace) for rank, trace in by_rank.items()}
    unfinished = {rank: list(_unfinished(trace)) for rank, trace in by_rank.items()}
    stuck = any(unfinished.values())
    on_gloo = not any(op.state == "completed" for t in by_rank.values() for op in t.operations)
    if has_failed and (on_gloo or not stuck):
        unfinished = {rank: unfinished[rank] or ops for rank, ops in _not_shared(latest).items()}
    names = {op.group for operations in unfinished.values() for op in operations}

    def state(rank: int, trace: Trace) -> RankState:
        counts: dict[Group, int | None] = {
            ("recorder", name): latest[rank][name].sequence if name in latest[rank] else 0
            for name in names
            if name in latest[rank] or name in trace.members or not trace.operations
        }
        waits = tuple(
            _wait(trace, operation, members.get(operation.group), log, reader)
            for operation in unfinished[rank]
        )
        last = trace.operations[-1:]
        line = _line(trace, last[0], reader) if last else Line(trace.file, 0, "no operations")
        return RankState(rank, line, enqueued=counts, waits=waits)

    return Observation(
        [state(rank, trace) for rank, trace in by_rank.items()],
        {("recorder", name): ranks for name, ranks in members.items()},
        stuck,
        tuple(_overtaken(by_rank, latest, reader)),
        most_absent=len(by_rank) // 2 if names else 0,
    )


def _latest_collectives(trace: Trace) -> dict[str, Operation]:
    return {
        op.group: op for op in trace.operations if not (op.point_to_point or op.name == BATCH_END)
    }


def _unfinished(trace: Trace) -> Iterator[Operation]:
    """The oldest unfinished operation of each group, or all members of its oldest batch."""
    for name, operations in grouped(trace.operations, lambda op: op.group).items():
        status = trace.status.get(name)
        batched = any(op.name == BATCH_END for op in operations)
        batch: list[Operation] = []
        for operation in operations:
            if operation.point_to_point and batched:
                batch.append(operation)
                continue
            # An operation that NCCL never launched reads as completed, but is past the counter.
            launched = status is None or operation.sequence <= max(status)
            if not (operation.retired or (operation.state == "completed" and launched)):
                yield from batch if operation.name == BATCH_END and batch else [operation]
                break
            batch = []
        else:
            yield from (op for op in batch if not op.retired and op.state != "completed")


def _not_shared(latest: dict[int, dict[str, Operation]]) -> dict[int, list[Operation]]:
    """Each rank's last collectives that are the newest of their group, unless all share them."""
    found: dict[int, list[Operation]] = {rank: [] for rank in latest}
    entries = ((rank, op) for rank, by_group in latest.items() for op in by_group.values())
    nothing_recorded = not all(latest.values())
    for members in grouped(entries, lambda entry: entry[1].group).values():
        newest = max(op.sequence for _, op in members)
        if nothing_recorded or len({op[1:5] for _, op in members}) > 1:
            for rank, operation in members:
                found[rank] += [operation] * (operation.sequence == newest)
    return found


def _overtaken(
    traces: dict[int, Trace], latest: dict[int, dict[str, Operation]], reader: FrameReader
) -> Iterator[Line]:
    """A rank finished a reduction that another had not enqueued, so the dumps are moments apart."""
    entries = (op for by_group in latest.values() for op in by_group.values())
    least = {
        n: min(op.sequence for op in ops)
        for n, ops in grouped(entries, lambda op: op.group).items()
    }
    for trace in traces.values():
        for op in trace.operations[-64:]:
            done = op.retired and op.state == "completed" and op.name == "all_reduce"
            if done and op.sequence > least[op.group] + 1:
                yield _line(trace, op, reader)
                return


def _wait(
    trace: Trace, op: Operation, members: tuple[int, ...] | None, log: Log, reader: FrameReader
) -> Wait:
    size = sum(math.prod(shape) for shape in op.sizes) if op.sizes else None
    name = operation_name(op.name.partition(" ")[0])
    peer = int(found[1]) if (found := _PEER.search(op.name)) else None
    if peer is not None and members and peer < len(members):
        peer = members[peer]
    status = trace.status.get(op.group)
    # After a GPU error a rank goes on enqueuing, and only its count of completed work lags.
    counted = status and not any(other.point_to_point for other in trace.operations)
    lags = status and counted and 0 <= status.completed < op.sequence - 2 < status.enqueued
    return Wait(
        ("recorder", op.group),
        status.completed + 1 if status and lags else op.sequence,
        name,
        size,
        _line(trace, op, reader),
        operation_kinds(log, name, size),
        "".join(op.dtypes[:1]),
        peer,
        reader.read(Thread(list(op.frames))) if op.frames else None,
    )


def _line(trace: Trace, operation: Operation, reader: FrameReader) -> Line:
    """A dump has no lines, so its entry is written out to be quoted."""
    text = f"{operation.name} #{operation.sequence} in group {operation.group}"
    for frame in reader.read(Thread(list(operation.frames))).own[:1]:
        text += f", from {frame.function} ({file_name(frame)}:{frame.line})"
    return Line(trace.file, 0, text)
