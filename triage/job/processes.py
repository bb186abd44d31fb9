"""Turn dumps into processes: launchers, ranks, their workers and helpers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from triage.job.frames import FrameReader
from triage.job.log import Log
from triage.job.roster import Roster
from triage.read.model import Dump, Inputs, Line, ProcessRow, Thread


class Process:
    """One process, with every dump of it. `main` and `threads` are from the latest."""

    def __init__(self, dumps: list[Dump], reader: FrameReader) -> None:
        self.dumps = dumps
        self.dump = dumps[-1]
        self.rounds = [reader.read(_main_thread(dump, reader)) for dump in dumps]
        self.main = self.rounds[-1]
        others = self.dump.threads[1:] + [t for dump in self.dump.earlier for t in dump.threads]
        self.threads = [self.main, *map(reader.read, others)]
        self.role = "main"  # or launcher, rank, worker, child, helper
        self.rank: int | None = None
        self.inferred = False
        self.parent: Process | None = None
        self.children: list[Process] = []
        self.row: ProcessRow | None = None
        self.raised: Line | None = None  # an exception of its own, not a peer's or Ctrl-C

    @property
    def host(self) -> str | None:
        return self.dump.origin.host

    @property
    def waits_for_peers(self) -> bool:
        return self.role == "rank" and not self.raised and self.main.activity.needs_peers

    @property
    def idle(self) -> bool:
        """A worker with nothing to do."""
        return self.role == "worker" and self.main.only_plumbing

    @property
    def running(self) -> bool:
        return any(standing.thread.active for standing in self.rounds) or self.moved

    @property
    def moved(self) -> bool:
        return len({standing.place for standing in self.rounds}) > 1

    @property
    def line(self) -> Line:
        return self.main.shown.at if self.main.shown else self.dump.at

    def descendants(self) -> Iterator[Process]:
        """Its workers and other children, but not other ranks."""
        for child in self.children:
            if child.role in ("worker", "child"):
                yield child
                yield from child.descendants()


def _main_thread(dump: Dump, reader: FrameReader) -> Thread:
    """Ctrl-C reaches a rank in a collective only once that has failed, inside the handler."""
    thread = dump.threads[0]
    waited = dump.earlier[-1].threads[0] if dump.earlier else None
    if waited is None or not reader.read(waited).activity.needs_peers:
        return thread
    handler = waited.frames[-1][:2]
    depth = next((n for n, frame in enumerate(thread.frames) if frame[:2] == handler), None)
    if depth is None or reader.read(Thread(thread.frames[: depth + 1])).own:
        return thread
    return Thread(waited.frames + thread.frames[depth + 1 :])


def find_processes(
    inputs: Inputs, log: Log, roster: Roster, reader: FrameReader, distributed: bool
) -> list[Process]:
    dumps = [dump for dump in inputs.dumps if dump.threads and dump.threads[0].frames]
    dumps = [dump for dump in dumps if log.is_current(dump)]
    processes = [Process(group, reader) for group in _by_process(dumps, roster, reader)]
    _link(processes, inputs.processes)
    for process in processes:
        process.role = _role(process, log)
        process.rank = _stated_rank(process, log, roster)
    mains = [process for process in processes if process.role == "main"]
    if (
        distributed
        or any(process.role == "launcher" for process in processes)
        or any(process.rank is not None for process in mains)
        or any(p.main.activity.needs_peers and p.main.activity.name != "backward" for p in mains)
        or (len(mains) > 1 and any(process.main.activity.name == "backward" for process in mains))
    ):
        _promote_ranks(processes)
    for process in processes:
        if process.role == "main" and (process.parent or "forked" in process.main.tags):
            process.role = "child"
    _infer_ranks([process for process in processes if process.role == "rank"], roster)
    _adopt_workers(processes)
    return processes


def _by_process(dumps: list[Dump], roster: Roster, reader: FrameReader) -> list[list[Dump]]:
    groups: dict[object, list[Dump]] = defaultdict(list)
    # One process id under two ranks is two processes on different nodes.
    named: dict[object, set[int | None]] = defaultdict(set)
    for dump in dumps:
        named[dump.origin.host, dump.pid].update({dump.origin.rank} - {None})
    for number, dump in enumerate(dumps):
        rank = roster.rank_at(dump.origin)
        if dump.pid is not None:
            key = (dump.origin.host, dump.pid)
            groups[(*key, rank) if len(named[key]) > 1 else key].append(dump)
        elif dump.format == "faulthandler" and dump.threads[0].id and rank is not None:
            forked = "forked" in reader.read(dump.threads[0]).tags
            groups[number if forked else (rank, dump.threads[0].id, "thread")].append(dump)
        else:
            groups[number].append(dump)
    return list(groups.values())


def _link(processes: list[Process], rows: list[ProcessRow]) -> None:
    by_pid = {(p.host, p.dump.pid): p for p in processes if p.dump.pid is not None}
    listed = {(row.origin.host, row.pid): row for row in rows}
    for process in processes:
        process.row = listed.get((process.host, process.dump.pid or 0))
        stated = max(dump.parent_pid or 0 for dump in process.dumps)
        parent_pid = stated or (process.row and process.row.parent_pid)
        parent = by_pid.get((process.host, parent_pid or -1))
        ancestor = parent
        while ancestor is not None and ancestor is not process:  # pasted ids can form a loop
            ancestor = ancestor.parent
        if parent is not None and ancestor is None:
            process.parent = parent
            parent.children.append(process)


def _role(process: Process, log: Log) -> str:
    tags, dump = process.main.tags, process.dump
    if "helper" in tags or log.means("helper-command", dump.command):
        return "helper"
    if "worker-loop" in tags:
        return "worker"
    if "launcher" in tags and "rank-entry" not in tags:
        return "launcher"
    if dump.format == "traceback" and (
        "thread-entry" in tags or log.means("side-traceback", dump.heading)
    ):
        return "helper"
    return "main"


def _stated_rank(process: Process, log: Log, roster: Roster) -> int | None:
    dump = process.dump
    for origin in (other.origin for other in process.dumps):
        if (rank := roster.rank_at(origin)) is not None:
            return rank
    if dump.pid in roster.by_pid:
        return roster.by_pid[dump.pid]
    for text in (dump.heading, dump.command):
        fields = log.fields("process-rank", text) or {}
        if "local_rank" in fields:
            return roster.from_local(int(fields["local_rank"]), dump.origin)
    for frame in reversed(process.main.own):
        for name, value in frame.locals:
            if variable := log.fields("rank-variable", f"{name}: {value}"):
                return int(variable["rank"])
    return None


def _promote_ranks(processes: list[Process]) -> None:
    mains = [process for process in processes if process.role == "main"]
    started_by_hand = any(
        p.main.activity.needs_peers and "process-entry" in p.main.tags for p in mains
    )
    for process in mains:
        main, parent = process.main, process.parent
        if main.activity.needs_peers:
            process.role = "rank"
        elif (
            started_by_hand
            and main.activity.name == "child-wait"
            and "process-entry" not in main.tags
        ):
            process.role = "launcher"
        elif "forked" in main.tags and not started_by_hand:
            process.role = "child"
        elif parent is None or parent.role == "launcher" or _same_program(process, parent):
            process.role = "rank"
        else:
            process.role = "child"


def _same_program(process: Process, parent: Process) -> bool:
    """Lightning's rank 0 starts the other ranks by running its own script again."""
    outermost = [p.main.own[-1].file.rpartition("/")[2] for p in (process, parent) if p.main.own]
    return len(outermost) == 2 and outermost[0] == outermost[1]


def _infer_ranks(ranks: list[Process], roster: Roster) -> None:
    """A launcher starts its ranks in order, so process ids give their order on one node."""
    dumped = [process for process in ranks if process.dump.pid is not None]
    parents = {p.parent for p in dumped if p.parent and p.parent.role == "launcher"}
    if roster.many_nodes or len(parents) > 1 or len(dumped) < 2:
        return
    dumped.sort(key=lambda process: process.dump.pid or 0)
    if roster.size > len(dumped) or (roster.stated_size and roster.stated_size != len(dumped)):
        return
    if all(process.rank in (None, order) for order, process in enumerate(dumped)):
        for order, process in enumerate(dumped):
            process.inferred = process.rank is None
            process.rank = order


def _adopt_workers(processes: list[Process]) -> None:
    """Give a worker whose dump names no parent to the rank that it must belong to."""
    owners = [process for process in processes if process.role in ("rank", "main")]
    by_rank = {owner.rank: owner for owner in owners if owner.rank is not None}
    for process in processes:
        if process.role in ("worker", "child") and process.parent is None:
            parent = by_rank.get(process.rank) if process.rank is not None else None
            process.parent = parent or (owners[0] if len(owners) == 1 else None)
            if process.parent:
                process.parent.children.append(process)
