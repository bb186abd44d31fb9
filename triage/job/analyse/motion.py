"""Whether the job is getting on with its work."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from triage.job.observe.state import Observation
from triage.job.processes import Process, ProcessTree

Motion = Literal["moving", "unclear", "stuck"]
CROWD = 3


def motion(
    tree: ProcessTree, observations: Sequence[Observation], failed: bool, mid_epoch: bool
) -> Motion:
    """Any sign of progress comes first, then any source that shows a stop, then the stacks."""
    leaders = tree.ranks or tree.with_role("main")
    progress = any(each.progress for each in observations) or any(map(_trained, leaders))
    if progress and not failed:
        return "moving"
    if any(each.stuck for each in observations):
        return "stuck"
    if any(process.stopped for process in leaders):
        return "stuck"
    if not leaders:
        return "stuck" if tree.processes else "unclear"
    workers = tree.with_role("worker")
    waiting = [process for process in leaders if process.waits_for_peers]
    if _still_prefetching(tree, leaders, workers):
        return "moving"
    held = any(state.place for each in observations for state in each.states)
    counting = all(p.counted and not p.main.has("in-dataset") for p in leaders)
    if not held and (counting or any(each.activity for each in observations)):
        return "unclear"
    # A server's ranks rest between requests, and so does its front end.
    if not waiting and any(p.main.activity.has("idles") for p in leaders + tree.with_role("main")):
        return "unclear"
    absent = [process for process in leaders if not process.waits_for_peers]
    # A rank that is still importing or loading is late for the rendezvous in every healthy job.
    joining = waiting and all(process.main.activity.has("joins") for process in waiting)
    if joining and absent and all(process.running for process in absent):
        return "unclear"
    ends = list({end: None for process in absent for end in _ends(process, tree)})
    twice = all(len(process.rounds) > 1 for process in leaders)
    # Ranks that spin for one straggler are waiting, not working.
    held_up = len(absent) == 1 and sum(p.main.activity.has("on-device") for p in waiting) >= CROWD
    if not held_up and _where_healthy_jobs_are(ends + waiting, mid_epoch, twice):
        return "unclear"
    if twice:
        return "stuck"
    if waiting and len(workers) >= len(leaders) and not any(worker.idle for worker in workers):
        return "unclear"
    return "stuck" if _one_dump_decides(tree, waiting, ends, workers) else "unclear"


def _trained(process: Process) -> bool:
    """Whether it took a step between two dumps. A rank at a chore moves too, but not in a step."""
    rounds = process.rounds
    if process.main.activity.has("traces-steps"):
        return False
    first = rounds[0].activity
    if process.moved and first.needs_peers and not (first.generic or first.has("joins")):
        return True  # its peers came
    if len({(stack.in_step, stack.activity.needs_peers) for stack in rounds}) > 1:
        return any(stack.in_step for stack in rounds)
    loading = rounds[0].activity.has("waits-for-loader")
    if process.counted and (loading or (process.waits_for_peers and not process.dump.error)):
        return True
    if not rounds[0].in_step and not loading:
        return False
    # A loop in the user's code or a download also wanders, but within one call.
    wandering = all(s.own[:1] == s.frames[:1] or s.activity.at_rest for s in rounds)
    return process.moved and not wandering


def _still_prefetching(tree: ProcessTree, leaders: list[Process], workers: list[Process]) -> bool:
    """A rank that has waited long has a full prefetch queue, so its workers are idle."""
    feeding = [worker for worker in workers if not worker.idle and worker.running]
    if any(parent and parent.waits_for_peers for parent in map(tree.parent, feeding)):
        return True
    waits = any(process.waits_for_peers for process in leaders)
    return waits and len(feeding) == len(workers) >= len(leaders)


def _ends(process: Process, tree: ProcessTree) -> list[Process]:
    """Follow a process that waits for its workers into them."""
    if not process.main.activity.has("waits-for-loader", "waits-for-pool"):
        return [process]
    below = tree.descendants(process) or [p for p in tree.orphans if p.role == "worker"]
    return [child for child in below if not child.idle] or [process]


def _where_healthy_jobs_are(ends: list[Process], mid_epoch: bool, twice: bool) -> bool:
    """A job spends nearly all its time in a few lines, so two dumps can find everyone there."""
    # Ranks that wait for their GPUs at different lines in both dumps are not in step together.
    apart = twice and len({process.main.place for process in ends}) > 1

    def loading(process: Process) -> bool:
        return process.main.has("in-dataset") and process.main.activity.generic

    def computing(process: Process) -> bool:
        main = process.main
        if main.activity.has("on-device"):
            return (main.in_step or not main.activity_frame) and not apart
        return process.running and (
            (main.in_step and main.activity.has("step-work")) or loading(process)
        )

    # Workers that inherit a lock all stop as an epoch starts, not in the middle of one.
    reading = all(loading(p) and not p.main.activity.has("inherited-hang") for p in ends)
    return all(map(computing, ends)) or (reading and mid_epoch and len(ends) > 1)


def _one_dump_decides(
    tree: ProcessTree, waiting: list[Process], ends: list[Process], workers: list[Process]
) -> bool:
    """One straggler is usual among few ranks, but not with three or more waiting for it."""
    # A wait that no frame shows may as well be work, in a loop whose name says nothing.
    outside = (p for p in waiting if p.main.activity_frame and not p.main.in_step)
    if any(outside) or any(_at_rest(process, tree) for process in ends):
        return True
    crowd = [p for p in waiting if not p.running or p.main.activity.has("on-device")]
    if not ends:
        spinning = [p.main for p in waiting if p.main.activity.has("on-device")]
        # The others spin at one line of forward, which the last rank is already past.
        overtaken = len({s.place for s in spinning}) == 1 and spinning[0].has("in-step")
        overtaken = overtaken and CROWD <= len(spinning) == len(waiting) - 1
        return overtaken or not (spinning or any(process.running for process in waiting))
    lone_busy_worker = sum(not worker.idle for worker in workers) == 1 and len(workers) > 2
    may_step = ends[0].main.in_step and ends[0].main.thread.active is None
    return lone_busy_worker or (len(crowd) >= CROWD and len(ends) == 1 and not may_step)


def _at_rest(process: Process, tree: ProcessTree) -> bool:
    if process.main.activity.at_rest:
        return True
    if process.main.activity.has("waits-for-loader"):
        return bool(tree.children(process))  # its workers are all idle, so no batch is coming
    return not process.running and not process.main.in_step
