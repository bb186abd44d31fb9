"""The wait-for graph: follow each rank's waits to the ranks where they end."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from typing import Literal, NamedTuple, get_args

from triage.job.grouping import grouped
from triage.job.observe.state import Group, RankState, Source, Wait

Outcome = Literal[
    "failed",  # they end at ranks that failed by themselves
    "gone",  # at ranks whose processes have ended or do not answer
    "elsewhere",  # at ranks whose stacks show them doing something else
    "behind",  # at ranks that have not enqueued the operation
    "stalled",  # at ranks that enqueue, but have stopped completing
    "ahead",  # one rank waits for all the others, which agree with each other
    "cycle",  # ranks wait for each other
    "absent",  # at ranks of which nothing is seen
    "together",  # nowhere, since all have joined one operation
    "unknown",
]
States = Mapping[int, RankState]
Side = tuple[RankState, ...]


class Waits(NamedTuple):
    """Who waits for whom."""

    outcome: Outcome = "unknown"
    odd: Side = ()  # the ranks that are waited for, or that left the others' path
    rest: Side = ()  # the ranks that wait for them
    sides: tuple[Side, ...] = ()  # of a cycle, even where no side is the odd one
    source: Source | None = None  # what tells the sides apart; None for stacks
    absent: frozenset[int] = frozenset()

    @property
    def suspects(self) -> frozenset[int]:
        return frozenset(state.rank for state in self.odd if state.rank >= 0) | self.absent


def follow_waits(
    states: States, members: Mapping[Group, tuple[int, ...]], world_size: int, most_absent: int
) -> Waits:
    """`members` lists the groups that are known. Up to `most_absent` unseen ranks may be named."""
    waiting = tuple(state for state in states.values() if state.waiting)
    if failed := tuple(state for state in states.values() if state.failure):
        return Waits("failed", failed, waiting)

    blocked, awaited = _edges(states, members)
    found = _at_ends([states[rank] for rank in sorted(awaited - blocked)], waiting, world_size)
    if found.outcome == "unknown":
        found = _in_cycle([states[rank] for rank in sorted(awaited & blocked)], states, world_size)
    if found.suspects:
        return found
    if named := tuple(state for state in states.values() if state.awaited and state.rank >= 0):
        return Waits("behind", named, tuple(state for state in waiting if not state.awaited))
    unseen = frozenset(range(world_size)) - {state.rank for state in waiting}
    if waiting and not found.sides and 0 < len(unseen) <= most_absent:
        return (
            found._replace(absent=unseen)
            if found.odd
            else Waits("absent", (), waiting, absent=unseen)
        )
    if found.outcome == "unknown" and not blocked and _all_together(states, world_size):
        return Waits("together", (), waiting)
    return found


def _edges(states: States, members: Mapping[Group, tuple[int, ...]]) -> tuple[set[int], set[int]]:
    """The ranks that wait for another, and the ranks that are waited for.

    Ranks are compared with each distinct wait, not with each other, so thousands cost little.
    """
    pairs = [(s, wait) for s in states.values() for wait in s.waits or [None] * bool(s.place)]
    numbered = grouped(pairs, lambda pair: pair[1] and (pair[1].group, pair[1].sequence))
    placed = {rank for rank, state in states.items() if state.process or state.enqueued}
    blocked: set[int] = set()
    awaited = {rank for rank, state in states.items() if state.awaited or state.gone}
    for sharers in grouped(pairs, lambda pair: _identity(*pair)).values():
        waiter, wait = sharers[0]
        waiters, others = {state.rank for state, _ in sharers}, placed
        if wait and wait.peer is not None:
            others = {wait.peer} & states.keys()
        elif wait:
            others = placed | {state.rank for state, _ in numbered[wait.group, wait.sequence]}
            others = others.intersection(members.get(wait.group, others))
        late = {r for r in others - awaited - waiters if _joined(states[r], waiter, wait) is False}
        awaited |= late
        known = (states[rank] for rank in others if rank in awaited and rank not in waiters)
        if late or any(_joined(member, waiter, wait) is False for member in known):
            blocked |= waiters
    return blocked, awaited


def _identity(state: RankState, wait: Wait | None) -> Hashable:
    """Equal for ranks that wait for the same thing. A send or a receive is one rank's own."""
    if wait is None:
        return state.place
    pair = None if wait.peer is None else (state.rank, wait.peer)
    return state.place, wait.group, wait.sequence, wait.request, pair


def _joined(member: RankState, waiter: RankState, wait: Wait | None) -> bool | None:
    """Whether `member` has joined what `waiter` waits in: by their counts, or else their stacks."""
    if wait and (counted := _joined_by_counts(member, waiter, wait)) is not None:
        return counted
    if member.process is None:
        return None
    if member.place is None:
        return False
    return member.place == waiter.place if waiter.place else None


def _joined_by_counts(member: RankState, waiter: RankState, wait: Wait) -> bool | None:
    theirs = [other for other in member.waits if other.group == wait.group]
    if wait.peer is not None:
        return any(other.peer == waiter.rank and other.name != wait.name for other in theirs)
    # Sends and receives are numbered apart from collectives.
    numbered = [] if wait.pairwise else [other for other in theirs if not other.pairwise]
    for other in numbered:
        if other.sequence == wait.sequence and other.name and wait.name:
            return other.request == wait.request
    if wait.group not in member.enqueued:
        return None
    enqueued = member.enqueued[wait.group]
    if wait.pairwise or wait.sequence is None or enqueued is None:
        return None if theirs else False
    # The watchdog polls, so a healthy rank's oldest operation may trail by one.
    stalled = any(other.sequence and other.sequence < wait.sequence - 1 for other in numbered)
    return enqueued >= wait.sequence and not stalled


def _at_ends(ends: list[RankState], waiting: Side, world_size: int) -> Waits:
    """`ends` are waited for, and wait for nobody. The most direct evidence picks among them."""
    gone = [state for state in ends if state.gone]
    # A stack of no known rank or process may be any of the numbered ranks, at another time.
    ends = [s for s in ends if s.rank >= 0 or s.pid or not any(w.rank >= 0 for w in waiting[-1:])]
    elsewhere = [state for state in ends if state.process and not state.place]
    behind = [state for state in ends if not any(wait.sequence for wait in state.waits)]
    stalled = ends if 2 * len(ends) <= len(waiting) else []
    kinds: dict[Outcome, list[RankState]] = {
        "gone": gone,
        "elsewhere": elsewhere,
        "behind": behind,
        "stalled": stalled,
    }
    for outcome, odd in kinds.items():
        ranks = {state.rank for state in odd}
        rest = tuple(state for state in waiting if state.rank not in ranks)
        # Several ranks are seldom late together, and NCCL's counters miss a call that blocks.
        if outcome == "behind" and len(rest) == 1 < len(odd) >= world_size - 1:
            return Waits("ahead", rest, tuple(odd))
        if odd:
            return Waits(outcome, tuple(odd), rest)
    return Waits()


def _in_cycle(cycle: list[RankState], states: States, world_size: int) -> Waits:
    """Part the ranks into sides by the first source that knows all of them."""
    for source in (*get_args(Source), None):
        sides = grouped(cycle, _position(source))
        if None in sides or len(sides) < 2:
            continue
        found = Waits("cycle", sides=tuple(map(tuple, sides.values())), source=source)
        if all(map(_pairwise, cycle)):
            return found
        if len(sides) > 2:
            sides = grouped(cycle, lambda state: state.in_step)
        if len(sides) != 2:
            return found
        odd, rest = sorted(sides.values(), key=_usualness)
        # A few ranks out of many prove a difference, but not which side the others are on.
        outnumbered = source and 2 * len(rest) < world_size and len(states) < world_size
        if _usualness(odd) == _usualness(rest) or outnumbered or _waits_early(odd, rest):
            return found
        return found._replace(odd=tuple(odd), rest=tuple(rest))
    return Waits()


def _position(source: Source | None) -> Callable[[RankState], Hashable]:
    def position(state: RankState) -> Hashable:
        if source is None:
            return state.place
        waits = (wait for wait in state.waits if wait.group[0] == source)
        return next(((w.group, w.sequence, w.request, w.peer) for w in waits), None)

    return position


def _usualness(side: list[RankState]) -> tuple[int, ...]:
    """Lower for the smaller side; at a tie, out of the step, under a rank test or at a chore."""
    stack = side[0].stack
    chore = stack is not None and stack.has(
        "in-evaluation", "in-saving", "in-metrics", "gathering-state"
    )
    return len(side), side[0].in_step, not (stack and stack.under_rank_test), not chore


def _pairwise(state: RankState) -> bool:
    if state.waits and state.waits[0].name:
        return state.waits[0].pairwise
    return state.process is not None and state.process.main.activity.has("pairwise")


def _waits_early(odd: list[RankState], rest: list[RankState]) -> bool:
    """A rank on a line of the loop may only be reading its loss, where the others do not."""
    stack = None if odd[0].waits else odd[0].stack
    return bool(
        stack and stack.activity.has("guessed") and stack.has("in-loop") and rest[0].in_step
    )


def _all_together(states: States, world_size: int) -> bool:
    stacks = [state.place for state in states.values() if state.process]
    counted = [state.waits[0] for state in states.values() if state.waits and state.waits[0].name]
    same_operation = len({(wait.sequence, wait.request) for wait in counted}) == 1
    return (len(stacks) > 1 and None not in stacks and len(set(stacks)) == 1) or (
        same_operation and len(counted) >= max(world_size, 2) and not counted[0].pairwise
    )
