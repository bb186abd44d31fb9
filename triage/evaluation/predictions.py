"""Run cases once and keep what the ranking needs, so that weights can be tried on them."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from typing import NamedTuple

from triage.authoring.corpus import LabelledCase
from triage.knowledge.base import KnowledgeBase
from triage.read.inputs import read_inputs
from triage.reason import rank
from triage.reason.judgement import Judgement, Weighing, judge, weigh

FOLDS = 5


class Trial(NamedTuple):
    case: LabelledCase
    weighing: Weighing
    words: Mapping[str, float]

    @property
    def fold(self) -> int:
        """Cases from one thread share a fold."""
        name = self.case.id if self.case.recorded else self.case.labels["source"]
        return zlib.crc32(name.encode()) % FOLDS


class Answer(NamedTuple):
    trial: Trial
    judgement: Judgement

    @property
    def ranked(self) -> list[str]:
        return list(self.judgement.probabilities)

    @property
    def probability(self) -> float:
        return next(iter(self.judgement.probabilities.values()), 0.0)

    def right(self, among: int = 1) -> bool:
        return bool(set(self.ranked[:among]) & set(self.trial.case.causes or ()))


def run_cases(cases: list[LabelledCase], base: KnowledgeBase) -> list[Trial]:
    literals = base.scan_literals()
    trials = []
    for case in cases:
        weighing = weigh(read_inputs([case.folder / "input"], literals=literals), base)
        trials.append(Trial(case, weighing, base.resemblance(weighing.wording).scores))
    return trials


def answers(trials: list[Trial], fitted: rank.Fitted) -> list[Answer]:
    return [Answer(trial, judge(trial.weighing, trial.words, fitted)) for trial in trials]
