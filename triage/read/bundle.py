"""The bundles that `triage capture` writes. docs/capture.md describes their format."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, cast, get_args, get_type_hints

from triage.errors import InputError
from triage.read import bundle_format_1 as format_1
from triage.read import limits
from triage.read.measurements import TAG, Record, judged, measurement, words_of
from triage.read.model import (
    Document,
    Dump,
    Enclosure,
    Frame,
    Inputs,
    Line,
    Origin,
    ProcessRow,
    Thread,
)
from triage.read.stacks.values import as_dict, as_list, as_number, as_text
from triage.read.stream import Stream

FORMAT = 2
ROOT = "triage-bundle"
MANIFEST = "manifest.json"
PROCESSES = "processes.jsonl"
STACKS = "stacks.jsonl"
MEASUREMENTS = "measurements.jsonl"
KERNEL, GPUS = "kernel.txt", "nvidia-smi.txt"
RAS, TRACES = "ras-", "traces"  # a node's RAS reports begin so, and its flight recorders lie there
LOGS = "logs"
# The vocabulary knows these tags, so that none of these lines passes for the job's last output.
_TAGS = {KERNEL: "dmesg", GPUS: "nvidia-smi"}
_ENCLOSURE_KINDS = get_args(get_type_hints(Enclosure)["kind"])
_LARGEST = 512 * limits.MB

Records = list[tuple[Line, Record]]
LogReader = Callable[[str, Stream], list[tuple[str, Any]]]


def read_bundle(
    name: str, members: Iterable[tuple[str, Stream]], read_log: LogReader
) -> list[tuple[str, Any]]:
    """Its logs, RAS reports and traces, as `read_log` gives them, then an `Inputs` of the rest.

    `members` are its files, by their paths below its top folder.
    """
    files = _unpack(name, members)
    manifest = _read_manifest(name, files)
    inputs = Inputs()
    logs = [each for path in files if _is_raw(path) for each in _log(path, files, read_log)]
    notes = list(map(as_text, as_list(manifest.get("notes"))))
    nodes = map(as_dict, as_list(manifest.get("nodes")))
    for node in {as_text(node.get("folder")): node for node in nodes}.values():
        host, folder = as_text(node.get("host")) or None, as_text(node.get("folder"))
        reader = _Node(name, folder, host, files, inputs.warnings)
        _read_node(reader, as_number(manifest["format"]) == 1, notes, inputs)
    for node in map(as_dict, as_list(manifest.get("unreachable"))):
        text = f"Node {as_text(node.get('host'))} did not answer: {as_text(node.get('reason'))}."
        inputs.unreachable_hosts.append(Line(f"{name}/{MANIFEST}", 1, text))
    inputs.warnings += [f"{name}: {note}" for note in notes]
    return [*logs, (name, inputs)]


def _unpack(name: str, members: Iterable[tuple[str, Stream]]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    room = _LARGEST
    for path, member in members:
        data = member.read(limits.STRUCTURED + 1)
        room -= len(data)
        if len(data) > limits.STRUCTURED or room < 0 or len(files) == limits.FILES:
            raise InputError(f"{name}: is too large for a bundle")
        files[path] = data
    return files


def _read_manifest(name: str, files: dict[str, bytes]) -> Record:
    manifest = _parsed(files.get(MANIFEST, b""))
    version = as_number(manifest.get("format"))
    if not version:
        raise InputError(f"{name}: the bundle's {MANIFEST} is missing or damaged")
    if version > FORMAT:
        raise InputError(
            f"{name}: is a bundle of format {version}, and this release reads up to format "
            f"{FORMAT}; upgrade hang-triage"
        )
    return manifest


def _is_raw(path: str) -> bool:
    """Whether the file is as another program wrote it."""
    folder, _, below = path.partition("/")
    in_node = below.partition("/")[2]
    return folder == LOGS or (folder == "nodes" and in_node.startswith((RAS, f"{TRACES}/")))


def _log(path: str, files: dict[str, bytes], read_log: LogReader) -> list[tuple[str, Any]]:
    contents = read_log(path, Stream(iter([files[path]])))
    for _, content in contents:
        if isinstance(content, Document) and path.endswith(".tail.log"):
            content.thinned = True
    return contents


class _Node(NamedTuple):
    """The files of one node."""

    bundle: str
    folder: str
    host: str | None
    files: dict[str, bytes]
    warnings: list[str]

    def lines(self, file: str) -> list[Line]:
        text = self.files.get(f"{self.folder}/{file}", b"").decode(errors="replace")
        name, origin = f"{self.bundle}/{self.folder}/{file}", Origin(host=self.host)
        rows = enumerate(text.split("\n"), 1)
        return [Line(name, number, row, origin) for number, row in rows if row.strip()]

    def records(self, file: str) -> Records:
        found = [(line, _parsed(line.text)) for line in self.lines(file)]
        if damaged := [line for line, record in found if not record]:
            self.warnings.append(f"{damaged[0].file}: line {damaged[0].number} is damaged")
        return found


def _read_node(node: _Node, is_format_1: bool, notes: list[str], inputs: Inputs) -> None:
    processes, stacks = node.records(PROCESSES), node.records(STACKS)
    if is_format_1:
        processes = [(at, format_1.process(record)) for at, record in processes]
    dumped = {as_number(record.get("process")) for _, record in stacks}
    table = {row.pid: row for each in processes if (row := _row(*each, dumped))}
    inputs.processes += table.values()
    inputs.dumps += _dumps(stacks, table)

    if is_format_1:
        measured = _format_1_measurements(node, [] if stacks else processes, notes, table)
    else:
        measured = _worded(node.records(MEASUREMENTS), table, dumped)
    inputs.measurements += filter(None, (measurement(record, at) for at, record in measured))
    # Private entries can match these lines. Room to spare is no finding, so it has none.
    texts = [[at for at, record in measured if record.get("kind") != "plentiful"]]
    for file, tag in _TAGS.items():
        lines = node.lines(file)
        texts.append([at._replace(text=f"({tag}) {at.text[: limits.LINE]}") for at in lines])
    inputs.documents += [Document(lines[0].file, lines) for lines in texts if lines]


def _worded(records: Records, table: dict[int, ProcessRow], dumped: set[int | None]) -> Records:
    """Each record that has words, with those as the text of its line."""
    usages = [each for each in records if each[1].get("kind") == "usage"]
    # A job that has ended has given back what it used, so room to spare then says nothing.
    usages = [each for each in judged(usages) if table or each[1]["kind"] == "exhausted"]
    worded = []
    for at, record in [*records, *usages]:
        row = table.get(as_number(record.get("pid")) or -1)
        if words := words_of(record, _process_name(row, dumped) if row else "a process"):
            worded.append((at._replace(text=TAG + words), record))
    return worded


def _format_1_measurements(
    node: _Node, unread: Records, notes: list[str], table: dict[int, ProcessRow]
) -> Records:
    """`unread` are the node's processes, if none has a stack."""
    lines = [at._replace(text=at.text[: limits.LINE]) for at in node.lines(format_1.FINDINGS)]
    findings = [(at._replace(text=TAG + at.text), format_1.finding(at.text[:1000])) for at in lines]
    usage = node.lines(format_1.USAGE)
    records = [
        (usage[0], each) for each in format_1.usages(_parsed("".join(u.text for u in usage)))
    ]
    records += [(unread[0][0], each) for each in format_1.no_stacks([r for _, r in unread], notes)]
    # What is exhausted is among the findings.
    return findings + [e for e in _worded(records, table, set()) if e[1]["kind"] != "exhausted"]


def _row(line: Line, record: Record, dumped: set[int | None]) -> ProcessRow | None:
    if (pid := as_number(record.get("pid"))) is None:
        return None
    origin = line.origin._replace(
        rank=as_number(record.get("rank")), local_rank=as_number(record.get("local_rank"))
    )
    command, state = as_text(record.get("command")), as_text(record.get("state"))
    cpu = as_number(record.get("cpu_percent"))
    at = line._replace(text=f"Process {pid}, state {state}: {command}", origin=origin)
    row = ProcessRow(at, pid, as_number(record.get("parent")), command, state, cpu, origin)
    wait = as_dict(record.get("wait")) | {"kind": "kernel-wait", "pid": pid}
    if words := words_of(wait, _process_name(row, dumped)):
        return row._replace(wait=measurement(wait, at._replace(text=TAG + words)))
    return row


def _process_name(row: ProcessRow, dumped: set[int | None]) -> str:
    """As in `process 41 (rank 1)`, or `process 42, ffmpeg,` for one that is not Python."""
    name = f"process {row.pid}" + ("" if row.origin.rank is None else f" (rank {row.origin.rank})")
    program = os.path.basename(row.command.partition(" ")[0])
    python = row.pid in dumped or program.lower().startswith("python")
    return name if python else f"{name}, {program},"


def _dumps(records: Records, table: dict[int, ProcessRow]) -> list[Dump]:
    """A record opens a dump, opens a thread in it, or adds a frame to that."""
    dumps: list[Dump] = []
    for line, record in records:
        if row := table.get(as_number(record.get("process")) or -1):
            at = line._replace(text=f"Process {row.pid}: {row.command}", origin=row.origin)
            dumps.append(Dump("py-spy", at, [], row.origin, row.pid, command=row.command))
        elif dumps and "thread" in record:
            name, number = as_text(record["thread"]), as_number(record.get("id"))
            active, gil = record.get("active") is True, record.get("gil") is True
            dumps[-1].threads.append(Thread([], name, number, active, gil))
        elif record.get("file") == format_1.KERNEL_FRAME:
            continue  # the process's own record has that wait
        elif dumps and dumps[-1].threads and "function" in record:
            at = line._replace(origin=dumps[-1].origin)
            dumps[-1].threads[-1].frames.append(_frame(at, record))
            dumps[-1].last_number = line.number
    dumped = {dump.pid for dump in dumps}
    for dump in dumps:
        dump.parent_pid = _dumped_ancestor(table[dump.pid or 0], table, dumped)
    return dumps


def _dumped_ancestor(
    row: ProcessRow, table: dict[int, ProcessRow], dumped: set[int | None]
) -> int | None:
    """A shell often stands between a launcher and its rank."""
    for _ in table:
        if row.parent_pid in dumped or row.parent_pid not in table:
            break
        row = table[row.parent_pid]
    return row.parent_pid


def _frame(at: Line, record: Record) -> Frame:
    function, file = as_text(record["function"]), as_text(record.get("file"))
    number, source = as_number(record.get("line")), as_text(record.get("source"))
    text = f"{function} ({file}:{number})" if number else f"{function} ({file})"
    integers = tuple((str(k), str(v)) for k, v in as_dict(record.get("integers")).items())
    native = record.get("native") is True
    at, enclosures = at._replace(text=text), tuple(_enclosures(record))
    return Frame(function, file, number, at, native, source, integers, enclosures)


def _enclosures(frame: Record) -> Iterator[Enclosure]:
    for record in map(as_dict, as_list(frame.get("enclosures"))):
        kind, line = record.get("kind"), as_number(record.get("line"))
        if kind in _ENCLOSURE_KINDS and line:
            yield Enclosure(cast(Any, kind), line, as_text(record.get("source")))


def _parsed(text: str | bytes) -> Record:
    try:
        return as_dict(json.loads(text))
    except (ValueError, RecursionError):
        return {}
