"""What the schema is built from: voluptuous validators, with messages meant for authors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from voluptuous import (
    All,
    Invalid,
    Length,
    MultipleInvalid,
    Required,
    RequiredFieldInvalid,
    Schema,
)

from triage.knowledge.base import suggestion

Validator = Callable[[Any], Any]
PATTERN, LINE_PATTERN = "pattern", "line pattern"


@dataclass(frozen=True)
class Reference:
    """A pattern or an id in an entry. `kind` is PATTERN, LINE_PATTERN or what the id names."""

    kind: str
    text: str
    written: tuple[str, ...] = ()  # a pattern's alternatives, as its author split them


class _BadKey(Invalid):
    """Its message names the key, so it is reported at the mapping that holds the key."""


flag: Validator = Schema(All(bool, msg="expected true or false"))
_SOME_KEYS = All(dict, Length(min=1), msg="expected keys and values")
_SOME_ITEMS = All(list, Length(min=1), msg="expected a list of at least one item")


def text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise Invalid("expected text (quote it if it looks like a number or holds a colon)")
    return value


def one_of(*words: str) -> Validator:
    def word(value: Any) -> Any:
        if text(value) not in words:
            raise Invalid(f"{value!r} is not one of {', '.join(sorted(words))}")
        return value

    return word


def reference(kind: str) -> Validator:
    """Text that is marked as a Reference in the validated data."""
    return lambda value: Reference(kind, text(value))


def alternatives(kind: str) -> Validator:
    """A pattern, or a list of patterns of which any may match. It becomes one Reference."""

    def pattern(value: Any) -> Reference:
        if not isinstance(value, list):
            return Reference(kind, text(value), (value,))
        parts = tuple(list_of(text)(value))
        # Python allows `(?i)` only at the very start, so it is scoped to its own alternative.
        scoped = (f"(?i:{part[4:]})" if part.startswith("(?i)") else part for part in parts)
        return Reference(kind, "|".join(scoped), parts)

    return pattern


def list_of(item: Validator) -> Validator:
    return Schema(All(_SOME_ITEMS, [item]))


def mapping(key: Validator, value: Validator) -> Validator:
    """A mapping with free keys."""
    return Schema(All(_SOME_KEYS, {key: value}))


def record(
    required: Mapping[str, Validator] = {}, optional: Mapping[str, Validator] = {}
) -> Validator:
    """A mapping with fixed keys. An unknown key is refused with the nearest known one."""

    def unknown(key: Any) -> None:
        raise _BadKey(f"unknown key {key!r}{suggestion(str(key), [*required, *optional])}")

    keys = {Required(key, msg=f"missing key {key!r}"): rule for key, rule in required.items()}
    return Schema(All(_SOME_KEYS, {**keys, **optional, unknown: object}))


def problems(invalid: MultipleInvalid) -> list[str]:
    """One sentence for each error, led by the keys down to it: `when.frame: unknown key ...`."""
    found = []
    for error in invalid.errors:
        about_key = isinstance(error, _BadKey | RequiredFieldInvalid)
        path = error.path[:-1] if about_key else error.path
        keys = ".".join(str(key) for key in path if not isinstance(key, int))
        found.append(f"{keys}: {error.msg}" if keys else error.msg)
    return sorted(set(found))
