"""Decompress a stream block by block."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from typing import BinaryIO, cast

from triage.read.stream import BLOCK, Damaged, Stream


def decompress(kind: str, stream: Stream) -> Iterator[bytes]:
    file, error_type = _open(kind, cast(BinaryIO, stream))
    try:
        # `read` would discard what it had already decompressed when it met a fault.
        while block := file.read1(BLOCK):
            yield block
    except EOFError as error:
        raise Damaged(stream.fault or f"the {kind} data is truncated") from error
    except (OSError, MemoryError, error_type) as error:
        raise Damaged(f"the {kind} data is damaged") from error


def _open(kind: str, file: BinaryIO) -> tuple[io.BufferedIOBase, type[Exception]]:
    """A reader, and what it raises at damaged data."""
    if kind == "gzip":
        import gzip
        import zlib

        return gzip.GzipFile(fileobj=file, mode="rb"), zlib.error
    if kind == "bzip2":
        import bz2

        return bz2.BZ2File(file), OSError
    if kind == "xz":
        import lzma

        return lzma.LZMAFile(file), lzma.LZMAError
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    window: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 30}  # zstd --long=30
    return zstd.ZstdFile(file, options=window), zstd.ZstdError
