"""The dates and times that begin a log's lines."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from triage.read.model import Document

_STAMP = r"20\d\d[-/]\d\d[-/]\d\d[ T_]\d\d:\d\d:\d\d"
_REACH = 56  # characters; a later date is part of the message
_LINES = 500  # that are searched at each end of a file


class Span(NamedTuple):
    start: datetime
    end: datetime

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


def time_of(text: str) -> datetime | None:
    found = re.search(_STAMP, text[:_REACH]) if "20" in text[:_REACH] else None
    try:
        return datetime.fromisoformat(found[0].replace("/", "-")) if found else None
    except ValueError:
        return None


def span_of(document: Document) -> Span | None:
    """When a file's first and last dated lines were written."""
    start = _first(line.text for line in document.lines[:_LINES])
    end = _first(line.text for line in reversed(document.lines[-_LINES:]))
    return Span(start, max(start, end)) if start and end else None


def _first(texts: Iterable[str]) -> datetime | None:
    return next(filter(None, map(time_of, texts)), None)
