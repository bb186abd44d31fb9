"""Fit the few shared numbers: the weights, and a calibration for each kind of evidence."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from triage.evaluation.predictions import FOLDS, Prediction, ScoredCase, predict
from triage.reason.rank import FEATURES, Calibration, Fitted, lead, shares
from triage.reason.trouble import description_features
from triage.reason.verdict import Basis, basis

# What the words are meant to be worth, in log-odds. The fit is pulled toward these, since the
# cases say little about the rarer words.
INTENDED = {
    **{"decisive": 6.0, "strong": 3.6, "moderate": 1.8, "weak": 0.7},
    **{"against": -1.3, "rules-out": -5.0, "tried": -2.0, "helped": 3.0, "explained": -3.0},
    **{"common": 0.6, "rare": -0.6, "words": 9.0, "output-words": 3.5, "answers": 1.0},
}
RIDGE = 1.0
NEWTON_STEPS = 8
COST_OF_A_MISS = 1.5  # saying nothing about a hang, against 1 for an unwanted `uncertain`
# Above these, nine diagnoses in ten are right. Only "said" is calibrated on unseen cases; the
# entries were adapted to the others' cases, so those need more.
THRESHOLDS: dict[Basis, float] = {"said": 0.65, "printed": 0.85, "measured": 0.8, "unclear": 1.0}
UNCALIBRATED = {str(kind): Calibration(1.0, 0.0, 0.0, 1.0, may_raise=True) for kind in THRESHOLDS}


def fit(study: list[ScoredCase], exam: list[ScoredCase]) -> Fitted:
    """The words of each case must have been scored by a model that was fitted without it."""
    unflattering = [scored for scored in study if scored.case.fresh or scored.case.recorded]
    fitted = Fitted(fit_weights(unflattering), fit_trouble(study), UNCALIBRATED)
    unseen, seen = predict(exam, fitted), predict(unflattering, fitted)
    return fitted._replace(
        calibrations={
            kind: fit_calibration(unseen if kind == "said" else seen, kind) for kind in THRESHOLDS
        }
    )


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


def fit_calibration(raw: list[Prediction], kind: Basis) -> Calibration:
    """Platt's method, on the predictions that rest on this kind of evidence."""
    raw = [found for found in raw if basis(found.scored.evidence) == kind]
    judged = [a for a in raw if a.ranked and a.scored.case.causes is not None]
    rows = np.array([[lead(found.judgement.share), found.judgement.grounded] for found in judged])
    right = np.array([found.right() for found in judged])
    model = _platt(rows, right)
    if model.coef_[0][1] < 0:  # noise: a weighty symptom does not speak against its cause
        rows[:, 1] = 0
        model = _platt(rows, right)
    slope, grounded = (round(float(number), 2) for number in model.coef_[0])
    intercept = round(float(model.intercept_[0]), 2)
    return Calibration(slope, intercept, grounded, THRESHOLDS[kind], may_raise=kind == "said")


def _platt(rows: Any, right: Any) -> Any:
    """Its targets stop short of 0 and 1, so that a set without a miss does not yield certainty."""
    targets = np.where(right, (right.sum() + 1) / (right.sum() + 2), 1 / ((~right).sum() + 2))
    labels, masses = np.repeat([1, 0], len(rows)), np.concatenate([targets, 1 - targets])
    return LogisticRegression(C=1).fit(np.concatenate([rows, rows]), labels, masses)


def out_of_fold(exam: list[ScoredCase], fitted: Fitted) -> list[Prediction]:
    """Predict each exam case with a calibration that was fitted without it."""
    raw = predict(exam, fitted)
    held_out = []
    for fold in range(FOLDS):
        curve = fit_calibration([found for found in raw if found.scored.fold != fold], "said")
        held = [scored for scored in exam if scored.fold == fold]
        curves = fitted.calibrations | {"said": curve}
        held_out += predict(held, fitted._replace(calibrations=curves))
    return held_out
