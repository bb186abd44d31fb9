"""What NCCL's RAS reports say of each rank."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from triage.job.grouping import grouped
from triage.job.observe.state import Group, Observation, RankState, Wait, operation_name
from triage.job.rank_map import RankMap
from triage.read.model import Communicator, CommunicatorMember, Line, RasReport

UNNUMBERED = -(1 << 24)  # below the keys of unnumbered stacks


def observe_ras(reports: list[RasReport], ranks: RankMap) -> Observation:
    """The last report's records. Earlier reports show whether the counts still rise."""
    if not reports:
        return Observation()
    last = reports[-1]
    unnumbered: dict[object, int] = {}

    def rank_in(communicator: Communicator) -> Callable[[CommunicatorMember], int]:
        def rank_of(member: CommunicatorMember) -> int:
            if communicator.size == ranks.size:
                return member.rank
            if member.pid in ranks.by_pid:
                return ranks.by_pid[member.pid]
            key = (member.host, member.pid) if member.pid else (communicator.name, member.rank)
            return unnumbered.setdefault(key, UNNUMBERED - len(unnumbered))

        return rank_of

    states: list[RankState] = []
    members: dict[Group, tuple[int, ...]] = {}
    for communicator in last.communicators:
        found = list(_states(communicator, rank_in(communicator)))
        states += found
        members["ras", communicator.name] = tuple(state.rank for state in found)
    progress = tuple(_risen(reports[0], last))
    # A healthy job shows a mismatch too, for a moment. One report counts only for a lone outlier.
    stuck = any(state.gone for state in states) or (
        any(state.waits for state in states)
        and (len(reports) > 1 or any(map(_has_lone_outlier, last.communicators)))
    )
    return Observation(states, members, stuck and not progress, progress)


def _states(
    communicator: Communicator, rank_of: Callable[[CommunicatorMember], int]
) -> Iterator[RankState]:
    """A member that has launched more of some operation than another member waits in it."""
    group: Group = ("ras", communicator.name)
    counted = [member.launched for member in communicator.members if member.launched]
    names = sorted({name for launched in counted for name in launched})
    shared = {name: min(launched.get(name, 0) for launched in counted) for name in names}
    some_behind = any(launched == shared for launched in counted)
    for member in communicator.members:
        extra = [name for name in names if member.launched.get(name, 0) > shared[name]]
        name = "" if some_behind else " and ".join(map(operation_name, extra))
        yield RankState(
            rank_of(member),
            member.at,
            enqueued={group: sum(member.launched.values())} if member.launched else {},
            waits=(Wait(group, sum(shared.values()) + 1, name, None, member.at),) * bool(extra),
            gone=member.missing,
            pid=member.pid,
            host=member.host,
        )


def _has_lone_outlier(communicator: Communicator) -> bool:
    sides = grouped(communicator.members, lambda member: frozenset(member.launched.items()))
    sizes = sorted(map(len, sides.values()))
    return len(sizes) == 2 and sizes[0] == 1 < sizes[1]


def _risen(first: RasReport, last: RasReport) -> Iterator[Line]:
    """The members whose counts differ between two reports. Text gives only counts that disagree."""
    before, after = (
        {(c.name, m.rank): m for c in report.communicators for m in c.members}
        for report in (first, last)
    )
    if not any(member.missing for member in after.values()):
        for key, member in (before | after).items():
            if key not in before or key not in after or before[key].launched != member.launched:
                yield member.at
