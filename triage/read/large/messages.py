"""Keep the first and last occurrences of each message that holds a literal."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import compress, count
from typing import NamedTuple

from triage.read import limits
from triage.read.large.chunks import Chunk, Row, Window, shortened
from triage.read.large.literals import Literals
from triage.read.large.writers import Writers

_FIRST = 3  # occurrences kept besides the last
_BEFORE, _AFTER = 2, 3  # rows of context
_WORDINGS = 24  # of one literal; further ones count as one message
_FAILURE_WORDINGS = 400
_SHAPES = 2000  # of one literal, unless it tells of a failure; then no more wordings are sought
_MESSAGES = 4000  # in all; then only a literal's first wording is new
_FLOOD = 2000  # occurrences, and four more for each writer
_FLOOD_END = 30_000  # rows; only so much of a flood is told apart by writer
_WRITERS_ROWS = 131_072
_CACHED_SHAPES = 16 * limits.MB

_FAILURE = re.compile(
    r"error(?!s)|fail|timeout|time[d ]+out|timing out|abort|kill|signal|sig[a-z]{3,4}\b|exception"
    r"|fatal|fault\b(?<!default)|refused|by peer|watchdog|out of memory|stuck|mismatch|enqueued"
    r"|exit ?code|waiting|nccl warn|barrier|interrupt"
)
_STATED_RANK = re.compile(rb"[Rr]ank\W{0,2}\d+|^\S{1,80}:\d+:")
_RANK_TAG = re.compile(rb"\[rank\d+\]")


@dataclass(slots=True, eq=False)
class Message:
    """Rows that hold the same literals in the same words."""

    failure: bool
    marks_stack: bool
    context: bool
    seen: int = 0  # counted only as far as it matters
    flooding: bool = False
    last_place: int = -1
    last_rows: list[Row] = field(default_factory=list)
    by_writer: dict[Hashable, Row] = field(default_factory=dict)


class _Due(NamedTuple):
    """What a chunk holds."""

    present: set[Message]
    firsts: list[tuple[Message, int]]  # with their places
    floods: set[Message]
    by_row: list[Message | None]  # empty without floods


class Messages:
    def __init__(self, literals: Literals, window: Window, writers: Writers) -> None:
        self._literals = literals
        self._window = window
        self._writers = writers
        self._alarming = cache(lambda which: bool(_FAILURE.search(literals.texts[which])))
        self._by_shape: dict[bytes, Message | None] = {}
        self._cached = 0
        self._by_wording: dict[Hashable, Message] = {}
        self._wordings = Counter[int]()
        self._shapes = Counter[int]()
        self._firsts: list[Row] = []
        self._writers_rows = 0
        # Rows are taken only as their chunk leaves the window: by then most are no longer the
        # last of their message, and the context after them has arrived.
        self._due: dict[Chunk, _Due] = {}

    def add(self, chunk: Chunk) -> set[bytes]:
        """Take note of the chunk's rows. Returns the shapes in it that mark a stack."""
        chunk.tell_apart(self._literals.numeric)
        last = dict(zip(chunk.shapes, count()))
        self._learn(chunk, last)
        present = {shape: message for shape in last if (message := self._by_shape[shape])}
        for shape, message in present.items():
            message.last_place = max(message.last_place, chunk.place + last[shape])
        floods = {message for message in present.values() if message.flooding}
        by_row = list(map(present.get, chunk.shapes)) if floods else []
        firsts = self._count(chunk, present)
        self._due[chunk] = _Due(set(present.values()), firsts, floods, by_row)
        return {shape for shape, message in present.items() if message.marks_stack}

    def settle(self, chunk: Chunk) -> None:
        """Take the rows to be kept from a chunk, while its neighbours are in the window."""
        due = self._due.pop(chunk, None)
        if due is None:
            return
        for message, place in due.firsts:
            self._firsts += self._around(message, chunk, place)
        for message in due.present:
            if message.last_place < chunk.end:
                message.last_rows = self._around(message, chunk, message.last_place)
        if ended := {each for each in due.floods if each.last_place < chunk.end + _FLOOD_END}:
            for index, each in enumerate(due.by_row):
                if each and each.failure and each in ended:
                    self._note_writer(each, chunk.row(index))

    def rows(self) -> Iterator[Row]:
        yield from self._firsts
        for message in self._by_wording.values():
            yield from message.last_rows
            yield from message.by_writer.values()

    def _count(self, chunk: Chunk, present: dict[bytes, Message]) -> list[tuple[Message, int]]:
        """Go through the rows of new messages and of failures. Returns the first occurrences."""
        wanted = {
            shape
            for shape, message in present.items()
            if message.seen < _FIRST or (message.failure and not message.flooding)
        }
        firsts = []
        for index in compress(count(), map(wanted.__contains__, chunk.shapes)) if wanted else ():
            message = present[chunk.shapes[index]]
            message.seen += 1
            if message.seen <= _FIRST:
                firsts.append((message, chunk.place + index))
            if message.failure:
                self._note_writer(message, chunk.row(index))
                message.flooding = message.seen > _FLOOD + 4 * len(message.by_writer)
        return firsts

    def _learn(self, chunk: Chunk, last: dict[bytes, int]) -> None:
        if self._cached > _CACHED_SHAPES:
            self._by_shape.clear()
            self._cached = 0
        new = [shape for shape in last if shape not in self._by_shape]
        if new:
            self._cached += sum(map(len, new)) + 100 * len(new)
            found = self._literals.in_rows([chunk.rows[last[shape]] for shape in new])
            for shape, (text, held) in zip(new, found, strict=True):
                self._by_shape[shape] = self._message(text, held) if held else None
            self._writers.notice(chunk, filter(self._by_shape.get, new))

    def _message(self, text: str, held: tuple[int, ...]) -> Message:
        alarming = any(map(self._alarming, held))
        rarest = min(self._wordings[which] for which in held)
        key: Hashable = held
        if rarest < _FAILURE_WORDINGS if alarming else min(self._shapes[n] for n in held) < _SHAPES:
            self._shapes.update(held)
            # Plain words only: paths, names and identifiers vary within one message.
            words = (word.strip(".,:;!()[]") for word in text[:1000].split())
            key = held, hash(" ".join(filter(str.isalpha, words)))
        if key in self._by_wording:
            return self._by_wording[key]
        failure = self._tells_of_failure(text, held)
        room = _FAILURE_WORDINGS if failure else _WORDINGS
        if rarest >= (room if len(self._by_wording) < _MESSAGES else 1):
            key = held
        if key not in self._by_wording:
            self._wordings.update(held)
            marks_stack = not self._literals.of_stacks.isdisjoint(held)
            context = rarest < (_WORDINGS if failure else _FIRST)
            self._by_wording[key] = Message(failure, marks_stack, context)
        return self._by_wording[key]

    def _tells_of_failure(self, text: str, held: tuple[int, ...]) -> bool:
        """A literal of one word, such as `error`, is in harmless warnings too."""
        if any(self._alarming(which) and " " in self._literals.texts[which] for which in held):
            return True
        return "warning:" not in text and bool(_FAILURE.search(text[:1000]))

    def _note_writer(self, message: Message, row: Row) -> None:
        data = row.data
        if len(data) > 8 * limits.LINE:  # a piece of one endless line
            return
        tags = tuple(_RANK_TAG.findall(data))
        writer: Hashable = tags
        if not data.startswith(b"[rank"):
            stated = tags or ((found := _STATED_RANK.search(data)) and found[0])
            writer = self._writers.peel(data)[1], stated
        self._writers_rows += writer not in message.by_writer
        message.by_writer[writer] = shortened(row, self._literals.every)
        if self._writers_rows > _WRITERS_ROWS:
            # Give up the most repeated message, or else the latest: it is likely a consequence.
            spread = [each for each in self._by_wording.values() if each.by_writer]
            dropped = max(reversed(spread), key=lambda each: round(each.seen, -3))
            self._writers_rows -= len(dropped.by_writer)
            dropped.failure, dropped.by_writer = False, {}

    def _around(self, message: Message, chunk: Chunk, place: int) -> list[Row]:
        before, after = (_BEFORE, _AFTER) if message.context else (0, 0)
        rows = self._window.rows(place - before, place + after + 1, chunk)
        return [shortened(row, self._literals.every) for row in rows]
