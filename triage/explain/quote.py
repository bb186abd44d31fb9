"""Turn lines of the input into evidence that is safe to print."""

from __future__ import annotations

from bisect import bisect_left

from triage.read.model import Document, Line
from triage.report import Evidence
from triage.safe_text import shareable

LONGEST_QUOTE = 400
LONGEST_MASKED = 4000  # cut only after masking, so that no secret is left half visible
CONTEXT_LINES = 2


def tidy(text: str) -> str:
    text = shareable(text[:LONGEST_MASKED]).strip()
    return text if len(text) <= LONGEST_QUOTE else text[: LONGEST_QUOTE - 3] + "..."


class Quoter:
    def __init__(self, documents: list[Document]) -> None:
        self._documents = {document.name: document for document in documents}

    def quote(self, line: Line) -> Evidence:
        document = self._documents.get(line.file) or Document(line.file, [])
        lines = document.lines
        first = bisect_left(lines, line.number, key=lambda other: other.number)
        last = bisect_left(lines, line.number + 1, key=lambda other: other.number)
        around = lines[max(0, first - CONTEXT_LINES) : first], lines[last : last + CONTEXT_LINES]
        before, after = (
            tuple(tidy(other.text) for other in side if abs(other.number - line.number) <= 4)
            for side in around
        )
        file, row = document.place(line)
        return Evidence(shareable(file), row, tidy(line.text), before, after)
