"""Write a bundle. docs/capture.md describes the format, and triage.read.bundle reads it."""

from __future__ import annotations

import io
import json
import os
import re
import socket
import tarfile
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from triage.capture.model import Member
from triage.capture.system.logs import LogTail
from triage.capture.system.machine import Machine, limits
from triage.read import bundle as layout
from triage.read.measurements import Record
from triage.read.model import Frame
from triage.safe_text import shareable
from triage.version import __version__

_LONGEST_COMMAND = 1000


def host_name() -> str:
    return os.environ.get("SLURMD_NODENAME") or socket.gethostname()


@dataclass
class Bundle:
    nodes: list[dict[str, str]] = field(default_factory=list)
    unreachable: list[dict[str, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # what could not be read
    files: dict[str, bytes] = field(default_factory=dict)

    def add_node(
        self,
        host: str,
        members: list[Member],
        machine: Machine,
        measurements: Iterable[Record],
        raw: Mapping[str, bytes] = {},
    ) -> None:
        """`raw` are files that other programs wrote, by their paths below the node's folder."""
        files = {
            layout.PROCESSES: _json_lines(map(_process, members)),
            layout.STACKS: _json_lines(_stacks(members)),
            layout.MEASUREMENTS: _json_lines([*measurements, *machine.measurements]),
            layout.KERNEL: _masked(machine.kernel),
            layout.GPUS: _masked(machine.gpus.splitlines()),
        }
        encoded = {name: text.encode(errors="replace") for name, text in files.items()}
        self._add_folder(host, {**encoded, **raw})

    def add_measurement(self, host: str, record: Record) -> None:
        for node in (node for node in self.nodes if node["host"] == host):
            path = f"{node['folder']}/{layout.MEASUREMENTS}"
            self.files[path] = self.files.get(path, b"") + _json_lines([record]).encode()

    def add_log(self, log: LogTail) -> None:
        """Nodes that share a file system all bring the same log, which is kept once."""
        ending = ".tail.log" if log.cut else ".log"
        self._add_log(
            plain_name(log.name.removesuffix(".log")) + ending, log.text.encode(errors="replace")
        )

    def merge(self, other: Bundle) -> None:
        for node in other.nodes:
            self._add_folder(node["host"], other._below(node["folder"]))
        for name, text in other._below(layout.LOGS).items():
            self._add_log(name, text)
        self.unreachable += other.unreachable
        self.notes += [note for note in other.notes if note not in self.notes]

    def unpacked(self) -> dict[str, bytes]:
        """Every file, by its path."""
        manifest = {
            "format": layout.FORMAT,
            "written_by": f"triage {__version__}",
            "taken": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()),
            "nodes": self.nodes,
            "unreachable": self.unreachable,
            "notes": self.notes,
        }
        return {layout.MANIFEST: json.dumps(manifest, indent=2).encode() + b"\n", **self.files}

    def packed(self) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz", format=tarfile.GNU_FORMAT) as archive:
            for path, data in self.unpacked().items():
                entry = tarfile.TarInfo(f"{layout.ROOT}/{path}")
                entry.size, entry.mtime = len(data), int(time.time())
                archive.addfile(entry, io.BytesIO(data))
        return buffer.getvalue()

    def _below(self, folder: str) -> dict[str, bytes]:
        inside = (path for path in self.files if path.startswith(f"{folder}/"))
        return {path[len(folder) + 1 :]: self.files[path] for path in inside}

    def _add_folder(self, host: str, files: dict[str, bytes]) -> None:
        """A rank's trace is kept once, though each node of a shared file system brings it."""
        traces = {path.split("/", 2)[2] for path in self.files if f"/{layout.TRACES}/" in path}
        folder = "nodes/" + _unused(plain_name(host), [n["folder"][6:] for n in self.nodes])
        self.nodes.append({"host": host, "folder": folder})
        for name, data in files.items():
            is_trace = name.startswith(f"{layout.TRACES}/")
            if name not in traces if is_trace else data:  # an empty trace is evidence
                self.files[f"{folder}/{name}"] = data

    def _add_log(self, name: str, data: bytes) -> None:
        logs = self._below(layout.LOGS)
        if data.strip() and data not in logs.values():
            self.files[f"{layout.LOGS}/{_unused(name, logs)}"] = data


def plain_name(name: str) -> str:
    return re.sub(r"[^\w.-]", "_", name)[-60:].lstrip(".") or "unnamed"


def _unused(name: str, taken: Container[str]) -> str:
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{number}-{name}"
    return candidate


def _masked(lines: Iterable[str]) -> str:
    return "".join(f"{shareable(line)}\n" for line in lines)


def _json_lines(records: Iterable[dict[str, object]]) -> str:
    filled = ({k: v for k, v in record.items() if v not in (None, {})} for record in records)
    return "".join(f"{json.dumps(record)}\n" for record in filled)


def _process(member: Member) -> dict[str, object]:
    return {
        "pid": member.pid,
        "parent": member.parent,
        "rank": member.rank,
        "local_rank": member.local_rank,
        "command": shareable(" ".join(member.command))[:_LONGEST_COMMAND],
        "state": member.state,
        "cpu_percent": member.cpu_percent,
        "wait": member.wait.record if member.wait.kind else None,
        "problem": member.problem or None,
        "native_from": member.native_from,
        "limits": limits(member.pid),
        "environment": member.environment,
    }


def _stacks(members: list[Member]) -> Iterator[dict[str, object]]:
    for number in sorted({number for member in members for number in member.stacks}):
        for member in (member for member in members if number in member.stacks):
            yield {"process": member.pid, "round": number}
            for each in member.stacks[number]:
                yield {
                    "thread": each.name,
                    "id": each.id,
                    "active": each.active,
                    "gil": each.holds_gil,
                }
                yield from map(_frame, each.frames)


def _frame(frame: Frame) -> dict[str, object]:
    return {
        "function": frame.function,
        "file": frame.file,
        "line": frame.line,
        "native": frame.native or None,
        "source": frame.source or None,
        "enclosures": [each._asdict() for each in frame.enclosures] or None,
        "integers": {name: int(value) for name, value in frame.locals},
    }
