"""The files that a job writes."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from triage.capture.model import Member
from triage.capture.system import proc
from triage.capture.tools import within
from triage.capture.vocabulary import means

TAIL = 8192
MOST_ENTRIES, DEEPEST = 2000, 3  # in a working folder


class WrittenFile(NamedTuple):
    size: int
    tail: str | None  # None if it is not text
    holders: frozenset[int]  # the processes that have it open, if any


def written_files(members: list[Member], since: float) -> dict[str, WrittenFile]:
    """Those that are open for writing, and those in a working folder that changed after `since`."""
    found: dict[str, WrittenFile] = {}
    # Our own output holds the job's, which is judged apart.
    ours = {proc.open_file(os.getpid(), descriptor) for descriptor in (1, 2)}

    def add(name: str, path: str, holders: frozenset[int]) -> None:
        if name in found:
            found[name] = found[name]._replace(holders=found[name].holders | holders)
        elif name not in ours and not means("routine-file", name):
            with suppress(OSError):
                if stat.S_ISREG((status := os.stat(path)).st_mode):
                    found[name] = WrittenFile(status.st_size, _tail(path, status.st_size), holders)

    def search() -> None:
        for member in members:
            for name, path in open_for_writing(member).items():
                if name.startswith("/"):
                    add(name, path, frozenset([member.pid]))
        for folder in {os.path.realpath(member.path_to(".")) for member in members} - {"/"}:
            for entry in islice(_below(folder), MOST_ENTRIES):
                with suppress(OSError):
                    if entry.stat().st_mtime >= since:
                        add(entry.path, entry.path, frozenset())

    within(search, None)
    return dict(found)


def open_for_writing(member: Member) -> dict[str, str]:
    """Files and sockets, each with a path that leads to it."""
    if not (links := proc.open_files(member.pid)):
        told = member.answers[-1]["files"].values() if member.answers else ()
        return {name: name for name in told}
    found = {}
    for number, name in links.items():
        with suppress(OSError):
            if os.lstat(path := f"/proc/{member.pid}/fd/{number}").st_mode & stat.S_IWUSR:
                found[name] = path
    return found


def _below(top: str) -> Iterator[os.DirEntry[str]]:
    """The shallowest first."""
    level = [top]
    for _ in range(DEEPEST):
        folders, level = level, []
        for folder in folders:
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False) and not entry.name.startswith("."):
                        level.append(entry.path)
                    yield entry


def _tail(path: str, size: int) -> str | None:
    try:
        with open(path, "rb") as file:
            file.seek(max(0, size - TAIL))
            data = file.read(min(size, TAIL))
    except OSError:
        return None
    text = data.decode(errors="replace")
    return None if "\0" in text or text.count("\ufffd") > 8 else text
