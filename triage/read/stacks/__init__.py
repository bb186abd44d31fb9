"""Finds stack dumps, process listings and flight-recorder traces.

Every log passes through here, so a format's module is imported only once its gate is seen.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from triage.read.model import Dump, Line, Origin, ProcessRow, RasReport, Trace

__all__ = [
    "RAS_KEY",
    "STACK_LITERALS",
    "find_dumps",
    "find_processes",
    "find_ras_reports",
    "find_traces",
    "looks_structured",
    "read_structured",
]

# Lower case. One of them occurs in the first lines of any dump that a program wrote whole.
STACK_LITERALS = (
    "traceback (most recent call",
    "traceback for thread ",
    "stack (most recent call",
    "thread 0x",
    'file "',
    'file: "',
    "python v2.",
    "python v3.",
    "(idle)",
    "(active",
    '"owns_gil"',
    "%own",
    "fatal python error",
    "(lwp ",
    "#0  ",
    "frame #0: 0x",
    "job summary",  # NCCL's RAS report, as text and as JSON
    "communicators... (",
    ") mismatch",
    ") incomplete",
    '"communicators_count"',
)


class _Gate(NamedTuple):
    """Text without which a module has nothing to read. A common literal has a pattern too."""

    module: str
    literal: str
    pattern: str = ""

    def opens(self, text: str) -> bool:
        return self.literal in text and (not self.pattern or bool(re.search(self.pattern, text)))


# Each module has `read(lines)`, and is given the lines of one writer.
_DUMP_GATES = (
    _Gate("py_spy", "(idle)"),
    _Gate("py_spy", "(active"),
    _Gate("py_spy", "Python v"),
    _Gate("py_spy", ".py:", r"\.py:\d+\)"),
    _Gate("py_spy_json", '"owns_gil"'),
    _Gate("py_spy_top", "%", r"% ++[\d.]++% ++[\d.]++[sm] "),
    _Gate("pystack", ') File "'),
    _Gate("faulthandler", 'File "', r'", line \d+ in '),
    _Gate("faulthandler", "hread 0x"),
    _Gate("stacktracer", 'File: "'),
    _Gate("tracebacks", 'File "'),
    _Gate("rich_tracebacks", "│", r"❱|Traceback \(most"),
    _Gate("ipython", "Traceback (most recent call last)", r"call last\)(?!:)"),
    _Gate("ipython", "-> ", r"\n *+-++> \d"),
    _Gate("gdb", "#", r"#\d++(?: ++0x| ++\S++ \(|: 0x| Frame 0x)"),
    _Gate("gdb", "Traceback (most recent call first)"),
    _Gate("pycharm", ".py:", r", [^\s,:]++:\d++ *+\n"),
)
_PROCESS_GATES = (
    _Gate("ps", "PID"),
    _Gate("ps", ":", r"\n *+\S++ ++\d++ ++[\d.]++ ++[\d.]++ ++\S"),
    _Gate("py_spy_errors", "PtraceEvent("),
    _Gate("pstree", ")-"),
    _Gate("pstree", ")─"),
    _Gate("pstree", "`-"),
    _Gate("pstree", "└─"),
)
RAS_KEY = b'"communicators_count":'
_RAS_GATES = (
    _Gate("ras", "Job summary"),
    _Gate("ras", ") MISMATCH"),
    _Gate("ras", ") INCOMPLETE"),
    _Gate("ras", '"collective_counts"'),
)
_PY_SPY_KEYS = (b'"owns_gil"', b'"short_filename"')
_RECORDER_KEYS = (
    b'"entries"',
    b'"pg_config"',
    b'"pg_status"',
    b'"nccl_comm_state"',
    b'"comm_lib_version"',
)
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_OLD_CHECKPOINT_START = b"\x80\x02\x8a\x0a"  # torch.save's magic number, before it wrote zips
_BOM = b"\xef\xbb\xbf"


def find_dumps(lines: Sequence[Line]) -> list[Dump]:
    """Every stack among the lines of one file, in the order of their first lines."""
    dumps: list[Dump] = []
    for module, written in _readers(lines, _DUMP_GATES):
        dumps += module.read(written)
    return sorted(dumps, key=lambda dump: dump.at.number)


def find_processes(lines: Sequence[Line]) -> list[ProcessRow]:
    """The rows of every `ps` or `pstree -p` listing among the lines of one file."""
    rows: list[ProcessRow] = []
    for module, written in _readers(lines, _PROCESS_GATES):
        rows += module.read(written)
    return sorted(rows, key=lambda row: row.at.number)


def find_ras_reports(lines: Sequence[Line]) -> list[RasReport]:
    """The reports of NCCL's RAS subsystem among the lines of one file."""
    found = (module.read(written) for module, written in _readers(lines, _RAS_GATES))
    return [report for reports in found for report in reports]


def find_traces(lines: Sequence[Line]) -> list[Trace]:
    """The flight-recorder dumps that were pasted or printed as JSON."""
    if not any('"collective_seq_id"' in line.text for line in lines):
        return []
    from triage.read.stacks import flight_recorder

    return flight_recorder.read_pasted(lines)


def looks_structured(head: bytes) -> bool:
    """Whether a file that begins so may be py-spy's JSON or a flight recorder's dump."""
    if head.startswith(_PICKLE_STARTS):
        return not head.startswith(_OLD_CHECKPOINT_START)
    start = head.removeprefix(_BOM).lstrip()
    if start.startswith(b"["):
        return start[1:].lstrip().startswith(b"{") and any(key in head for key in _PY_SPY_KEYS)
    return start.startswith(b"{") and any(key in head[:8192] for key in _RECORDER_KEYS)


def read_structured(name: str, data: bytes, origin: Origin) -> list[Dump] | Trace | None:
    """py-spy's dumps or a flight recorder's trace; None for JSON or a pickle of another kind.

    Raises InputError for a pickle that names a callable, and for a damaged or oversized dump.
    """
    from triage.read.stacks import flight_recorder, py_spy_json

    if data.startswith(_PICKLE_STARTS):
        return flight_recorder.read_pickle(name, data, origin)
    if data.removeprefix(_BOM).lstrip().startswith(b"["):
        return py_spy_json.read_file(name, data, origin)
    return flight_recorder.read_json(name, data, origin)


def _readers(
    lines: Sequence[Line], gates: Sequence[_Gate]
) -> Iterator[tuple[ModuleType, Sequence[Line]]]:
    """Pairs each writer's lines with each module that may find something in them."""
    text = _joined(lines)
    gates = [gate for gate in gates if gate.opens(text)]
    if not gates:
        return
    writers: dict[Origin, list[Line]] = {}
    for line in lines:
        writers.setdefault(line.origin, []).append(line)
    for written in writers.values():
        own = gates
        if len(writers) > 1:
            text = _joined(written)
            own = [gate for gate in gates if gate.opens(text)]
        for module in dict.fromkeys(gate.module for gate in own):
            yield import_module(f"{__name__}.{module}"), written


def _joined(lines: Sequence[Line]) -> str:
    return "\n".join(["", *[line.text for line in lines], ""])
