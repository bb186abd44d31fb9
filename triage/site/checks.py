"""Choose the checks that tell a list of causes apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from triage.knowledge.entries import Cause, Fix, Outcome

LEADING = 4  # the causes that a page shows in full


class Separation(NamedTuple):
    fix: Fix
    outcomes: list[Outcome]  # no cause is in two of them
    untold: list[Cause]  # the leading causes that the check does not place


def separating_checks(causes: Sequence[Cause], fixes: Iterable[Fix], most: int) -> list[Separation]:
    """`causes` are the likeliest first.

    The first check parts the first cause from another leading one. Each further check parts
    causes that none before it does.
    """
    listed = {name for cause in causes[:LEADING] for name in cause.fixes}
    candidates = [
        _separation(fix, causes)
        for fix in fixes
        # A page knows nothing of the job, so a check must suit most jobs, or these very causes.
        if fix.outcomes and (not fix.only_if or fix.only_if.kind == "not" or fix.id in listed)
    ]
    place = {cause.id: number for number, cause in enumerate(causes)}
    chosen: list[Separation] = []
    parted: set[tuple[int, int]] = set()

    def pairs(check: Separation) -> set[tuple[int, int]]:
        return {
            (min(place[a], place[b]), max(place[a], place[b]))
            for one, other in combinations(check.outcomes, 2)
            for a in one.causes
            for b in other.causes
        } - parted

    while len(chosen) < most:
        useful = [
            check
            for check in candidates
            if any(chosen or (first == 0 and second < LEADING) for first, second in pairs(check))
        ]
        if not useful:
            break
        chosen.append(max(useful, key=lambda check: _worth(pairs(check))))
        parted |= pairs(chosen[-1])
    return chosen


def _worth(pairs: set[tuple[int, int]]) -> tuple[bool, float]:
    """Parting the two likeliest causes matters most, and any other pair by its places."""
    return (0, 1) in pairs, sum(1 / (first + 1) / (second + 1) for first, second in pairs)


def _separation(fix: Fix, causes: Sequence[Cause]) -> Separation:
    """A cause that can give either of two results is not placed by the check."""
    placed = [c.id for c in causes if sum(c.id in row.causes for row in fix.outcomes) == 1]
    outcomes = [
        Outcome(row.result, kept)
        for row in fix.outcomes
        if (kept := tuple(name for name in placed if name in row.causes))
    ]
    return Separation(fix, outcomes, [c for c in causes[:LEADING] if c.id not in placed])
