"""Loads a pickle of plain data: numbers, strings, lists and dictionaries. Tuples become lists.

An `Unpickler` that finds no class runs no code, but a few bytes still make it allocate gigabytes
(a memo index, a length) or hash for ever (nested tuples as a key). So its instructions are
checked first, and each tuple is turned into a list, which cannot be a key.
"""

from __future__ import annotations

import io
import pickle
import re
from functools import cache
from itertools import pairwise
from typing import Any

from triage.errors import InputError
from triage.read.hyperscan import compiled, match_ends
from triage.read.stacks.values import MAX_CONTAINERS

_CALLING = b"c\x93ioRb\x81\x92\x82\x83\x84"  # GLOBAL, REDUCE, BUILD and their like
_TUPLES = b"t\x85\x86\x87"
_CONTAINERS = b"]}(\x85\x86\x87"
_FRAME, _STOP = pickle.FRAME[0], pickle.STOP[0]
_LENGTH_BYTES = {pickle.SHORT_BINUNICODE[0]: 1, pickle.BINUNICODE[0]: 4}
_NOTHING = (pickle.BININT1 + b"\0" + pickle.POP) * 3  # as long as a frame's header
_SHORT_STRING = 128
_WORTH_COMPILING = 100_000  # bytes

# Instructions that need no further look, with their arguments. pickletools documents them.
_PLAIN = (
    rb"[hqK\x80]."  # BINGET, BINPUT, BININT1, PROTO
    rb"|[(\]})aesuN\x88\x89\x94]"  # MARK, containers and their filling, constants, MEMOIZE
    rb"|r..[\x00-\x3f]\x00"  # LONG_BINPUT, below four million
    rb"|M..|[Jj]....|G........"  # BININT2, BININT, LONG_BINGET, BINFLOAT
)


class _Unpickler(pickle.Unpickler):
    persistent_load: Any = list  # what BINPERSID does to the tuple before it

    def find_class(self, module: str, name: str) -> Any:
        raise pickle.UnpicklingError("the check lets no such instruction through")


def load(name: str, data: bytes) -> object:
    """Raises InputError for a dangerous pickle, ValueError for a damaged or unsupported one."""
    if len(data) > MAX_CONTAINERS and sum(map(data.count, _CONTAINERS)) > 2 * MAX_CONTAINERS:
        raise InputError(f"{name}: the pickle holds too many values for a flight-recorder dump")
    stops = _stops(name, data)
    # A frame is optional, and its length is about to be wrong.
    frames = {end for end in stops if data[end - 1] == _FRAME}
    patched = bytearray(data)
    for end in frames:
        patched[end - 1 : end + 8] = _NOTHING
    ends = [end for end in stops if end not in frames] if frames else stops
    checked = pickle.BINPERSID.join([patched[a:b] for a, b in pairwise([0, *ends])])
    try:
        # It is five times as fast on a file that it can peek into.
        return _Unpickler(io.BufferedReader(io.BytesIO(checked), len(checked))).load()
    except (pickle.UnpicklingError, EOFError, LookupError, TypeError, AttributeError) as error:
        raise ValueError("damaged pickle") from error


def _stops(name: str, data: bytes) -> list[int]:
    """Where each instruction ends that builds a tuple, begins a frame or ends the pickle."""
    database = _database(data[1] >= 4) if len(data) > _WORTH_COMPILING else None
    stops: list[int] = []
    position = 0
    while True:
        if database and (ends := match_ends(database, memoryview(data)[position:])):
            stops += [position + end for end in ends]
            if data[stops[-1] - 1] == _STOP:
                return stops
            position = stops[-1] + 8 * (data[stops[-1] - 1] == _FRAME)
        found = _run().match(data, position)
        if found is None:
            raise ValueError("the pickle is cut short")
        position = found.end()
        code = data[position - 1]
        if width := _LENGTH_BYTES.get(code):  # a long string
            position += width + int.from_bytes(data[position : position + width], "little")
        elif code in _CALLING:
            raise InputError(f"{name}: the pickle names a callable, so it was not loaded")
        elif code in _TUPLES or code in (_FRAME, _STOP):
            stops.append(position)
            if code == _STOP:
                return stops
            position += 8 * (code == _FRAME)
        else:
            raise ValueError("not a pickle of plain data")


@cache
def _run() -> re.Pattern[bytes]:
    """Matches plain instructions, and the first byte of the next."""

    def sized(code: bytes, limit: int, padding: bytes = b"") -> bytes:
        lengths = (rb"\x%02x%s.{%d}" % (n, padding, n) for n in range(limit))
        return b"|%s(?:%s)" % (code, b"|".join(lengths))

    strings = sized(rb"\x8c", _SHORT_STRING) + sized(b"X", _SHORT_STRING, rb"\0\0\0")
    return re.compile(b"(?:%s%s%s)*+." % (_PLAIN, sized(rb"\x8a", 10), strings), re.DOTALL)


@cache
def _database(protocol_4: bool) -> Any:
    """The same for Hyperscan, four times as fast: it matches at every stop up to a long string."""

    def sized(code: bytes, limit: int, padding: bytes = b"") -> bytes:
        pattern = rb"\x%02x%s" % (limit - 1, padding)
        for length in reversed(range(limit - 1)):  # nested, so that all share one countdown
            pattern = rb"(?:%s.|\x%02x%s)" % (pattern, length, padding)
        return b"|" + code + pattern

    # With one kind of string, the automaton is small enough to be a table.
    code, padding = (rb"\x8c", b"") if protocol_4 else (b"X", rb"\x00\x00\x00")
    strings = sized(code, _SHORT_STRING, padding)
    passed = _PLAIN + sized(rb"\x8a", 10) + strings + rb"|[t\x85-\x87]|\x95........"
    return compiled([rb"(?s)^(?:%s)*[t\x85-\x87\x95.]" % passed], literal=False)
