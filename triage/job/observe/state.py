"""The record that every source gives for a rank, and the merging of records."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, get_args

from triage.job.frames import StackTrace
from triage.job.grouping import grouped
from triage.job.log import Log
from triage.job.processes import Process
from triage.knowledge.vocabulary import OperationKind
from triage.read.model import Line

SMALL = 64  # elements: flags, counts and metrics, never a bucket of gradients

# Sources number operations in their own ways, so a group is known by its source and its name.
Source = Literal["recorder", "mismatch", "watchdog", "ras"]
Group = tuple[Source, str]


class Wait(NamedTuple):
    """An operation that a rank has entered and not finished."""

    group: Group
    sequence: int | None
    name: str  # in capitals without underscores; empty where the source does not say
    size: int | None
    line: Line
    kinds: frozenset[OperationKind] = frozenset()
    dtype: str = ""
    peer: int | None = None  # the other end of a send or a receive, as a global rank
    caller: StackTrace | None = None

    @property
    def request(self) -> tuple[object, ...]:
        """Equal for ranks that ask for the same thing."""
        return (
            (self.name,) if "uneven-operation" in self.kinds else (self.name, self.size, self.dtype)
        )

    @property
    def barrier(self) -> bool:
        return "barrier-operation" in self.kinds

    @property
    def pairwise(self) -> bool:
        return not self.kinds.isdisjoint(("pairwise-operation", "batched-operation"))

    @property
    def in_step(self) -> bool:
        """Whether it belongs to a training step, by its caller or else by its size."""
        if self.caller:
            return self.caller.in_step
        return "reduction-operation" in self.kinds and (self.size is None or self.size > SMALL)


class Failure(NamedTuple):
    """A rank's own end, as opposed to a complaint about its peers."""

    rank: int | None
    line: Line
    kind: Literal["exception", "signal", "error"]
    name: str = ""  # of the exception or the signal


class RankState(NamedTuple):
    """What is known of one rank. A field keeps its default where no source speaks of it."""

    rank: int  # global; negative for a process whose rank is not known
    line: Line
    process: Process | None = None
    enqueued: Mapping[Group, int | None] = {}  # None where sends and receives share the count
    waits: tuple[Wait, ...] = ()  # its oldest unfinished operation in each group
    place: tuple[object, ...] | None = None  # where its stack waits for other ranks, if it does
    complained: bool = False  # of a timeout or a lost connection
    awaited: bool = False  # a message or its launcher says that it is waited for
    gone: bool = False
    failure: Failure | None = None
    pid: int | None = None
    host: str = ""

    @property
    def waiting(self) -> bool:
        return not self.failure and bool(self.waits or self.place or self.complained)

    @property
    def stack(self) -> StackTrace | None:
        """Its main thread, or else the stack that enqueued its unfinished operation."""
        callers = (wait.caller for wait in self.waits if wait.caller)
        return self.process.main if self.process else next(callers, None)

    @property
    def in_step(self) -> bool:
        return self.process.main.in_step if self.process else any(w.in_step for w in self.waits[:1])


class Observation(NamedTuple):
    """All that one source says."""

    states: Sequence[RankState] = ()
    members: Mapping[Group, tuple[int, ...]] = {}
    stuck: bool = False  # by itself it shows a job that has stopped
    progress: tuple[Line, ...] = ()  # it shows that the ranks got on between two looks
    activity: bool = False  # some process got on, though the job as a whole may not have
    most_absent: int = 0  # so many ranks may be named merely for being missing from it


def merge(observations: Iterable[Observation]) -> dict[int, RankState]:
    """One record for each rank, holding what all sources say of it, in the order of ranks."""
    states = (state for observation in observations for state in observation.states)
    by_rank = grouped(states, lambda state: state.rank)
    return {rank: _merged(by_rank[rank]) for rank in sorted(by_rank)}


def operation_name(printed: str) -> str:
    return printed.upper().replace("_", "").removesuffix("BASE")


def operation_kinds(log: Log, name: str, size: int | None) -> frozenset[OperationKind]:
    text = f"{name} {'' if size is None else size}".strip()
    return frozenset(kind for kind in get_args(OperationKind) if log.means(kind, text))


def _merged(states: list[RankState]) -> RankState:
    order = get_args(Source)
    waits = (wait for state in states for wait in state.waits)
    return RankState(
        states[0].rank,
        states[0].line,
        next((state.process for state in states if state.process), None),
        {group: count for state in states for group, count in state.enqueued.items()},
        tuple(sorted(waits, key=lambda wait: order.index(wait.group[0]))),
        next((state.place for state in states if state.place), None),
        any(state.complained for state in states),
        any(state.awaited for state in states),
        any(state.gone for state in states),
        next((state.failure for state in states if state.failure), None),
        next((state.pid for state in states if state.pid), None),
        next((state.host for state in states if state.host), ""),
    )
