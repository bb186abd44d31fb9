"""Fixes that suit this job, and the checks that would decide."""

from __future__ import annotations

import math
from collections.abc import Mapping

from triage.job.model import Job
from triage.knowledge.base import KnowledgeBase, Resemblance
from triage.knowledge.entries import Cause, Fix
from triage.knowledge.facts import Fact
from triage.reason.match import Matcher, is_below
from triage.report import Check, CheckOutcome, Remedy, SimilarReport

LEADING = 5
OWN_CHECK = 1.3  # a check that a leading cause lists suits the job better than a general one
SIMILAR_ENOUGH = 0.15
UNCOMMON_TERMS = 2
PLAUSIBLE = 0.08
MOST_SIMILAR = 3


def remedies(cause: Cause, job: Job, matcher: Matcher, base: KnowledgeBase) -> tuple[Remedy, ...]:
    """By their record under this cause, but first those that name something in this job."""
    suited = [
        fix for fix in by_record(cause, base) if not _in_force(fix, job) and _applies(fix, matcher)
    ]
    suited.sort(key=lambda fix: (fix.kind == "check", fix.only_if is None))
    return tuple(remedy(fix, base, _command(fix, job), cause) for fix in suited)


def by_record(cause: Cause, base: KnowledgeBase) -> list[Fix]:
    """A cause's fixes: those that helped most people who had it first, else in its own order."""

    def standing(fix: Fix) -> tuple[bool, bool, int]:
        record = remedy(fix, base, "", cause)
        return fix.kind == "check", not fix.leads, record.failed - record.worked - record.verified

    return sorted(filter(None, map(base.fixes.get, cause.fixes)), key=standing)


def remedy(fix: Fix, base: KnowledgeBase, command: str, cause: Cause | None = None) -> Remedy:
    """The fix with its record: among the people who had `cause`, or else among all."""
    results = [r for r in base.results(fix.id) if cause is None or cause.id in r.causes]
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
    candidates = [
        (_information(fix, leading) * (OWN_CHECK if fix.id in own else 1), fix)
        for fix in base.fixes.values()
        if fix.outcomes and fix.id not in job.attempts.helped
        if not _in_force(fix, job) and _applies(fix, matcher)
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
    resemblance: Resemblance, probabilities: Mapping[str, float], base: KnowledgeBase
) -> tuple[SimilarReport, ...]:
    """Solved reports that read alike, in uncommon words too, and ended in a leading cause."""
    leading = {name for name in list(probabilities)[:3] if probabilities[name] >= PLAUSIBLE}
    alike = (
        name
        for name, cosine in resemblance.cases.items()
        if cosine >= SIMILAR_ENOUGH and resemblance.uncommon[name] >= UNCOMMON_TERMS
    )
    close = sorted(alike, key=resemblance.cases.__getitem__)
    cases = {
        case.source: case for case in map(base.case, reversed(close)) if leading & set(case.causes)
    }
    return tuple(
        SimilarReport(case.title, case.source, case.causes, case.resolution)
        for case in list(cases.values())[:MOST_SIMILAR]
    )


def _in_force(fix: Fix, job: Job) -> bool:
    """Whether it was tried, the job has the variables that it sets, or the reporter quotes them."""
    if fix.id in job.attempts.tried:
        return True
    if fix.trial and all(
        setting.variables and all(job.variables.get(n, "") == v for n, v in setting.variables)
        for setting in fix.trial
    ):
        return True
    quoted = fix.applied and job.prose.states(fix.applied)
    return bool(quoted) and fix.id not in job.attempts.helped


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
