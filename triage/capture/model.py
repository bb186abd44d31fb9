"""What is seen of one process."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from triage.read.measurements import Record
from triage.read.model import Thread


class Wait(NamedTuple):
    """What a main thread sleeps on in the kernel."""

    kind: str = ""
    details: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, kind: str, **details: str) -> Wait:
        return cls(kind, tuple(details.items()))

    @property
    def record(self) -> Record:
        return {"kind": "kernel-wait", "value": self.kind, **dict(self.details)}


class Sample(NamedTuple):
    time: float
    state: str  # of the main thread: R, S, D, T or Z
    cpu_seconds: float
    io_bytes: int
    written: int  # bytes, by the main thread alone
    wakeups: int
    wait: Wait


@dataclass(eq=False)
class Member:
    """A process of the job."""

    pid: int
    parent: int
    started: float
    command: list[str]
    python: bool
    environment: dict[str, str]
    rank: int | None = None
    local_rank: int | None = None
    samples: list[Sample] = field(default_factory=list)
    stacks: dict[int, list[Thread]] = field(default_factory=dict)  # by round; main thread first
    native_from: int | None = None  # the process whose native frames it shows
    problem: str = ""  # why a round has no stack
    transient: bool = False  # it started or ended during the capture

    @property
    def name(self) -> str:
        return f"process {self.pid}" + ("" if self.rank is None else f" (rank {self.rank})")

    @property
    def program(self) -> str:
        return os.path.basename(self.command[0])

    @property
    def main_threads(self) -> list[Thread]:
        return [threads[0] for threads in self.stacks.values()]

    @property
    def state(self) -> str:
        """D is only worth telling when it lasts: healthy reads pass through it."""
        states = [sample.state for sample in self.samples]
        return "S" if states[-1] == "D" and len(set(states)) > 1 else states[-1]

    @property
    def wait(self) -> Wait:
        """The wait that it was in at every look, and never woke from."""
        first, last = self.samples[0], self.samples[-1]
        steady = len({sample.wait for sample in self.samples}) == 1 and len(self.samples) > 1
        woke = first.wakeups != last.wakeups and last.wait.kind != "sleep"
        return last.wait if steady and not woke else Wait()

    @property
    def cpu_percent(self) -> int:
        first, last = self.samples[0], self.samples[-1]
        return round(100 * (last.cpu_seconds - first.cpu_seconds) / (last.time - first.time or 1))
