"""A log store's record: which of its fields hold the message, the time and the writer."""

# ruff: noqa: SIM905 - lists of words read better as text

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from triage.read.exports.order import Entry, Time

Record = dict[str, Any]  # flat, by `field_name`

# The first that a record has is used.
MESSAGES = "message log msg textpayload event line raw logmessage logentry stringvalue".split()
TIMES = (
    "timestamp time ts tsns timegenerated timeunixnano realtimetimestamp datetime date asctime"
    " eventtime logtime created t"
).split()
_MESSAGES_IF_TIMED = "text content body payload data output".split()  # data sets have them too
_TRACEBACKS = "excinfo exception stackinfo traceback stacktrace".split()
_HOSTS = "podname pod logstreamname logstream hostname host nodename instanceid computer".split()
_ADDITIONS = frozenset((*_TRACEBACKS, *_HOSTS, "rank", "globalrank", "localrank"))
_ENVELOPES = frozenset(
    "jsonpayload source record extra kubernetes attributes result resource labels fields body"
    " stream properties time".split()
)


@lru_cache(4096)
def field_name(key: str) -> str:
    """`@timestamp`, `jsonPayload.message` and `Time [UTC]` as `timestamp`, `message` and `time`."""
    if key == "@log":  # CloudWatch's name for the group
        return "loggroup"
    return re.sub(r"[\[(].*|[\W_]", "", key.rpartition(".")[2].lower())


def flattened(value: Mapping[str, Any]) -> Record:
    """The fields of a JSON object and of its envelopes. An outer one overrules an inner one."""
    inner: Record = {}
    outer: Record = {}
    for key, item in value.items():
        name = field_name(key)
        if not isinstance(item, dict):
            outer[name] = outer.get(name) or item
        elif name in _ENVELOPES:
            inner |= flattened(item)
    return inner | outer


def message_field(record: Record) -> str | None:
    """The name of the field that holds the message. An empty one counts if there is no other."""
    empty = None
    for name in (*MESSAGES, *_MESSAGES_IF_TIMED):
        if isinstance(record.get(name), str) and (name in MESSAGES or is_timed(record)):
            if record[name]:
                return name
            empty = empty or name
    return empty


def wordiest_field(records: Sequence[Record]) -> str | None:
    """The field that holds sentences in most of these records, whatever its name."""
    counts = Counter(
        name
        for record in records
        for name, value in record.items()
        if isinstance(value, str) and name not in TIMES and re.search(r"[a-z]{3}\W* \S+ ", value)
    )
    return next((name for name, n in counts.most_common(1) if n >= len(records) / 3), None)


def is_timed(record: Record) -> bool:
    return not record.keys().isdisjoint(TIMES)


def text_of(record: Record, field: str, with_host: bool = True) -> str:
    """The message and its traceback, with the writer spelt as a prefix on each line."""
    message: str = record[field].rstrip("\r\n")
    if _ADDITIONS.isdisjoint(record):
        return message
    parts = [message]
    parts += [record[name] for name in _TRACEBACKS if isinstance(record.get(name), str)]
    host = _host(record) if with_host else ""
    tags = f"[pod/{host}/-] " if host else ""
    if str(local_rank := record.get("localrank")).isdecimal():
        tags += f"[default{local_rank}]: "
    if str(rank := record.get("rank", record.get("globalrank"))).isdecimal():
        tags += f"[rank{rank}]: "
    return tags + "\n".join(parts).rstrip("\n").replace("\n", "\n" + tags)


def entries(rows: Iterable[tuple[int, Record, str]]) -> list[Entry]:
    """An entry for each row number, record and name of its message's field."""
    rows = list(rows)
    with_host = len({_host(record) for _, record, _ in rows}) > 1
    return [
        Entry(row, text_of(record, field, with_host), time_of(record))
        for row, record, field in rows
    ]


def time_of(record: Record) -> Time | None:
    """A number where the time is a count or in ISO's form, and else the numbers in it."""
    value = next((record[name] for name in TIMES if record.get(name) not in (None, "")), None)
    if isinstance(value, int | float):
        return value
    if not isinstance(value, str):
        return None
    value = value.strip()[:60]
    with suppress(ValueError):
        return int(value) if value.isdecimal() else float(value)
    with suppress(ValueError):
        moment = datetime.fromisoformat(value.removesuffix(" UTC"))
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    return tuple(map(int, re.findall(r"\d+", value))) or None


def _host(record: Record) -> str:
    host = next((record[name] for name in _HOSTS if record.get(name)), "")
    return host.rpartition("/")[2] if isinstance(host, str) and host.split() == [host] else ""
