"""From the evidence to probabilities and a verdict. Fitting and evaluation run exactly this."""

from __future__ import annotations

from typing import Literal, NamedTuple

from triage.knowledge.facts import Fact
from triage.reason import rank
from triage.reason.evidence import Evidence, Kind, WordScores
from triage.reason.trouble import trouble_odds
from triage.report import Verdict

CLEAR_TROUBLE = 2.0  # in log-odds

# What a calibration is fitted for: a kind of evidence, or stacks of a job that may be healthy.
Basis = Kind | Literal["unclear"]


class Judgement(NamedTuple):
    verdict: Verdict
    probabilities: dict[str, float]  # the likeliest cause first
    share: float = 0.0  # the first cause's, before calibration
    grounded: bool = False  # a high enough probability would make it a diagnosis


def judge(evidence: Evidence, words: WordScores, fitted: rank.Fitted) -> Judgement:
    odds = trouble_odds(evidence.job, evidence.signs, words.whole, fitted.trouble)
    if odds <= 0:
        return Judgement("nothing-found", {})
    table = evidence.table(words, fitted.weights)
    shares = rank.shares(table, fitted.weights)
    first, kind = next(iter(shares)), basis(evidence)
    grounded = (
        first in evidence.supported
        and _has_symptom(evidence, table[first])
        and odds >= CLEAR_TROUBLE
        and kind != "unclear"
    )
    calibration = fitted.calibrations[kind]
    probabilities = rank.calibrated(shares, calibration, grounded)
    sure = grounded and probabilities[first] >= calibration.threshold
    return Judgement("diagnosed" if sure else "uncertain", probabilities, shares[first], grounded)


def basis(evidence: Evidence) -> Basis:
    job = evidence.job
    maybe_healthy = job.motion != "stuck" and bool(job.tree.processes or job.measured)
    return "unclear" if maybe_healthy else evidence.kind


def _has_symptom(evidence: Evidence, features: rank.Features) -> bool:
    """Whether a cause with these features has a symptom weighty enough for a diagnosis."""
    facts = evidence.job.facts
    if features["tried"] and not features["helped"]:  # its own remedy failed
        return bool(features["decisive"] or (features["strong"] and evidence.kind == "said"))
    # Any cause can end in a timeout, or in a log that merely stops, so those take a firm symptom.
    evident = evidence.signs.proved or facts.holds(Fact.PROCESS_BLOCKED)
    lenient = evident and (evidence.kind == "measured" or not facts.holds(Fact.TIMED_OUT))
    enough = rank.WEIGHTY if lenient or evidence.kind == "said" else rank.FIRM
    return any(features[name] for name in (*enough, "helped"))
