"""How many ranks a job has, and which of them wrote a line or owns a process id."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from triage.job.facts import Finding, stated
from triage.job.log import Log, Mark
from triage.knowledge.facts import Fact
from triage.read.model import Inputs, Line, MeasurementKind, Origin, RasReport

LARGEST_WORLD = 1 << 20  # a claim beyond this is a typo or an attack

Node = tuple[str | None, int | None]


class RankMap:
    def __init__(self, log: Log, inputs: Inputs) -> None:
        self._tags = {
            mark.line: rank
            for mark in log.marks("rank-tag")
            if (rank := mark.number("rank")) is not None
        }
        # torchrun prints each rank on one line and its exit code on the next.
        listed = {mark.position: mark.number("rank") for mark in log.marks("exit-rank")}
        self.failure_table = [(listed.get(m.position - 1), m) for m in log.marks("exit-code")]
        self._offsets: dict[Node, set[int]] = {}
        origins = {line.origin for line in log.lines}
        origins.update(item.origin for item in inputs.dumps)
        for origin in origins:
            self._learn(origin, origin.rank, origin.local_rank)
        for mark in log.marks("exit-rank"):
            self._learn(mark.line.origin, mark.number("rank"), mark.number("local_rank"))
        # torchrun makes a log folder on each node, and srun labels each node's launcher.
        folders = {
            doc.name.partition("attempt_")[0] for doc in log.documents if "attempt_" in doc.name
        }
        launchers = {origin.task for origin in origins if origin.local_rank is not None}
        if len(folders) > 1:
            self._offsets.clear()
        self.many_nodes = (
            bool(log.marks("multi-node"))
            or max(_measured(inputs, "node-count"), default=0) > 1
            or _started_together(log.marks("node-start"))
            or len(folders) > 1
            or len(launchers - {None}) > 1
            or len({origin.host for origin in origins} - {None}) > 1
            or any(offsets != {0} for offsets in self._offsets.values())
        )
        # An srun task is a rank unless a launcher under it started several.
        written = {(o.task, o.rank) for o in origins if o.rank is not None}
        tagged = {(line.origin.task, rank) for line, rank in self._tags.items()}
        self._tasks_are_ranks = (
            not log.marks("torchrun")
            and {origin.task for origin in origins} - {None} != {0}
            and all(task in (None, rank) for task, rank in written)
            and len({task for task, _ in tagged}) == len(tagged)
        )
        self.by_pid = _ras_pids(inputs.ras_reports) | self._pids(log)

        sizes = [mark.number("value") or 0 for mark in log.marks("world-size")]
        sizes += [len(ranks) for trace in inputs.traces for ranks in trace.members.values()]
        sizes += _measured(inputs, "world-size") + [ras.world_size for ras in inputs.ras_reports]
        self._size_lines = tuple(mark.line for mark in log.marks("world-size")[:1])
        seen = {self.rank_at(origin) for origin in origins}
        seen.update(self.by_pid.values(), (trace.rank for trace in inputs.traces))
        seen.update(rank for line, rank in self._tags.items() if not line.prose)
        self.seen = {rank for rank in seen if rank is not None and 0 <= rank < LARGEST_WORLD}
        self.stated_size = max((size for size in sizes if size <= LARGEST_WORLD), default=0)
        if not self.stated_size and not self.many_nodes and log.marks("exit"):
            ended = log.marks("exit") + log.marks("exit-code") + log.marks("told-to-stop")
            pids = {mark.number("pid") for mark in ended} - {None}
            self.stated_size = len(pids) if log.marks("torchrun") and len(pids) > 1 else 0
        self.size = max(self.stated_size, max(self.seen, default=-1) + 1)

    def findings(self) -> Iterator[Finding]:
        if self.size:
            yield Finding(Fact.WORLD_SIZE, True, self._size_lines, str(self.size))
        yield Finding(Fact.DISTRIBUTED, self.size > 1 or None, self._size_lines)
        yield stated(Fact.MULTI_NODE, self.many_nodes or None)

    def rank_at(self, origin: Origin) -> int | None:
        if origin.rank is not None:
            return origin.rank
        if origin.local_rank is not None:
            return self.from_local(origin.local_rank, origin)
        return origin.task if self._tasks_are_ranks else None

    def rank_of(self, line: Line) -> int | None:
        """By prefix where there is one: a `[Rank 1]` in the text may count within a group."""
        rank = self.rank_at(line.origin)
        return self._tags.get(line) if rank is None else rank

    def from_local(self, local_rank: int, origin: Origin) -> int | None:
        offsets = self._offsets.get((origin.host, origin.task), set())
        if len(offsets) == 1:
            return local_rank + min(offsets)
        return None if self.many_nodes else local_rank

    def named_by(self, mark: Mark) -> int | None:
        """The rank that a line is about, rather than the one that wrote it."""
        if (rank := mark.number("rank")) is not None:
            return rank
        if (local_rank := mark.number("local_rank")) is not None:
            return self.from_local(local_rank, mark.line.origin)
        return None

    def _learn(self, origin: Origin, rank: int | None, local_rank: int | None) -> None:
        if rank is not None and local_rank is not None:
            self._offsets.setdefault((origin.host, origin.task), set()).add(rank - local_rank)

    def _pids(self, log: Log) -> dict[int, int]:
        pairs = [(mark.number("pid"), self.named_by(mark)) for mark in log.marks("exit")]
        pairs += [(code.number("pid"), rank) for rank, code in self.failure_table]
        pairs += [(mark.number("pid"), self.rank_of(mark.line)) for mark in log.marks("own-pid")]
        return {pid: rank for pid, rank in pairs if pid is not None and rank is not None}


def _measured(inputs: Inputs, kind: MeasurementKind) -> list[int]:
    values = (each.value for each in inputs.measurements if each.kind == kind)
    return [
        int(value) for value in values if value.isascii() and value.isdigit() and len(value) < 9
    ]


def _ras_pids(reports: list[RasReport]) -> dict[int, int]:
    """Global ranks by process id: from a communicator of all ranks, or their order on one node."""
    pairs: set[tuple[int, int]] = set()
    for report in reports[-1:]:
        for communicator in report.communicators:
            if communicator.size == report.world_size:
                pairs |= {(m.pid, m.rank) for m in communicator.members if m.pid}
        known = {(m.pid, m.host) for c in report.communicators for m in c.members if m.pid}
        if not pairs and len(known) == report.world_size and len({host for _, host in known}) == 1:
            pairs = {(pid, rank) for rank, (pid, _) in enumerate(sorted(known))}
    by_pid = dict(pairs)
    return by_pid if len(by_pid) == len(pairs) else {}  # nodes can reuse each other's ids


def _started_together(starts: list[Mark]) -> bool:
    """Whether several nodes print their first line at once, and not one node in several runs."""
    return any(second.position - first.position == 1 for first, second in pairwise(starts))
