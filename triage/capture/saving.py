"""Find a bundle a place on disk. A hang may not come again, so its bundle is not given up."""

from __future__ import annotations

import os
import secrets
import shutil
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from triage.capture.bundle import plain_name
from triage.errors import TriageError
from triage.safe_text import shareable


class Saved(NamedTuple):
    path: Path
    trouble: str = ""  # with the place that was asked for

    @property
    def words(self) -> str:
        return shareable(f"Saved {self.path}" + f" ({self.trouble})" * bool(self.trouble))


def save(data: bytes, place: str, label: str) -> Saved:
    """`place` is a file or a folder. If it cannot be written, the temporary folder serves."""
    name = f"triage-{plain_name(label)}-{time.strftime('%Y%m%d-%H%M%S')}"
    try:
        return Saved(_write(data, place, name))
    except OSError as error:
        trouble = f"cannot write to {place or '.'}: {error.strerror}"
    try:
        return Saved(_create(data, Path(tempfile.gettempdir()), name), trouble)
    except OSError as error:
        raise TriageError(f"no bundle was saved: {trouble}") from error


def write_whole(path: Path, data: bytes) -> None:
    """A reader finds the old file or the new one, and never part of one."""
    if path.exists() and not path.is_file():  # a device or a pipe
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".triage-{secrets.token_hex(6)}")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # a network disk reports a full quota only now
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _write(data: bytes, place: str, name: str) -> Path:
    path = Path(place)
    if place.endswith(os.sep) or path.is_dir():
        path.mkdir(parents=True, exist_ok=True)
        return _create(data, path, name)
    write_whole(path, data)
    return path


def _create(data: bytes, folder: Path, name: str) -> Path:
    """Under a name that no other file has."""
    attempt = 1
    while True:
        path = folder / f"{name}{f'-{attempt}' * (attempt > 1)}.tar.gz"
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            attempt += 1
            continue
        try:
            write_whole(path, data)
        except BaseException:
            path.unlink()
            raise
        return path
