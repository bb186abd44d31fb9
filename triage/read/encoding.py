"""Turn bytes into text. chardet names any encoding other than UTF-8."""

from __future__ import annotations

import codecs
from collections.abc import Iterator

from triage.read.stream import Damaged, Stream

# A few words are too little to choose among all encodings, so these are Windows's commonest.
_LEGACY = ("cp1252", "gb18030", "cp932", "cp949", "cp1251")
_WIDE = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")


def decode(data: bytes) -> str:
    """The text of a log. Its writers may differ, so the lines that are UTF-8 stay so."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        rows = data.split(b"\n")
    foreign = dict.fromkeys(filter(_is_foreign, rows))
    codec = (foreign and _detect(b"\n".join(foreign), _LEGACY)) or "utf-8"
    return "\n".join(row.decode(codec if row in foreign else "utf-8", "replace") for row in rows)


def wide_encoding(head: bytes) -> str | None:
    """The codec of a file that begins so, if it is UTF-16 or UTF-32."""
    codec = _detect(head, ("utf-8", *_WIDE)) if b"\0" in head else None
    return codec if codec in _WIDE else None


def to_utf8(stream: Stream, codec: str) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder(codec)(errors="replace")
    for block in stream:
        yield decoder.decode(block).encode()
    if stream.fault:
        raise Damaged(stream.fault)


def _detect(data: bytes, among: tuple[str, ...]) -> str | None:
    import chardet

    return chardet.detect(
        data, include_encodings=among, no_match_encoding=among[0], compat_names=False
    )["encoding"]


def _is_foreign(row: bytes) -> bool:
    """False for UTF-8, even where interleaved writers cut a character of a bar in half."""
    text = row.decode(errors="replace")
    broken = text.count("\ufffd")
    whole = broken and sum(char > "\u07ff" for char in text) - broken
    return broken > whole and not row.endswith((b"\xe2", b"\xe2\x96"))
