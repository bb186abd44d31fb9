"""Write a built site into its folder, replacing and removing only what an earlier build wrote."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path

from triage.errors import TriageError

MANIFEST = ".triage-site.json"


def publish(files: dict[str, bytes], out: Path) -> None:
    """`files` are by their path below `out`."""
    try:
        _publish(files, out.resolve())
    except OSError as error:
        raise TriageError(f"{error.filename or out}: {error.strerror}") from error


def _publish(files: dict[str, bytes], out: Path) -> None:
    fresh = set(files)
    earlier = _read_manifest(out)
    for name in sorted(fresh):
        target = out / name
        if not _lies_in(out, name):
            raise TriageError(f"{target}: a link is in the way; move it or choose another folder")
        foreign = name not in earlier and target.exists()
        if foreign and target.read_bytes() != files[name]:
            raise TriageError(
                f"{target}: no earlier build wrote this file; move it or choose another folder"
            )

    out.mkdir(parents=True, exist_ok=True)
    _write_manifest(out, fresh | earlier)  # so that an interrupted build can be run again
    for name in fresh:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(files[name])
    for name in earlier - fresh:
        if _lies_in(out, name) and (out / name).is_file():
            (out / name).unlink()
            with suppress(OSError):  # it holds other files
                for folder in Path(name).parents[:-1]:
                    (out / folder).rmdir()
    _write_manifest(out, fresh)


def _lies_in(out: Path, name: str) -> bool:
    target = out / name
    return target.resolve() == target and target.is_relative_to(out)


def _read_manifest(out: Path) -> set[str]:
    try:
        return set(map(str, json.loads((out / MANIFEST).read_bytes())["files"]))
    except FileNotFoundError:
        return set()
    except (ValueError, KeyError, TypeError):
        raise TriageError(f"{out / MANIFEST}: damaged; build into an empty folder") from None


def _write_manifest(out: Path, names: set[str]) -> None:
    (out / MANIFEST).write_text(json.dumps({"files": sorted(names)}, indent=0), encoding="utf-8")
