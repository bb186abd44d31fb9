"""Read one stream of text: whole if it is small, thinned if it is not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from triage.read import limits
from triage.read.encoding import decode
from triage.read.lines import thinned_document, whole_document, without_records
from triage.read.model import Document, Origin
from triage.read.stream import BLOCK, Damaged, Stream

if TYPE_CHECKING:
    from triage.read.large.literals import Literals


class TextReader:
    """Serves all the files of one diagnosis, so that the literals are compiled once."""

    def __init__(self, literals: Sequence[str]) -> None:
        self._literals = literals
        self._compiled: Literals | None = None

    def read(self, name: str, stream: Stream, origin: Origin, share: int) -> Document:
        """`share` is the size up to which the text is kept whole."""
        if name.lower().endswith(".md"):  # an issue, however many files came with it
            share = limits.WHOLE_FILE
        head = stream.peek(share + 1)
        if len(head) <= share:
            return whole_document(name, without_records(decode(head)), origin, self._literals)

        from triage.read.large.literals import Literals
        from triage.read.large.thin import thin

        self._compiled = self._compiled or Literals(self._literals)
        numbers, rows = thin(stream, self._compiled, share)
        return thinned_document(name, decode(b"\n".join(rows)), numbers, origin)


def with_line_feeds(stream: Stream) -> Stream:
    """The same text with line feeds, if its lines end in carriage returns alone."""
    head = stream.peek(BLOCK)
    if b"\r" not in head or b"\n" in head.rstrip():
        return stream
    bars, returns = head.count(b"%|"), head.count(b"\r")
    goes_on = b"\n" in head or len(head) == BLOCK  # so its line feed has come, or may yet
    if bars >= returns or (goes_on and (head.startswith(b"\r") or 2 * bars > returns)):
        return stream  # one line, redrawn
    return Stream(_replaced(stream))


def _replaced(stream: Stream) -> Iterator[bytes]:
    for block in stream:
        yield block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if stream.fault:
        raise Damaged(stream.fault)
