"""A log in a page that was saved from a browser."""

from __future__ import annotations

import re
from html.parser import HTMLParser

from triage.read.exports import Export
from triage.read.pasted import is_machine_line

_UNSEEN = frozenset(("script", "style", "title", "template", "svg", "nav", "footer", "button"))
_VERBATIM = frozenset(("pre", "textarea"))
_BLOCKS = {"br", "div", "p", "tr", "li", "summary", "h1", "h2", "h3", "h4", "body", *_VERBATIM}


def read(text: str) -> Export | None:
    page = _Page()
    page.feed(text)
    page.close()
    lines = [line for line in page.lines if line.text.strip()]
    verbatim = [line for line in lines if line.verbatim]
    if 2 * len(verbatim) > len(lines):  # the rest is the viewer's menus
        lines = verbatim
    texts = [line.text for line in lines]
    numbered = [re.match(r"\s*\d+(?:\t|$)", text) for text in texts]
    if 3 * sum(map(bool, numbered)) > len(texts):  # a column of line numbers
        texts = [text[m.end() :] if m else text for text, m in zip(texts, numbered, strict=True)]
    like_output = sum(is_machine_line(text) or bool(re.search(r"\d", text)) for text in texts)
    certain = like_output > 0.7 * len(list(filter(None, texts)))
    found = [(line.row, text) for line, text in zip(lines, texts, strict=True)]
    return Export(found, certain=certain) if found else None


class _Line:
    def __init__(self) -> None:
        self.row = 0
        self.text = ""
        self.verbatim = False


class _Page(HTMLParser):
    """Keeps indentation everywhere, since viewers ask for that in style sheets."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = [_Line()]
        self._unseen = self._verbatim = 0
        self._in_row = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._pass(tag, 1)
        if tag == "td" and self.lines[-1].text:
            self.lines[-1].text += "\t"

    def handle_endtag(self, tag: str) -> None:
        self._pass(tag, -1)

    def handle_data(self, data: str) -> None:
        between_tags = data.isspace() and "\n" in data and not self._verbatim
        if self._unseen or (between_tags and self._in_row):
            return
        for offset, part in enumerate(["", ""] if between_tags else data.split("\n")):
            if offset:
                self.lines.append(_Line())
            line = self.lines[-1]
            if part and not line.text:
                line.row, line.verbatim = self.getpos()[0] + offset, self._verbatim > 0
            line.text += part

    def _pass(self, tag: str, depth: int) -> None:
        if tag in _UNSEEN:
            self._unseen = max(0, self._unseen + depth)
        if tag in _VERBATIM:
            self._verbatim = max(0, self._verbatim + depth)
        if tag == "tr":
            self._in_row = depth > 0
        if tag in _BLOCKS and (tag in ("tr", "br") or not self._in_row):
            self.lines.append(_Line())
