"""PyTorch's flight-recorder dumps: ask live ranks for them, and pick up those of this job."""

from __future__ import annotations

import glob
import os
import pwd
import re
import secrets
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from triage.capture.model import Member
from triage.capture.system import proc
from triage.capture.tools import within

PIPE = "TORCH_NCCL_DEBUG_INFO_PIPE_FILE"
SECONDS = 5.0  # a rank looks at its pipe once a second
MOST_DUMPS, LARGEST_DUMP, LARGEST_TOTAL = 64, 32 * 2**20, 256 * 2**20
_PREFIXES = ("TORCH_FR_DUMP_TEMP_FILE", "TORCH_NCCL_DEBUG_INFO_TEMP_FILE")


def new_pipe_stem() -> str | None:
    """A rank fails if it cannot make its pipe, so the folder is one that every node has."""
    return f"/tmp/triage-trace-{secrets.token_hex(6)}-" if os.access("/tmp", os.W_OK) else None


def pipes(stem: str) -> list[str]:
    return glob.glob(f"{glob.escape(stem)}[0-9]*.pipe")


def of_live_job(members: list[Member], since: float, request: bool) -> dict[str, bytes]:
    """The dumps written after `since`, by name. With `request`, ranks are first asked for more."""
    pythons = [member for member in members if member.python]
    prefixes = {m.path_to(each) for m in _unlike(pythons) for each in _prefixes_of(m)}
    stems = {m.path_to(m.environment[PIPE]) for m in _unlike(pythons) if m.environment.get(PIPE)}
    if request:
        asked_at = time.time() - 0.05
        asked = {_rank(path) for stem in stems for path in pipes(stem) if _poke(path)}
        sizes: dict[int, tuple[str, int]] = {}
        while asked and time.time() < asked_at + SECONDS:
            time.sleep(0.2)
            earlier, sizes = sizes, within(lambda: _written(prefixes, asked_at), sizes)
            if sizes == earlier and asked <= {rank for rank, (_, size) in sizes.items() if size}:
                break
    return written_since(prefixes, since, {member.rank for member in members})


def prefixes(environment: Mapping[str, str], home: str) -> list[str]:
    """Where a rank writes its dump, less its number."""
    if given := [environment[name] for name in _PREFIXES if environment.get(name)]:
        return given
    cache = environment.get("XDG_CACHE_HOME") or f"{environment.get('HOME', home)}/.cache"
    return [f"{cache}/torch/comm_lib_trace_rank_", "/tmp/nccl_trace_rank_"]


def written_since(
    prefixes: Iterable[str], since: float, preferred: Collection[int | None] = ()
) -> dict[str, bytes]:
    """A shared folder can hold a thousand ranks' dumps, so the `preferred` ranks come first."""
    dumps: dict[str, bytes] = {}

    def read() -> None:
        files, room = _written(prefixes, since), LARGEST_TOTAL
        for rank in sorted(files, key=lambda rank: (rank not in preferred, rank))[:MOST_DUMPS]:
            path, size = files[rank]
            if size <= min(LARGEST_DUMP, room):
                room -= size
                dumps[f"trace_rank_{rank}"] = Path(path).read_bytes()

    within(read, None, SECONDS)
    return dict(dumps)


def _unlike(members: list[Member]) -> Iterable[Member]:
    """One process for each set of the variables that matter here."""
    names = (PIPE, *_PREFIXES, "XDG_CACHE_HOME", "HOME")
    return {tuple(map(member.environment.get, names)): member for member in members}.values()


def _prefixes_of(member: Member) -> list[str]:
    home = os.path.expanduser("~")
    with suppress(KeyError):
        home = pwd.getpwuid(int(proc.status(member.pid)["Uid"].split()[0])).pw_dir
    return prefixes(member.environment, home)


def _written(prefixes: Iterable[str], since: float) -> dict[int, tuple[str, int]]:
    """The path and size of each rank's dump."""
    found = {}
    for prefix in prefixes:
        for path in glob.glob(f"{glob.escape(prefix)}[0-9]*"):
            with suppress(OSError, ValueError):
                status = os.lstat(path)
                if stat.S_ISREG(status.st_mode) and status.st_mtime >= since:
                    found[int(path[len(prefix) :])] = path, status.st_size
    return found


def _rank(pipe: str) -> int:
    return int(re.findall(r"\d+", pipe)[-1])


def _poke(path: str) -> bool:
    """Whether a rank was reading the pipe."""
    with suppress(OSError):
        if stat.S_ISFIFO(os.lstat(path).st_mode):
            with open(os.open(path, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0) as pipe:
                return bool(pipe.write(b"1\n"))
    return False
