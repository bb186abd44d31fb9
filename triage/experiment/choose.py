"""Which change is most worth a run, given the diagnosis so far."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

from triage.experiment.model import Change
from triage.experiment.usage import IDLE, IN_FORCE, Usage
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import Cause, Fix
from triage.reason.match import Matcher
from triage.report import Report

# A fix's chance under a cause that lists it first, and what each later place keeps of that.
FIRST_CHANCE, DECAY = 0.8, 0.8
PRIOR_REPORTS = 4  # that guess counts as much as this many people's results
INFORMATION = 0.5  # what learning one nat about the cause is worth, beside a certain fix
PRIORS = {"common": 2.0, "usual": 1.0, "rare": 0.5}
SURELY_IN_CODE, RIVAL = 0.8, 0.05


class Candidates(NamedTuple):
    changes: list[Change]
    skipped: dict[str, str]  # the reason, by fix id


def candidates(
    fixes: list[Fix],
    base: KnowledgeBase,
    usage: Usage,
    placeholders: Mapping[str, str],
    matcher: Matcher,
) -> Candidates:
    """Each of the fixes, less its parts that are in force or cannot matter."""
    found = Candidates([], {})
    for fix in fixes:
        reasons = {
            setting: usage.why_not(setting, Change(fix.id, (setting,)).variables(placeholders))
            for setting in fix.trial
        }
        useful = tuple(setting for setting in fix.trial if not reasons[setting])
        told_by_needs = any(setting.needs or setting.switch for setting in fix.trial)
        if fix.only_if and not told_by_needs and not matcher.holds(fix.only_if):
            found.skipped[fix.id] = IDLE
        elif useful:
            found.changes.append(as_own_fix(Change(fix.id, useful), base))
        else:
            in_force = IN_FORCE in reasons.values()
            found.skipped[fix.id] = IN_FORCE if in_force else reasons[fix.trial[0]]
    return found._replace(changes=list(dict.fromkeys(found.changes)))


def as_own_fix(change: Change, base: KnowledgeBase) -> Change:
    """Part of one fix may be the whole of another, which then gives it its name."""
    fixes = (base.fixes[change.fix], *base.fixes.values())
    return next((change._replace(fix=f.id) for f in fixes if f.trial == change.settings), change)


def ranked(changes: list[Change], report: Report, base: KnowledgeBase) -> list[Change]:
    """By the chance of working, and by what the outcome would tell of the cause."""
    beliefs = _beliefs(report, base)

    def worth(change: Change) -> float:
        fix = base.fixes[change.fix]
        if fix.kind == "check":  # it fixes nothing, so it goes after any fix with a fair chance
            told = {name for outcome in fix.outcomes for name in outcome.causes}
            return RIVAL * sum(beliefs.get(name, 0.0) for name in told)
        chances = {name: _chance(fix, base.causes[name], base) for name in beliefs}
        chance = sum(beliefs[name] * chances[name] for name in beliefs)
        noise = sum(beliefs[name] * _entropy(chances[name]) for name in beliefs)
        return chance + INFORMATION * (_entropy(chance) - noise)

    return sorted(changes, key=worth, reverse=True)


def is_in_code(report: Report, changes: list[Change], base: KnowledgeBase) -> bool:
    """Whether the diagnosis is a fault in the code, with no rival that a change could end."""
    offered = {change.fix for change in changes}
    causes = [(base.causes[cause.id], cause.probability) for cause in report.causes]
    if not causes or not causes[0][0].in_code:
        return False
    rivals = (p for cause, p in causes if not cause.in_code and offered & set(cause.fixes))
    sure = report.verdict == "diagnosed" or sum(p for c, p in causes if c.in_code) >= SURELY_IN_CODE
    return sure and sum(rivals) < RIVAL


def _beliefs(report: Report, base: KnowledgeBase) -> dict[str, float]:
    """The causes that the report leaves out share what is left, by how common they are."""
    listed = {cause.id: cause.probability or 0.0 for cause in report.causes}
    others = {name: PRIORS[c.prior] for name, c in base.causes.items() if name not in listed}
    share = max(1 - sum(listed.values()), 0.01) / sum(others.values())
    return listed | {name: weight * share for name, weight in others.items()}


def _chance(fix: Fix, cause: Cause, base: KnowledgeBase) -> float:
    if fix.id not in cause.fixes:
        return 0.0
    results = [result for result in base.results(fix.id) if cause.id in result.causes]
    worked, failed = sum(r.worked for r in results), sum(r.failed for r in results)
    guess = FIRST_CHANCE * DECAY ** cause.fixes.index(fix.id)
    return (worked + PRIOR_REPORTS * guess) / (worked + failed + PRIOR_REPORTS)


def _entropy(chance: float) -> float:
    return -sum(p * math.log(p) for p in (chance, 1 - chance) if p > 0)
