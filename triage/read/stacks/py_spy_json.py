"""The output of `py-spy dump --json`: an array of threads, or several arrays in a row."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Sequence

from triage.errors import InputError
from triage.read.model import Dump, Frame, Line, Origin, Thread
from triage.read.stacks.frames import is_native, put_main_thread_first
from triage.read.stacks.values import as_dict, as_list, as_number, as_text, has_too_many_values

_ARRAY = re.compile(r'\[\s*+\{\s*+"(?:pid|active|(?:os_)?thread_\w+|owns_gil|frames|process_info)"')
# Quotes inside strings are escaped, so this matches keys only: one for each frame.
_FILENAME_KEY = re.compile(r'"filename"\s*+:')
# Each failure costs a pass over the text.
_MAX_DAMAGED_ARRAYS = 20


def read(lines: Sequence[Line]) -> list[Dump]:
    """The arrays in a log or a paste."""
    text = "\n".join([line.text.replace("\n", " ") for line in lines])
    return [] if has_too_many_values(text) else _dumps(text, lines.__getitem__)


def read_file(name: str, data: bytes, origin: Origin) -> list[Dump] | None:
    text = data.decode("utf-8-sig", errors="replace")
    if '"owns_gil"' not in text:
        return None
    if has_too_many_values(text):
        raise InputError(f"{name}: too many values for a py-spy dump")
    dumps = _dumps(text, lambda index: Line(name, index + 1, "", origin))
    if not dumps and _ARRAY.search(text):
        raise InputError(f"{name}: py-spy's JSON is cut short, damaged or without frames")
    return dumps or None


def _dumps(text: str, line_at: Callable[[int], Line]) -> list[Dump]:
    dumps = []
    position = index = damaged = 0
    while damaged < _MAX_DAMAGED_ARRAYS and (found := _ARRAY.search(text, position)):
        start = found.start()
        try:
            records, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        except (ValueError, RecursionError):
            records, end = [], found.end()
            damaged += 1
        first = index + text.count("\n", position, start)
        position, index = end, first + text.count("\n", start, end)
        places = map(line_at, _frame_line_indexes(text[start:end], first))
        if dump := _dump(records, line_at(first), places):
            dump.last_number = line_at(index).number
            dumps.append(dump)
    return dumps


def _frame_line_indexes(array: str, index: int) -> Iterator[int]:
    position = 0
    for key in _FILENAME_KEY.finditer(array):
        index += array.count("\n", position, key.start())
        position = key.start()
        yield index


def _dump(records: list[object], at: Line, places: Iterator[Line]) -> Dump | None:
    threads = [
        record for record in map(as_dict, records) if "frames" in record and "owns_gil" in record
    ]
    if not threads:
        return None
    pid = as_number(threads[0].get("pid"))
    process = as_dict(threads[0].get("process_info"))
    dump = Dump(
        "py-spy",
        at._replace(text=f"Process {pid}"),
        [_thread(record, at, places) for record in threads][::-1],  # the text's order
        at.origin,
        pid,
        as_number(as_dict(process.get("parent")).get("pid")),
        as_text(process.get("command_line")),
    )
    put_main_thread_first(dump)
    return dump if any(thread.frames for thread in dump.threads) else None


def _thread(record: dict[object, object], at: Line, places: Iterator[Line]) -> Thread:
    active = record.get("active")
    return Thread(
        [
            _frame(frame, next(places, at))
            for frame in map(as_dict, as_list(record["frames"]))
            if "filename" in frame
        ],
        as_text(record.get("thread_name")),
        as_number(record.get("os_thread_id")) or as_number(record.get("thread_id")),
        active if isinstance(active, bool) else None,
        record["owns_gil"] is True,
    )


def _frame(record: dict[object, object], at: Line) -> Frame:
    function = as_text(record.get("name"))
    # The short name is the one in the text format, so both formats give the same frames.
    file = as_text(record.get("short_filename")) or as_text(record["filename"])
    line = as_number(record.get("line")) or None
    variables = tuple(
        (as_text(variable.get("name")), as_text(variable.get("repr")))
        for variable in map(as_dict, as_list(record.get("locals")))
    )
    text = f"{function} ({file}:{line})" if line else f"{function} ({file})"
    return Frame(function, file, line, at._replace(text=text), is_native(file), locals=variables)
