"""Measure what the questions gain: the lab's cases, cut down to their logs and answered."""

from __future__ import annotations

import tomllib
from pathlib import Path

import yaml

from triage.authoring.corpus import LabelledCase, read_cases
from triage.evaluation.predictions import Prediction, predict, run_case
from triage.knowledge.base import KnowledgeBase
from triage.reason.questions import best_questions, open_questions
from triage.reason.rank import Fitted


def lab_logs(
    corpus: Path, base: KnowledgeBase, fitted: Fitted
) -> tuple[list[Prediction], list[Prediction]]:
    """The predictions before and after answering the questions that each report ends with."""
    sheet = yaml.safe_load((corpus / "answers.yaml").read_text(encoding="utf-8"))
    before, after = [], []
    for case in read_cases(corpus / "study" / "lab"):
        if own := sheet["scenarios"].get(case.folder.name):
            logs, truth = _logs(case, corpus), sheet["usual"] | own
            [first] = predict([run_case(case, base, logs)], fitted)
            answers = {name: truth[name] for name in _asked(first, base) if truth.get(name)}
            before.append(first)
            after += predict([run_case(case, base, logs, answers)], fitted)
    return before, after


def _logs(case: LabelledCase, corpus: Path) -> list[Path]:
    scenario = corpus / "scenarios" / case.folder.name / "scenario.toml"
    name = tomllib.loads(scenario.read_text(encoding="utf-8")).get("log", "")
    return sorted({*case.folder.glob("input/*.log"), *case.folder.glob(f"input/{name or '*.log'}")})


def _asked(found: Prediction, base: KnowledgeBase) -> list[str]:
    if found.judgement.verdict != "uncertain":
        return []
    evidence = found.scored.evidence
    unanswered = open_questions(base.questions.values(), (), evidence.seen, evidence.matcher)
    return [question.id for question in best_questions(unanswered, found.judgement.probabilities)]
