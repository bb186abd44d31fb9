"""Facts that follow from the processes' stacks and states."""

from __future__ import annotations

from triage.job.facts import Facts
from triage.job.finding import grouped
from triage.job.motion import Motion
from triage.job.processes import Process
from triage.job.waits import may_be_spinning
from triage.read.model import Inputs


def state_process_facts(
    processes: list[Process], blockers: list[Process], motion: Motion, inputs: Inputs, facts: Facts
) -> None:
    facts.state_if_any("host-unreachable", iter(inputs.unreachable_hosts))
    for row in inputs.processes:
        if row.state[:1] in ("D", "T", "Z"):
            facts.state("process-state", [row.at], row.state[0])
    facts.state_if_any("dumped", (process.dump.at for process in processes if process.dump.pid))
    facts.deny("dumped")
    live = [p for p in processes if p.role not in ("launcher", "helper")]
    if motion == "moving":
        facts.state("stacks-moving", (process.line for process in live if process.running))
        return
    blocking = set(blockers)
    for process in live:
        for name, frame in process.main.tags.items():
            if process in blocking or name.startswith("forked"):
                facts.state(name, [frame.at])
    if motion == "stuck":
        facts.state_if_any(
            "process-blocked",
            (p.line for p in blockers + live if not p.raised and _is_snapshot(p)),
        )
    if any(len(process.rounds) > 1 for process in live) and not any(p.moved for p in live):
        facts.state("stacks-still", (process.line for process in blockers + live))
    if motion == "stuck" and any(process.waits_for_peers for process in live):
        working = [p for p in blockers if p.role == "rank" and not p.waits_for_peers]
        working = [process for process in working if not may_be_spinning(process)]
        facts.state_if_any("suspect-outside-collectives", (p.line for p in working if not p.raised))
        facts.state_if_any("suspect-busy", (p.line for p in working if p.running))
    facts.state_if_any("suspect-moving", (process.line for process in blockers if process.moved))
    any_idle = any(process.idle for process in processes)
    for process in blockers:
        _state_workers(process, any_idle, facts)
        _state_locks(process, facts)


def _is_snapshot(process: Process) -> bool:
    """A clipped traceback shows where something was raised, not that anything waits."""
    return process.dump.format not in ("traceback", "ipython") or process.dump.error is not None


def _state_workers(process: Process, any_idle: bool, facts: Facts) -> None:
    workers = [child for child in process.children if child.role == "worker"]
    busy = [worker for worker in workers if not worker.idle]
    lines = [worker.line for worker in busy or workers]
    if not workers:
        return
    if process.main.activity.name == "pool-wait" and not busy:
        facts.state("pool-workers-all-idle", [process.line, *lines])
    elif process.main.activity.name == "batch-wait":
        if not busy:
            facts.state("workers-all-idle", [process.line, *lines])
        elif len(busy) < len(workers) or (len(busy) == 1 and any_idle):
            facts.state("one-worker-stuck", lines)
        elif len(busy) > 1 and len(grouped(busy, lambda worker: worker.main.place)) == 1:
            facts.state("workers-all-stuck", lines)


def _state_locks(process: Process, facts: Facts) -> None:
    threads = [thread for thread in process.threads if thread.own]
    # py-spy shows a wait for a lock as an idle thread in the user's code, with no call above.
    blocked = [t for t in threads if t.activity.name in ("lock", "own-code", "thread-wait")]
    if len(blocked) > 1 and blocked[0] is process.main and not process.running:
        facts.state("threads-wait-for-locks", (thread.own[0].at for thread in blocked))
    elif "forked" in process.main.tags and not process.running:
        unexplained = process.main.activity.name == "own-code" and process.dump.error is None
        if unexplained or process.main.activity.name == "lock":
            facts.state("forked-child-waits-alone", [process.line], process.main.activity.name)
