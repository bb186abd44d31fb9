"""What people say about their job, with negation, and which fixes they have tried."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from triage.job.facts import MOST_EVIDENCE, Finding
from triage.job.log import Log
from triage.knowledge.entries import Fix
from triage.knowledge.patterns import Pattern
from triage.knowledge.vocabulary import Vocabulary
from triage.read.model import Line

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`\"'(])|(?<=[。！？])")
_CLAUSE_END = re.compile(r"[,;，；]\s*|\s(?=but |while |whereas |although |though )|(?=但)")
_LIST_ITEM = re.compile(r"\s*(?:[-*+•] |\d{1,2}[.)、])")
GRAMMAR = ("negation", "denial", "no-effect", "success", "attempt", "hypothetical")
MOST_SENTENCES = 2000


class Attempts(NamedTuple):
    """By fix id, the line that says so."""

    tried: dict[str, Line | None]  # and it did not end the trouble
    helped: dict[str, Line]


class Prose:
    def __init__(self, log: Log, vocabulary: Vocabulary) -> None:
        self._phrases = vocabulary.phrases
        self.lines = dict.fromkeys(line for line in log.lines if line.prose)
        self._introductions: dict[tuple[str, int], str] = {}  # for each item of a list
        introduction = ""
        for line in self.lines:
            if _LIST_ITEM.match(line.text):
                self._introductions[line.file, line.number] = introduction
            else:
                introduction = line.text
        self.sentences = [
            line._replace(text=part.replace("’", "'"))
            for line in self.lines
            for part in _SENTENCE_END.split(line.text.lstrip("#>*- "))
            if part
        ][:MOST_SENTENCES]

    def saying(self, pattern: Pattern, unless: Pattern | None = None) -> Iterator[Line]:
        """The sentences that match and do not deny it."""
        for sentence in self.sentences:
            match = pattern.search(sentence.text)
            if not match or (unless and unless.search(sentence.text)):
                continue
            if not self._means("negation", _CLAUSE_END.split(match.string[: match.start()])[-1]):
                yield sentence

    def states(self, pattern: Pattern) -> bool:
        """Whether some sentence has it as a fact, and not as a question or a plan."""
        said = (line.text for line in self.saying(pattern))
        return any(not (self._means("hypothetical", s) or s.endswith(("?", "？"))) for s in said)

    def denies(self, pattern: Pattern, line: Line) -> bool:
        """Whether a person quotes this message only to say that it does not appear."""
        match = pattern.search(line.text) if self.sentences else None
        before = match.string[: match.start()].rstrip("`'\"“ ") + " " if match else ""
        return self._means("denial", _CLAUSE_END.split(before)[-1])

    def findings(self) -> Iterator[Finding]:
        """Each phrase of the vocabulary that some sentence has, as a fact."""
        for means, rules in self._phrases.items() if self.sentences else ():
            if means not in GRAMMAR:
                said = {line for rule in rules for line in self.saying(rule.pattern, rule.unless)}
                if lines := tuple(line for line in self.sentences if line in said):
                    yield Finding(means, True, lines[:MOST_EVIDENCE])

    def attempts(self, fixes: Iterable[Fix], log: Log, tried: Iterable[str]) -> Attempts:
        """The fixes that the text names or the log shows in force, and those given as `tried`."""
        attempts = Attempts({}, {})
        for fix in fixes:
            for number, sentence in enumerate(self.sentences) if fix.mentions else ():
                if fix.mentions and (match := fix.mentions.search(sentence.text)):
                    outcome = self._outcome(number, match.start(), match.end())
                    if outcome is True:
                        attempts.helped.setdefault(fix.id, sentence)
                    elif outcome is False:
                        attempts.tried.setdefault(fix.id, sentence)
            if fix.id in attempts.helped:
                attempts.tried.pop(fix.id, None)
            elif fix.applied:
                for _, line in log.matches(fix.applied):
                    if not line.prose:
                        attempts.tried.setdefault(fix.id, line)
                        break
        for name in tried:
            attempts.helped.pop(name, None)
            attempts.tried.setdefault(name, None)
        return attempts

    def _outcome(self, number: int, start: int, end: int) -> bool | None:
        """Whether the fix named here helped, read from the nearest clause that gives a result."""
        text = self.sentences[number].text
        earlier, later = _CLAUSE_END.split(text[:start]), _CLAUSE_END.split(text[end:])
        own = earlier.pop() + " " + later.pop(0)
        if self._means("hypothetical", own):
            return None
        attempted = self._means("attempt", text[:end])
        following = [s.text for s in self.sentences[number + 1 : number + 2]] if attempted else []
        for clause in (own, *later, *reversed(earlier), *following):
            if self._means("no-effect", clause):
                return False
            if self._means("success", clause):
                return True
        introduction = self._introductions.get(self.sentences[number][:2], "")
        listed = self._means("attempt", introduction) or self._means("no-effect", introduction)
        return False if attempted or listed else None

    def _means(self, name: str, text: str) -> bool:
        return any(
            rule.pattern.search(text) and not (rule.unless and rule.unless.search(text))
            for rule in self._phrases.get(name, ())
        )
