"""One pass over a large log, keeping its ends, its stacks and its messages of interest."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from triage.read import limits
from triage.read.encoding import decode
from triage.read.large.chunks import Row, Window, chunks, shortened, whole_rows
from triage.read.large.dumps import Dumps
from triage.read.large.literals import Literals
from triage.read.large.messages import Messages
from triage.read.large.writers import Writers, text_rows
from triage.read.lines import without_records
from triage.read.model import NOWHERE, Origin
from triage.read.stream import BLOCK, Stream
from triage.read.terminal import find_wrap, unwrap

_WINDOW = 64  # chunks, of a block each
_HEAD, _TAIL = 1 / 16, 1 / 4  # of the size up to which a file is kept whole
_ROW_COST = 40  # so that short rows are not kept by the hundred thousand
_LAST_ROWS = 3  # of each writer, while they come to no more than:
_ALL_LAST_ROWS = 2048
_SEARCH_ON = 15_000  # rows to look further back for a writer when none seems to be missing


def thin(stream: Stream, literals: Literals, share: int) -> tuple[list[int], list[bytes]]:
    """The numbers and the bytes of the rows to keep."""
    window, writers = Window(), Writers()
    messages = Messages(literals, window, writers)
    dumps = Dumps(window, writers.peel)
    head: list[Row] = []
    for chunk in chunks(_unwrapped(map(_messages, whole_rows(stream)))):
        window.chunks.append(chunk)
        if not head:
            writers.learn(chunk)
        dumps.add(chunk, messages.add(chunk))
        head = head or _within(map(chunk.row, range(len(chunk.shapes))), share * _HEAD)
        chunk.rest()
        if len(window.chunks) > _WINDOW:
            messages.settle(window.chunks[0])
            messages.settle(window.chunks[1])
            window.chunks.popleft()
    if window.chunks:
        writers.learn(window.chunks[-1])
    for chunk in window.chunks:
        messages.settle(chunk)
        chunk.rest()
    tail = _within((chunk.row(index) for chunk, index in window.backwards()), share * _TAIL)
    last = _last_rows(window, writers.peel)
    ends = (shortened(row, literals.every) for row in (*head, *tail, *last))
    kept = sorted({row.place: row for row in chain(dumps.rows(), messages.rows(), ends)}.values())
    return [row.number for row in kept], [row.data.rstrip(b"\n") for row in kept]


def _messages(block: bytes) -> bytes:
    """Undo JSON's escapes, which would hide literals."""
    if b"{" not in block or b'{"' not in block:  # one byte is found much faster than two
        return block
    return without_records(decode(block)).encode(errors="replace")


def _unwrapped(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Undo hard wrapping, which would hide literals. Rows keep their numbers."""
    first = next(blocks, b"")
    blocks = chain([first.removeprefix(b"\xef\xbb\xbf")], blocks)
    if wrap := find_wrap(text_rows(first)):
        held: list[str] = []
        for block in blocks:
            *rows, unfinished = held + text_rows(block)
            joined = unwrap(rows, wrap)
            # The last line may go on in the next block.
            last = next((at for at in reversed(range(len(rows))) if joined[at]), 0)
            held = [] if unfinished or len(rows) - last > BLOCK / wrap.width else rows[last:]
            yield "\n".join([*joined[: len(rows) - len(held)], unfinished]).encode()
        yield "\n".join(unwrap(held, wrap)).encode()
    else:
        yield from blocks


def _within(rows: Iterator[Row], room: float) -> list[Row]:
    taken = []
    for row in rows:
        if not row.data.isspace():
            taken.append(row)
            room -= min(len(row.data), limits.LINE) + _ROW_COST
        else:
            room -= 1
        if room < 0:
            break
    return taken


def _last_rows(window: Window, peel: Callable[[bytes], tuple[str, Origin]]) -> list[Row]:
    """Where each writer was last heard from, as far back as the window reaches."""
    by_writer: dict[Origin, list[Row]] = {}
    idle = 0
    for chunk, index in window.backwards():
        text, writer = peel(chunk.rows[index])
        idle += 1
        if writer != NOWHERE and text.strip():
            rows = by_writer.setdefault(writer, [])
            if not rows:
                idle = 0
            if not rows or (len(rows) < _LAST_ROWS and len(by_writer) <= _ALL_LAST_ROWS / 2):
                rows.append(chunk.row(index))
        if idle == _SEARCH_ON and not _has_gaps(list(by_writer)):
            break
    each = max(1, _ALL_LAST_ROWS // max(1, len(by_writer)))
    return [row for rows in by_writer.values() for row in rows[:each]]


def _has_gaps(writers: list[Origin]) -> bool:
    numbers = {writer.task if writer.rank is None else writer.rank for writer in writers}
    return any(number and number - 1 not in numbers for number in numbers)
