"""Tell who wrote each row of a large log, whose prefixes may begin anywhere in it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from triage.read.encoding import decode
from triage.read.large.chunks import Chunk
from triage.read.model import Origin
from triage.read.prefixes import Prefixes
from triage.read.terminal import plain

_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_START = 4  # bytes of a shape
_MOST_LOOKS = 64


class Writers:
    def __init__(self) -> None:
        self._prefixes = Prefixes([])
        self._starts: set[bytes] = set()
        self._looks = 0

    def notice(self, chunk: Chunk, shapes: Iterable[bytes]) -> None:
        """Look for more prefixes in a chunk, if one of these shapes begins as none did before."""
        starts = {shape[:_START] for shape in shapes}
        if not starts <= self._starts and self._looks < _MOST_LOOKS:
            self._starts |= starts
            self._looks += 1
            self.learn(chunk)

    def learn(self, chunk: Chunk) -> None:
        self._prefixes.learn(text_rows(chunk.data))

    def peel(self, row: bytes) -> tuple[str, Origin]:
        """The start of a row's message, and its writer."""
        text = row[:400].decode(errors="replace")
        if "\x1b" in text:
            text = _COLOUR.sub("", text)
        return self._prefixes.peel(text if text.isascii() else plain(text))


def text_rows(block: bytes) -> list[str]:
    return plain(decode(block)).replace("\r\n", "\n").split("\n")
