"""Fit the model of words: a linear SVM for each cause, and one for whether anything is stuck."""

from __future__ import annotations

import math
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from triage.authoring.text_model import TextModel
from triage.errors import KnowledgeError
from triage.evaluation.predictions import FOLDS, ScoredCase
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.terms import BIAS, TROUBLE, Wording

REAL_WEIGHT = 2.0  # against 1 for a synthetic report
PENALTY = 0.7
PAIR_WEIGHT = 0.6  # pairs are rarer than words, and would otherwise outweigh them
PADDING = (0, 0, 0, 1, 2, 4)  # sentences of small talk in a synthetic report
FAINTEST = 0.06
LEAST_TEXTS = {False: 2, True: 3}  # for a word, and for a pair of words


class Sample(NamedTuple):
    wording: Wording
    causes: list[str]  # empty where nothing is stuck
    weight: float


def synthetic_samples(folder: Path, base: KnowledgeBase) -> list[Sample]:
    """Each cause's own page, and the synthetic reports: `CAUSE<tab>text | output` on each line."""
    samples = [
        Sample(Wording.of(f"{cause.title}\n{base.body(name)}"), [name], 1.0)
        for name, cause in base.causes.items()
    ]
    # Real issues are padded with courtesies. Added to both sides, those come to mean nothing.
    small_talk = (folder / "small-talk.txt").read_text(encoding="utf-8").splitlines()
    chance = random.Random(0)
    for file in sorted(folder.glob("*.tsv")):
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            label, _, text = line.partition("\t")
            if not text or (label != "none" and label not in base.causes):
                raise KnowledgeError(f"{file}:{number}: expected a cause or `none`, a tab and text")
            causes = [] if label == "none" else [label]
            said, *printed = text.split(" | ")
            said = "\n".join([said, *chance.sample(small_talk, chance.choice(PADDING))])
            samples.append(Sample(Wording.of(said, "\n".join(printed)), causes, 1.0))
    return samples


def fit_text(scored_cases: list[ScoredCase], synthetic: list[Sample]) -> TextModel:
    samples = synthetic + [
        Sample(scored.evidence.wording, scored.case.causes, REAL_WEIGHT)
        for scored in scored_cases
        if scored.case.causes is not None and not scored.case.recorded
    ]
    spread = Counter(term for sample in samples for term in sample.wording.terms)
    rarity = {
        term: round(math.log(len(samples) / texts) * (PAIR_WEIGHT if " " in term else 1), 1)
        for term, texts in sorted(spread.items())
        if texts >= LEAST_TEXTS[" " in term]
    }
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform([sample.wording.vector(rarity) for sample in samples])
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    stuck = [row for row, sample in enumerate(samples) if sample.causes]
    by_cause = _svm(matrix[stuck], [(samples[n].causes[0], samples[n].weight) for n in stuck], None)
    at_all = _svm(matrix, [(bool(s.causes), s.weight) for s in samples], "balanced")

    model = TextModel(rarity, {BIAS: {}})
    for name, coefficients, bias in _columns(by_cause, at_all):
        model.weights[BIAS][name] = round(bias, 2)
        for column in (abs(coefficients) >= FAINTEST).nonzero()[0]:
            row = model.weights.setdefault(vectorizer.feature_names_[column], {})
            row[name] = round(float(coefficients[column]), 2)
    return model


def without_own_text(scored_cases: list[ScoredCase], synthetic: list[Sample]) -> list[ScoredCase]:
    """Score each case's words with a model fitted on the other folds, or it would know them."""
    held_out = []
    for fold in range(FOLDS):
        model = fit_text([scored for scored in scored_cases if scored.fold != fold], synthetic)
        held_out += [scored.scored_by(model) for scored in scored_cases if scored.fold == fold]
    return held_out


def _svm(matrix: Any, labelled: list[tuple[Any, float]], class_weight: str | None) -> Any:
    labels, weights = zip(*labelled, strict=True)
    machine = LinearSVC(C=PENALTY, class_weight=class_weight, dual=True, random_state=0)
    return machine.fit(matrix, labels, sample_weight=weights)


def _columns(by_cause: Any, at_all: Any) -> Iterator[tuple[str, Any, float]]:
    # An SVM scores "not this one" at -1. Shift that to 0, where a private cause stands too.
    for row, name in enumerate(by_cause.classes_):
        yield str(name), by_cause.coef_[row], float(by_cause.intercept_[row]) + 1
    yield TROUBLE, at_all.coef_[0], float(at_all.intercept_[0])
