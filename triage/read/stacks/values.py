"""Typed access to decoded JSON and pickles, in which any value can have the wrong type."""

from __future__ import annotations

# Decoding turns two bytes into an object of up to 200, so counts are limited, not sizes.
MAX_CONTAINERS = 2_000_000
MAX_VALUES = 10_000_000


def has_too_many_values(json_text: str) -> bool:
    containers = json_text.count("[") + json_text.count("{")
    return containers > MAX_CONTAINERS or json_text.count(",") > MAX_VALUES


def as_text(value: object) -> str:
    """JSON can spell lone surrogates, which no output could encode."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode(errors="replace").decode()


def as_number(value: object) -> int | None:
    """Flight recorders write some numbers as strings."""
    if isinstance(value, str) and len(value) <= 20 and value.removeprefix("-").isdecimal():
        return int(value)
    return value if type(value) is int and value.bit_length() <= 64 else None


def as_list(value: object) -> list[object] | tuple[()]:
    return value if isinstance(value, list) else ()


def as_dict(value: object) -> dict[object, object]:
    return value if isinstance(value, dict) else {}
