"""What a file's path says: whether to read it, in which order, and who wrote it."""

# ruff: noqa: SIM905 - lists of words read better as text

from __future__ import annotations

import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Iterator

from triage.read.model import NOWHERE, Origin

_BINARY_SUFFIXES = tuple(
    ".pt .pth .ckpt .safetensors .distcp .npy .npz .h5 .onnx .gguf .arrow .parquet .wandb .pyc "
    ".so .png .jpg .jpeg .gif .mp4 .wav .pdf .whl .docx .xlsx".split()
)
# Code and settings quote error messages that never happened.
_NOT_LOG_SUFFIXES = tuple(
    ".py .sh .sbatch .c .cc .cpp .cu .h .hpp .js .css .svg .xml .yaml .yml .toml .ini .cfg "
    ".download .patch .diff .jinja .model .tiktoken".split()
)
_NOT_LOG_NAMES = frozenset(
    "readme.md license license.txt changelog.md requirements.txt merges.txt vocab.txt vocab.json "
    "tokenizer.json .gitignore .gitattributes .ds_store .env".split()
)
_NOT_LOG_FOLDERS = frozenset(
    ".git .venv .ipynb_checkpoints __pycache__ __MACOSX node_modules site-packages".split()
)
_ADAPTER = r"[ld]ora|adapter|peft|alpha|svd|low.?rank|(?<![a-z])(?:lr|bs)[_=-]?\d"
_RANK = r"(?:(local|node)[_-]?|(?<![a-z])|(?<=global))rank[_-]?(\d{1,9})(?!\d)"
_ATTEMPT = r"(?:^|/)attempt_(\d{1,9})/(\d{1,9})/"


def walk(folder: str, warn: Callable[[str, str], None]) -> Iterator[tuple[str, int | None]]:
    """Each path below `folder`, relative to it, and its size if it is a regular file.

    Links are followed, but whatever several paths lead to is listed once.
    """
    seen: set[tuple[int, int]] = set()
    pending, links = [""], list[str]()
    while pending or links:  # links go last, so that a file is listed under its own name
        relative = (pending or links).pop()
        path = os.path.join(folder, relative)
        try:
            status = os.stat(path)
            if status.st_ino and (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            if not stat.S_ISDIR(status.st_mode) or os.path.basename(relative) in _NOT_LOG_FOLDERS:
                yield relative, status.st_size if stat.S_ISREG(status.st_mode) else None
                continue
            with os.scandir(path) as entries:
                for entry in sorted(entries, key=lambda entry: entry.name, reverse=True):
                    below = f"{relative}/{entry.name}" if relative else entry.name
                    (links if entry.is_symlink() else pending).append(below)
        except OSError as error:
            warn(relative, error.strerror or str(error))


def natural_key(name: str) -> list[str | int]:
    """Sorts `rank2` before `rank10`."""
    parts = re.split(r"([0-9]{1,30})", name)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def has_binary_name(name: str) -> bool:
    return name.lower().endswith(_BINARY_SUFFIXES) or "events.out.tfevents." in name


def has_other_name(name: str) -> bool:
    """Whether this is text that sits beside logs without being one."""
    *folders, base = name.split("/")
    return (
        base.lower() in _NOT_LOG_NAMES
        or base.lower().endswith(_NOT_LOG_SUFFIXES)
        or base.startswith("._")
        or not _NOT_LOG_FOLDERS.isdisjoint(folders)
    )


def origin_of(path: str) -> Origin:
    """The local rank that a path names. A global one needs `ranks_named`."""
    found = (
        re.findall(r"(?i)local[_-]?rank[_-]?(\d{1,9})(?!\d)", path)
        if "ocal" in path.lower()
        else []
    )
    if not found and "attempt_" in path:
        found = [local_rank for _, local_rank in re.findall(_ATTEMPT, path)]
    return Origin(local_rank=int(found[-1])) if found else NOWHERE


def ranks_named(names: Iterable[str]) -> dict[str, int]:
    """The global rank that each path names, where it does. The last mention wins.

    Experiments are named for an adapter's rank too. Processes count from 0 in steps of one, and
    adapters' ranks are mostly multiples of 4, so each number is judged with its namesakes'.
    """
    mentions = []
    namesakes: dict[str, set[int]] = {}
    for name in names:
        parts = name.lower().split("/") if "rank" in name.lower() else []
        for depth, part in enumerate(parts, 1):
            for found in re.finditer(_RANK, part):
                if not found[1]:
                    kind = re.sub(r"\d+", "0", part[: found.start()])
                    namesakes.setdefault(kind, set()).add(int(found[2]))
                    mentions.append((name, int(found[2]), kind, part, depth < len(parts)))
    counted = {kind for kind, seen in namesakes.items() if 0 in seen or {2, 3} <= seen}
    uneven = {kind for kind, seen in namesakes.items() if any(n % 4 for n in seen)}
    return {
        name: rank
        for name, rank, kind, part, is_folder in mentions
        if kind in counted or (not re.search(_ADAPTER, part) and (kind in uneven or not is_folder))
    }


def recorder_rank(name: str) -> int | None:
    """The rank, if this is how flight-recorder dumps are named."""
    base = name.rpartition("/")[2]
    found = re.fullmatch(r"(?:.*(?:trace|dump|fr_).*?|rank[_-]?)(\d{1,9})(?:\.json|\.pkl)?", base)
    return int(found[1]) if found else None


def earlier_attempts(names: Iterable[str]) -> dict[str, str]:
    """The files of torchrun's attempts before the last of each run, and each one's folder."""
    found = [match for name in names if "attempt_" in name if (match := re.search(_ATTEMPT, name))]
    last: dict[str, int] = {}
    for match in found:
        run = match.string[: match.start()]
        last[run] = max(last.get(run, 0), int(match[1]))
    return {
        match.string: match.string[: match.end(1)]
        for match in found
        if int(match[1]) < last[match.string[: match.start()]]
    }


def bundle_folders(names: Collection[str]) -> list[str]:
    """The folders, each with its slash, into which a capture's bundle was unpacked."""
    tables = (name for name in names if name.endswith("/processes.jsonl"))
    found = (re.fullmatch(r"(.*/|)nodes/[^/]+/[^/]+", name) for name in tables)
    return sorted({each[1] for each in found if each and f"{each[1]}manifest.json" in names})
