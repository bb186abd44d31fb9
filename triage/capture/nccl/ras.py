"""Ask NCCL for its RAS report, on this machine, and only if the job itself is listening."""

from __future__ import annotations

import re
import socket
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address

from triage.capture.model import Member
from triage.capture.system.files import open_for_writing
from triage.capture.system.proc import text_of
from triage.read.model import Line
from triage.read.stacks.ras import read

DEFAULT_PORT = 28028
SECONDS = 8  # NCCL gives a silent rank 5
LARGEST_REPORT = 32 * 2**20
_LISTENING = "0A"

Address = tuple[str, int]


def listener(members: list[Member]) -> Address | None:
    """Another job on this node may have the port, so its socket must be one of ours."""
    settings = {member.environment.get("NCCL_RAS_ADDR", "") for member in members}
    ports = {
        int(found[1]) if (found := re.search(r":(\d+)$", s)) else DEFAULT_PORT for s in settings
    }
    sockets = {f"socket:[{inode}]": at for at, inode in _listeners() if at[1] in ports}
    held = (name for member in members for name in open_for_writing(member)) if sockets else ()
    return next((sockets[name] for name in held if name in sockets), None)


def report(address: Address) -> bytes:
    """As NCCL wrote it, or as much as came in time. JSON has every rank's counts, from 2.28."""
    return _ask(address, as_json=True) or _ask(address, as_json=False)


def collective_counts(answer: bytes) -> dict[str, int]:
    """How many each process has launched. A text report has counts only where ranks differ."""
    text = answer.decode(errors="replace")
    lines = [Line("", number, row) for number, row in enumerate(text.splitlines())]
    counts: Counter[str] = Counter()
    for each in (each for report in read(lines) for each in report.communicators):
        for member in (member for member in each.members if member.launched):
            # Text names the process of an odd rank only.
            name = f"{member.host} {member.pid}" if "{" in text else f"{each.name} {member.rank}"
            counts[name] += sum(member.launched.values())
    return dict(counts)


def _ask(address: Address, as_json: bool) -> bytes:
    answer = bytearray()
    deadline = time.monotonic() + SECONDS
    with suppress(OSError), socket.create_connection(address, 1) as connection:
        if as_json:
            connection.sendall(b"set format json\n")
            with suppress(TimeoutError):
                connection.recv(4096)  # OK, or an older release's complaint
        connection.sendall(b"verbose status\n")
        while len(answer) < LARGEST_REPORT and (left := deadline - time.monotonic()) > 0:
            connection.settimeout(left)
            if not (data := connection.recv(2**16)):
                break
            answer += data
    silent = as_json and time.monotonic() >= deadline  # asking again would only wait again
    return bytes(answer) or b"\n" * silent


def _listeners() -> Iterator[tuple[Address, str]]:
    """Each TCP socket that listens in our network namespace, and its inode."""
    for table, loopback in (("tcp", "127.0.0.1"), ("tcp6", "::1")):
        for row in text_of(f"/proc/net/{table}").splitlines()[1:]:
            fields = row.split()
            if fields[3] == _LISTENING:
                host, port = fields[1].split(":")
                words = (
                    int(word, 16).to_bytes(4, sys.byteorder) for word in re.findall(".{8}", host)
                )
                address = ip_address(b"".join(words))
                yield (
                    (loopback if address.is_unspecified else str(address), int(port, 16)),
                    fields[9],
                )
