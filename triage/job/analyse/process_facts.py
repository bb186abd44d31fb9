"""Facts that follow from the processes' stacks, and from what a capture measured."""

from __future__ import annotations

from collections.abc import Iterator

from triage.job.analyse.graph import Waits
from triage.job.analyse.motion import Motion
from triage.job.facts import Finding, shown, stated
from triage.job.grouping import grouped
from triage.job.observe.stacks import JOINT_WORK
from triage.job.processes import Process, ProcessTree
from triage.job.rank_map import RankMap
from triage.knowledge.facts import Fact
from triage.read.model import Inputs


def find_blockers(tree: ProcessTree, waits: Waits) -> list[Process]:
    """The odd ranks and their busy children; with none, all that wait for no other rank."""
    leads = [state.process for state in waits.odd if state.process]
    if not leads:
        return [p for p in tree.live if not p.idle and not p.waits_for_peers]
    children = [child for lead in leads for child in tree.descendants(lead)] + tree.orphans
    if all(lead.main.activity.generic for lead in leads):  # they may wait for their front end
        children += [p for p in tree.with_role("main") if p.main.activity.has("idles")]
    return leads + [child for child in children if not child.idle]


def measured_findings(inputs: Inputs, tree: ProcessTree) -> Iterator[Finding]:
    yield shown(Fact.HOST_UNREACHABLE, inputs.unreachable_hosts)
    yield shown(Fact.CAPTURED, (measurement.at for measurement in inputs.measurements[:1]))
    yield stated(Fact.RECORDED, bool(inputs.traces))
    yield stated(Fact.ONE_RAS_REPORT, len(inputs.ras_reports) == 1)
    for row in inputs.processes:
        if row.state[:1] in ("D", "T", "Z"):
            yield shown(Fact.PROCESS_STATE, [row.at], row.state[0])
    hosts = {measurement.at.origin.host for measurement in inputs.measurements}
    for (kind, value), alike in grouped(inputs.measurements, lambda m: m[:2]).items():
        everywhere = {measurement.at.origin.host for measurement in alike} >= hosts
        if kind == "variable":
            yield shown(Fact.NCCL_VARIABLE, [alike[0].at], value.partition("=")[2])
        elif kind != "plentiful" or everywhere:
            yield shown(Fact(kind), (measurement.at for measurement in alike), value)
        if kind == "progress" and value in JOINT_WORK:
            yield shown(Fact.BATCHES_FLOWING, [alike[0].at])
        if kind == "command-ended" and value.startswith("-"):
            yield shown(Fact.RUN_END, [alike[0].at])
    for process in tree.live:
        if process.main.activity.has("waits-for-child"):
            for wait in tree.kernel_waits_below(process):
                yield shown(Fact.AWAITED_CHILD_WAITS, [wait.at, process.line], wait.value)


def stack_findings(
    tree: ProcessTree, waits: Waits, blockers: list[Process], motion: Motion, ranks: RankMap
) -> Iterator[Finding]:
    yield shown(Fact.DUMPED, (process.dump.at for process in tree.processes if process.dump.pid))
    yield stated(Fact.DUMPED, False)
    yield shown(Fact.DISTRIBUTED, (process.line for process in tree.ranks[:1]))
    live = tree.live
    if motion == "moving":
        lines = tuple(process.line for process in live if process.running)
        yield Finding(Fact.STACKS_MOVING, True, lines[:3])
        return
    blocking = set(blockers)
    for process in live:
        for name, frame in process.main.tags.items():
            if process in blocking or name.startswith("forked"):
                yield Finding(name, True, (frame.at,))
    if any(len(p.rounds) > 1 for p in live) and not any(p.worked or p.counted for p in live):
        yield shown(Fact.STACKS_STILL, (process.line for process in blockers + live))
    yield shown(Fact.SUSPECT_MOVING, (process.line for process in blockers if process.worked))
    yield shown(Fact.SUSPECT_COUNTING, (process.line for process in blockers if process.counted))
    if motion == "stuck":
        yield from _stuck(tree, waits, blockers)
    for process in tree.ranks:
        # Autograd's thread has no Python caller, and runs on the main thread's behalf.
        others = [
            t for t in process.threads[1:] if t.activity.needs_peers and t.has("thread-entry")
        ]
        if others and process.waits_for_peers:
            yield shown(Fact.THREADS_SHARE_COLLECTIVES, [others[0].frames[0].at, process.line])
    joining = [process for process in tree.ranks if process.main.activity.has("joins")]
    if len(joining) == len(tree.ranks) and max(len(joining), len(ranks.seen)) < ranks.size:
        yield shown(Fact.RANKS_MISSING_AT_RENDEZVOUS, (process.line for process in joining[:1]))
    any_idle = any(process.idle for process in tree.processes)
    for process in blockers:
        yield from _workers(process, tree, any_idle)
        yield from _locks(process)


def _stuck(tree: ProcessTree, waits: Waits, blockers: list[Process]) -> Iterator[Finding]:
    stopped = (p for p in blockers + tree.live if not p.raised and _is_snapshot(p))
    yield shown(Fact.PROCESS_BLOCKED, (process.line for process in stopped))
    if waits.outcome == "elsewhere" or any(process.waits_for_peers for process in tree.live):
        working = [p for p in blockers if p.role == "rank" and not p.waits_for_peers]
        yield shown(Fact.SUSPECT_OUTSIDE_COLLECTIVES, (p.line for p in working if not p.raised))
        yield shown(Fact.RANK_RAISED, (p.raised for p in tree.live if p.raised))
        yield shown(Fact.SUSPECT_BUSY, (p.line for p in working if p.running))


def _is_snapshot(process: Process) -> bool:
    """A clipped traceback shows where something was raised, not that anything waits."""
    return process.dump.format not in ("traceback", "ipython") or process.dump.error is not None


def _workers(process: Process, tree: ProcessTree, any_idle: bool) -> Iterator[Finding]:
    workers = [child for child in tree.children(process) if child.role == "worker"]
    busy = [worker for worker in workers if not worker.idle]
    lines = [worker.line for worker in busy or workers]
    activity = process.main.activity
    if workers and not busy and activity.has("waits-for-pool"):
        yield shown(Fact.POOL_WORKERS_ALL_IDLE, [process.line, *lines])
    elif workers and activity.has("waits-for-loader"):
        if not busy:
            yield shown(Fact.WORKERS_ALL_IDLE, [process.line, *lines])
        elif len(busy) < len(workers) or (len(busy) == 1 and any_idle):
            yield shown(Fact.ONE_WORKER_STUCK, lines)
        elif len(busy) > 1 and len({worker.main.place for worker in busy}) == 1:
            yield shown(Fact.WORKERS_ALL_STUCK, lines)


def _locks(process: Process) -> Iterator[Finding]:
    if process.running:
        return
    main = process.main
    blocked = [
        thread for thread in process.threads if thread.own and thread.activity.has("blocked")
    ]
    # py-spy shows a wait for a lock as an idle thread in the user's code, with no call above it.
    bare = (
        main.activity_frame is None and main.own[:1] == main.frames[:1] and not process.dump.error
    )
    if len(blocked) > 1 and blocked[0] is main:
        yield shown(Fact.THREADS_WAIT_FOR_LOCKS, (thread.own[0].at for thread in blocked))
    elif main.has("forked") and (bare or main.activity.has("lock")):
        yield shown(Fact.FORKED_CHILD_WAITS_ALONE, [process.line], main.activity.name)
