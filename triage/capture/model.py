"""What is seen of one process."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from triage.capture.stacks.hooked import Answer, HookedProcess
from triage.read.measurements import Record
from triage.read.model import Thread


class KernelWait(NamedTuple):
    """What a thread sleeps on in the kernel."""

    kind: str = ""
    details: tuple[tuple[str, str], ...] = ()

    @classmethod
    def of(cls, kind: str, **details: str) -> KernelWait:
        return cls(kind, tuple(details.items()))

    @property
    def record(self) -> Record:
        return {"kind": "kernel-wait", "value": self.kind, **dict(self.details)}


class Sample(NamedTuple):
    time: float
    state: str  # of the main thread: R, S, D, T or Z
    cpu_seconds: float
    io_bytes: int
    written: dict[int, int]  # bytes, by thread; empty where /proc forbids it
    wakeups: int  # of the main thread
    wait: KernelWait


class Variables(NamedTuple):
    """What one thread's variables said at one moment."""

    thread: int | None
    # Those that step through work, by function and name: an integer, or a hash of anything else.
    counters: dict[tuple[str, str], int | str]
    state: int | None  # a hash of all those in the user's code, from the hook
    unseen: bool  # it is in a loop whose variables could not be read
    polling: bool  # its innermost loop polls or retries
    timed: bool  # that loop runs for a set time instead
    daemon: bool
    monitor: bool  # it is named like a heartbeat


@dataclass(eq=False)
class Member:
    """A process of the job."""

    pid: int
    parent: int
    started: float
    command: list[str]
    python: bool
    environment: dict[str, str]
    hook: HookedProcess | None = None
    loaded: float = 0  # a source file that changed after this is not the one that it runs
    rank: int | None = None
    local_rank: int | None = None
    samples: list[Sample] = field(default_factory=list)  # one before each round
    # From the end of each round to the start of the next, when nothing of ours disturbed it.
    intervals: list[tuple[Sample, Sample]] = field(default_factory=list)
    stacks: dict[int, list[Thread]] = field(default_factory=dict)  # by round; main thread first
    variables: list[list[Variables]] = field(default_factory=list)  # in time; main thread first
    answers: list[Answer] = field(default_factory=list)
    asked: bool = False  # through the hook, so with no answer it has run no Python since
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
    def wait(self) -> KernelWait:
        """The wait that it was in at every look, and never woke from."""
        last = self.samples[-1].wait
        steady = len({sample.wait for sample in self.samples}) == 1 and len(self.samples) > 1
        return last if steady and (last.kind == "sleep" or not self.woke) else KernelWait()

    @property
    def woke(self) -> bool:
        return any(start.wakeups != end.wakeups for start, end in self.intervals)

    @property
    def writers(self) -> set[int]:
        """The threads that wrote anything. The main one has the id of the process."""
        pairs = ((start.written, end.written) for start, end in self.intervals)
        return {
            id for start, end in pairs for id, count in end.items() if count != start.get(id, 0)
        }

    @property
    def io_bytes(self) -> int:
        return sum(end.io_bytes - start.io_bytes for start, end in self.intervals)

    @property
    def cpu_percent(self) -> int:
        used = sum(end.cpu_seconds - start.cpu_seconds for start, end in self.intervals)
        return round(
            100 * used / (sum(end.time - start.time for start, end in self.intervals) or 1)
        )

    def path_to(self, path: str) -> str:
        """Where we find what it calls `path`, which may be inside a container."""
        view = f"/proc/{self.pid}/{'root' if os.path.isabs(path) else 'cwd'}/"
        if os.path.exists(view):
            return view + path
        return os.path.join((self.hook and self.hook.header["cwd"]) or view, path)
