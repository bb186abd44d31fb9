"""Decide what each stream holds, and read it accordingly."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from triage.errors import InputError
from triage.read import exports, limits, paths, sniff, stacks
from triage.read.encoding import decode, to_utf8, wide_encoding
from triage.read.lines import without_records
from triage.read.model import Document, Dump, Inputs, Origin, Trace
from triage.read.stream import BLOCK, Meter, Stream
from triage.read.text import TextReader, with_line_feeds


class Source(NamedTuple):
    name: str  # as reports show it
    path: str  # with the folders above, which may name a rank
    meter: Meter
    named: bool  # by the user, rather than found in a folder or an archive
    depth: int = 0


class Skipped(NamedTuple):
    reason: str


class Empty(NamedTuple):
    named: bool


Content = Document | list[Dump] | Trace | Inputs | Skipped | Empty

BINARY = Skipped("binary file")
CHECKPOINT = Skipped("checkpoint")
NOT_A_LOG = Skipped("not a log")
_DATA_SUFFIXES = (".json", ".jsonl", ".json.gz", ".jsonl.gz", ".csv", ".tsv", ".html", ".htm")
_PAST_LIMIT = f"past the limit of {limits.STRUCTURED // limits.MB} MB for dumps and exports"


def skipped_by_name(name: str) -> Skipped | None:
    if paths.has_binary_name(name):
        return BINARY
    return NOT_A_LOG if paths.has_other_name(name) else None


class ContentReader:
    """Every file and every member of an archive passes through `read`."""

    def __init__(self, literals: Sequence[str]) -> None:
        self.warnings: list[str] = []
        self.large_expected = 0  # files that must share, as far as is known beforehand
        self._text = TextReader(literals)
        self._met = self._large_met = 0

    def read(self, source: Source, stream: Stream) -> list[tuple[str, Content]]:
        """The name and content of a file, or of each member of an archive."""
        head = stream.peek(sniff.HEAD)
        kind = sniff.compression(head)
        if sniff.is_checkpoint(head):
            return [(source.name, CHECKPOINT)]
        if not (kind or sniff.is_tar(head) or sniff.is_zip(head)):
            self._met += 1
            try:
                content = self._file(source, stream)
            except InputError as error:
                self.warnings.append(str(error))
                return []
            return [(source.name, content)] if content is not None else []
        if source.depth == limits.NESTING:
            self._warn(source, f"archives are nested past the limit of {limits.NESTING} layers")
            return []
        source = source._replace(depth=source.depth + 1)
        if kind:
            from triage.read.compressed import decompress

            return self.read(source, source.meter.expanding(decompress(kind, stream)))
        return self._archive(source, stream)

    def bundle(
        self, source: Source, members: Iterable[tuple[str, Stream]]
    ) -> list[tuple[str, Content]]:
        from triage.read.bundle import read_bundle

        def read_log(path: str, log: Stream) -> list[tuple[str, Content]]:
            return self.read(source._replace(name=f"{source.name}/{path}", path=path), log)

        try:
            return read_bundle(source.name, members, read_log)
        except InputError as error:
            self.warnings.append(str(error))
            return []

    def _archive(self, source: Source, stream: Stream) -> list[tuple[str, Content]]:
        from triage.read.archives import tar_members, zip_members

        head = stream.peek(64)
        zipped = sniff.is_zip(head)
        members = zip_members(stream, source.meter) if zipped else tar_members(stream)
        first_name = (head[30:] if zipped else head).removeprefix(b"./")
        if first_name.startswith((b"triage-bundle/", b"triage-bundle\0")):
            below = ((path.removeprefix("./").partition("/")[2], each) for path, each in members)
            contents = self.bundle(source, below)
            if stream.fault and contents:
                self._warn(source, stream.fault, partly=True)
            return contents
        contents = []
        for name, member in members:
            name = name.removeprefix("./").lstrip("/")
            inner = source._replace(
                name=f"{source.name}/{name}", path=f"{source.path}/{name}", named=False
            )
            if skipped := skipped_by_name(name):
                contents.append((inner.name, skipped))
            else:
                contents += self.read(inner, member)
            if source.meter.exceeded:
                break
            if max(len(contents), self._met) > limits.FILES:
                stream.fault = f"holds more than the limit of {limits.FILES:,} files"
                break
        if stream.fault:
            self._warn(source, stream.fault, partly=bool(contents))
        elif not contents:
            return [(source.name, Empty(source.named))]
        return sorted(contents, key=lambda each: paths.natural_key(each[0]))

    def _file(self, source: Source, stream: Stream) -> Content | None:
        head = stream.peek(sniff.HEAD)
        if not head.startswith(b"\x80") and (codec := wide_encoding(head)):
            stream = Stream(to_utf8(stream, codec))
        if not _skip_hole(stream):
            return BINARY
        origin = paths.origin_of(source.path)
        content = _dumps(source, stream, origin)
        if content is None and sniff.is_binary(stream.peek(sniff.HEAD)):
            return BINARY
        if content is None:
            stream = with_line_feeds(stream)
            content = self._export(source, stream, origin) or self._document(source, stream, origin)
        if isinstance(content, Document):
            content.truncated = bool(stream.fault)
            if not content.lines:
                content = None if stream.fault else Empty(source.named)
        if stream.fault:
            self._warn(source, stream.fault, partly=content is not None)
        return content

    def _export(self, source: Source, stream: Stream, origin: Origin) -> Content | None:
        """The log inside JSON, a table or a page; None if the stream is to be read as it is."""
        head = stream.peek(BLOCK)
        if stacks.RAS_KEY in head:
            return None  # NCCL's report, which is read from its lines
        form = exports.format_of(source.name, head)
        is_data = source.name.lower().endswith(_DATA_SUFFIXES)
        if form is None:
            sample = decode(head) if is_data and head.startswith(b"{") and not source.named else ""
            return NOT_A_LOG if sample and without_records(sample) == sample else None
        data = stream.peek(limits.STRUCTURED + 1)
        too_large = len(data) > limits.STRUCTURED
        try:
            export = None if too_large else exports.read(form, data)
        except RecursionError as error:
            raise InputError(f"{source.name}: JSON is nested too deeply") from error
        if export is None:
            if is_data and not source.named:
                return Skipped(_PAST_LIMIT) if too_large else NOT_A_LOG
            if too_large or is_data:
                cause = f"is {_PAST_LIMIT}" if too_large else "has no field that holds messages"
                self._warn(source, f"{cause}, so it was read as plain text")
            return None
        if not (export.certain or source.named):
            return NOT_A_LOG
        if export.warning:
            self._warn(source, export.warning)
        text = "\n".join(line for _, line in export.lines) + "\n"
        document = self._document(source, Stream(iter([text.encode(errors="replace")])), origin)
        rows = [row for row, _ in export.lines]
        document.places = {ln.number: (ln.file, rows[ln.number - 1]) for ln in document.lines}
        return document

    def _document(self, source: Source, stream: Stream, origin: Origin) -> Document:
        self._large_met += len(stream.peek(limits.LEAST_SHARE + 1)) > limits.LEAST_SHARE
        share = limits.WHOLE_FILES // max(self.large_expected, self._large_met, 1)
        share = min(max(share, limits.LEAST_SHARE), limits.WHOLE_FILE)
        return self._text.read(source.name, stream, origin, share)

    def _warn(self, source: Source, cause: str, partly: bool = False) -> None:
        self.warnings.append(f"{source.name}: {cause}" + "; what came before was read" * partly)


def _dumps(source: Source, stream: Stream, origin: Origin) -> Content | None:
    """What a pickle or a JSON dump holds; None if the stream is neither."""
    head = stream.peek(BLOCK)
    if not stacks.looks_structured(head):
        return None
    data = stream.peek(limits.STRUCTURED + 1)
    if len(data) > limits.STRUCTURED:
        raise InputError(f"{source.name}: is {_PAST_LIMIT}")
    found = stacks.read_structured(source.name, data, origin)
    return BINARY if found is None and head.startswith(b"\x80") else found


def _skip_hole(stream: Stream) -> bool:
    """Pass the NULs that begin a log which was truncated while open. False if all is NUL."""
    while (head := stream.peek(BLOCK)).startswith(b"\0"):
        stream.read(len(head) - len(head.lstrip(b"\0")))
        if stream.tell() > limits.LEADING_NULS or not (stream.peek(1) or stream.fault):
            return False
    return True
