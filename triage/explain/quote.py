"""Turn lines of the input into evidence that is safe to print."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable

from triage.knowledge.patterns import Pattern
from triage.read.model import Document, Line
from triage.report import Evidence
from triage.safe_text import shareable

LONGEST_QUOTE = 400
LONGEST_MASKED = 4000  # cut only after masking, so that no secret is left half visible
CONTEXT_LINES = 2
LEAD_IN = 80  # characters that are kept before a match


def tidy(text: str) -> str:
    return _cut(shareable(text[:LONGEST_MASKED]).strip())


def _around_match(text: str, patterns: Iterable[Pattern]) -> tuple[str, str]:
    """The text as `tidy` gives it, but without its start if the match lies beyond the cut."""
    masked = shareable(text[:LONGEST_MASKED]).strip()
    match = next(filter(None, (pattern.search(masked) for pattern in patterns)), None)
    if match and match.end() > LONGEST_QUOTE - 3 and match.start() > LEAD_IN:
        masked = "..." + masked[match.start() - LEAD_IN :]
    return _cut(masked), match[0][: LONGEST_QUOTE - LEAD_IN - 6] if match else ""


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "..."


class Quoter:
    def __init__(self, documents: list[Document]) -> None:
        self._documents = {document.name: document for document in documents}

    def quote(self, line: Line, patterns: Iterable[Pattern] = ()) -> Evidence:
        """Where the line must be cut, what one of the `patterns` matches is kept."""
        document = self._documents.get(line.file) or Document(line.file, [])
        lines = document.lines
        first = bisect_left(lines, line.number, key=lambda other: other.number)
        last = bisect_left(lines, line.number + 1, key=lambda other: other.number)
        around = lines[max(0, first - CONTEXT_LINES) : first], lines[last : last + CONTEXT_LINES]
        before, after = (
            tuple(tidy(other.text) for other in side if abs(other.number - line.number) <= 4)
            for side in around
        )
        text, match = _around_match(line.text, patterns)
        file, row = document.place(line)
        return Evidence(shareable(file), row, text, before, after, match)
