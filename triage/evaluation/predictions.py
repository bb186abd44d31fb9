"""Run cases once and keep what the ranking needs, so that weights can be tried on them."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from triage.authoring.corpus import LabelledCase
from triage.authoring.text_model import TextModel
from triage.job.build import build_job
from triage.knowledge.base import KnowledgeBase
from triage.read.inputs import read_inputs
from triage.reason import rank
from triage.reason.evidence import Evidence, WordScores, gather_evidence
from triage.reason.questions import NO_ANSWERS, Answers
from triage.reason.verdict import Judgement, judge

FOLDS = 5


class ScoredCase(NamedTuple):
    case: LabelledCase
    evidence: Evidence
    words: WordScores

    @property
    def fold(self) -> int:
        """Cases from one thread share a fold."""
        name = self.case.id if self.case.recorded else self.case.labels["source"]
        return zlib.crc32(name.encode()) % FOLDS

    def scored_by(self, model: TextModel) -> ScoredCase:
        return self._replace(words=WordScores.of(self.evidence.wording, model.scores))


class Prediction(NamedTuple):
    scored: ScoredCase
    judgement: Judgement

    @property
    def ranked(self) -> list[str]:
        return list(self.judgement.probabilities)

    @property
    def probability(self) -> float:
        return next(iter(self.judgement.probabilities.values()), 0.0)

    def right(self, among: int = 1) -> bool:
        return bool(set(self.ranked[:among]) & set(self.scored.case.causes or ()))


def run_case(
    case: LabelledCase,
    base: KnowledgeBase,
    files: Sequence[Path] = (),
    answers: Answers = NO_ANSWERS,
) -> ScoredCase:
    """`files` are a part of the case's input, to be read in place of all of it."""
    inputs = read_inputs(files or [case.folder / "input"], literals=base.scan_literals())
    evidence = gather_evidence(build_job(inputs, base), base, answers)
    words = WordScores.of(evidence.wording, lambda wording: base.resemblance(wording).scores)
    return ScoredCase(case, evidence, words)


def run_cases(cases: list[LabelledCase], base: KnowledgeBase) -> list[ScoredCase]:
    return [run_case(case, base) for case in cases]


def predict(scored_cases: list[ScoredCase], fitted: rank.Fitted) -> list[Prediction]:
    return [
        Prediction(scored, judge(scored.evidence, scored.words, fitted)) for scored in scored_cases
    ]
