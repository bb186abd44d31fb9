"""Who waits for whom, from the stacks of the ranks."""

from __future__ import annotations

from collections.abc import Sequence

from triage.job.facts import Facts
from triage.job.finding import Finding, grouped, odd_group, rank_list, state_divergence
from triage.job.frames import StackTrace
from triage.job.processes import Process


def latest_ranks(processes: list[Process]) -> list[Process]:
    """One view of each rank: a live dump says more than the traceback that it died with."""
    ranks = [process for process in processes if process.role == "rank"]
    named = {p.rank: p for p in sorted(ranks, key=lambda p: bool(p.raised or p.dump.pid))}
    unnamed = [process for process in ranks if process.rank is None]
    if any(process.dump.pid for process in ranks):
        unnamed = [process for process in unnamed if process.dump.pid]
    elif len(named) > 1:
        unnamed = []
    return [process for rank, process in named.items() if rank is not None] + unnamed


def in_step(standing: StackTrace) -> bool:
    stepping = "in-step" in standing.tags or on_a_loop_line(standing)
    return stepping and "in-evaluation" not in standing.tags


def on_a_loop_line(standing: StackTrace) -> bool:
    return standing.activity.name == "computing" and "in-loop" in standing.tags


def may_be_spinning(process: Process) -> bool:
    """CUDA spins while it waits, so a rank that runs in a training step may be waiting too."""
    return process.main.activity.name == "computing" and in_step(process.main) and not process.moved


def odd_ranks(ranks: list[Process], facts: Facts, confirmed: bool) -> list[Process]:
    """The ranks that the others wait for. `confirmed`: nothing moves, or the user says so."""
    waiting = [process for process in ranks if process.waits_for_peers]
    absent = [process for process in ranks if not process.waits_for_peers]
    places = grouped(ranks, lambda process: process.main.place)
    lone = [group[0] for group in places.values() if len(group) == 1]
    if absent and len(places) == 2 and len(lone) == 1:
        crowd = next(process for process in ranks if process is not lone[0]).main
        polling = crowd.activity.generic or crowd.activity.name == "file-lock"
        training = lone[0].waits_for_peers and in_step(lone[0].main)
        if polling and not training and (confirmed or waiting):
            return lone
    if elsewhere := [process for process in absent if not may_be_spinning(process)]:
        return elsewhere if len(elsewhere) < len(ranks) else []
    if absent and all(in_step(process.main) for process in ranks):
        return []
    if len(places) == 1:
        if len(ranks) > 1:
            facts.state("all-ranks-same-collective", [ranks[0].line], ranks[0].main.operation)
        return []
    return _diverged(places, facts)


def describe(odd: list[Process], ranks: list[Process]) -> Finding:
    chosen = set(odd)
    rest = [process for process in ranks if process not in chosen and not process.raised]
    parts = [positions(odd)]
    if rest:
        what, crowd = max(grouped(rest, doing).items(), key=lambda item: len(item[1]))
        one = len(crowd) == 1
        if crowd[0].waits_for_peers and what.startswith("in "):
            target = "it" if len(odd) == 1 else "them"
            parts.append(f"{_who(crowd)} {'waits' if one else 'wait'} for {target} {what}.")
        else:
            parts.append(positions(crowd))
    suspects = frozenset(process.rank for process in odd if process.rank is not None)
    return Finding(suspects, " ".join(parts), tuple(process.line for process in odd[:3]))


def positions(ranks: list[Process]) -> str:
    """What the three largest groups among these ranks are doing."""
    groups = sorted(grouped(ranks, doing).items(), key=lambda item: -len(item[1]))
    return " ".join(
        f"{_who(group)} {'is' if len(group) == 1 else 'are'} {what}." for what, group in groups[:3]
    )


def doing(process: Process) -> str:
    if process.raised:
        return "ended by an exception"
    if process.idle:
        return "idle, waiting for work"
    if process.row and process.row.state.startswith("T"):
        return "stopped by a signal"
    main = process.main
    says = main.activity.says.replace("{operation}", main.operation.strip("_"))
    if main.activity.generic and "in-dataset" in main.tags:
        return says.removesuffix(" in its own code") + " in the dataset"
    return says


def _who(group: Sequence[Process]) -> str:
    if all(process.rank is not None for process in group):
        return "R" + rank_list(p.rank for p in group if p.rank is not None)[1:]
    if len(group) > 1:
        return f"{len(group)} ranks"
    return f"Process {group[0].dump.pid}" if group[0].dump.pid else "One rank"


def _diverged(places: dict[tuple[object, ...], list[Process]], facts: Facts) -> list[Process]:
    """Every rank waits, but not for the same thing."""
    sample = {place: group[0] for place, group in places.items()}
    lines = [process.line for process in sample.values()]
    if all(process.main.activity.name == "send-recv" for process in sample.values()):
        return []
    facts.state("ranks-in-different-collectives", lines)
    if _within_one_call([process.main for process in sample.values()]):
        facts.state("ranks-part-within-one-call", lines)
    groups: dict[object, list[Process]] = dict(places.items())
    if len(places) > 2:
        everyone = (process for group in places.values() for process in group)
        groups = {**grouped(everyone, lambda process: in_step(process.main))}
    key = odd_group(groups, lambda key: in_step(groups[key][0].main))
    if key is None:
        # Neither side is training: the one doing a chore is the one that went its own way.
        chores = [
            k for k in groups if {"in-evaluation", "in-saving"} & groups[k][0].main.tags.keys()
        ]
        key = chores[0] if len(chores) == 1 and len(groups) == 2 else None
    if key is None:
        if all(in_step(process.main) for process in sample.values()):
            facts.state("ranks-split-inside-step", lines)
        return []
    odd = groups.pop(key)
    (rest,) = groups.values()
    state_divergence(
        facts,
        [process.rank for process in odd],
        in_step(odd[0].main),
        in_step(rest[0].main),
        (odd[0].line, rest[0].line),
    )
    return odd


def _within_one_call(sides: list[StackTrace]) -> bool:
    """Whether the loop made the same call on every rank, so that none can have left it."""
    calls = [side.tags.get("may-hold-loop") for side in sides]
    if any(map(in_step, sides)) or any(s.own[:1] == [c] for s, c in zip(sides, calls, strict=True)):
        return False
    return all(calls) and len({(call.function, call.line) for call in calls if call}) == 1
