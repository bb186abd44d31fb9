"""Ask signatures/vocabulary/watching.yaml what a line or a name means."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from triage.api import load_knowledge
from triage.knowledge.vocabulary import Vocabulary


@cache
def vocabulary() -> Vocabulary:
    return load_knowledge().vocabulary


@lru_cache(4096)
def means(meaning: str, text: str) -> bool:
    return any(
        rule.pattern.search(text) and not (rule.unless and rule.unless.search(text))
        for rule in vocabulary().lines[meaning]
    )


def step_of(line: str) -> str | None:
    """The numbers of the training step that this line logs, or the line if it gives none."""
    for rule in vocabulary().lines["step"]:
        if (found := rule.pattern.search(line)) and not (rule.unless and rule.unless.search(line)):
            numbers = found.groupdict()
            if numbers.get("bar") == "0" or means("tells-of-wait", line):
                return None
            return " ".join(filter(None, numbers.values())) or without("incidental", line)
    return None


def without(meaning: str, text: str) -> str:
    """The text, less each part that has this meaning."""
    return _any_of(meaning).sub("", text)


@cache
def _any_of(meaning: str) -> re.Pattern[str]:
    return re.compile("|".join(rule.pattern.source for rule in vocabulary().lines[meaning]))
