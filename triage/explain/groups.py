"""The table of who stands where: the odd ones first, each followed into its workers."""

from __future__ import annotations

from dataclasses import replace

from triage.explain.quote import Quoter, tidy
from triage.explain.ranks import activity_words, doing, location, rank_list
from triage.job.frames import StackTrace, bare_name
from triage.job.grouping import grouped
from triage.job.model import Job
from triage.job.processes import Process
from triage.read.model import Frame
from triage.report import Evidence, Group

MOST_GROUPS = 64
MOST_FRAMES = 60
_PLURALS = {"main": "processes", "child": "children"}


def stack_groups(job: Job, quoter: Quoter) -> tuple[Group, ...]:
    tree = job.tree
    return _groups(tree.ranks + tree.with_role("main") + tree.orphans, job, quoter)


def _groups(processes: list[Process], job: Job, quoter: Quoter) -> tuple[Group, ...]:
    odd, suspects = {state.process for state in job.waits.odd}, job.suspects

    def suspect(process: Process) -> bool:
        return process.role == "rank" and (process in odd or process.rank in suspects)

    by_place = grouped(processes, lambda p: (p.role, suspect(p), doing(p), p.main.place))
    ordered = sorted(
        by_place.values(),
        key=lambda g: (not suspect(g[0]), g[0].idle, g[0].waits_for_peers, len(g)),
    )[:MOST_GROUPS]
    ranks = [group[0].main for group in ordered if group[0].role == "rank"]
    return tuple(
        _group(group, suspect(group[0]), _shown(group[0].main, ranks), job, quoter)
        for group in ordered
    )


def _shown(stack: StackTrace, ranks: list[StackTrace]) -> Frame | None:
    """Where all ranks share their own line, such as `trainer.fit()`, the call that differs."""
    if len(ranks) < 2 or stack not in ranks or len({s.shown and s.shown[:3] for s in ranks}) > 1:
        return stack.shown
    calls = [[frame for frame in reversed(s.frames) if not frame.native] for s in (stack, *ranks)]
    for depth, frames in enumerate(zip(*calls, strict=False)):
        if len(set(map(bare_name, frames))) > 1:
            return calls[0][depth]
    return calls[0][-1] if calls[0] else stack.shown


def _group(
    members: list[Process], suspect: bool, shown: Frame | None, job: Job, quoter: Quoter
) -> Group:
    first = members[0]
    ranks = sorted(p.rank for p in members if p.role == "rank" and p.rank is not None)
    threads = [t for t in first.others if t.activity.needs_peers and t.has("thread-entry")]
    below: list[Process] = []
    if not first.waits_for_peers:
        below = [child for process in members for child in job.tree.children(process)]
        threads = [thread for thread in first.others if thread.own and not first.dump.earlier]
    rows = (
        _row("thread", "thread", t, t.shown, activity_words(t), quoter.quote(t.shown.at))
        for t in threads[:3]
        if t.shown
    )
    label = rank_list(ranks) if len(ranks) == len(members) else _label(members)
    return replace(
        _row(
            label,
            first.role,
            first.main,
            shown,
            doing(first),
            quoter.quote(shown.at if shown else first.line),
        ),
        ranks=tuple(ranks),
        hosts=tuple(sorted({tidy(process.host) for process in members if process.host})),
        count=len(members),
        suspect=suspect,
        children=(*_groups(below, job, quoter), *rows),
    )


def _label(members: list[Process]) -> str:
    role, pid = members[0].role, members[0].dump.pid
    if len(members) > 1:
        return f"{len(members)} {_PLURALS.get(role, role + 's')}"
    if role in ("worker", "child"):
        return role
    return f"process {pid}" if pid else "a rank" if role == "rank" else "process"


def _row(
    label: str, role: str, stack: StackTrace, shown: Frame | None, what: str, evidence: Evidence
) -> Group:
    frames = tuple(
        tidy(f"{frame.function} ({frame.file}{'' if frame.line is None else f':{frame.line}'})")
        for frame in stack.frames[:MOST_FRAMES]
    )
    place = (location(shown), tidy(shown.source)) if shown else ("", "")
    return Group(label, role, (), (), 1, False, stack.activity.name, what, *place, evidence, frames)
