"""Named pieces of pattern: `(?&name)` stands for the piece of that name, as one group."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress

from triage.authoring.literals import required_literals
from triage.knowledge.base import suggestion

NAME = r"[a-z0-9]+(?:-[a-z0-9]+)*"
LONGEST = 20_000  # characters; pieces within pieces can grow exponentially
# Escapes and character classes are matched only to be stepped over.
_USE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?&(?P<name>[^()]*)\)", re.DOTALL)


def expand(source: str, pieces: Mapping[str, str], within: tuple[str, ...] = ()) -> str:
    """Return `source` with its pieces filled in. Raises `re.error` for an unknown or circular one.

    `(?&name)` is an error in Python's syntax, so a pattern that is valid as it stands is unchanged.
    """
    with suppress(re.error):
        required_literals(source)
        return source

    def fill(use: re.Match[str]) -> str:
        name = use["name"]
        if name is None:
            return use[0]
        if name not in pieces:
            raise re.error(f"unknown piece {name!r}{suggestion(name, list(pieces))}")
        if name in within:
            raise re.error(f"the piece {name!r} uses itself")
        return f"(?:{expand(pieces[name], pieces, (*within, name))})"

    filled = _USE.sub(fill, source)
    if len(filled) > max(LONGEST, len(source)):
        raise re.error(f"its pieces make it longer than {LONGEST} characters")
    return filled
