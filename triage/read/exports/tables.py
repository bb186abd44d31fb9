"""Logs exported as CSV, with any delimiter, and with or without a header."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from triage.read import limits, times
from triage.read.exports import Export, records
from triage.read.exports.order import oldest_first

_DELIMITERS = ",\t;|"
_TITLE_ROWS = 6  # that may stand above the header
_SAMPLE = 200  # rows


class _Layout(NamedTuple):
    delimiter: str
    names: list[str]
    header_row: int  # 0 without a header


def is_table(head: str, named_so: bool) -> bool:
    """Without its suffix, a table needs a header that names a time and a message."""
    layout = _header(head)
    return named_so or bool(layout and records.is_timed(dict.fromkeys(layout.names)))


def read(text: str) -> Export | None:
    layout = _header(text) or _guess(text)
    if layout is None:
        return None
    last = len(layout.names) - 1
    table = []
    for number, cells in _rows(text, layout.delimiter):
        if (
            number > layout.header_row
            and list(map(records.field_name, cells[:2])) != layout.names[:2]
        ):
            if any(cells[last + 1 :]):  # written without quotes
                cells[last:] = [layout.delimiter.join(cells[last:])]
            record: records.Record = {}
            for name, cell in zip(layout.names, cells, strict=False):
                record[name] = record.get(name) or cell
            table.append((number, record))
    sample = [record for _, record in table[:_SAMPLE]]
    named = any(map(records.message_field, sample))
    other = None if named else records.wordiest_field(sample)
    fields = ((number, record, other or records.message_field(record)) for number, record in table)
    entries = records.entries(
        (n, each, field) for n, each, field in fields if field and field in each
    )
    timed = any(entry.time for entry in entries)
    return Export(oldest_first(entries), certain=timed) if entries else None


def _header(text: str) -> _Layout | None:
    for delimiter in _DELIMITERS:
        for number, cells in islice(_rows(text[: limits.LINE], delimiter), _TITLE_ROWS):
            names = list(map(records.field_name, cells))
            wordy = any(cell.strip().count(" ") > 3 for cell in cells)
            if len(names) > 1 and not wordy and records.message_field(dict.fromkeys(names, "")):
                return _Layout(delimiter, names, number)
    return None


def _guess(text: str) -> _Layout | None:
    """The layout of a table whose header is missing, or in other words."""
    for delimiter in _DELIMITERS:
        rows = [cells for _, cells in islice(_rows(text, delimiter), _SAMPLE)]
        if len(rows) > 1 and len(rows[-1]) > 1 and len(set(map(len, rows))) == 1:
            names = [f"column{index}" for index in range(len(rows[0]))]
            dated = [index for index, cell in enumerate(rows[-1]) if _is_time(cell)]
            for index in dated[:1]:
                names[index] = "time"
            return _Layout(delimiter, names, int(not any(map(_is_time, rows[0]))))
    return None


def _is_time(cell: str) -> bool:
    return len(cell) < 40 and bool(times.time_of(cell) or re.fullmatch(r"1\d{9}[\d.]*", cell))


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each record that has any, with the row that it begins on."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    # A bar's carriage returns end no record, so the reader is not shown them.
    text = text.replace("\r\n", "\n").replace("\r", "\ue000")
    reader = csv.reader(io.StringIO(text), delimiter=delimiter)
    start = 1
    for cells in reader:
        if any(cells):
            yield start, [cell.replace("\ue000", "\r") for cell in cells]
        start = reader.line_num + 1
