"""Logs inside a JSON file: a log store's answer, a notebook's outputs, torchrun's error file."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from triage.read.exports import JSON_START, Export, records
from triage.read.exports.order import oldest_first
from triage.read.exports.records import Record

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_MOST_FAULTS = 30  # each costs a pass over the text
_SAMPLE = 200  # records


def is_document(head: str) -> bool:
    """False for a log that opens with its settings, and where each line is a record or a sample."""
    head = head[_start(head) :].lstrip()
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(head)
    except (ValueError, RecursionError):
        return True  # it goes on, or is damaged
    more = head[end:].strip()
    if isinstance(value, dict) and records.message_field(records.flattened(value)):
        return "\n" in head[:end]
    return "\n" not in more or len(list(islice(_records(value, {}), 2))) > 1


def read(text: str) -> Export | None:
    values, whole = _values(text)
    top = values[0] if values else None
    rows = _Rows(text)
    if isinstance(cells := _field(top, "cells"), list):
        return Export(_notebook(cells, rows))
    if not whole and ('"cells"' in text[:8192] or '"nbformat"' in text[:8192]):
        plain = list(enumerate(text.split("\n"), 1))
        return Export(plain, "the notebook is not valid JSON, so it was read as plain text")
    if isinstance(failure := _field(top, "message"), dict):
        error = _field(failure.get("extraInfo"), "py_callstack") or failure.get("message")
        if isinstance(error, str):
            row = rows.find(error)
            return Export([(row, line) for line in error.split("\n")])

    found = _records(values, {})
    sample = list(islice(found, _SAMPLE))
    timed = sum(map(records.is_timed, sample)) > len(sample) / 2
    named = sum(bool(records.message_field(record)) for record in sample) > len(sample) / 2
    other = records.wordiest_field(sample) if timed and not named else None
    if not (named or other) or (len(sample) == 1 and not isinstance(top, list)):
        return None
    fields = ((record, other or records.message_field(record)) for record in chain(sample, found))
    entries = records.entries(
        (rows.find(record[field]), record, field)
        for record, field in fields
        if field and isinstance(record.get(field), str)
    )
    warning = "" if whole else "the JSON is cut short or damaged; its whole records were read"
    return Export(oldest_first(entries), warning, certain=timed or isinstance(top, list))


def _values(text: str) -> tuple[list[Any], bool]:
    """The documents in a row, or what is whole inside a damaged one; and whether all was whole.

    A log that merely begins with JSON, such as its settings, gives none.
    """
    decoder = json.JSONDecoder(strict=False)
    opening = re.compile(r"[\[{]")
    values = []
    position, faults, covered = _start(text), 0, 0
    while faults < _MOST_FAULTS and (found := opening.search(text, position)):
        if not faults and text[position : found.start()].strip(", \t\r\n"):
            return [], True
        try:
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
            covered += position - found.start()
        except ValueError:
            position, faults = found.end(), faults + 1
    trailing = not faults and "\n" in text[position:].strip()  # more than a shell's prompt
    return [] if trailing or faults == _MOST_FAULTS or covered < len(
        text
    ) / 3 else values, not faults


def _start(text: str) -> int:
    return found.end() if (found := re.match(JSON_START, text)) else 0


def _records(value: Any, labels: Record) -> Iterator[Record]:
    """The records anywhere in a value, in the file's order."""
    match value:
        case [str(time), str(line), *_] if time.isdecimal():  # Loki
            yield labels | {"timestamp": time, "line": line}
        case [{"field": _, "value": _}, *_]:  # CloudWatch Logs Insights
            yield records.flattened({str(_field(c, "field")): _field(c, "value") for c in value})
        case list():
            for item in value:
                yield from _records(item, labels)
        case {"columns": list(columns), "rows": list(table)}:  # Azure Monitor
            names = [str(_field(column, "name") or column) for column in columns]
            for row in table:
                if isinstance(row, list):
                    yield records.flattened(dict(zip(names, row, strict=False)))
        case dict():
            record = records.flattened(value)
            nests = any(isinstance(v, list) and v and _is_nested(v[0]) for v in value.values())
            has_message = bool(records.message_field(record))
            if records.is_timed(record) + has_message > nests:
                yield record
            else:
                shared = record if "values" in value else labels
                for item in filter(_is_nested, value.values()):
                    yield from _records(item, shared)


def _notebook(cells: list[Any], rows: _Rows) -> list[tuple[int, str]]:
    lines: list[tuple[int, str]] = []
    open_line = False
    for piece in _outputs(cells):
        row = rows.find(piece) if piece.strip() else rows.row
        first, *others = piece.split("\n")
        if open_line:
            lines[-1] = (lines[-1][0], lines[-1][1] + first)
        else:
            lines.append((row, first))
        lines += [(row, line) for line in others]
        open_line = bool(lines[-1][1])
        if not open_line:
            lines.pop()
    return lines


def _outputs(cells: list[Any]) -> Iterator[str]:
    for cell in cells:
        outputs = _field(cell, "outputs")
        for output in outputs if isinstance(outputs, list) else ():
            yield from _strings(_field(output, "text") or _field(output, "data", "text/plain"))
            for entry in _strings(_field(output, "traceback")):
                yield from (entry, "\n")
            # Jupyter starts a new output wherever it flushed, even within a line.
            if _field(output, "output_type") != "stream":
                yield "\n"
        yield "\n"


class _Rows:
    """Finds the row of the file that holds each string. Strings are asked for in its order."""

    def __init__(self, text: str) -> None:
        self.row = 1
        self._text = text
        self._position = 0
        self._strings = re.finditer(_STRING, text if "\n" in text.strip() else "")

    def find(self, value: str) -> int:
        for string in self._strings:
            token = string[0]
            if len(token) >= len(value) + 2 and _unescaped(token) == value:
                self.row += self._text.count("\n", self._position, string.start())
                self._position = string.start()
                break
        return self.row


def _unescaped(token: str) -> object:
    try:
        return json.loads(token, strict=False) if "\\" in token else token[1:-1]
    except ValueError:
        return None


def _is_nested(value: Any) -> bool:
    return isinstance(value, list | dict)


def _field(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _strings(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]
