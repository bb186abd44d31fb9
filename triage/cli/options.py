"""Options and checks that several commands share."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from triage.errors import TriageError

Signatures = Annotated[
    list[Path] | None,
    typer.Option(
        "--signatures",
        metavar="DIR",
        help="Add your own entries. Repeatable; see also TRIAGE_SIGNATURES.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Show every cause, fix, stack and quoted line.")
]
Startup = Annotated[
    str | None,
    typer.Option(metavar="TIME", help="How long start-up may take, up to the first step."),
]
ProgressPattern = Annotated[
    str | None, typer.Option(metavar="REGEX", help="Count only matching lines as progress.")
]


def require_extra(extra: str, *modules: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise TriageError(
                f"this command needs {module}: install hang-triage[{extra}] or hang-triage[all]"
            )
