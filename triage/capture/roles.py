"""What each process is to its job, going by its stacks."""

from __future__ import annotations

from triage.capture.model import Member
from triage.capture.vocabulary import means, vocabulary
from triage.job.frames import FrameReader, StackTrace


class Roles:
    def __init__(self, members: list[Member]) -> None:
        self.members = members
        self.reader = FrameReader(vocabulary())
        # Each main thread in each round.
        self.stacks = {m: list(map(self.reader.read, m.main_threads)) for m in members}
        latest = {m: stacks[-1] for m, stacks in self.stacks.items() if stacks}
        self.launchers = [m for m, stack in latest.items() if _launches(stack)]
        # Launchers, helpers and idle workers poll, and that tells nothing.
        self.bystanders = [m for m, stacks in self.stacks.items() if _stands_by(stacks)]
        self.involved = [m for m in members if m not in self.bystanders]
        # The ranks, or the lone main process.
        self.leaders = [
            m for m in self.involved if m in latest and "worker-loop" not in latest[m].tags
        ]
        self._by_pid = {member.pid: member for member in members}

    def in_foreground(self, member: Member) -> bool:
        """Whether the job waits for its work, as it does not for a monitor's or a tracker's."""
        if member in self.bystanders or any(means("monitor", w) for w in member.command[:2]):
            return False
        parent = self._by_pid.get(member.parent)
        for _ in self.members:
            if parent is None or parent in self.leaders:
                break
            parent = self._by_pid.get(parent.parent)
        if parent is None:
            return member.python or not self.leaders
        if (member.rank, member.local_rank) != (parent.rank, parent.local_rank):
            return True  # a rank that another started
        activity = self.stacks[parent][-1].activity.name
        return parent.wait.kind == "child" or means("waits-for-children", activity)


def _launches(stack: StackTrace) -> bool:
    return "launcher" in stack.tags and "rank-entry" not in stack.tags


def _stands_by(stacks: list[StackTrace]) -> bool:
    return bool(stacks) and all(
        _launches(stack) or "helper" in stack.tags or stack.only_plumbing for stack in stacks
    )
