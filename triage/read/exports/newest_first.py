"""Plain or JSON lines with the newest on top, as `logcli` and `journalctl -r` print them."""

from __future__ import annotations

from triage.read import times
from triage.read.exports import Export
from triage.read.exports.order import Entry, Time, oldest_first, sequels, steps

_ROWS = 300  # that are looked at
_LEAST_FALLS = 3


def is_newest_first(head: str) -> bool:
    """A log may open with a listing by date, so most rows must be dated, or a stack reversed."""
    rows = [row for row in head.split("\n", _ROWS)[:_ROWS] if row.strip()]
    stamps = list(map(_time, rows))
    rises, falls = steps(stamps)
    if falls < max(_LEAST_FALLS, 5 * rises) or "```" in head:
        return False
    return stamps.count(None) <= len(rows) / 2 or sequels(rows[::-1]) > sequels(rows)


def read(text: str) -> Export:
    rows = text.split("\n")
    entries = [Entry(number, row, _time(row)) for number, row in enumerate(rows, 1) if row.strip()]
    if text.lstrip().startswith("{"):
        return Export(oldest_first(entries))
    # A message of several lines may have been moved whole, with its date on its first.
    whole = sequels(rows) > sequels(rows[::-1])
    messages: list[list[tuple[int, str]]] = []
    for entry in entries:
        if entry.time or not (whole and messages):
            messages.append([])
        messages[-1].append((entry.row, entry.text))
    return Export([line for message in reversed(messages) for line in message])


def _time(row: str) -> Time | None:
    if not row.startswith("{"):
        return moment.timestamp() if (moment := times.time_of(row)) else None
    from triage.read.exports import json_lines, records

    return records.time_of(json_lines.parsed(row))
