"""What a run showed the job to use, and so which settings could matter to it."""

from __future__ import annotations

import ast
import json
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from triage.capture.bundle import Bundle
from triage.capture.system.proc import text_of
from triage.knowledge.entries import Setting
from triage.read.bundle import LOGS, PROCESSES

BACKENDS = ("nccl", "gloo")
LARGEST_SCRIPT = 2**20
IN_FORCE, IDLE, NO_HOOK = "in force already", "cannot matter here", "the job does not run the hook"
NO_GUARD = "the script has no main guard"


class Place(NamedTuple):
    """A line of the user's code that a switch bears on, and the call that it edits, if any."""

    file: str
    line: int
    called: str = ""
    parameters: Sequence[str] = ()
    arguments: Mapping[str, Any] = {}  # the new values; None removes one


@dataclass
class Usage:
    hooked: bool = False
    modules: set[str] = field(default_factory=set)
    backends: set[str] = field(default_factory=set)
    master: str = ""
    unguarded: bool = False  # each spawned child would run the whole script again
    places: dict[str, list[Place]] = field(default_factory=lambda: defaultdict(list))  # by switch
    replaced: set[str] = field(default_factory=set)  # variables that the command sets itself
    variables: dict[str, set[str]] = field(default_factory=dict)  # the values in its processes
    text: str = ""  # the command, its scripts and its output

    def why_not(self, setting: Setting, values: Mapping[str, str | None]) -> str:
        """Why a setting that gives these variables is not worth a run; empty if it is."""
        if setting.switch == "spawn" and self.unguarded:
            return NO_GUARD
        if setting.switch:
            return "" if self.places.get(setting.switch) else IDLE if self.hooked else NO_HOOK
        if all(self._values(name) == {value} for name, value in values.items()):
            return IN_FORCE
        named = any(map(self._mentions, values))
        return "" if named or not setting.needs or any(map(self._uses, setting.needs)) else IDLE

    def _values(self, name: str) -> set[str] | set[str | None]:
        return self.variables.get(name) or {os.environ.get(name)}

    def _uses(self, need: str) -> bool:
        if need in BACKENDS and self.backends:
            return need in self.backends
        exported = os.environ.get(need) or os.environ.get(need.upper())
        return need in self.modules or bool(exported) or self._mentions(need)

    def _mentions(self, word: str) -> bool:
        return bool(re.search(rf"(?i)(?<![a-z]){re.escape(word)}", self.text))


def read_usage(notes: Path, command: Sequence[str], bundle: Bundle | None) -> Usage:
    """`notes` is the file that capture/hook/switches.py wrote during the run."""
    usage, noted = Usage(), list(_notes(notes))
    for kind, *fields in noted:
        usage.hooked = True
        if kind == "uses":
            usage.modules.update(fields)
        elif kind == "replaced":
            usage.replaced.update(fields)
        elif kind == "backend":
            usage.backends.update(name for name in BACKENDS if name in fields[0])
        elif kind == "script" and (source := text_of(fields[0])):
            usage.unguarded |= "__main__" not in source
        elif kind == "master":
            usage.master = fields[0]
        elif kind == "line" and (fields[0] != "persistent-workers" or ("restarts",) in noted):
            usage.places[fields[0]].append(Place(*fields[1:]))
    files = bundle.files if bundle else {}
    pairs = [tuple(word.split("=", 1)) for word in command if re.match(r"\w+=", word)]
    for path in (path for path in files if path.endswith(PROCESSES)):
        for record in map(json.loads, files[path].splitlines()):
            pairs += record.get("environment", {}).items()
    for name, value in pairs:
        usage.variables.setdefault(name, set()).add(value)
    logs = [data.decode(errors="replace") for path, data in files.items() if path.startswith(LOGS)]
    usage.text = "\n".join([*command, *_scripts(command), *logs])
    return usage


def _notes(path: Path) -> Iterator[tuple[Any, ...]]:
    for line in dict.fromkeys(text_of(str(path)).splitlines()):
        with suppress(ValueError, SyntaxError):  # a process was ended as it wrote
            yield ast.literal_eval(line)


def _scripts(command: Sequence[str]) -> Iterator[str]:
    for word in {word for argument in command for word in (argument, *argument.split())}:
        script = word.endswith((".py", ".sh")) and os.path.isfile(word)
        if script and os.path.getsize(word) < LARGEST_SCRIPT:
            yield text_of(word)
