"""Fit the few shared numbers: the weights on the study corpus, the calibration on the exam."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from triage.evaluation.predictions import FOLDS, Prediction, ScoredCase, predict
from triage.reason.rank import FEATURES, Calibration, Fitted, log_odds, shares
from triage.reason.trouble import description_features

# What the words are meant to be worth, in log-odds. The fit is pulled toward these, since the
# cases say little about the rarer words.
INTENDED = {
    **{"decisive": 6.0, "strong": 3.6, "moderate": 1.8, "weak": 0.7},
    **{"against": -1.3, "rules-out": -5.0, "tried": -2.0, "helped": 3.0, "explained": -3.0},
    **{"common": 0.6, "rare": -0.6, "words": 9.0, "output-words": 3.5, "answers": 1.0},
}
RIDGE = 1.0
NEWTON_STEPS = 8
WANTED_PRECISION = 0.9  # what a diagnosis promises
LOWEST_THRESHOLD = 0.65
COST_OF_A_MISS = 1.5  # saying nothing about a hang, against 1 for an unwanted `uncertain`
STACK_THRESHOLD = 0.8
UNCALIBRATED = Calibration(1.0, 0.0, 1.0)


def fit(study: list[ScoredCase], exam: list[ScoredCase]) -> Fitted:
    """The words of each case must have been scored by a model that was fitted without it."""
    unflattering = [scored for scored in study if scored.case.fresh or scored.case.recorded]
    fitted = Fitted(fit_weights(unflattering), fit_trouble(study), UNCALIBRATED, UNCALIBRATED)
    dumps = [
        scored for scored in study if scored.case.recorded and scored.evidence.kind == "measured"
    ]
    return fitted._replace(
        calibration=fit_calibration(predict(exam, fitted)),
        stack_calibration=fit_stack_calibration(predict(dumps, fitted)),
    )


def fit_stack_calibration(raw: list[Prediction]) -> Calibration:
    """The entries were adapted to the recordings, so the fit may only make a share less sure."""
    slope, intercept, _ = fit_calibration(raw)
    return Calibration(min(slope, 1.0), min(intercept, 0.0), STACK_THRESHOLD)


def fit_trouble(scored_cases: list[ScoredCase]) -> dict[str, float]:
    described = [scored for scored in scored_cases if scored.evidence.job.prose.sentences]
    rows = [
        description_features(evidence.job, evidence.signs, words.whole)
        for _, evidence, words in described
    ]
    model = LogisticRegression(C=1, fit_intercept=False, class_weight="balanced")
    model.fit([list(row.values()) for row in rows], [t.case.causes != [] for t in described])
    weights = dict(zip(rows[0], model.coef_[0], strict=True))
    weights["bias"] += np.log(COST_OF_A_MISS)
    # A long issue dilutes its words, so "it hangs" must stand unless they argue against it.
    weights["said"] = max(weights["said"], -weights["bias"])
    return {name: round(float(weight), 2) for name, weight in weights.items()}


def fit_weights(scored_cases: list[ScoredCase]) -> dict[str, float]:
    """Multinomial logit over causes with shared weights, by iterated ridge regression."""
    intended = np.array([INTENDED[name] for name in FEATURES])
    scale = np.abs(intended) / 4  # the spread that we would believe around each intended value
    current = intended
    for _ in range(NEWTON_STEPS):
        rows, targets, masses = map(
            np.concatenate, zip(*_linearised(scored_cases, current), strict=True)
        )
        ridge = Ridge(alpha=RIDGE, fit_intercept=False, solver="cholesky")
        ridge.fit(rows * scale, targets - rows @ intended, sample_weight=masses)
        current = (current + intended + ridge.coef_ * scale) / 2
    return {name: round(float(value), 2) for name, value in zip(FEATURES, current, strict=True)}


def _linearised(scored_cases: list[ScoredCase], weights: Any) -> Iterator[tuple[Any, Any, Any]]:
    """One Newton step's least-squares problem, for each case with a known cause."""
    for scored in scored_cases:
        by_name = dict(zip(FEATURES, weights, strict=True))
        table = scored.evidence.table(scored.words, by_name)
        accepted = np.array([name in (scored.case.causes or ()) for name in table])
        if not accepted.any():
            continue
        by_cause = shares(table, by_name)
        predicted = np.array([max(by_cause[name], 1e-9) for name in table])
        wanted = predicted * accepted / (predicted * accepted).sum()
        rows = np.array([[row[name] for name in FEATURES] for row in table.values()])
        rows -= predicted @ rows
        yield rows, rows @ weights + (wanted - predicted) / predicted, predicted


def fit_calibration(raw: list[Prediction]) -> Calibration:
    """Platt's two numbers, and the lowest probability above which diagnoses are right enough."""
    judged = [a for a in raw if a.ranked and a.scored.case.causes is not None]
    odds = [[log_odds(found.judgement.share)] for found in judged]
    model = LogisticRegression(C=100).fit(odds, [found.right() for found in judged])
    pairs = zip(model.predict_proba(odds)[:, 1], judged, strict=True)
    ordered = sorted((p for p, found in pairs if found.judgement.grounded), reverse=True)
    # The fitted probabilities are steadier than a count of the few wrong predictions among them.
    means = np.cumsum(ordered) / np.arange(1, len(ordered) + 1)
    enough = (p for p, mean in zip(ordered, means, strict=True) if mean >= WANTED_PRECISION)
    threshold = max(min(enough, default=0.95), LOWEST_THRESHOLD)
    numbers = model.coef_[0][0], model.intercept_[0], threshold
    return Calibration(*(round(float(number), 2) for number in numbers))


def out_of_fold(exam: list[ScoredCase], fitted: Fitted) -> list[Prediction]:
    """Prediction each exam case with a calibration that was fitted without it."""
    raw = predict(exam, fitted)
    held_out = []
    for fold in range(FOLDS):
        calibration = fit_calibration([found for found in raw if found.scored.fold != fold])
        held = [scored for scored in exam if scored.fold == fold]
        held_out += predict(held, fitted._replace(calibration=calibration))
    return held_out
