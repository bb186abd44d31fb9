"""Capture the part of a job that runs on this machine."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from triage.api import load_knowledge
from triage.capture import machine, processes, stacks
from triage.capture.bundle import Bundle, Capture, host_name
from triage.capture.logs import Log, job_logs
from triage.capture.measure import measure
from triage.capture.model import Member
from triage.capture.motion import (
    all_ranks_step,
    batches_flow,
    main_thread_prints,
    sign_of_life,
    work_elsewhere,
)
from triage.capture.ranks import assign_ranks, world_size
from triage.capture.repeats import ends_in_news
from triage.capture.spy import DENIED, Spy, find_py_spy, how_to_allow_tracing
from triage.capture.timeouts import Tools
from triage.errors import InputError
from triage.job.frames import FrameReader
from triage.read.measurements import words_of

NO_PY_SPY = "no stacks were read, since py-spy is missing: install hang-triage[capture]"
DUMPS_AT_ONCE = min(16, 2 * (os.cpu_count() or 1))
MOST_NAMED = 8


def capture(
    roots: Sequence[int], tools: Tools, interval: float, rounds: int = 2, *, alone: bool = True
) -> Capture:
    """Look at the processes under `roots` in several rounds, `interval` seconds apart.

    `alone` is false where the job's other nodes are being captured too.
    """
    reader = FrameReader(load_knowledge().vocabulary)
    program = find_py_spy()
    spy = Spy(program, tools) if program else None
    if not (members := _newcomers(roots, [])):
        raise InputError("the job ended before it could be captured")
    since = min(member.started for member in members) - 1  # start times are that coarse
    earlier = _logs(members, since)
    with ThreadPoolExecutor(1) as background:
        # The youngest process is inside whatever container the launcher has entered.
        youngest = max(members, key=lambda member: (member.python, member.started))
        state = background.submit(machine.inspect, youngest.pid, since, tools)
        try:
            members = _observe(roots, members, spy, tools, interval, rounds)
            if spy:
                groups = stacks.unexplained(members, reader)
                tools.each(partial(stacks.add_native_frames, spy), groups, DUMPS_AT_ONCE)
            found = state.result()
        except BaseException:
            tools.close()
            raise

    traces = {m: reader.read(m.main_threads[-1]) for m in members if m.stacks}
    assign_ranks(members, [m for m, each in traces.items() if stacks.is_launcher(each)])
    waiting = [m for m in members if m not in traces or not stacks.is_bystander(traces[m])]
    life = sign_of_life(members, reader) or (work_elsewhere(members, reader) if alone else "")
    logs = _logs(members, since)
    advanced = any(ends_in_news(a.text, b.text) for a, b in zip(earlier, logs, strict=False))
    flowing = ["batches"] * batches_flow(members, reader)
    flowing += ["steps"] * (advanced and all_ranks_step(members, reader))
    measurements = list(measure(members, waiting))
    measurements += [{"kind": "progress", "value": each} for each in flowing]

    host = host_name()
    bundle = Bundle(notes=list(_notes(members, host)) + [NO_PY_SPY] * (not spy))
    bundle.add_node(host, members, found, measurements)
    for log in logs:
        bundle.add_log(log)
    return Capture(bundle, life, list(_advice(members, alone)), main_thread_prints(waiting))


def _observe(
    roots: Sequence[int],
    members: list[Member],
    spy: Spy | None,
    tools: Tools,
    interval: float,
    rounds: int,
) -> list[Member]:
    for number in range(1, rounds + 1):
        if number > 1:
            time.sleep(interval)
            for newcomer in _newcomers(roots, members):
                newcomer.transient = True
                members.append(newcomer)
        alive = [member for member in members if _sample(member)]
        if spy:
            pythons = [member for member in alive if member.python and member.state != "Z"]
            tools.each(partial(stacks.dump, spy, round_number=number), pythons, DUMPS_AT_ONCE)
    return [member for member in members if member.samples]


def _logs(members: list[Member], since: float) -> list[Log]:
    writers = {member.pid: member.rank for member in members} | dict.fromkeys(_watchers(members))
    absent = set(range(world_size(members) or 0)) - set(writers.values())
    # Many absent ranks are on other nodes, and bring their own logs.
    return job_logs(writers, sorted(absent) if len(absent) < MOST_NAMED else (), since)


def _newcomers(roots: Sequence[int], known: list[Member]) -> list[Member]:
    pids = {member.pid for member in known}
    described = (processes.describe(pid) for pid in processes.tree(roots) if pid not in pids)
    return [member for member in described if member and not processes.is_triage(member.command)]


def _watchers(members: list[Member]) -> Iterator[int]:
    """Another `triage run` above the job, which writes the job's output for it."""
    for pid in {member.parent for member in members} - {m.pid for m in members} - {os.getpid()}:
        if (parent := processes.describe(pid)) and processes.is_triage(parent.command):
            yield pid


def _sample(member: Member) -> bool:
    sample = processes.sample(member.pid)
    ended = sample is None or (sample.state == "Z" and any(s.state != "Z" for s in member.samples))
    if ended:
        member.transient = True
        member.problem = "it ended during the capture" if member.python else ""
    if sample:
        member.samples.append(sample)
    return not ended


def _notes(members: list[Member], host: str) -> Iterator[str]:
    by_problem = defaultdict(list)
    for member in members:
        if member.problem:
            by_problem[member.problem].append(member.name)
    for problem, names in by_problem.items():
        more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
        yield f"a stack is missing for {', '.join(names[:MOST_NAMED])}{more} on {host}: {problem}"


def _advice(members: list[Member], alone: bool) -> Iterator[str]:
    if any(member.problem == DENIED for member in members):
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
            "capture those too and pass all the bundles to triage."
        )
