"""A JSON record on each line, as Docker and structured loggers write, among any other output."""

from __future__ import annotations

import json
import re

from triage.read.exports.records import MESSAGES, TIMES, Record, flattened, message_field, text_of
from triage.read.lines import BREAK
from triage.read.prefixes import Prefixes

_NAMES = "|".join("_?".join(name) if len(name) > 7 else name for name in (*MESSAGES, *TIMES))
_FIELD = rf'(?i)"[@_]*(?:{_NAMES})" ?:'
_FEWEST = 3  # among plain lines; fewer are something that the job printed


def from_records(text: str) -> str:
    """Replace each record by its message. Other rows, and the number of rows, stay as they are.

    A record may follow a launcher's prefixes, which then go before each line of its message.
    """
    if not re.search(_FIELD, text):
        return text
    rows = text.removeprefix("\ufeff").split("\n")
    prefixes = Prefixes([row for row in rows if "{" in row[1:] and row[0] != "{"])
    messages = {}
    for index, row in enumerate(rows):
        if "{" not in row:
            continue
        body = row if row.startswith("{") else prefixes.peel(row)[0]
        record = parsed(body)
        if field := message_field(record):
            prefix = row[: len(row) - len(body)]
            messages[index] = prefix + text_of(record, field).replace("\n", BREAK + prefix)
    if len(messages) < min(_FEWEST, sum(bool(row.strip()) for row in rows) / 2):
        return text
    return "\n".join(messages.get(index, row) for index, row in enumerate(rows))


def parsed(row: str) -> Record:
    """The record that a row is, or an empty one."""
    try:
        return flattened(json.loads(row, strict=False)) if row.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}
