"""Read files, folders, pipes and in-memory texts into one `Inputs`."""

from __future__ import annotations

import io
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import BinaryIO, NamedTuple

from triage.errors import InputError
from triage.read import limits, paths
from triage.read.collect import EARLIER_ATTEMPT, collect
from triage.read.contents import (
    NOT_A_LOG,
    Content,
    ContentReader,
    Empty,
    Skipped,
    Source,
    skipped_by_name,
)
from triage.read.model import Inputs
from triage.read.paths import earlier_attempts, natural_key
from triage.read.stream import Meter, Progress, Stream

_BUNDLE_PARTS = ("manifest.json", "nodes/", "logs/")


class _File(NamedTuple):
    name: str
    path: str
    named: bool
    size: int = 0
    skipped: Skipped | None = None
    parts: tuple[str, ...] = ()  # the files below it, if it is an unpacked bundle


def read_inputs(
    paths: Iterable[str | os.PathLike[str]] = (),
    *,
    texts: Mapping[str, str | bytes] | None = None,
    literals: Sequence[str] = (),
    progress: Progress | None = None,
) -> Inputs:
    """Read everything given. `-` is standard input, and `texts` are files held in memory.

    Large files are thinned to their ends, their stacks and the lines that hold one of the
    lower-case `literals`. `progress` is told a file's name, the bytes done and the bytes in all.
    Raises InputError if a path does not exist, or if nothing usable was read.
    """
    given = list(dict.fromkeys(os.fspath(path) for path in paths))
    texts = texts or {}
    reader = ContentReader(literals)
    files = [file for path in given for file in _files(path, len(given) > 1, reader.warnings)]
    sizes = [*(file.size for file in files if not file.skipped), *map(len, texts.values())]
    reader.large_expected = sum(size > limits.LEAST_SHARE for size in sizes)
    contents = [each for file in files for each in _read_file(reader, file, progress)]
    for name, text in texts.items():
        data = text.encode(errors="replace") if isinstance(text, str) else text
        meter = Meter(name, io.BytesIO(data), len(data), progress)
        contents += reader.read(Source(name, name, meter, named=True), meter.stream())
    inputs = collect(contents, reader.warnings)
    if not (inputs.documents or inputs.dumps or inputs.traces):
        raise InputError(_why_nothing([*given, *texts], contents, inputs.warnings))
    return inputs


def _files(path: str, one_of_several: bool, warnings: list[str]) -> list[_File]:
    if path == "-":
        return [_File("stdin", path, named=True)]
    try:
        status = os.stat(path)
    except PermissionError:
        return [_File(path, path, named=True)]  # opening it gives the warning
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from error
    if not stat.S_ISDIR(status.st_mode):
        return [_File(path, path, named=True, size=status.st_size)]

    def name_of(relative: str) -> str:
        return os.path.join(path, relative) if one_of_several else relative or path

    def warn(relative: str, cause: str) -> None:
        warnings.append(f"{name_of(relative)}: {cause}")

    sizes: dict[str, int | None] = {}
    for relative, size in paths.walk(path, warn):
        if len(sizes) == limits.FILES:
            warn("", f"holds more than the limit of {limits.FILES:,} files; the rest were not read")
            break
        sizes[relative] = size
    earlier = earlier_attempts(sizes)
    files = []
    for folder in paths.bundle_folders(sizes):
        inside = [each[len(folder) :] for each in sizes if each.startswith(folder) and sizes[each]]
        parts = sorted(each for each in inside if each.startswith(_BUNDLE_PARTS))
        below = os.path.join(path, folder)
        files.append(_File(name_of(folder).rstrip("/"), below, False, parts=tuple(parts)))
        for part in parts:
            del sizes[folder + part]
    for relative in sorted(sizes, key=natural_key):
        size = sizes[relative]
        skipped = NOT_A_LOG if size is None else skipped_by_name(relative)
        skipped = EARLIER_ATTEMPT if relative in earlier else skipped
        below = os.path.join(path, relative)
        files.append(_File(name_of(relative), below, False, size or 0, skipped))
    return files


def _read_file(
    reader: ContentReader, file: _File, progress: Progress | None
) -> list[tuple[str, Content]]:
    if file.skipped:
        return [(file.name, file.skipped)]
    if file.parts:
        source = Source(file.name, file.path, Meter(file.name, io.BytesIO(), 0, None), False)
        return reader.bundle(source, _parts(file, reader.warnings))

    def read(opened: BinaryIO, size: int | None) -> list[tuple[str, Content]]:
        meter = Meter(file.name, opened, size, progress)
        source = Source(file.name, file.path.replace(os.sep, "/"), meter, file.named)
        return reader.read(source, meter.stream())

    if file.path == "-":
        return read(sys.stdin.buffer, None) if sys.stdin else [(file.name, Empty(named=True))]
    try:
        opened = open(file.path, "rb")  # noqa: SIM115 - only opening may fail quietly
    except OSError as error:
        reader.warnings.append(f"{file.name}: {error.strerror}")
        return []
    with opened:
        status = os.fstat(opened.fileno())
        return read(opened, status.st_size if stat.S_ISREG(status.st_mode) else None)


def _parts(bundle: _File, warnings: list[str]) -> Iterator[tuple[str, Stream]]:
    for part in bundle.parts:
        try:
            with open(os.path.join(bundle.path, part), "rb") as opened:
                yield part, Meter(part, opened, None, None).stream()
        except OSError as error:
            warnings.append(f"{bundle.name}/{part}: {error.strerror}")


def _why_nothing(given: list[str], contents: list[tuple[str, Content]], warnings: list[str]) -> str:
    if warnings:
        return warnings[0]
    if not given:
        return "no input was given"
    name = "stdin" if given[0] == "-" else given[0]
    skipped = [(each, content) for each, content in contents if isinstance(content, Skipped)]
    if not skipped:
        return f"{name}: holds no logs or dumps"
    if skipped[0][0] == name:
        return f"{name}: is a {skipped[0][1].reason}, not a log or a dump"
    return f"{name}: holds no logs or dumps; skipped {skipped[0][0]} ({skipped[0][1].reason})" + (
        f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
    )
