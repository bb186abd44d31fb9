"""What stacks and the process table say of each rank."""

from __future__ import annotations

from collections.abc import Iterator

from triage.job.grouping import grouped
from triage.job.observe.state import Observation, RankState
from triage.job.processes import Process, ProcessTree
from triage.job.rank_map import RankMap
from triage.read.model import Inputs

JOINT_WORK = ("batches", "steps", "collectives")


def observe_stacks(tree: ProcessTree) -> Observation:
    polling = _polling(tree.ranks)
    states = [
        RankState(
            -1 - number if process.rank is None else process.rank,
            process.line,
            process,
            place=process.main.place if process.waits_for_peers or process in polling else None,
            awaited=len(tree.ranks) == 1 and _holds_up_launcher(process, tree),
            pid=process.dump.pid,
            host=process.host or "",
        )
        for number, process in enumerate(tree.ranks)
    ]
    return Observation(states)


def observe_capture(inputs: Inputs, ranks: RankMap, tree: ProcessTree) -> Observation:
    """The ranks that a capture did not find, and the progress that takes every rank."""
    progress = (m.at for m in inputs.measurements if m.kind == "progress" and m.value in JOINT_WORK)
    waiting = any(process.waits_for_peers for process in tree.ranks)
    gone = list(_not_running(inputs, ranks)) if waiting else []  # else it may just have finished
    return Observation(
        gone,
        stuck=bool(gone),
        progress=tuple(progress),
        activity=any(each.kind == "progress" for each in inputs.measurements),
        most_absent=ranks.size if inputs.unreachable_hosts else 0,
    )


def _polling(ranks: list[Process]) -> set[Process]:
    """The ranks that all stand at one low-level wait, while the only other rank does a chore."""
    places = sorted(grouped(ranks, lambda process: process.main.place).values(), key=len)
    if len(places) != 2 or len(places[0]) > 1:
        return set()
    if len(places[1]) == 1 and _may_poll(places[0][0], places[1][0]):
        places.reverse()
    (lone,), crowd = places
    activity = crowd[0].main.activity
    if lone.waits_for_peers and lone.main.in_step:
        return set()  # they are late for its step
    if len(crowd) == 1:
        return set(crowd) if _may_poll(crowd[0], lone) else set()
    busy = lone.waits_for_peers and crowd[0].running
    return set(crowd) if activity.has("polls") or (activity.generic and not busy) else set()


def _may_poll(process: Process, other: Process) -> bool:
    """Of only two ranks. Without its source, a `sleep` looks like a block in the user's code."""
    ours, theirs = process.main.activity, other.main.activity
    if other.waits_for_peers or theirs.has("polls"):
        return False
    return ours.has("polls") or (ours.has("blocked") and theirs.has("waits-for-child"))


def _holds_up_launcher(process: Process, tree: ProcessTree) -> bool:
    parent = tree.parent(process)
    return process.main.activity.has("exits") and parent is not None and parent.role == "launcher"


def _not_running(inputs: Inputs, ranks: RankMap) -> Iterator[RankState]:
    """The ranks that have no process on a job's only node, while most have."""
    rows = [row for row in inputs.processes if row.state != "Z"]
    alive = {row.origin.rank for row in rows} - {None}
    one_node = any(each[:2] == ("node-count", "1") for each in inputs.measurements)
    if one_node and alive and 2 * len(alive) >= ranks.stated_size:
        for rank in set(range(ranks.stated_size)) - alive:
            yield RankState(rank, rows[0].at, gone=True)
