"""Named changes to one run of a job, which the hook makes for those in TRIAGE_SWITCHES."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


def unbuffered_output() -> None:
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]


SWITCHES: dict[str, Callable[[], None]] = {"unbuffered-output": unbuffered_output}


def apply(names: list[str]) -> None:
    for name in names:
        SWITCHES[name]()
