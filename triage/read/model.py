"""What reading produces: clean lines, stack dumps and traces, each with its file and line."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Origin(NamedTuple):
    """Who wrote a line, as far as its prefixes or its file's path tell."""

    rank: int | None = None  # global: `[rank3]:`, mpirun's tag, or a file named for its rank
    local_rank: int | None = None  # torchrun's `[default3]:` and log folders
    task: int | None = None  # srun's label: a rank, or a whole node under torchrun
    host: str | None = None  # pdsh's host, a pod or a container
    pid: int | None = None  # Ray's prefix


NOWHERE = Origin()


class Line(NamedTuple):
    """One message. Several can share a number: bar redraws, or messages glued together."""

    file: str
    number: int
    text: str  # without colours and launcher prefixes; indentation is kept
    origin: Origin = NOWHERE
    prose: bool = False  # a person wrote it


@dataclass(slots=True)
class Document:
    """One text file, in order. Blank lines are dropped."""

    name: str
    lines: list[Line]
    pasted: bool = False  # issue text: its output is an excerpt, so absence proves nothing
    thinned: bool = False  # too large to keep whole: the head, the tail and lines of interest
    truncated: bool = False  # its end could not be read
    # By line number, where lines were numbered anew, as in an export or a rotated log.
    places: dict[int, tuple[str, int]] = field(default_factory=dict)
    has_pictures: bool = False  # issue text that embeds images, which cannot be read

    def place(self, line: Line) -> tuple[str, int]:
        """The file and the row where a person finds one of these lines."""
        return self.places.get(line.number, (line.file, line.number))


class Enclosure(NamedTuple):
    """A statement of the source that a frame's line stands inside, or just after."""

    kind: Literal["rank-test", "test", "try", "except", "finally", "loop", "after-loop"]
    line: int
    source: str  # its header, as in `if rank == 0:`


class Frame(NamedTuple):
    function: str  # as printed, so perhaps qualified: `Queue.get`, `c10d::TCPStore::doGet`
    file: str  # a source path, or a native frame's library
    line: int | None
    at: Line  # where the dump shows it
    native: bool = False
    source: str = ""  # the line of code, where the dump has it
    locals: tuple[tuple[str, str], ...] = ()
    enclosures: tuple[Enclosure, ...] = ()  # within its function, the innermost first


@dataclass(slots=True)
class Thread:
    frames: list[Frame]  # innermost first
    name: str = ""
    id: int | None = None
    active: bool | None = None  # on a CPU; None where the format does not say
    holds_gil: bool = False


DumpFormat = Literal[
    "py-spy",
    "py-spy-top",
    "stacktracer",
    "pystack",
    "faulthandler",
    "traceback",
    "gdb",
    "ipython",
    "pycharm",
]


@dataclass(slots=True)
class Dump:
    """The stacks of one process at one moment."""

    format: DumpFormat
    at: Line  # its first line
    threads: list[Thread]  # the main thread first, where it can be told
    origin: Origin = NOWHERE
    pid: int | None = None
    parent_pid: int | None = None
    command: str = ""
    error: Line | None = None  # a traceback's exception, or faulthandler's "Fatal Python error"
    earlier: list[Dump] = field(default_factory=list)  # chained tracebacks, oldest first
    heading: str = ""  # "Exception in thread T:", "Process Worker-1:", "Exception ignored in: f"
    last_number: int = 0  # the number of its last line in the file


MeasurementKind = Literal[
    "world-size",
    "node-count",
    "variable",  # NAME=VALUE, from the job's environment
    "kernel-wait",  # storage, file-lock, output, pipe-write, terminal, sleep, futex and so on
    "holds-file-lock",
    "exhausted",  # shm, disk, memory or descriptors
    "plentiful",  # the same, where under half is used on the node
    "cpus-crowded",
    "gpu-unresponsive",
    "progress",  # what advanced: batches, steps, log, file, counters or event-loop
    "command-ended",  # the exit status, negative for a signal
    "no-stacks",  # why none could be read
    "fix-worked",  # a fix's id, from `triage try` or `triage doctor`
    "fix-failed",
    "doctor",  # the name of something that `triage doctor` found
]


class Measurement(NamedTuple):
    """One reading that a capture took."""

    kind: MeasurementKind
    value: str
    at: Line  # where the bundle holds it, worded for quoting
    pid: int | None = None


class ProcessRow(NamedTuple):
    """A process as `ps` or /proc shows it, Python or not."""

    at: Line
    pid: int
    parent_pid: int | None = None
    command: str = ""
    state: str = ""  # R, S, D, T or Z
    cpu_percent: float | None = None
    origin: Origin = NOWHERE
    wait: Measurement | None = None  # what its main thread slept on at every look


class Operation(NamedTuple):
    """One entry of a flight recorder."""

    group: str  # the same name on every member
    sequence: int
    name: str  # without the backend: `all_reduce`, `send 0->1`
    sizes: tuple[tuple[int, ...], ...]
    dtypes: tuple[str, ...]
    point_to_point: bool
    state: str  # scheduled, started or completed
    retired: bool
    frames: tuple[Frame, ...]  # innermost first


class GroupStatus(NamedTuple):
    enqueued: int
    completed: int


@dataclass(slots=True)
class Trace:
    """One rank's flight-recorder dump."""

    file: str
    rank: int | None
    operations: list[Operation]  # oldest first
    members: dict[str, tuple[int, ...]] = field(default_factory=dict)  # by group name
    status: dict[str, GroupStatus] = field(default_factory=dict)  # by group name


class CommunicatorMember(NamedTuple):
    """One rank of a communicator, in NCCL's RAS report."""

    rank: int  # within the communicator
    at: Line
    launched: Mapping[str, int]  # operations by name; text reports give only those that differ
    pid: int | None = None
    host: str = ""
    missing: bool = False  # its process did not answer


class Communicator(NamedTuple):
    name: str  # its hash, with the secondary hash where the report has one
    size: int
    members: tuple[CommunicatorMember, ...]


class RasReport(NamedTuple):
    """One answer of NCCL's RAS subsystem. A text report lists only faulty communicators."""

    at: Line
    last_number: int  # the number of its last line in the file
    world_size: int  # 0 where the report does not say
    communicators: tuple[Communicator, ...]


@dataclass(slots=True)
class Inputs:
    """Everything that was read for one diagnosis."""

    documents: list[Document] = field(default_factory=list)
    dumps: list[Dump] = field(default_factory=list)  # in the order of files, then of lines
    traces: list[Trace] = field(default_factory=list)
    ras_reports: list[RasReport] = field(default_factory=list)
    processes: list[ProcessRow] = field(default_factory=list)
    measurements: list[Measurement] = field(default_factory=list)
    unreachable_hosts: list[Line] = field(default_factory=list)  # a capture's silent nodes
    warnings: list[str] = field(default_factory=list)  # each names a file and a cause
    skipped: list[str] = field(default_factory=list)  # binaries passed over unread
