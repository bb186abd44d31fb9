"""Find many literal strings at once, whatever their case."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from triage.read.encoding import decode
from triage.read.hyperscan import compiled
from triage.read.stacks import STACK_LITERALS
from triage.read.terminal import plain

# Bytes times literals that `bytes.find` gets through while Hyperscan would load and compile.
_WORTH_COMPILING = 10**8


class Finder:
    def __init__(self, literals: Sequence[str]) -> None:
        self._literals = [literal.encode() for literal in literals]
        self._work = 0
        self._database: Any = None
        self._tried = False

    def find(self, data: bytes) -> list[tuple[int, int]]:
        """Where each occurrence ends, and which literal it is, in order."""
        self._work += len(data) * len(self._literals)
        if self._work > _WORTH_COMPILING and not self._tried:
            self._database, self._tried = compiled(self._literals, literal=True), True
        hits: list[tuple[int, int]] = []
        if self._database:
            self._database.scan(data, lambda which, _, end, *__: hits.append((end, which)))
        else:
            data = data.lower()
            for which, literal in enumerate(self._literals):
                start = -1
                while (start := data.find(literal, start + 1)) >= 0:
                    hits.append((start + len(literal), which))
        return sorted(hits)


class Literals:
    """The literals of the knowledge base, and those that mark a stack dump."""

    def __init__(self, literals: Sequence[str]) -> None:
        self.texts = [text for text in dict.fromkeys([*STACK_LITERALS, *literals]) if text]
        self.of_stacks = frozenset(map(self.texts.index, STACK_LITERALS))
        self.every = Finder(self.texts)
        self.numeric = Finder([text for text in self.texts if any(map(str.isdigit, text))])

    def in_rows(self, rows: list[bytes]) -> list[tuple[str, tuple[int, ...]]]:
        """Each row cleaned and in lower case, with the literals that it holds."""
        joined = b"\n".join([row.rstrip(b"\n") for row in rows])
        cleaned = plain(decode(joined)).lower().split("\n")
        encoded = [text.encode() for text in cleaned]
        ends = list(accumulate(len(row) + 1 for row in encoded))
        held: dict[int, set[int]] = {}
        for end, which in self.every.find(b"\n".join(encoded)):
            held.setdefault(bisect_left(ends, end), set()).add(which)
        return [
            (text, tuple(sorted(held[index])) if index in held else ())
            for index, text in enumerate(cleaned)
        ]
