"""Put an export's entries in the order in which they were written."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

Time = float | tuple[int, ...]  # a tuple is in no known format: it tells only a direction

# A line that holds the first is directly followed by one that holds the second.
_SEQUELS = (
    ("Traceback (most", 'File "'),
    ("most recent call first", 'File "'),
    ("Process ", "Python v"),
    ('"MainThread"', ".py:"),
)


class Entry(NamedTuple):
    row: int
    text: str
    time: Time | None = None


def oldest_first(entries: Sequence[Entry]) -> list[tuple[int, str]]:
    """Each line with its row. Entries of one instant run as the stacks among them show."""
    rises, falls = steps([entry.time for entry in entries])
    orders = [entries[::-1], entries] if falls > rises else [entries, entries[::-1]]
    if any(isinstance(entry.time, int | float) for entry in entries):
        orders = [_by_time(order) for order in orders]
    elif rises != falls:
        del orders[1]
    best = max(orders, key=lambda order: sequels([entry.text for entry in order]))
    return [(entry.row, line) for entry in best for line in entry.text.split("\n")]


def steps(times: Sequence[Any]) -> tuple[int, int]:
    """How often the time rises from one entry to the next, and how often it falls."""
    known = [time for time in times if time is not None]
    pairs = [(a, b) for a, b in pairwise(known) if isinstance(a, tuple) == isinstance(b, tuple)]
    return sum(a < b for a, b in pairs), sum(a > b for a, b in pairs)


def sequels(texts: Sequence[str]) -> int:
    """The number of stacks that begin the right way up."""
    return sum(
        first in a and "\n" not in a and second in b and "\n" not in b
        for first, second in _SEQUELS
        for a, b in pairwise(texts)
    )


def _by_time(entries: Sequence[Entry]) -> Sequence[Entry]:
    """An entry without a time stays after the one before it."""
    keyed = []
    latest = float("-inf")
    for entry in entries:
        latest = entry.time if isinstance(entry.time, int | float) else latest
        keyed.append((latest, entry))
    return [entry for _, entry in sorted(keyed, key=lambda pair: pair[0])]
