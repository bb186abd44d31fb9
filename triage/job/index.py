"""Find patterns in many lines by looking for their literals first."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from triage.knowledge.patterns import Pattern
from triage.read.model import Line

if TYPE_CHECKING:
    from re import Match

_ZEROED = bytes.maketrans(b"123456789", b"000000000")


def _shape(text: str) -> bytes:
    return text.encode(errors="replace").translate(_ZEROED)


class LineIndex:
    """Lines that differ only in their digits' values share a shape, which is searched once."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        by_shape: dict[bytes, list[int]] = defaultdict(list)
        for position, line in enumerate(lines):
            by_shape[_shape(line.text)].append(position)
        self._positions = list(by_shape.values())
        lowered = [_shape(lines[positions[0]].text.lower()) for positions in self._positions]
        self._ends = list(accumulate(len(shape) + 1 for shape in lowered))
        self._text = b"\n".join(lowered)

    def matches(
        self, pattern: Pattern, skip: Container[int] = (), per_shape: int | None = None
    ) -> Iterator[tuple[int, Match[str]]]:
        """Yield the position and the match of each matching line, in order."""
        groups = self._candidates(pattern)
        if not groups:
            return
        if pattern.ignores_digits:
            groups = [g for g in groups if len(g) == 1 or pattern.search(self.lines[g[0]].text)]
        for position in sorted(position for group in groups for position in group[:per_shape]):
            if position not in skip and (match := pattern.search(self.lines[position].text)):
                yield position, match

    def _candidates(self, pattern: Pattern) -> list[list[int]]:
        if not pattern.literals:
            return self._positions
        shapes: set[int] = set()
        for literal in map(_shape, pattern.literals):
            found = self._text.find(literal)
            while found >= 0:
                shape = bisect_right(self._ends, found)
                shapes.add(shape)
                found = self._text.find(literal, self._ends[shape])
        return [self._positions[shape] for shape in shapes]
