"""Logs that a cloud console, a log store, a browser or a notebook has wrapped in another format.

Each reader has `read(text)`, which gives an `Export`, or None if the text holds no log. Every
file passes through here, so a reader is imported only when the first bytes call for it.
"""

from __future__ import annotations

import re
from importlib import import_module
from typing import NamedTuple

from triage.read.encoding import decode

_SAMPLE = 64 * 1024
# A command, a comment or a fence may stand above the document.
JSON_START = r'\s*(?:(?:[#$`/].*)?\n){0,3}(?=\s*(?:(?:\[\s*)?\{\s*"|\[\s*\[[\s"{[]))'
_BOM = b"\xef\xbb\xbf"
_COLUMN_WORDS = (b"message", b"msg", b"payload", b"time", b"date")


class Export(NamedTuple):
    lines: list[tuple[int, str]]  # oldest first, each with the row of the file that holds it
    warning: str = ""
    certain: bool = True  # False for what may as well be a data set or a web page


def format_of(name: str, head: bytes) -> str | None:
    """The reader for a file that begins so, or None for a plain log."""
    head = head[:_SAMPLE].removeprefix(_BOM).lstrip()
    name = name.lower()
    if name.endswith(".md"):  # an issue
        return None
    if head.startswith(b"<") and (
        name.endswith((".html", ".htm")) or re.search(rb"(?i)<!doctype html|<html[ >]", head[:999])
    ):
        return "html_pages"
    if (b"{" in head or head.startswith(b"[[")) and re.match(JSON_START.encode(), head):
        from triage.read.exports.json_files import is_document

        if is_document(decode(head)):
            return "json_files"
    if head.startswith(b"---") and b"\ninsertId: " in head:
        return "gcloud"
    if name.endswith((".csv", ".tsv")) or any(map(_may_be_header, head.split(b"\n", 6)[:6])):
        from triage.read.exports.tables import is_table

        if is_table(decode(head), name.endswith((".csv", ".tsv"))):
            return "tables"

    from triage.read.exports.newest_first import is_newest_first

    return "newest_first" if is_newest_first(head.decode(errors="replace")) else None


def read(form: str, data: bytes) -> Export | None:
    """Raises RecursionError for JSON that is nested too deeply."""
    text = decode(data).removeprefix("\ufeff")
    export: Export | None = import_module(f"{__name__}.{form}").read(text)
    return export


def _may_be_header(row: bytes) -> bool:
    row = row.lower()
    return any(word in row for word in _COLUMN_WORDS) and row.translate(None, b",;\t|") != row
