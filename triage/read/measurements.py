"""A bundle's measurement records: their words for quoting, and the `Measurement`s they give.

A record has a `kind`, a `value`, perhaps a `pid`, and the details that its words name.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, cast, get_args

from triage.read.findings import FINDINGS
from triage.read.limits import LINE, MB
from triage.read.model import Line, Measurement, MeasurementKind
from triage.read.stacks.values import as_number, as_text

Record = dict[Any, object]

TAG = "(capture) "
NEARLY_ALL = 0.97
ROOMY_DISK = 16 * MB  # a large disk is often nearly full, with room to spare


class Wording(NamedTuple):
    """The words for a record that has this kind, and these details."""

    kind: str
    words: str
    details: Mapping[str, str] = {}


def _wait(value: str, words: str, **details: str) -> Wording:
    return Wording("kernel-wait", f"{{process}} {words}", {"value": value, **details})


def _resource(name: str, label: str) -> list[Wording]:
    return [
        Wording("exhausted", f"{label} is used up: {{used}} of {{total}} MB", {"resource": name}),
        Wording(
            "plentiful", f"{label} has room: {{used}} of {{total}} MB used", {"resource": name}
        ),
    ]


def _progress(value: str, words: str) -> Wording:
    return Wording("progress", words, {"value": value})


# The first that fits is used. Private entries match these words, and format 1 stored them in
# place of records, so none may change.
WORDINGS = (
    Wording("process-count", "processes of the job on this node: {value}"),
    Wording("world-size", "world_size={value}"),
    Wording("node-count", "nnodes={value}"),
    _wait("storage", "waits for a network or FUSE file system, in {function}"),
    _wait("uninterruptible", "sleeps uninterruptibly in {function}"),
    _wait("file-lock", "waits for a file lock on {path}, held by process {holder}"),
    _wait("futex", "waits on a futex"),
    _wait("sleep", "sleeps on a timer"),
    _wait("child", "waits for a child process"),
    _wait("poll", "waits in poll or select"),
    _wait("output", "is blocked writing its output, which nothing reads"),
    _wait("pipe-write", "is blocked writing to a full pipe"),
    _wait("terminal", "waits for input from a terminal"),
    _wait("pipe-read", "waits for the other end of a named pipe", pipe="named"),
    _wait("pipe-read", "waits to read standard input", pipe="stdin"),
    _wait("pipe-read", "waits to read a pipe"),
    _wait("socket", "waits on a socket"),
    _wait("other", "sleeps in {function}"),
    Wording("holds-file-lock", "{process} is the holder of a lock on a file"),
    *_resource("shm", "/dev/shm"),
    *_resource("disk", "working folder's disk"),
    *_resource("memory", "memory"),
    *_resource("cgroup", "cgroup's memory"),
    Wording(
        "exhausted",
        "{process} has used up its file descriptors: {used} of {total}",
        {"resource": "descriptors"},
    ),
    Wording(
        "plentiful",
        "{process} has the most file descriptors open: {used} of {total}",
        {"resource": "descriptors"},
    ),
    Wording("cpus-crowded", "{value} runnable processes compete for {cpus} allowed CPU(s)"),
    Wording("gpu-unresponsive", "nvidia-smi gave no answer in {value} s"),
    _progress("batches", "the workers of every rank here finished batches during the capture"),
    _progress("steps", "the ranks here took steps during the capture, and the log advanced"),
    _progress("log", "the log advanced during the capture: {line}"),
    _progress("file", "{process} added {bytes} bytes to {path} during the capture"),
    Wording(
        "progress",
        "{process} went on to another {name} in its loop during the capture",
        {"value": "counters", "through": "items"},
    ),
    Wording(
        "progress",
        "{process} went on importing modules during the capture",
        {"value": "counters", "through": "imports"},
    ),
    _progress("counters", "{process} counted on during the capture: {name} from {first} to {last}"),
    _progress("collectives", "every rank launched more collectives during the capture"),
    _progress("event-loop", "{process} kept running its event loop's tasks during the capture"),
    Wording("command-ended", "the command ended with signal {name} ({signal})", {"by": "signal"}),
    Wording("command-ended", "the command ended with status {value}"),
    Wording("no-stacks", "the output has paused", {"value": "psutil-missing"}),
    Wording("no-stacks", "no node of {job} was captured", {"value": "no-node"}),
    Wording("no-stacks", "no stack was read, since ptrace was denied", {"value": "denied"}),
    Wording("no-stacks", "no stack was read, without py-spy", {"value": "py-spy-missing"}),
    Wording("no-stacks", "no process runs Python", {"value": "no-python"}),
    Wording("no-stacks", "no stack was read"),
    Wording("variable", "{value}"),
    Wording("fix-worked", "the trial of {value} worked"),
    Wording("fix-failed", "the trial of {value} did not help"),
    *(Wording("doctor", words, {"value": name}) for name, words in FINDINGS.items()),
)


def words_of(record: Record, process: str = "") -> str:
    """What the record says, or nothing if it is of an unknown kind. `process` names its process."""
    details = defaultdict(str, {str(key): _text(value) for key, value in record.items()})
    details["process"] = process
    for kind, words, required in WORDINGS:
        if kind == record.get("kind") and required.items() <= details.items():
            return words.format_map(details)[:LINE]
    return ""


def measurement(record: Record, at: Line) -> Measurement | None:
    """None for a record that only has words."""
    if (kind := record.get("kind")) not in get_args(MeasurementKind):
        return None
    resource = _text(record.get("resource")).replace("cgroup", "memory")
    value = resource or _text(record.get("value"))
    return Measurement(cast(MeasurementKind, kind), value, at, as_number(record.get("pid")))


def judged(usages: list[tuple[Line, Record]]) -> Iterator[tuple[Line, Record]]:
    """One node's `usage` records, as `exhausted` and `plentiful` ones; others are dropped."""
    amounts = [
        (at, record, used, total)
        for at, record in usages
        if (used := as_number(record.get("used"))) is not None
        and (total := as_number(record.get("total")))
    ]
    tight = [record.get("resource") for _, record, used, total in amounts if 2 * used >= total]
    if "memory" in tight or "cgroup" in tight:  # either limit can end the job
        tight += ["memory", "cgroup"]
    for at, record, used, total in amounts:
        resource = record.get("resource")
        unit = 1 if resource == "descriptors" else MB
        shown = record | {"used": used // unit, "total": total // unit}
        if used >= NEARLY_ALL * total and (resource != "disk" or total - used < ROOMY_DISK):
            yield at, shown | {"kind": "exhausted"}
        elif resource not in tight:
            yield at, shown | {"kind": "plentiful"}


def _text(value: object) -> str:
    return as_text(value) or ("" if as_number(value) is None else str(value))
