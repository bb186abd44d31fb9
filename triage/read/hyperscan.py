"""Hyperscan, which speeds up long searches on the platforms that have it."""

from __future__ import annotations

from typing import Any


def compiled(expressions: list[bytes], *, literal: bool) -> Any:
    """A database, or None without Hyperscan. Literals match in either case."""
    try:
        import hyperscan
    except ImportError:  # it has no wheel for some platforms
        return None
    database = hyperscan.Database(mode=hyperscan.HS_MODE_BLOCK)
    try:
        database.compile(
            expressions=expressions,
            ids=list(range(len(expressions))),
            flags=hyperscan.HS_FLAG_CASELESS if literal else 0,
            literal=literal,
        )
    except hyperscan.error:  # a processor that it does not support
        return None
    return database


def match_ends(database: Any, data: memoryview) -> list[int]:
    """Where each match ends, in order. Threads may share the database."""
    import hyperscan

    ends: list[int] = []
    scratch = hyperscan.Scratch(database)
    database.scan(data, lambda _, __, end, ___, ____: ends.append(end), scratch=scratch)
    return sorted(ends)
