"""The ends of a job's logs."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from triage.capture.system.proc import open_file, process_ids, text_of
from triage.capture.tools import within
from triage.safe_text import shareable

TAIL = 512 * 2**10
OUR_PREFIX = "[triage] "

_OUR_LINES = re.compile(rf"(?m)^{re.escape(OUR_PREFIX)}.*\n?")
_KEY_BLOCK = re.compile(r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----).*?(?=-----END|\Z)")


class LogTail(NamedTuple):
    name: str
    text: str
    cut: bool  # its beginning is missing


def log_of(name: str, tail: bytes, cut: bool) -> LogTail:
    """Secrets are masked, and an earlier diagnosis is dropped so that it is not evidence."""
    text = tail.decode(errors="replace")
    if cut:
        text = re.split("[\r\n]", text, maxsplit=1)[-1]
    text = _KEY_BLOCK.sub(r"\1\n", _OUR_LINES.sub("", text))
    return LogTail(name, re.sub(r"[^\r\n]+", lambda line: shareable(line[0]), text), cut)


def tail_of(path: str, name: str) -> LogTail | None:
    def read() -> LogTail | None:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as file:
            start = file.seek(max(0, os.fstat(file.fileno()).st_size - TAIL))
            return log_of(name, file.read(TAIL), start > 0)

    return within(read, None)


def job_logs(
    ranks: dict[int, int | None],
    absent: Sequence[int],
    since: float,
    told: Mapping[int, Sequence[str | None]],
) -> list[LogTail]:
    """The files that these processes' output goes to. `ranks` is by process id.

    Where each rank has a file named for it, those of `absent` ranks, which may have died, are
    taken too, if they were written after `since`. `told` has the two outputs that each hooked
    process gave, for where /proc hides them.
    """
    outputs = [(pid, fd, rank) for pid, rank in ranks.items() for fd in (1, 2)]
    pipes = {link for pid, fd, _ in outputs if (link := open_file(pid, fd)).startswith("pipe:")}
    outputs += [(pid, 3, None) for pid in _tees_reading(pipes)]
    files = defaultdict(list)
    for pid, fd, rank in outputs:
        if (name := open_file(pid, fd)).startswith("/"):
            files[name].append((f"/proc/{pid}/fd/{fd}", rank))
        elif not name and pid in told and (name := told[pid][fd - 1] or "").startswith("/"):
            files[name].append((name, rank))
    several_ranks = len(set(ranks.values()) - {None}) > 1
    logs, siblings = [], dict[str, int]()
    for name, ((path, rank), *others) in files.items():
        label = os.path.basename(name)
        if rank is not None and all(other == rank for _, other in others):
            siblings |= _named_alike(name, rank, absent)
            label += f".rank{rank}" * several_ranks
        logs.append(tail_of(path, label))
    for name, rank in siblings.items():
        if name not in files and within(partial(os.path.getmtime, name), 0.0) >= since:
            logs.append(tail_of(name, f"{os.path.basename(name)}.rank{rank}"))
    return [log for log in logs if log]


def _named_alike(path: str, rank: int, others: Sequence[int]) -> dict[str, int]:
    folder, name = os.path.split(path)
    found = re.fullmatch(rf"(.*\D|){rank}(\D*)", name)
    return {f"{folder}/{found[1]}{other}{found[2]}": other for other in others} if found else {}


def _tees_reading(pipes: set[str]) -> Iterator[int]:
    for pid in process_ids() if pipes else ():
        if open_file(pid, 0) in pipes and text_of(f"/proc/{pid}/comm") == "tee\n":
            yield pid
