"""Fixes that suit this job, and the checks that would decide."""

from __future__ import annotations

import math
from collections.abc import Mapping

from triage.job.model import Job
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import Cause, Fix
from triage.knowledge.facts import Fact
from triage.reason.match import Matcher, is_below
from triage.report import Check, CheckOutcome, Remedy, SimilarReport

LEADING = 5
OWN_CHECK = 1.3  # a check that a leading cause lists suits the job better than a general one
SIMILAR_ENOUGH = 0.12
PLAUSIBLE = 0.08
MOST_SIMILAR = 3


def remedies(cause: Cause, job: Job, matcher: Matcher, base: KnowledgeBase) -> tuple[Remedy, ...]:
    """In the entry's order, but first those that name something in this job."""
    suited = [
        fix
        for fix in map(base.fixes.get, cause.fixes)
        if fix and fix.id not in job.attempts.tried and _applies(fix, matcher)
    ]
    suited.sort(key=lambda fix: (fix.kind == "check", fix.only_if is None))
    return tuple(remedy(fix, base, _command(fix, job)) for fix in suited)


def remedy(fix: Fix, base: KnowledgeBase, command: str) -> Remedy:
    results = base.results(fix.id)
    return Remedy(
        fix.id,
        fix.title,
        fix.kind,
        command,
        fix.cost,
        sum(result.worked for result in results),
        sum(result.failed for result in results),
        any(result.verified for result in results),
        tuple(dict.fromkeys(r.source for r in results if r.worked or r.failed)),
    )


def best_check(
    probabilities: Mapping[str, float], job: Job, matcher: Matcher, base: KnowledgeBase
) -> Check | None:
    """The check whose result is least predictable among the leading causes."""
    leading = dict(list(probabilities.items())[:LEADING])
    own = {fix for name in list(leading)[:2] for fix in base.causes[name].fixes}
    done = {*job.attempts.tried, *job.attempts.helped}
    candidates = [
        (_information(fix, leading) * (OWN_CHECK if fix.id in own else 1), fix)
        for fix in base.fixes.values()
        if fix.outcomes and fix.id not in done and _applies(fix, matcher)
    ]
    worth, fix = max(candidates, key=lambda pair: pair[0], default=(0.0, None))
    if fix is None or worth <= 0:
        return None
    outcomes = tuple(
        CheckOutcome(outcome.result, causes)
        for outcome in fix.outcomes
        if (causes := tuple(name for name in leading if name in outcome.causes))
    )
    return Check(fix.id, fix.title, _command(fix, job), outcomes)


def evidence_at_hand(
    job: Job, matcher: Matcher, base: KnowledgeBase, sure: bool
) -> list[tuple[Remedy, str]]:
    """The checks that fetch evidence, each with its note on versions if the job's is unknown."""
    known = bool(job.facts.value(Fact.PYTORCH_VERSION))
    return [
        (remedy(fix, base, _command(fix, job)), "" if known else fix.versions)
        for fix in base.fixes.values()
        if fix.collects and fix.only_if and not (sure and fix.outcomes) and _applies(fix, matcher)
    ]


def similar_reports(
    resemblance: Mapping[str, float], probabilities: Mapping[str, float], base: KnowledgeBase
) -> tuple[SimilarReport, ...]:
    """Solved reports that read alike and ended in one of the leading causes."""
    leading = {name for name in list(probabilities)[:3] if probabilities[name] >= PLAUSIBLE}
    close = sorted(
        (n for n in resemblance if resemblance[n] >= SIMILAR_ENOUGH), key=resemblance.__getitem__
    )
    cases = {
        case.source: case for case in map(base.case, reversed(close)) if leading & set(case.causes)
    }
    return tuple(
        SimilarReport(case.title, case.source, case.causes, case.resolution)
        for case in list(cases.values())[:MOST_SIMILAR]
    )


def _applies(fix: Fix, matcher: Matcher) -> bool:
    return fix.only_if is None or matcher.holds(fix.only_if)


def _command(fix: Fix, job: Job) -> str:
    old = fix.older_than and is_below(job.facts.value(Fact.PYTORCH_VERSION), fix.older_than)
    return fix.older_command if old else fix.command


def _information(fix: Fix, leading: Mapping[str, float]) -> float:
    """The entropy of the outcome. Causes that the check says nothing of add nothing."""
    masses = [0.0] * len(fix.outcomes)
    for name, probability in leading.items():
        fitting = [n for n, outcome in enumerate(fix.outcomes) if name in outcome.causes]
        if len(fitting) == 1:
            masses[fitting[0]] += probability
    covered = sum(masses)
    return -sum(mass * math.log(mass / covered) for mass in masses if mass)
