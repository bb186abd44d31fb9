"""A regular expression with the literals that gate it, compiled only when one of them is seen."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from importlib import import_module
from re import Match
from typing import Any

from triage.errors import KnowledgeError

WINDOW = 2000  # characters; it bounds backtracking, and `regex` keeps its limit only on few
TIME_LIMIT_S = 1.0
_NAMES_A_DIGIT = re.compile(r"\d(?![\d,]*\})|\(\?P=|\[[^\]]*[ -/]-[^\]]")
_IN_BROWSER = sys.platform == "emscripten"  # no `regex` there: the page ends a slow worker itself


class Pattern:
    """Any match contains one of `literals` (lower case). No literals means no gate.

    A built-in pattern has passed the lint, and runs on `re`, which starts sooner. A `timed` one,
    from a private entry, runs on `regex` for its time limit.
    """

    __slots__ = ("_compiled", "_flags", "_limit", "literals", "owner", "source")

    def __init__(
        self,
        source: str,
        literals: tuple[str, ...],
        owner: str,
        ignore_case: bool = False,
        timed: bool = False,
    ) -> None:
        self.source = source
        self.literals = literals
        self.owner = owner
        self._flags = re.IGNORECASE.value if ignore_case else 0  # the same bit in `regex`
        self._limit = {"timeout": TIME_LIMIT_S} if timed and not _IN_BROWSER else {}
        self._compiled: Any = None

    @property
    def ignores_digits(self) -> bool:
        """Whether it cannot tell one digit from another: it names none, outside its counts."""
        return not _NAMES_A_DIGIT.search(self.source)

    def search(self, text: str) -> Match[str] | None:
        start = self._literal_position(text.lower())
        if start < 0:
            return None
        if len(text) > WINDOW:
            start = max(0, start - WINDOW // 4)
            text = text[start : start + WINDOW]
        return self._run(text, whole=False)

    def fullmatch(self, text: str) -> Match[str] | None:
        if len(text) > WINDOW or self._literal_position(text.lower()) < 0:
            return None
        return self._run(text, whole=True)

    def _literal_position(self, lowered: str) -> int:
        for literal in self.literals:
            if literal in lowered:
                return lowered.find(literal)
        return -1 if self.literals else 0

    def _run(self, text: str, whole: bool) -> Match[str] | None:
        if self._compiled is None:
            self._compiled = import_module("regex" if self._limit else "re").compile(
                self.source, self._flags
            )
        method = self._compiled.fullmatch if whole else self._compiled.search
        try:
            found: Match[str] | None = method(text, **self._limit)
        except TimeoutError:
            raise KnowledgeError(f"{self.owner}: the pattern {self.source!r} is too slow") from None
        return found


# Builds a Pattern from its source; the flag says whether to ignore case.
PatternMaker = Callable[[str, bool], Pattern]
