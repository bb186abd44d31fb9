"""Turn dumps into processes, and tell launchers, ranks, workers and helpers apart."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from triage.job.frames import FrameReader, StackTrace, bare_name, file_name
from triage.job.log import Log
from triage.job.processes import Process, Role
from triage.job.rank_map import RankMap
from triage.read.model import Dump, Inputs, ProcessRow, Thread


def find_processes(
    inputs: Inputs, log: Log, ranks: RankMap, reader: FrameReader, distributed: bool
) -> list[Process]:
    """The processes of the last run, each at the index of its `key`."""
    rows = {(row.origin.host, row.pid): row for row in inputs.processes}
    # A stopped process cannot be dumped, and its state says all that a stack would.
    stopped = {key for key, row in rows.items() if row.state.startswith("T")}
    dumps, unread = [], []
    for dump in log.in_order(inputs.dumps):
        if dump.threads and dump.threads[0].frames:
            dumps.append(dump)
        elif (dump.origin.host, dump.pid) in stopped:
            dumps.append(replace(dump, threads=[Thread([], active=False)]))
        else:
            unread.append(dump)
    processes = [
        _process(key, group, rows.get((group[-1].origin.host, group[-1].pid or 0)), reader)
        for key, group in enumerate(_by_process(dumps, ranks, reader))
    ]
    parents = _parent_keys(processes)
    processes = [
        replace(p, parent_key=parents.get(p.key), role=_role(p, log), rank=_rank(p, log, ranks))
        for p in processes
    ]
    processes = _with_ranks_inferred(_with_roles_of_mains(processes, distributed), ranks, unread)
    return _with_gpu_waits(_with_workers_adopted(processes), reader)


def _by_process(dumps: list[Dump], ranks: RankMap, reader: FrameReader) -> list[list[Dump]]:
    groups: dict[object, list[Dump]] = defaultdict(list)
    # One process id under two ranks is two processes on different nodes.
    named: dict[object, set[int | None]] = defaultdict(set)
    for dump in dumps:
        named[dump.origin.host, dump.pid].update({dump.origin.rank} - {None})
    for number, dump in enumerate(dumps):
        rank = ranks.rank_at(dump.origin)
        if dump.pid is not None:
            key = (dump.origin.host, dump.pid)
            groups[(*key, rank) if len(named[key]) > 1 else key].append(dump)
        elif dump.format == "faulthandler" and dump.threads[0].id and rank is not None:
            forked = reader.read(dump.threads[0]).has("forked")
            groups[number if forked else (rank, dump.threads[0].id, "thread")].append(dump)
        else:
            groups[number].append(dump)
    return list(groups.values())


def _process(key: int, dumps: list[Dump], row: ProcessRow | None, reader: FrameReader) -> Process:
    kernel_wait = row.wait.value if row and row.wait else ""
    rounds = (reader.read(_main_thread(dump, reader), kernel_wait) for dump in dumps)
    others = dumps[-1].threads[1:] + [t for dump in dumps[-1].earlier for t in dump.threads]
    return Process(key, tuple(dumps), tuple(rounds), tuple(map(reader.read, others)), row)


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


def _parent_keys(processes: list[Process]) -> dict[int, int]:
    by_pid = {(p.host, p.dump.pid): p.key for p in processes if p.dump.pid is not None}
    parents: dict[int, int] = {}
    for process in processes:
        stated = max(dump.parent_pid or 0 for dump in process.dumps)
        parent_pid = stated or (process.row and process.row.parent_pid)
        ancestor = parent = by_pid.get((process.host, parent_pid or -1))
        while ancestor is not None and ancestor != process.key:  # pasted ids can form a loop
            ancestor = parents.get(ancestor)
        if parent is not None and ancestor is None:
            parents[process.key] = parent
    return parents


def _role(process: Process, log: Log) -> Role:
    """By its own stack. `main` stands for a rank or a child too, until the others are known."""
    main, dump = process.main, process.dump
    if main.has("helper") or log.means("helper-command", dump.command):
        return "helper"
    if main.has("worker-loop"):
        return "worker"
    if main.has("launcher") and not main.has("rank-entry"):
        return "launcher"
    aside = main.has("thread-entry") or log.means("side-traceback", dump.heading)
    return "helper" if dump.format == "traceback" and aside else "main"


def _rank(process: Process, log: Log, ranks: RankMap) -> int | None:
    dump = process.dump
    for origin in (other.origin for other in process.dumps):
        if (rank := ranks.rank_at(origin)) is not None:
            return rank
    if dump.pid in ranks.by_pid:
        return ranks.by_pid[dump.pid]
    for text in (dump.heading, dump.command):
        fields = log.fields("process-rank", text) or {}
        if "local_rank" in fields:
            return ranks.from_local(int(fields["local_rank"]), dump.origin)
    for frame in reversed(process.main.own):
        for name, value in frame.locals:
            if variable := log.fields("rank-variable", f"{name}: {value}"):
                return int(variable["rank"])
    return None


def _with_roles_of_mains(processes: list[Process], distributed: bool) -> list[Process]:
    mains = [process for process in processes if process.role == "main"]
    waiting = [process for process in mains if process.main.activity.needs_peers]
    commands = Counter(p.dump.command for p in mains if p.dump.command and not p.main.has("forked"))
    distributed = (
        distributed
        or max(commands.values(), default=0) > 2
        or any(process.role == "launcher" for process in processes)
        or any(process.rank is not None for process in mains)
        # A job on one GPU runs backward, and waits for its GPU, too.
        or any(len(mains) > 1 or not p.main.activity.has("step-work", "on-device") for p in waiting)
    )
    spawned = any(process.main.has("process-entry") for process in waiting)
    parents_of_ranks = Counter(process.parent_key for process in waiting)

    def launches(process: Process) -> bool:
        """A script that starts its own ranks, and only waits for them."""
        main = process.main
        started = spawned or parents_of_ranks[process.key] > 1
        return started and main.activity.has("waits-for-child") and not main.has("process-entry")

    workers = [p for p in mains if p.main.has("process-entry") and not p.main.has("forked")]
    models = [p for p in waiting if p.main.has("process-entry")] or workers * (len(workers) > 1)
    entries = {bare_name(p.main.own[-1]) for p in models if p.main.own and not p.dump.error}

    def serves(process: Process) -> bool:
        """A front end or a scheduler: it never enters the function that the spawned ranks run."""
        calls = set(map(bare_name, process.main.own))
        return (
            bool(entries and calls)
            and process.rank is None
            and not process.dump.error
            and calls.isdisjoint(entries)
        )

    def role(process: Process) -> Role:
        parent = None if process.parent_key is None else processes[process.parent_key]
        forked = process.main.has("forked")
        if not distributed:
            return "child" if parent or forked else "main"
        if process.main.activity.needs_peers:
            return "rank"
        if launches(process):
            return "launcher"
        if forked and not spawned:
            return "child"
        if serves(process):
            return "main"
        if parent is None or parent.role == "launcher" or launches(parent) or serves(parent):
            return "rank"
        # Lightning's rank 0 starts the other ranks by running its own script again.
        scripts = [file_name(p.main.own[-1]) for p in (process, parent) if p.main.own]
        return "rank" if len(scripts) == 2 and scripts[0] == scripts[1] else "child"

    return [replace(p, role=role(p)) if p.role == "main" else p for p in processes]


def _with_ranks_inferred(
    processes: list[Process], ranks: RankMap, unread: list[Dump]
) -> list[Process]:
    """A launcher starts its ranks in order, so process ids give their order on one node."""
    dumped = [p for p in processes if p.role == "rank" and p.dump.pid is not None]
    dumped.sort(key=lambda process: process.dump.pid or 0)
    parents = {processes[p.parent_key] for p in dumped if p.parent_key is not None}
    one_node = not ranks.many_nodes and sum(p.role == "launcher" for p in parents) <= 1
    # A process that could not be dumped may be a rank too, and shift the numbers.
    gaps = {(d.command, d.pid) for d in unread} - {(p.dump.command, p.dump.pid) for p in processes}
    gap = any(
        c == p.dump.command and (pid or 0) < (p.dump.pid or 0)
        for c, pid in gaps
        for p in dumped[-1:]
    )
    everyone = ranks.stated_size == len(dumped) or not (
        ranks.stated_size or gap or ranks.size > len(dumped)
    )
    order = {process: number for number, process in enumerate(dumped)}
    if len(dumped) < 2 or not (
        one_node and everyone and all(p.rank in (None, order[p]) for p in dumped)
    ):
        return processes
    return [
        replace(p, rank=order[p], inferred=p.rank is None) if p in order else p for p in processes
    ]


def _with_workers_adopted(processes: list[Process]) -> list[Process]:
    """Give a worker whose dump names no parent to the rank that it must belong to."""
    owners = [process for process in processes if process.role in ("rank", "main")]
    by_rank = {owner.rank: owner.key for owner in owners if owner.rank is not None}
    only = owners[0].key if len(owners) == 1 else None
    if any(
        owner.parent_key is not None and processes[owner.parent_key].role in ("worker", "child")
        for owner in owners
    ):
        return processes  # adoption could close a loop
    return [
        replace(p, parent_key=by_rank.get(-1 if p.rank is None else p.rank, only))
        if p.role in ("worker", "child") and p.parent_key is None
        else p
        for p in processes
    ]


def _with_gpu_waits(processes: list[Process], reader: FrameReader) -> list[Process]:
    """Take a rank that runs without moving for one that waits for its GPU, since CUDA spins.

    That is likely where several ranks stand on the same line, and possible in any training step.
    """
    ranks = [p for p in processes if p.role == "rank" and p.dump.error is None]
    crowds = Counter(process.main.place for process in ranks)
    # On Gloo a collective sleeps, and whoever runs is really at work.
    on_cpu = any(
        main.thread.active is False
        and main.activity.needs_peers
        and not main.activity.has("step-work")
        for main in (process.main for process in ranks)
    )

    pair = len(ranks) == 2 and not on_cpu  # where no crowd can show it

    def reread(process: Process) -> Process:
        main = process.main
        unexplained = main.activity.generic and not (main.activity_frame or main.has("in-dataset"))
        if main.activity.has("on-device") and process.counted and not main.in_step:
            name = "computing"  # its own GPU answers, as in a long evaluation
        elif (
            not unexplained
            or process.moved
            or main.thread.active is False
            or (process.counted and not main.in_step)
        ):
            return process
        elif crowds[main.place] > 1 and not on_cpu:
            name = "device-wait"
        elif main.thread.active and (main.in_step or (pair and _on_own_loop_line(main))):
            name = "may-spin"
        else:
            return process
        return replace(process, rounds=tuple(reader.as_activity(s, name) for s in process.rounds))

    dumped = set(ranks)
    return [reread(process) if process in dumped else process for process in processes]


def _on_own_loop_line(stack: StackTrace) -> bool:
    return stack.frames[:1] == [stack.tag("may-hold-loop")]
