"""The table of who stands where: the odd ones first, each followed into its workers."""

from __future__ import annotations

from dataclasses import replace

from triage.job.finding import grouped, rank_list
from triage.job.frames import StackTrace, bare_name, file_name
from triage.job.model import Job
from triage.job.processes import Process
from triage.job.waits import doing
from triage.read.model import Frame
from triage.reason.quote import Quoter, tidy
from triage.report import Group

MOST_GROUPS = 64
MOST_FRAMES = 60
_PLURALS = {"main": "processes", "child": "children"}


def stack_groups(job: Job, quoter: Quoter) -> tuple[Group, ...]:
    tops = job.ranks + [
        process
        for process in job.processes
        if process.role == "main" or (process.role in ("worker", "child") and not process.parent)
    ]
    return _groups(tops, job, quoter)


def location(frame: Frame) -> str:
    line = "" if frame.line is None else f":{frame.line}"
    return tidy(f"{bare_name(frame)} ({file_name(frame)}{line})")


def _groups(processes: list[Process], job: Job, quoter: Quoter) -> tuple[Group, ...]:
    odd = set(job.odd)

    def suspect(process: Process) -> bool:
        return process.role == "rank" and (process in odd or process.rank in job.suspects)

    by_place = grouped(processes, lambda p: (p.role, suspect(p), doing(p), p.main.place))
    ordered = sorted(
        by_place.values(),
        key=lambda group: (
            not suspect(group[0]),
            group[0].idle,
            group[0].waits_for_peers,
            len(group),
        ),
    )
    return tuple(_group(group, suspect(group[0]), job, quoter) for group in ordered[:MOST_GROUPS])


def _group(members: list[Process], suspect: bool, job: Job, quoter: Quoter) -> Group:
    first = members[0]
    ranks = sorted(p.rank for p in members if p.role == "rank" and p.rank is not None)
    children: tuple[Group, ...] = ()
    if not first.waits_for_peers:
        below = [c for p in members for c in p.children if c.role in ("worker", "child")]
        threads = [thread for thread in first.threads[1:] if thread.own and not first.dump.earlier]
        children = _groups(below, job, quoter) + tuple(
            _row("thread", "thread", thread, thread.activity.says, quoter) for thread in threads[:3]
        )
    label = rank_list(ranks) if len(ranks) == len(members) else _label(members)
    row = _row(label, first.role, first.main, doing(first), quoter)
    hosts = sorted({tidy(process.host) for process in members if process.host})
    return replace(
        row,
        ranks=tuple(ranks),
        hosts=tuple(hosts),
        count=len(members),
        suspect=suspect,
        children=children,
    )


def _label(members: list[Process]) -> str:
    role, pid = members[0].role, members[0].dump.pid
    if len(members) > 1:
        return f"{len(members)} {_PLURALS.get(role, role + 's')}"
    if role in ("worker", "child"):
        return role
    return f"process {pid}" if pid else "a rank" if role == "rank" else "process"


def _row(label: str, role: str, standing: StackTrace, what: str, quoter: Quoter) -> Group:
    shown = standing.shown
    assert shown is not None  # threads without frames are dropped on reading
    stack = tuple(
        tidy(f"{frame.function} ({frame.file}{'' if frame.line is None else f':{frame.line}'})")
        for frame in standing.frames[:MOST_FRAMES]
    )
    what = tidy(what.replace("{operation}", standing.operation))
    place = location(shown), tidy(shown.source), quoter.quote(shown.at), stack
    return Group(label, role, (), (), 1, False, standing.activity.name, what, *place)
