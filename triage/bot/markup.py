"""Markdown that GitHub shows as it is: it notifies nobody, and leaves no trace in other issues."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import quote

from triage.explain.quote import tidy
from triage.render.markdown import code_block, code_span

MOST_ROWS = 12

_AUTOLINKED = r"(?i)`|@|#\d|gh-\d|://|www\.|<|\]\(|\b(?=\d*[a-f])[0-9a-f]{7,40}\b"


def entry_text(markdown: str) -> str:
    """An entry's words with their code spans, but with nothing that would notify or link."""
    return " ".join(map(_unlinked, re.findall(r"(?:`[^`]+`|\S)+", " ".join(markdown.split()))))


def _unlinked(word: str) -> str:
    outside_code = re.sub(r"(?<![`\\])`[^`]+`(?!`)", " ", word)
    return code_span(word) if re.search(_AUTOLINKED, outside_code) else word


def thread_link(address: str) -> str:
    """A link to an issue would show up in that issue, unless it goes by GitHub's redirector."""
    quiet = re.sub(r"^https?://(?:www\.)?github\.com/", "https://redirect.github.com/", address)
    is_issue = re.search(r"/(?:issues|pull|discussions)/\d", address)
    if not quiet.startswith("https://") or (is_issue and quiet == address):
        return code_span(address)
    return f"[thread]({quote(quiet, safe=':/#?=&%')})"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def rows(texts: Iterable[str]) -> str:
    lines = list(texts)
    more = [f"and {len(lines) - MOST_ROWS} more"] if len(lines) > MOST_ROWS else []
    kept = (" " * (len(line) - len(line.lstrip(" "))) + tidy(line) for line in lines[:MOST_ROWS])
    return code_block("\n".join([*kept, *more]))
