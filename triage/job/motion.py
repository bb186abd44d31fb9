"""Whether the stacks show a job that is getting on with its work."""

from __future__ import annotations

from typing import Literal

from triage.job.facts import Facts
from triage.job.processes import Process
from triage.job.waits import in_step, latest_ranks, may_be_spinning, on_a_loop_line

Motion = Literal["moving", "unclear", "stuck"]
CROWD = 3


def motion(processes: list[Process], failed: bool, facts: Facts) -> Motion:
    leaders = latest_ranks(processes) or [p for p in processes if p.role == "main"]
    # Steps taken between two dumps count for more than a person's word that it hangs.
    trained = facts.holds("batches-flowing") or any(map(_trained_between_dumps, leaders))
    if trained and not failed:
        return "moving"
    known_stuck = failed or facts.holds("says-stuck")
    if known_stuck or not leaders:
        return "stuck" if known_stuck or processes else "unclear"
    workers = [process for process in processes if process.role == "worker"]
    waiting = [process for process in leaders if process.waits_for_peers]
    if _still_prefetching(leaders, workers):
        return "moving"
    orphans = [worker for worker in workers if worker.parent is None]
    absent = [process for process in leaders if not process.waits_for_peers]
    blockers = list({end: None for process in absent for end in _ends(process, orphans)})
    if _where_healthy_jobs_are(blockers + waiting, facts.value("phase") == "training"):
        return "unclear"
    if all(len(process.rounds) > 1 for process in leaders):
        return "stuck"
    if waiting and len(workers) >= len(leaders) and not any(worker.idle for worker in workers):
        return "unclear"
    return "stuck" if _one_dump_decides(waiting, blockers, workers) else "unclear"


def _still_prefetching(leaders: list[Process], workers: list[Process]) -> bool:
    """A rank that has waited long has a full prefetch queue, so its workers are idle."""
    feeding = [worker for worker in workers if not worker.idle and worker.running]
    if any(worker.parent.waits_for_peers for worker in feeding if worker.parent):
        return True
    waits = any(process.waits_for_peers for process in leaders)
    return waits and len(feeding) == len(workers) >= len(leaders)


def _where_healthy_jobs_are(ends: list[Process], mid_epoch: bool) -> bool:
    """A job spends nearly all its time in a few lines, so two dumps can find everyone there."""

    def loading(process: Process) -> bool:
        return "in-dataset" in process.main.tags and process.main.activity.generic

    def computing(process: Process) -> bool:
        step = in_step(process.main) and process.main.activity.name in ("backward", "computing")
        return process.running and (step or loading(process))

    # Workers that inherit a lock all stop as an epoch starts, not in the middle of one.
    reading = all(loading(p) and p.main.activity.name not in ("lock", "thread-pool") for p in ends)
    return all(map(computing, ends)) or (reading and mid_epoch and len(ends) > 1)


def _one_dump_decides(
    waiting: list[Process], blockers: list[Process], workers: list[Process]
) -> bool:
    if any(not in_step(process.main) for process in waiting) or any(map(_at_rest, blockers)):
        return True
    if not blockers:
        return not any(process.running for process in waiting)
    lone_busy_worker = sum(not worker.idle for worker in workers) == 1 and len(workers) > 2
    # One straggler is usual among few ranks. A crowd at rest is not.
    crowd = [p for p in waiting if not p.running or p.main.activity.name == "device-wait"]
    crowd += [process for process in blockers if on_a_loop_line(process.main)]
    stragglers = [process for process in blockers if not may_be_spinning(process)]
    return lone_busy_worker or (len(crowd) >= CROWD and len(stragglers) == 1)


def _trained_between_dumps(process: Process) -> bool:
    """A busy rank moves too, but it does not enter or leave a training step."""
    rounds = process.rounds
    if process.main.activity.name == "compiling":
        return False  # a compiler traces forward and backward without running them
    if len({(in_step(standing), standing.activity.needs_peers) for standing in rounds}) > 1:
        return any(in_step(standing) for standing in rounds)
    if not in_step(rounds[0]) and rounds[0].activity.name != "batch-wait":
        return False
    counters = {
        tuple(pair for frame in standing.own for pair in frame.locals if pair[1].isdigit())
        for standing in rounds
    }
    if len(counters - {()}) > 1 and (
        process.waits_for_peers or rounds[0].activity.name == "batch-wait"
    ):
        return True
    # A loop in the user's code or a download also wanders, but within one call.
    wandering = all(s.own[:1] == s.frames[:1] or s.activity.at_rest for s in rounds)
    return process.moved and not wandering


def _ends(process: Process, orphans: list[Process]) -> list[Process]:
    """Follow a process that waits for its workers into them."""
    busy = [child for child in [*process.descendants()] or orphans if not child.idle]
    return busy if busy and process.main.activity.name in ("batch-wait", "pool-wait") else [process]


def _at_rest(process: Process) -> bool:
    if process.main.activity.at_rest:
        return True
    if process.main.activity.name == "batch-wait":
        return bool(process.children)  # its workers are all idle, so no batch is coming
    return not process.running and not in_step(process.main)
