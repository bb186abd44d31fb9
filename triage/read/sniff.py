"""Tell what a file is from its first bytes. Names lie, and a pipe has none."""

from __future__ import annotations

HEAD = 8192

_COMPRESSIONS = {b"\x1f\x8b": "gzip", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ\0": "xz"}
_BINARY_MAGIC = (
    b"\x7fELF",
    b"\x89PNG",
    b"\x89HDF",
    b"\x93NUMPY",
    b"\xff\xd8\xff",
    b"GIF8",
    b"%PDF-",
    b"PAR1",
    b"ARROW1",
    b"GGUF",
    b"SQLite format 3\0",
    b"7z\xbc\xaf",
    b"Rar!\x1a",
)
_TENSOR_MARKS = (
    b"\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19",  # torch.save's magic number, before 1.6
    b"torch._utils",
    b"torch.storage",
    b"numpy.core.multiarray",
    b"numpy._core.",
)
_CHECKPOINT_MEMBERS = (b"/data.pkl", b"/.format_version", b"/.data/version", b".npy")
# Logs do hold NUL, bell, backspace, tab, the line breaks, shift in and out, and escape.
_NEVER_IN_TEXT = bytes([*range(1, 7), *range(0x10, 0x1B), *range(0x1C, 0x20), 0x7F])


def compression(head: bytes) -> str | None:
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return "bzip2"
    if head[1:4] == b"\x2a\x4d\x18":  # a skippable frame, with which pzstd begins
        return "zstd"
    return next((name for magic, name in _COMPRESSIONS.items() if head.startswith(magic)), None)


def is_tar(head: bytes) -> bool:
    return head[257:263] == b"ustar\0" or head[257:265] == b"ustar  \0"


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\3\4", b"PK\5\6"))


def is_checkpoint(head: bytes) -> bool:
    if head.startswith(b"PK\3\4"):
        first_member = head[30 : 30 + int.from_bytes(head[26:28], "little")]
        return first_member.endswith(_CHECKPOINT_MEMBERS)
    if head.startswith(b"\x80"):
        return any(mark in head for mark in _TENSOR_MARKS)
    return head[4:10] == b'\0\0\0\0{"'  # safetensors: the header's length, then JSON


def is_binary(head: bytes) -> bool:
    """NUL bytes do not count either way: a crash leaves holes of them in a log."""
    if head.startswith(_BINARY_MAGIC):
        return True
    solid = head.replace(b"\0", b"")
    odd = len(solid) - len(solid.translate(None, _NEVER_IN_TEXT))
    if odd > 0.03 * len(solid):
        return True
    if solid.isascii() or b"\n" in solid or b" " in solid:
        return False
    return solid.decode(errors="replace").count("\ufffd") > 0.2 * len(solid)  # constant tensors
