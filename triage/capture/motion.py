"""Whether a job that shows no progress is known to stand still. Only then may it be killed."""

from __future__ import annotations

import hashlib
import os

from triage.capture.model import Member
from triage.capture.progress import Files, event_loop_turns, is_busy, served
from triage.capture.roles import Roles
from triage.capture.system.environment import number
from triage.capture.system.ranks import has_other_nodes
from triage.capture.vocabulary import means
from triage.job.frames import StackTrace

BUSY_BYTES = 256 * 2**10


def sign_of_life(roles: Roles, chatter: bool) -> str:
    """Why the job may still be working; empty if nothing moves.

    With `chatter`, the user has said which lines count, so a side thread that prints does not.
    """
    for member in roles.members:
        if sign := _sign(member, roles, chatter):
            return f"{member.name} {sign}"
    return ""


def work_on_gpus(roles: Roles, has_gpus: bool) -> str:
    """Why equal stacks prove nothing here, where no count of collectives is known."""
    stacks = [roles.stacks[member][-1] for member in roles.leaders]
    alike = len({stack.place for stack in stacks}) == 1
    likely = has_gpus or len(stacks) == 1 or any(map(is_busy, roles.leaders))
    doing = stacks[0].activity if alike else None
    if doing and likely and doing.needs_peers and doing.has("on-device", "step-work"):
        return "it waits for the GPU, which may be working"
    return ""


def work_elsewhere(roles: Roles) -> str:
    """Why these processes alone cannot show that the job stands still; empty if they can."""
    for member in roles.members:
        if means("remote-client", member.program):
            return f"{member.name}, {member.program}, runs its work where it cannot be seen"
    # A launcher may have started one watcher for each rank.
    one_of_several = (
        number(os.environ, "WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS") or 0
    ) > len(roles.leaders)
    waits = [roles.stacks[member][-1].activity.needs_peers for member in roles.leaders]
    if waits and all(waits) and (one_of_several or any(map(has_other_nodes, roles.members))):
        return "its ranks here wait for other nodes, which may be working"
    return ""


def fingerprint(roles: Roles, files: Files, chatter: bool) -> str:
    """A hash of where the job stands in the last round, which a later capture can compare."""
    parts: list[object] = [
        (path, file.size)
        for path, file in sorted(files.items())
        if file.holders
        and not (file.tail and (chatter or means("tells-of-wait", file.tail[-200:])))
    ]
    for member in roles.members:
        stacks = roles.stacks[member]
        if stacks and member in roles.involved:
            parts += [member.pid, [(frame.line, sorted(frame.locals)) for frame in stacks[-1].own]]
            parts += [threads[0].state for threads in member.variables[-1:]]
            parts += [sorted(answer["tasks"]) for answer in member.answers[-1:]]
            if means("waits-for-threads", stacks[-1].activity.name):
                parts += _side_threads(member, chatter)[-1:]
        elif stacks:
            parts += [sorted(loop.locals) for loop in [stacks[-1].tags.get("worker-loop")] if loop]
        elif roles.in_foreground(member):
            parts += [member.pid, member.samples[-1].wakeups * (not member.hook)]
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()


def _sign(member: Member, roles: Roles, chatter: bool) -> str:
    if member.transient:
        # A shell beside the job starts a new `sleep` each time round its polling loop.
        polls = member.program == "sleep" and not roles.in_foreground(member)
        return "" if polls else "started or ended meanwhile"
    rounds = roles.stacks[member]
    if len(rounds) > 1 and member in roles.bystanders:
        return "handled work between the dumps" if served(member, roles) else ""
    states = {threads[0].state for threads in member.variables} - {None}
    if len(set(map(_position, rounds))) > 1 or len(states) > 1:
        return "moved between the dumps"
    activity = rounds[0].activity.name if rounds else ""
    if means("waits-for-threads", activity) and _side_threads_moved(member, roles, chatter):
        return "has a thread that moved between the dumps"
    if member.io_bytes > BUSY_BYTES:
        return "is reading or writing"
    # NCCL and CUDA wait by spinning, so there a busy CPU proves nothing.
    if is_busy(member) and not (len(rounds) > 1 and rounds[0].activity.needs_peers):
        return "is using the CPU"
    if event_loop_turns(member, roles):
        return "has an event loop that keeps turning"
    return _why_it_may_wake(member, roles, activity) if member.woke else ""


def _why_it_may_wake(member: Member, roles: Roles, activity: str) -> str:
    """A wait with a timeout wakes too, so this counts only where work could pass unseen."""
    if len(member.stacks) < 2 and (member.python or roles.in_foreground(member)):
        return "keeps waking up, and its stack cannot be read"
    if means("takes-in-data", activity):
        return "keeps waking up, and may be getting data"
    if any(threads[0].timed for threads in member.variables):
        return "keeps waking up, in a loop that runs for a set time"
    if not member.asked and all(threads[0].unseen for threads in member.variables):
        return "keeps waking up, in a loop whose variables cannot be read"
    return ""


def _position(stack: StackTrace) -> tuple[object, ...]:
    """Its place, and the counters of the loops that it is in."""
    frames = stack.own if stack.own and "in-step" not in stack.tags else stack.frames
    return stack.place, *(frozenset(frame.locals) for frame in frames if frame.locals)


def _side_threads_moved(member: Member, roles: Roles, chatter: bool) -> bool:
    ignored = _monitors(member, chatter)
    views = set()
    for threads in member.stacks.values():
        stacks = (roles.reader.read(thread) for thread in threads[1:] if thread.id not in ignored)
        views.add(frozenset(_position(stack) for stack in stacks if stack.own))
    return len(views) > 1 or len(set(_side_threads(member, chatter)) - {()}) > 1


def _side_threads(member: Member, chatter: bool) -> list[tuple[int, ...]]:
    """The states of the threads that may be doing its work, at each look."""
    ignored = _monitors(member, chatter)
    return [
        tuple(
            sorted(each.state for each in threads[1:] if each.state and each.thread not in ignored)
        )
        for threads in member.variables
    ]


def _monitors(member: Member, chatter: bool) -> set[int]:
    """The threads that are named like a heartbeat, or with `chatter`, that print."""
    threads = [thread for threads in member.variables for thread in threads[1:]]
    ids = {thread.thread for thread in threads if thread.monitor}
    if chatter:
        written = member.samples[-1].written
        ids |= {t.thread for t in threads if (written.get(t.thread or 0) if written else t.daemon)}
    return {id for id in ids if id}
