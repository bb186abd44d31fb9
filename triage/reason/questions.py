"""What an answer says about each cause, and which questions are worth asking."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from operator import mul
from types import MappingProxyType

from triage.knowledge.entries import EFFORTS, Question
from triage.reason.match import Matcher

MOST_QUESTIONS = 3
SLIP = 0.1  # the chance of an answer that does not fit the cause
WORTH_ASKING = 0.03  # in nats for each unit of effort

Answers = Mapping[str, str]  # values by question id
Beliefs = Mapping[str, float]  # probabilities by cause
NO_ANSWERS: Answers = MappingProxyType({})


def likelihoods(question: Question, cause: str) -> dict[str, float]:
    """The chance of each answer's value, if this is the cause."""
    fitting = [answer for answer in question.answers if cause in answer.causes]
    fitting = fitting or [answer for answer in question.answers if answer.usual]
    fitting = fitting or list(question.answers)
    slip = SLIP / len(question.answers)
    return {a.value: slip + (1 - SLIP) * (a in fitting) / len(fitting) for a in question.answers}


def support(question: Question, value: str, causes: Collection[str]) -> dict[str, float]:
    """In log-odds, how much likelier each cause makes this answer than the average cause does."""
    chances = {cause: likelihoods(question, cause)[value] for cause in causes}
    mean = sum(chances.values()) / len(chances)
    return {cause: math.log(chance / mean) for cause, chance in chances.items()}


def open_questions(
    questions: Iterable[Question],
    answered: Collection[str],
    seen: Collection[str],
    matcher: Matcher,
) -> list[Question]:
    """Those that suit the job, and that neither the input nor the user has answered."""
    return [
        question
        for question in questions
        if question.id not in answered
        and not any(name in seen for answer in question.answers for name in answer.given_by)
        and (question.only_if is None or matcher.holds(question.only_if))
        and not (question.unless and matcher.holds(question.unless))
    ]


def best_questions(candidates: Iterable[Question], beliefs: Beliefs) -> list[Question]:
    """Pick one at a time the question that adds most information for its effort."""
    tables = {q: [likelihoods(q, cause) for cause in beliefs] for q in candidates}
    total = sum(beliefs.values())
    # One row for each combination of answers so far: its joint probability with each cause.
    joint = [[probability / total for probability in beliefs.values()]]
    chosen: list[Question] = []
    while tables and len(chosen) < MOST_QUESTIONS:
        split = {question: _split(joint, table) for question, table in tables.items()}
        doubt = _doubt(joint)
        worth = {q: (doubt - _doubt(rows)) / EFFORTS[q.effort] for q, rows in split.items()}
        best = max(worth, key=worth.__getitem__)
        if worth[best] < WORTH_ASKING:
            break
        chosen.append(best)
        joint = split[best]
        del tables[best]
    return chosen


def _split(joint: list[list[float]], table: list[dict[str, float]]) -> list[list[float]]:
    return [
        [mass * chances[value] for mass, chances in zip(row, table, strict=True)]
        for row in joint
        for value in table[0]
    ]


def _doubt(joint: list[list[float]]) -> float:
    """The entropy of the cause that is expected to remain once the answers are known."""
    return _sum_x_log_x(map(sum, joint)) - _sum_x_log_x(chain.from_iterable(joint))


def _sum_x_log_x(masses: Iterable[float]) -> float:
    positive = list(filter(None, masses))
    return math.fsum(map(mul, positive, map(math.log, positive)))
