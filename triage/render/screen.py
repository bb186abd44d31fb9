"""Lay text out for a terminal: wrapping, clipping and colour."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import TextIO
from unicodedata import east_asian_width

STYLES = {"bold": "1", "dim": "2", "red": "1;31", "green": "32", "yellow": "33", "cyan": "36"}
PLAIN_WIDTH, NARROWEST = 80, 50
PROSE_WIDTH = 110  # longer lines of prose are hard to read; evidence takes the whole width
_SHELL_WORD = r"""#.*|(?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|\S)+"""


class Screen:
    """Collects the lines of a page. A `width` of None stands for a file or a pipe."""

    def __init__(self, width: int | None = None, colour: bool = False) -> None:
        self.width = max(width or PLAIN_WIDTH, NARROWEST)
        self.colour = colour
        self._is_terminal = width is not None
        self._lines: list[str] = []

    @classmethod
    def of(cls, stream: TextIO) -> Screen:
        """The screen that `stream` writes to. `COLUMNS` overrules its width."""
        columns = os.environ.get("COLUMNS", "")
        width = int(columns) if columns.isdecimal() else None
        if not stream.isatty():
            return cls(width)
        with suppress(OSError):
            width = width or os.get_terminal_size(stream.fileno()).columns
        return cls(width, not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")

    @property
    def prose_width(self) -> int:
        return min(self.width, PROSE_WIDTH)

    @property
    def narrow(self) -> bool:
        return self.width < PLAIN_WIDTH

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if self.colour and style and text else text

    def add(self, line: str = "") -> None:
        if line or (self._lines and self._lines[-1]):
            self._lines.append(line.rstrip())

    def wrap(self, text: str, head: str = "", style: str = "") -> None:
        """Wrap `text` in a column to the right of `head`. Links stay whole."""
        self._column(wrapped(text, self.prose_width - len(head)), head, style)

    def clip(self, text: str, head: str = "", style: str = "", rows: int = 1) -> None:
        """Show as much of `text` as fits `rows` rows to the right of `head`."""
        room = self.width - len(head)
        lines = [text] if rows == 1 or cells(text) <= room else wrapped(text, room)
        lines[rows - 1 :] = [" ".join(lines[rows - 1 :])]
        self._column([clipped(line, room) for line in lines if line], head, style)

    def code(self, text: str, indent: int) -> None:
        """Show a command so that it still runs when it is copied."""
        lines = text.splitlines()
        if self._is_terminal:
            if any(cells(line) > self.width - indent for line in lines):
                indent = min(indent, 3)
            lines = [part for line in lines for part in _continued(line, self.width - indent)]
        for line in lines:
            self.add(" " * indent + self.paint(line, "cyan"))

    def text(self) -> str:
        return "\n".join(self._lines).rstrip() + "\n"

    def _column(self, lines: list[str], head: str, style: str) -> None:
        for number, line in enumerate(lines):
            margin = " " * len(head) if number else self.paint(head, "dim")
            self.add(margin + self.paint(line, style))


def cells(text: str) -> int:
    """The number of columns that `text` takes."""
    return len(text) + (0 if text.isascii() else sum(east_asian_width(c) in "WF" for c in text))


def clipped(text: str, room: int) -> str:
    return text if cells(text) <= room else _fitting(text, room - 3) + "..."


def wrapped(text: str, room: int) -> list[str]:
    """Lines of at most `room` columns. A longer word is cut, unless it is a link."""
    lines: list[str] = []
    for word in text.split():
        if lines and cells(lines[-1]) + 1 + cells(word) <= room:
            lines[-1] += " " + word
            continue
        while cells(word) > room > 1 and "://" not in word:
            lines.append(_fitting(word, room))
            word = word[len(lines[-1]) :]
        lines.append(word)
    return lines


def _fitting(text: str, room: int) -> str:
    text = text[: max(room, 0)]
    while text and cells(text) > room:
        text = text[:-1]
    return text


def _continued(line: str, room: int) -> list[str]:
    """Break a line of shell or Python between words, with backslashes. A comment goes above."""
    if cells(line) <= room:
        return [line]
    margin = line[: len(line) - len(line.lstrip())]
    words = re.findall(_SHELL_WORD, line)
    comment = words.pop().lstrip("# ") if words and words[-1].startswith("#") else ""
    lines = [margin + word for word in words[:1]]
    for word in words[1:]:
        if cells(f"{lines[-1]} {word} \\") <= room:
            lines[-1] += " " + word
        else:
            lines[-1:] = [lines[-1] + " \\", f"{margin}  {word}"]
    return [*(f"{margin}# {part}" for part in wrapped(comment, room - len(margin) - 2)), *lines]
