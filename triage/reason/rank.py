"""Score each cause, and turn the scores into probabilities."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from triage.job.prose import Attempts
from triage.knowledge.entries import WEIGHTS, Cause

FEATURES = (
    *WEIGHTS,
    *("common", "rare", "tried", "helped", "explained", "words", "output-words", "answers"),
)
# Symptoms of one cause tend to come together, so each further one counts for less.
DECAY = 0.7
FIRM = ("decisive", "strong")
WEIGHTY = (*FIRM, "moderate")
LINEAR_LEAD = 4.0  # in log-odds; a longer lead over the other causes adds less and less

# In log-odds. Output and measurements allow the causes that score within this of their best.
TIE = 2.0

Features = dict[str, float]
Table = dict[str, Features]  # by cause


class Calibration(NamedTuple):
    """From the first cause's lead to its chance of being right, for one kind of evidence."""

    slope: float
    intercept: float
    grounded: float  # added where the cause has a symptom weighty enough for a diagnosis
    threshold: float  # the least probability that is called a diagnosis
    may_raise: bool  # it was fitted on unseen cases, so it may also make a share surer

    def probability(self, share: float, grounded: bool) -> float:
        exponent = self.slope * lead(share) + self.intercept + self.grounded * grounded
        fitted = 1 / (1 + math.exp(-exponent))
        return fitted if self.may_raise else min(fitted, share)


class Fitted(NamedTuple):
    """The shared numbers in signatures/weights.json."""

    weights: dict[str, float]
    trouble: dict[str, float]
    calibrations: dict[str, Calibration]  # by kind of evidence

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> Fitted:
        curves = {kind: Calibration(**row) for kind, row in data["calibrations"].items()}
        return cls(data["weights"], data["trouble"], curves)

    def to_json(self) -> dict[str, Any]:
        curves = {kind: curve._asdict() for kind, curve in self.calibrations.items()}
        return self._asdict() | {"calibrations": curves}


def features(
    causes: Mapping[str, Cause],
    seen: Collection[str],
    attempts: Attempts,
    outlived: Collection[str],
) -> Table:
    """What speaks for and against each cause. `outlived` are symptoms that the job trained past."""
    causes = {name: _discounted(cause, outlived) for name, cause in causes.items()}
    support = {name: supporting(cause, seen) for name, cause in causes.items()}
    best = {
        name: WEIGHTS.index(causes[name].symptoms[ids[0]]) for name, ids in support.items() if ids
    }
    # A consequence gives way to its cause, where the cause is firmly shown.
    explained = {
        effect
        for name, strength in best.items()
        if WEIGHTS[strength] in FIRM
        for effect in causes[name].leads_to
    }
    remedied = Counter(fix for cause in causes.values() for fix in cause.fixes)
    table = {}
    for name, cause in causes.items():
        row = dict.fromkeys(FEATURES, 0.0)
        for order, symptom in enumerate(support[name]):
            row[cause.symptoms[symptom]] += DECAY**order
        for symptom, weight in cause.symptoms.items():
            if weight in ("against", "rules-out") and symptom in seen:
                row[weight] += 1
        if cause.prior in row:
            row[cause.prior] = 1
        # A fix that many causes share says little about any one of them.
        for kind, fixes in attempts._asdict().items():
            shares = [1 / math.sqrt(remedied[fix]) for fix in cause.fixes if fix in fixes]
            row[kind] = max(shares, default=0.0)
        # A trial's outcome is a measurement, and a cause has to account for it.
        for fix in (fix for fix, line in attempts.helped.items() if not line.prose):
            row["strong" if fix in cause.fixes else "rules-out"] += 1
        row["explained"] = float(name in explained and name in best)
        table[name] = row
    return table


def _discounted(cause: Cause, outlived: Collection[str]) -> Cause:
    """A message that the job survived for many steps says less about why it stopped."""
    weaker = {"decisive": "moderate", "strong": "weak", "moderate": "weak"}
    changes = {
        name: weaker[w] for name in outlived if (w := cause.symptoms.get(name, "")) in weaker
    }
    return cause._replace(symptoms=cause.symptoms | changes)


def supporting(cause: Cause, seen: Collection[str]) -> list[str]:
    """The symptoms seen that speak for a cause, the weightiest first."""
    ranked = sorted(
        (WEIGHTS.index(weight), order, name)
        for order, (name, weight) in enumerate(cause.symptoms.items())
        if name in seen and weight not in ("against", "rules-out")
    )
    return [name for *_, name in ranked]


def with_words(table: Table, feature: str, scores: Mapping[str, float]) -> Table:
    """Add the model of words' scores. High ones are damped, as symptoms match the same words."""

    def damped(score: float) -> float:
        return math.log1p(2 * score) / 2 if score > 0 else score

    return {name: row | {feature: damped(scores.get(name, 0.0))} for name, row in table.items()}


def break_ties(shown: Table, heard: Table, weights: Mapping[str, float]) -> Table:
    """Take `heard`'s rows for the causes that `shown` allows, so that no other can come first."""
    before, after = _scores(shown, weights), _scores(heard, weights)
    least = max(before.values(), default=0.0) - TIE
    allowed = {name for name in shown if before[name] >= least}
    if all(after[name] < least for name in allowed):
        return shown
    return {name: (heard if name in allowed else shown)[name] for name in shown}


def with_answers(
    table: Table, support: Mapping[str, float], measured: bool, weights: Mapping[str, float]
) -> Table:
    """Add what answers say. Beside a measurement or a firm symptom, they only break ties."""
    heard = {
        name: row | {"answers": min(support[name], 0.0) if row["rules-out"] else support[name]}
        for name, row in table.items()
    }
    leader = table[next(iter(shares(table, weights)))]
    firm = measured or any(leader[weight] for weight in FIRM)
    return break_ties(table, heard, weights) if firm else heard


def _scores(table: Table, weights: Mapping[str, float]) -> dict[str, float]:
    return {name: sum(weights[key] * row[key] for key in row) for name, row in table.items()}


def shares(table: Table, weights: Mapping[str, float]) -> dict[str, float]:
    """A softmax of the scores, the likeliest cause first."""
    scores = _scores(table, weights)
    top = max(scores.values(), default=0.0)
    odds = {name: math.exp(scores[name] - top) for name in sorted(scores, key=lambda n: -scores[n])}
    total = sum(odds.values())
    return {name: value / total for name, value in odds.items()}


def lead(share: float) -> float:
    """A share's log-odds, compressed at the far ends, since labels and entries both err."""
    share = min(max(share, 1e-12), 1 - 1e-12)
    return LINEAR_LEAD * math.asinh(math.log(share / (1 - share)) / LINEAR_LEAD)


def calibrated(
    raw: Mapping[str, float], calibration: Calibration, grounded: bool
) -> dict[str, float]:
    """Correct the first cause's share. The others keep their order and never overtake it."""
    first, share = next(iter(raw.items()))
    probability = calibration.probability(share, grounded)
    # Flatten the rest by the same slope: they were as overconfident as the first.
    flattening = min(max(calibration.slope, 0.5), 1.0)
    rest = {name: value**flattening for name, value in raw.items() if name != first}
    # What a possibly healthy job's causes lose goes to none of them.
    left = (1 - probability) * (1 if calibration.may_raise else probability / share)
    scale = left / (sum(rest.values()) or 1.0)
    return {first: probability} | {n: min(value * scale, probability) for n, value in rest.items()}
