"""Capture the part of a job that runs on this machine."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from triage.capture import motion, progress
from triage.capture.bundle import host_name
from triage.capture.measure import measure
from triage.capture.model import Member
from triage.capture.nccl import ras, traces
from triage.capture.result import Capture, Plan, has_advanced
from triage.capture.roles import Roles
from triage.capture.rounds import Rounds
from triage.capture.stacks.spy import DENIED, how_to_allow_tracing
from triage.capture.system import machine, processes
from triage.capture.system.logs import LogTail, job_logs
from triage.capture.system.ranks import assign_ranks, world_size
from triage.capture.tools import Tools
from triage.capture.vocabulary import vocabulary
from triage.read.bundle import RAS, TRACES
from triage.read.measurements import Record, words_of

MOST_NAMED = 8


def capture(roots: Sequence[int], tools: Tools, plan: Plan, *, alone: bool = True) -> Capture:
    """Look at the processes under `roots`. `alone` is false if other nodes are captured too."""
    vocabulary()  # its database belongs to the thread that opens it
    with ThreadPoolExecutor(3) as background:
        rounds = Rounds(roots, tools, background)
        if plan.rounds == 1:
            rounds.take(plan)
            return _snapshot(rounds, _roles(rounds.members), plan)
        earlier = _logs(rounds.members, rounds.since)
        # The youngest process is inside whatever container the launcher has entered.
        youngest = max(rounds.members, key=lambda member: (member.python, member.started))
        inspected = background.submit(machine.inspect, youngest.pid, rounds.since, tools)
        try:
            rounds.take(plan)
            rounds.add_native_frames()
            state = inspected.result()
        except BaseException:
            tools.close()
            raise
    members, roles = rounds.members, _roles(rounds.members)
    logs = _logs(members, rounds.since)
    taken = _snapshot(rounds, roles, plan)
    views = [(a.text, b.text) for a, b in zip(earlier, logs, strict=False)]
    signs = _judge(taken, rounds, roles, views, plan)
    if not (taken.sign_of_life or _collectives(taken)):
        taken.sign_of_life = motion.work_on_gpus(roles, bool(state.gpus))
    if alone:
        taken.sign_of_life = taken.sign_of_life or motion.work_elsewhere(roles)

    host = host_name()
    reports = enumerate((report.result() for report in rounds.ras_reports), 1)
    raw = {f"{RAS}{number}.txt": report for number, report in reports if report.strip()}
    taken.bundle.notes += ["NCCL's RAS port gave no answer"] * bool(rounds.ras_reports and not raw)
    # The dumps of ranks that are moving would be of different moments, and seem to disagree.
    dumps = traces.of_live_job(members, rounds.since, request=taken.ranks_wait or not signs)
    raw |= {f"{TRACES}/{name}": data for name, data in dumps.items()}
    taken.bundle.notes += _notes(members, host)
    taken.bundle.add_node(host, members, state, [*measure(members, roles.involved), *signs], raw)
    for log in logs:
        taken.bundle.add_log(log)
    taken.advice += _advice(members, alone)
    return taken


def _roles(members: list[Member]) -> Roles:
    roles = Roles(members)
    assign_ranks(members, roles.launchers)
    return roles


def _snapshot(rounds: Rounds, roles: Roles, plan: Plan) -> Capture:
    """What a later capture can be compared with."""
    counts = progress.last_steps(rounds.files[-1], plan.progress)
    for member in roles.involved:
        counts |= progress.counters(member, roles)
    launched = [ras.collective_counts(report.result()) for report in rounds.ras_reports]
    if launched and all(launched):
        record = {"kind": "progress", "value": "collectives"}
        counts["collectives"] = {**record, "first": launched[0], "last": launched[-1]}
    host = host_name()
    counts = {f"{host} {key}": record | {"host": host} for key, record in counts.items()}
    place = motion.fingerprint(roles, rounds.files[-1], bool(plan.progress))
    return Capture(counts=counts, places=[place, *map(repr, launched[-1:])])


def _judge(
    taken: Capture, rounds: Rounds, roles: Roles, logs: list[tuple[str, str]], plan: Plan
) -> list[Record]:
    """Say in `taken` whether the job moves. Returns the records of its progress."""
    grown = list(progress.growth(rounds.files[0], rounds.files[-1], roles, plan.progress))
    signs = [
        *progress.signs(roles, logs, plan.progress),
        *(g.progress for g in grown if g.progress),
    ]
    collectives = _collectives(taken)
    if collectives and has_advanced(collectives["first"], collectives["last"]):
        signs.append({"kind": "progress", "value": "collectives"})
    signs = list({repr(record): record for record in signs}.values())[: 4 * MOST_NAMED]
    names: dict[object, str] = {member.pid: member.name for member in roles.members}
    for record in signs[:1]:
        taken.progress = words_of(record, names.get(record.get("pid"), ""))
    growing = next((f"{each.path} is growing" for each in grown), "")
    if collectives and collectives["first"] != collectives["last"]:
        growing = "some ranks launched collectives meanwhile"
    taken.sign_of_life = (
        taken.progress or motion.sign_of_life(roles, bool(plan.progress)) or growing
    )
    taken.main_thread_writes = progress.main_thread_writes(roles.involved)
    working = {record.get("pid") for record in signs}
    everyone = any(record["value"] in ("steps", "batches", "collectives") for record in signs)
    taken.ranks_wait = not everyone and any(
        member.pid not in working
        and (member.rank, member.local_rank) != (None, None)
        and all(stack.activity.needs_peers for stack in roles.stacks[member])
        for member in roles.leaders
    )
    return signs


def _collectives(taken: Capture) -> Record | None:
    return next((each for each in taken.counts.values() if each["value"] == "collectives"), None)


def _logs(members: list[Member], since: float) -> list[LogTail]:
    writers = {member.pid: member.rank for member in members} | dict.fromkeys(_watchers(members))
    absent = set(range(world_size(members) or 0)) - set(writers.values())
    told = {member.pid: member.hook.header["outputs"] for member in members if member.hook}
    # Many absent ranks are on other nodes, and bring their own logs.
    return job_logs(writers, sorted(absent) if len(absent) < MOST_NAMED else (), since, told)


def _watchers(members: list[Member]) -> Iterator[int]:
    """Another `triage run` above the job, which writes the job's output for it."""
    for pid in {member.parent for member in members} - {m.pid for m in members} - {os.getpid()}:
        if (parent := processes.describe(pid)) and processes.is_triage(parent.command):
            yield pid


def _notes(members: list[Member], host: str) -> Iterator[str]:
    by_problem = defaultdict(list)
    for member in members:
        if member.problem:
            by_problem[member.problem].append(member.name)
    for problem, names in by_problem.items():
        more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
        yield f"a stack is missing for {', '.join(names[:MOST_NAMED])}{more} on {host}: {problem}"


def _advice(members: list[Member], alone: bool) -> Iterator[str]:
    if any(member.problem == DENIED and not member.hook for member in members):
        yield from how_to_allow_tracing()
        yield "Without stacks, /proc shows:"
        for member in [member for member in members if not member.stacks][: 4 * MOST_NAMED]:
            wait = words_of(member.wait.record).strip()
            facts = [f"state {member.state}", f"{member.cpu_percent}% CPU", wait]
            yield f"  {member.name}: {', '.join(filter(None, facts))}"
    ranks = {member.rank for member in members} - {None}
    if alone and ranks and len(ranks) < (size := world_size(members) or 0):
        yield (
            f"{len(ranks)} of the job's {size} ranks run here. If it has other nodes, "
            "capture them all with --slurm or --hosts."
        )
