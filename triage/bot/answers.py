"""Find a reporter's answers to the bot's questions."""

from __future__ import annotations

import re
from collections.abc import Mapping

from triage.knowledge.entries import Question

_ANSWER = re.compile(r"(?i)`?(?<![\w-])([a-z][a-z0-9-]{0,60})`? ?[=:] ?`?([a-z0-9][a-z0-9-]*)`?")


def take_answers(
    texts: Mapping[str, str], questions: Mapping[str, Question]
) -> tuple[dict[str, str], dict[str, str]]:
    """The texts without their `ID=VALUE`, and the values by id. A later text corrects an earlier.

    A text that gives a question several values has only copied the choices.
    """
    values = {name: {a.value for a in question.answers} for name, question in questions.items()}
    answers: dict[str, str] = {}

    def valid(found: re.Match[str]) -> bool:
        return found[2].lower() in values.get(found[1].lower(), ())

    for text in texts.values():
        pairs = {(m[1].lower(), m[2].lower()) for m in _ANSWER.finditer(text) if valid(m)}
        names = [name for name, _ in pairs]
        answers |= {name: value for name, value in sorted(pairs) if names.count(name) == 1}
    rest = {n: _ANSWER.sub(lambda m: "" if valid(m) else m[0], text) for n, text in texts.items()}
    return {name: text for name, text in rest.items() if text.strip()}, answers
