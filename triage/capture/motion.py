"""Whether a job is known to stand still. Only then may it be killed."""

from __future__ import annotations

from triage.capture.model import Member
from triage.capture.ranks import has_other_nodes
from triage.capture.stacks import is_bystander
from triage.capture.vocabulary import means
from triage.job.frames import FrameReader, StackTrace

BUSY_PERCENT = 10
BUSY_BYTES = 256 * 2**10


def sign_of_life(members: list[Member], reader: FrameReader) -> str:
    """Why the job may still be working; empty if nothing moves."""
    for member in members:
        if sign := _sign(member, reader):
            return f"{member.name} {sign}"
    return ""


def work_elsewhere(members: list[Member], reader: FrameReader) -> str:
    """Why these processes alone cannot show that the job stands still; empty if they can."""
    for member in members:
        if means("remote-client", member.program):
            return f"{member.name}, {member.program}, runs its work where it cannot be seen"
    traces = [reader.read(m.main_threads[-1]) for m in members if m.stacks]
    waits = [each.activity.needs_peers for each in traces if not is_bystander(each)]
    if waits and all(waits) and any(map(has_other_nodes, members)):
        return "its ranks here wait for other nodes, which may be working"
    return ""


def batches_flow(members: list[Member], reader: FrameReader) -> bool:
    """Whether every rank, or the lone main process, has a worker that finished some work."""
    leaders = {member.pid for member in _leaders(members, reader)}
    return bool(leaders) and leaders <= {m.parent for m in members if _served(m, reader)}


def all_ranks_step(members: list[Member], reader: FrameReader) -> bool:
    """Whether every rank is busy in the training loop, and one of them prints from it."""
    leaders = _leaders(members, reader)
    looks = [reader.read(thread) for member in leaders for thread in member.main_threads]

    def in_the_loop(look: StackTrace) -> bool:
        """A loop need not have a telling name, but every rank is inside it."""
        computing = look.activity.name == "computing" and look.own and "in-dataset" not in look.tags
        return look.in_step or bool(
            computing and all(look.own[0][:2] in [f[:2] for f in other.own] for other in looks)
        )

    return main_thread_prints(leaders) and all(map(_busy, leaders)) and all(map(in_the_loop, looks))


def main_thread_prints(waiting: list[Member]) -> bool:
    """Whether output comes from a loop of the job, and not from a heartbeat beside it."""
    # Other programs only pass it on.
    authors = (m for m in waiting if m.python or means("shell", m.program))
    return any(member.samples[0].written != member.samples[-1].written for member in authors)


def _leaders(members: list[Member], reader: FrameReader) -> list[Member]:
    """The ranks, or the lone main process."""
    traces = {m: reader.read(m.main_threads[-1]) for m in members if m.stacks}
    return [m for m, s in traces.items() if not is_bystander(s) and "worker-loop" not in s.tags]


def _served(member: Member, reader: FrameReader) -> bool:
    """A quick worker is idle at every look, but has read its queue. A slow one has a new batch."""
    rounds = [reader.read(thread) for thread in member.main_threads]
    loops = [each.tags.get("worker-loop") for each in rounds]
    if len(rounds) < 2 or None in loops:
        return False
    if any(each.only_plumbing for each in rounds):
        return member.samples[0].io_bytes != member.samples[-1].io_bytes
    return len({loop.locals for loop in loops if loop}) > 1


def _sign(member: Member, reader: FrameReader) -> str:
    if member.transient:
        # A shell's polling loop starts a new `sleep` each time round.
        return "" if member.samples[-1].wait.kind == "sleep" else "started or ended meanwhile"
    first, last = member.samples[0], member.samples[-1]
    rounds = [reader.read(thread) for thread in member.main_threads]
    if len(rounds) > 1 and all(map(is_bystander, rounds)):
        return "handled work between the dumps" if _served(member, reader) else ""
    if len(set(map(_position, rounds))) > 1:
        return "moved between the dumps"
    if (
        rounds
        and means("waits-for-threads", rounds[0].activity.name)
        and _other_threads_moved(member, reader)
    ):
        return "has a thread that moved between the dumps"
    if last.io_bytes - first.io_bytes > BUSY_BYTES:
        return "is reading or writing"
    # NCCL and CUDA wait by spinning, so there a busy CPU proves nothing.
    if _busy(member) and not (len(rounds) > 1 and rounds[0].activity.needs_peers):
        return "is using the CPU"
    if member.python and len(rounds) < 2 and last.wakeups != first.wakeups:
        return "keeps waking up, and its stack cannot be read"
    return ""


def _busy(member: Member) -> bool:
    starved = all(sample.state == "R" for sample in member.samples)
    return starved or member.cpu_percent >= BUSY_PERCENT


def _position(stack: StackTrace) -> tuple[object, ...]:
    """Its place, and the counters of the loops that it is in."""
    frames = stack.own if stack.own and "in-step" not in stack.tags else stack.frames
    return stack.place, *(frame.locals for frame in frames if frame.locals)


def _other_threads_moved(member: Member, reader: FrameReader) -> bool:
    views = set()
    for threads in member.stacks.values():
        traces = map(reader.read, threads[1:])
        views.add(frozenset(_position(stack) for stack in traces if stack.own))
    return len(views) > 1
