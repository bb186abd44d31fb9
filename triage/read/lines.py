"""Turn the text of one file into its clean lines."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, pairwise

from triage.read import limits
from triage.read.bars import last_redraws, redrawn, split_bars
from triage.read.glued import split_flattened, split_tags
from triage.read.model import Document, Line, Origin
from triage.read.pasted import is_pasted
from triage.read.prefixes import Prefixes
from triage.read.terminal import find_wrap, plain, unwrap

BREAK = "\x1e"  # a line break within one row of the file, as in a JSON string

Row = tuple[int, str]  # its number and its text

_QUOTE = r"^ {0,3}(?:>(?: |$)|>(?![>=]))+"
_PICTURE = r"(?i)!\[[^\]\n]{0,200}\]\(|<img\b|\[(?:screen ?shot|image|图片?|截图)[^\]\n]{0,40}\]"
_FEW_ROWS = 200
_LONG_ROW = 400


def whole_document(name: str, text: str, origin: Origin, literals: Sequence[str]) -> Document:
    rows = _rows(text, count(1))
    output = _unwrapped(rows)
    prefixes = Prefixes([text for _, text in output])
    written = [text for _, text in output if text and not text.isspace()]
    if not is_pasted(name, written, prefixes.begin, literals):
        return Document(name, _output(name, output, origin, prefixes))

    from triage.read.prose import blocks

    has_pictures = bool(re.search(_PICTURE, text))
    found = list(blocks(rows, literals, prefixes.begin))
    outputs = {id(each): _unwrapped(_unquoted(each.rows)) for each in found if not each.prose}
    prefixes = Prefixes([text for each in outputs.values() for _, text in each])
    lines = []
    for block in found:
        if block.prose:
            number, text = block.rows[0]
            lines += [
                Line(name, number, piece, prose=True) for piece in _bounded(text.replace("\r", " "))
            ]
        else:
            lines += _output(name, outputs[id(block)], origin, prefixes)
    return Document(name, lines, pasted=True, has_pictures=has_pictures)


def thinned_document(name: str, text: str, numbers: Iterable[int], origin: Origin) -> Document:
    return Document(name, _output(name, _rows(text, numbers), origin), thinned=True)


def without_records(text: str) -> str:
    """The same rows, with each JSON record replaced by its message."""
    if '{"' not in text and '{ "' not in text:
        return text
    from triage.read.exports.json_lines import from_records

    return from_records(text)


def _rows(text: str, numbers: Iterable[int]) -> list[Row]:
    text = plain(text)
    rows = [(n, row.rstrip("\r")) for n, row in zip(numbers, text.split("\n"), strict=False)]
    if BREAK in text:
        rows = [(number, part) for number, row in rows for part in row.split(BREAK)]
    return _unquoted(rows)


def _unquoted(rows: list[Row]) -> list[Row]:
    """Remove a quotation's `>`, if nearly every row has one: Megatron begins some rows so."""
    quoted = sum(text.startswith(">") for _, text in rows)
    if not quoted or quoted < 0.9 * sum(bool(text.strip()) for _, text in rows):
        return rows
    return [(number, re.sub(_QUOTE, "", text)) for number, text in rows]


def _unwrapped(rows: list[Row]) -> list[Row]:
    if not any(above[1] and below[1] for above, below in pairwise(rows)):  # doubled line breaks
        rows = [row for row in rows if row[1]]
    texts = [text for _, text in rows]
    if sum(text.endswith("  ") for text in texts) > len(texts) / 10:  # padded to a screen's width
        texts = [text.rstrip() for text in texts]
    wrap = find_wrap(texts)
    if not wrap:
        return rows
    return [(row[0], text) for row, text in zip(rows, unwrap(texts, wrap), strict=True)]


def _output(
    name: str, rows: list[Row], origin: Origin, prefixes: Prefixes | None = None
) -> list[Line]:
    prefixes = prefixes or Prefixes([text for _, text in rows])
    # In a long log, only a long row is worth searching for lost line breaks.
    flat_length = 0 if len(rows) <= _FEW_ROWS else _LONG_ROW
    lines = []
    for number, row in rows:
        if not row:
            continue
        for text, writer in _messages(row, origin, prefixes, flat_length):
            if text := text.rstrip():
                lines.append(Line(name, number, text, writer))
    return last_redraws(lines)


def _messages(
    row: str, origin: Origin, prefixes: Prefixes, flat_length: int
) -> Iterator[tuple[str, Origin]]:
    """What follows a prefix on its row is that writer's, until another prefix says otherwise."""
    row, origin = prefixes.peel(row, origin)
    for drawn in redrawn(row) if "\r" in row else (row,):
        for tagged in split_tags(drawn):
            for part in split_bars(tagged):
                if part is not row:
                    part, origin = prefixes.peel(part, origin)
                if len(part) <= flat_length:
                    yield part, origin
                    continue
                for message in split_flattened(part):
                    for piece in _bounded(message):
                        yield piece, origin


def _bounded(text: str) -> list[str]:
    """Pieces short enough to match patterns against, overlapping so that none cuts a message."""
    if len(text) <= limits.LINE:
        return [text]
    step = limits.LINE - limits.KB
    return [text[start : start + limits.LINE] for start in range(0, len(text) - limits.KB, step)]
