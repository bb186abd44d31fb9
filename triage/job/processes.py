"""A job's processes, each with its dumps, and the tree that they form."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from triage.job.frames import StackTrace
from triage.job.grouping import grouped
from triage.read.model import Dump, Line, Measurement, ProcessRow

Role = Literal["launcher", "rank", "main", "worker", "child", "helper"]


@dataclass(frozen=True, eq=False)
class Process:
    key: int  # its place among the job's processes
    dumps: tuple[Dump, ...]
    rounds: tuple[StackTrace, ...]  # its main thread in each dump
    others: tuple[StackTrace, ...]  # the other threads of the latest
    row: ProcessRow | None = None
    parent_key: int | None = None
    role: Role = "main"
    rank: int | None = None
    inferred: bool = False  # its rank comes from the order of process ids
    raised: Line | None = None  # an exception of its own, not a peer's or Ctrl-C

    @property
    def dump(self) -> Dump:
        return self.dumps[-1]

    @property
    def main(self) -> StackTrace:
        return self.rounds[-1]

    @property
    def threads(self) -> tuple[StackTrace, ...]:
        return self.main, *self.others

    @property
    def host(self) -> str | None:
        return self.dump.origin.host

    @property
    def line(self) -> Line:
        return self.main.shown.at if self.main.shown else self.dump.at

    @property
    def waits_for_peers(self) -> bool:
        able = not (self.raised or self.stopped)
        return self.role == "rank" and able and self.main.activity.needs_peers

    @property
    def stopped(self) -> bool:
        """By a signal or a debugger, wherever it stood."""
        return self.row is not None and self.row.state.upper().startswith("T")

    @property
    def idle(self) -> bool:
        """A worker with nothing to do."""
        return self.role == "worker" and self.main.only_plumbing

    @property
    def running(self) -> bool:
        return not self.stopped and (any(s.thread.active for s in self.rounds) or self.moved)

    @property
    def moved(self) -> bool:
        return len({stack.place for stack in self.rounds}) > 1

    @property
    def worked(self) -> bool:
        """Whether it ran and any frame changed between the dumps, a library's included."""
        stacks = {tuple(frame[:3] for frame in stack.frames) for stack in self.rounds}
        return self.moved or (self.running and len(stacks) > 1)

    @property
    def counted(self) -> bool:
        """Whether a loop counter changed between the dumps."""
        return len({stack.counters for stack in self.rounds} - {()}) > 1


class ProcessTree:
    def __init__(self, processes: list[Process], rows: list[ProcessRow]) -> None:
        self.processes = processes
        self.live = [p for p in processes if p.role not in ("launcher", "helper")]
        self.ranks = _latest_ranks(self.with_role("rank"))
        self.orphans = [p for p in self.with_role("worker", "child") if p.parent_key is None]
        self._children = grouped(processes, lambda process: process.parent_key)
        self._rows = grouped(rows, lambda row: (row.origin.host, row.parent_pid))

    def with_role(self, *roles: Role) -> list[Process]:
        return [process for process in self.processes if process.role in roles]

    def parent(self, process: Process) -> Process | None:
        return None if process.parent_key is None else self.processes[process.parent_key]

    def children(self, process: Process) -> list[Process]:
        """Its workers and other children, but not other ranks."""
        return [c for c in self._children.get(process.key, ()) if c.role in ("worker", "child")]

    def descendants(self, process: Process) -> list[Process]:
        found = self.children(process)
        for child in found:
            found += self.children(child)
        return found

    def kernel_waits_below(self, process: Process) -> Iterator[Measurement]:
        """What its descendants sleep on, Python or not."""
        pids = [process.dump.pid] if process.dump.pid else []
        for pid in pids:
            for row in self._rows.get((process.host, pid), ()):
                if row.pid not in pids:
                    pids.append(row.pid)
                    yield from filter(None, [row.wait])


def _latest_ranks(ranks: list[Process]) -> list[Process]:
    """One view of each rank: a live dump says more than the traceback that it died with."""
    named = {p.rank: p for p in sorted(ranks, key=lambda p: bool(p.raised or p.dump.pid))}
    unnamed = [process for process in ranks if process.rank is None]
    if any(process.dump.pid for process in ranks):
        unnamed = [process for process in unnamed if process.dump.pid]
    elif len(named) > 1:
        unnamed = []
    return [process for rank, process in named.items() if rank is not None] + unnamed
