"""PyTorch's flight-recorder dumps, as JSON or as a pickle, from NCCL or gloo."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

from triage.errors import InputError
from triage.read.model import Frame, GroupStatus, Line, Operation, Origin, Trace
from triage.read.stacks import plain_pickle
from triage.read.stacks.frames import is_native
from triage.read.stacks.values import as_dict, as_list, as_number, as_text, has_too_many_values

_TELLTALES = (b"pg_config", b"pg_status", b"collective_seq_id")
_TRAILING_NUMBER = re.compile(r"(?<!\d)(\d{1,9})(?:\.[A-Za-z]\w{0,6}){0,3}$")
_START = re.compile(r'\{\s*+"(?:comm_lib_version|entries|nccl_comm_state|pg_config|version)"')
_NAMED_RANK = re.compile(r"(?i)(?<![a-z])(?<!local.)(?<!node.)rank[ _=-]?(\d{1,9})")
_MAX_PASTED = 256  # each damaged one costs a pass over the text
_DEFAULT_GROUP = "0"
_KEPT = 64  # finished entries of each group and kind
# A pickle can refer to one large value a million times, so what is built from it is counted.
_MAX_BYTES = 400_000_000
_BYTES_PER_ITEM = 40
_BYTES_PER_RECORD = 500

_Record = dict[object, object]


def read_pickle(name: str, data: bytes, origin: Origin) -> Trace | None:
    try:
        content = plain_pickle.load(name, data)
    except ValueError:
        return _damaged(name, data)
    # The first releases wrote the entries alone.
    return _trace(name, {"entries": content} if isinstance(content, list) else content, origin)


def read_json(name: str, data: bytes, origin: Origin) -> Trace | None:
    text = data.decode("utf-8-sig", errors="replace")
    if has_too_many_values(text):
        return _damaged(name, data)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        return _damaged(name, data)
    return _trace(name, content, origin)


def read_pasted(lines: Sequence[Line]) -> list[Trace]:
    """Dumps whose rank is in their prefix, or is the only one named in the line above.

    People paste a few ranks and leave out the rest, which must not pass for ranks that wrote no
    dump. So these count only if every member's is there.
    """
    text = "\n".join([line.text for line in lines])
    starts = [] if has_too_many_values(text) else _START.finditer(text)
    traces = []
    position = index = 0
    for start in islice(starts, _MAX_PASTED):
        index += text.count("\n", position, start.start())
        position = start.start()
        try:
            content = json.JSONDecoder(strict=False).raw_decode(text, position)[0]
        except (ValueError, RecursionError):
            continue
        line, above = lines[index], text[max(0, position - 300) : position].rstrip()
        named = set(_NAMED_RANK.findall(above.rpartition("\n")[2]))
        rank = int(named.pop()) if line.origin.rank is None and len(named) == 1 else None
        origin = line.origin if rank is None else line.origin._replace(rank=rank)
        if origin.rank is not None and (trace := _trace(line.file, content, origin)):
            traces.append(trace)
    members = {rank for trace in traces for ranks in trace.members.values() for rank in ranks}
    return traces if members and members <= {trace.rank for trace in traces} else []


def _damaged(name: str, data: bytes) -> Trace | None:
    if any(word in data[:4096] for word in _TELLTALES):
        raise InputError(f"{name}: the flight-recorder dump is cut short, damaged or too large")
    return None


def _trace(name: str, content: object, origin: Origin) -> Trace | None:
    top = as_dict(content)
    entries = [
        entry
        for entry in _that_matter(as_list(top.get("entries")))
        if "collective_seq_id" in entry or ("seq_id" in entry and "pg_id" in entry)
    ]
    if not (entries or "pg_config" in top or "pg_status" in top):
        return None
    rank = origin.rank
    if rank is None and (found := _TRAILING_NUMBER.search(name)):
        rank = int(found[1])
    builder = _Builder(name, origin._replace(rank=rank))
    operations = [builder.operation(entry) for entry in entries]
    members = {
        builder.text(group): builder.ranks(as_dict(config).get("ranks"))
        for group, config in as_dict(top.get("pg_config")).items()
    }
    counters = {
        local_id: as_dict(record)
        for key, record in as_dict(top.get("pg_status")).items()
        if (local_id := as_number(key)) is not None
    }
    seen = {
        local_id: operation.group
        for entry, operation in zip(entries, operations, strict=True)
        if (local_id := as_number(entry.get("pg_id"))) is not None
    }
    _name_gloo_group(members)
    names = _group_names(seen, sorted(counters), list(members))
    status = {
        names[local_id]: counted
        for local_id, record in counters.items()
        if local_id in names and (counted := _status(record))
    }
    return Trace(
        name, rank, operations, {g: ranks for g, ranks in members.items() if ranks}, status
    )


def _that_matter(entries: Sequence[Any]) -> list[_Record]:
    """The unfinished entries, and the last of each group's collectives, transfers and batches."""
    kept = []
    counts: dict[object, int] = {}
    for entry in reversed(entries):
        try:
            name = entry.get("profiling_name", "")
            group = entry.get("process_group") or (entry.get("pg_id"),)
            kind = group[0], entry.get("is_p2p"), name == "nccl:coalesced"
            counts[kind] = count = counts.get(kind, 0) + 1
            # gloo never marks an entry as completed.
            if count <= _KEPT or not (
                entry.get("retired") and (entry.get("state") == "completed" or name[:5] == "gloo:")
            ):
                kept.append(entry)
        except (AttributeError, LookupError, TypeError):  # not an entry
            continue
    return kept[::-1]


def _status(record: _Record) -> GroupStatus | None:
    enqueued = as_number(record.get("last_enqueued_collective"))
    completed = as_number(record.get("last_completed_collective"))
    return None if enqueued is None or completed is None else GroupStatus(enqueued, completed)


def _group_names(seen: dict[int, str], local_ids: list[int], groups: list[str]) -> dict[int, str]:
    """Maps a rank's own ids to the names that all ranks share.

    Entries give both. For the other groups, ids and numeric names both count up as groups are
    created, so they pair off in order if they are equally many and no entry disagrees.
    """
    if len(local_ids) == len(groups) and all(as_number(group) is not None for group in groups):
        paired = dict(zip(local_ids, sorted(groups, key=int), strict=True))
        if all(paired.get(local_id, group) == group for local_id, group in seen.items()):
            return paired | seen
    return seen if _DEFAULT_GROUP in seen.values() else {0: _DEFAULT_GROUP} | seen


def _name_gloo_group(members: dict[str, tuple[int, ...]]) -> None:
    """gloo files the default group under '', and each later group empties that list."""
    ranks = members.pop("", ())
    if ranks == tuple(range(len(ranks))):
        members.setdefault(_DEFAULT_GROUP, ranks)


@lru_cache(64)
def _listed_ranks(text: str) -> tuple[int, ...]:
    """Every member's dump lists the whole group, so they share the result."""
    numbers = map(as_number, text.strip("[]").replace(",", " ").split())
    return tuple(number for number in numbers if number is not None)


class _Builder:
    def __init__(self, file: str, origin: Origin) -> None:
        self._file = file
        self._origin = origin
        self._bytes = 0
        self._frames: dict[tuple[str, str, int | None], Frame] = {}
        self._stacks: dict[tuple[int, ...], tuple[Frame, ...]] = {}  # by their records' identity

    def operation(self, entry: _Record) -> Operation:
        self._spend(_BYTES_PER_RECORD)
        get = entry.get
        group = as_list(get("process_group"))
        name = self.text(get("profiling_name"))
        point_to_point = get("is_p2p") is True
        sequence = get("p2p_seq_id" if point_to_point else "collective_seq_id")
        return Operation(
            (self.text(group[0]) if group else "") or str(as_number(get("pg_id")) or 0),
            as_number(get("seq_id", sequence)) or 0,
            name.partition(":")[2] or name,
            tuple(map(self._numbers, self._items(get("input_sizes")))),
            tuple(map(self.text, self._items(get("input_dtypes")))),
            point_to_point,
            self.text(get("state")),
            get("retired") is True,
            self._stack(self._items(get("frames"))),
        )

    def ranks(self, value: object) -> tuple[int, ...]:
        """PyTorch writes the list as a string."""
        if isinstance(value, str):
            self._spend(len(value) * _BYTES_PER_ITEM)
            return _listed_ranks(value)
        return self._numbers(value)

    def text(self, value: object) -> str:
        text = as_text(value)
        self._spend(len(text))
        return text

    def _numbers(self, value: object) -> tuple[int, ...]:
        return tuple(n for n in map(as_number, self._items(value)) if n is not None)

    def _stack(self, records: Sequence[object]) -> tuple[Frame, ...]:
        key = tuple(map(id, records))
        if key not in self._stacks:
            self._stacks[key] = tuple(self._frame(r) for r in records if isinstance(r, dict))
        return self._stacks[key]

    def _frame(self, record: _Record) -> Frame:
        function, file = self.text(record.get("name")), self.text(record.get("filename"))
        key = function, file, (line := as_number(record.get("line")) or None)
        if key not in self._frames:
            self._spend(_BYTES_PER_RECORD)
            place = f"{file}:{line}" if line else file
            at = Line(self._file, 0, f"{function} ({place})", self._origin)
            self._frames[key] = Frame(function, file, line, at, is_native(file))
        return self._frames[key]

    def _items(self, value: object) -> Sequence[object]:
        items = as_list(value)
        self._spend(len(items) * _BYTES_PER_ITEM)
        return items

    def _spend(self, size: int) -> None:
        self._bytes += size
        if self._bytes > _MAX_BYTES:
            raise InputError(f"{self._file}: the flight-recorder dump expands past the limit")
