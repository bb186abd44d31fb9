"""Loads and validates scenario.toml files."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

DEFAULT_FOLDER = Path("corpus/scenarios")
OUTCOMES = ("hangs", "dies", "finishes", "runs")
TARGETS = ("launcher", "children", "all")

DUMP_COMMANDS = {
    "py-spy": "py-spy dump --pid",
    "py-spy-json": "py-spy dump --json --pid",
    "py-spy-native": "py-spy dump --native --pid",
    "py-spy-locals": "py-spy dump --locals --pid",
    "py-spy-nonblocking": "py-spy dump --nonblocking --pid",
    "py-spy-subprocesses": "py-spy dump --subprocesses --pid",
    "pystack": "pystack remote --no-color",
    "pystack-native": "pystack remote --no-color --native",
    "gdb": "gdb -nx -batch -iex 'set debuginfod enabled off' -iex 'set sysroot /' -ex 'bt 24' -p",
}
JOB_WRITTEN_KINDS = (
    "faulthandler",
    "flight-recorder-json",
    "flight-recorder-pickle",
    "rank-logs",
    "distributed-debug",
    "monitored-barrier",
)
KINDS = (*DUMP_COMMANDS, *JOB_WRITTEN_KINDS, "ps", "ctrl-c-traceback")


class LabError(Exception):
    """A scenario is malformed, cannot run here, or did not do what it says."""


@dataclass(frozen=True)
class Evidence:
    kind: str
    of: str = "children"
    to: str = ""
    delay: float = 0
    signal: str = ""
    keep: str = ""

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise ValueError(f"unknown evidence kind {self.kind!r}")
        if self.of not in TARGETS:
            raise ValueError(f"`of` must be one of {', '.join(TARGETS)}")
        if self.kind in (*DUMP_COMMANDS, "ps") and not self.to:
            raise ValueError(f"{self.kind} evidence needs a file name in `to`")


@dataclass(frozen=True)
class Edit:
    file: str
    old: str
    new: str


@dataclass(frozen=True)
class Fix:
    """Edits to the scripts, and replacements for the scenario's command or setup."""

    description: str
    entry: str | None = None  # the id of the fix that it applies
    edits: list[Edit] = field(default_factory=list)
    command: str | None = None
    setup: str | None = None


@dataclass(frozen=True)
class Scenario:
    folder: Path
    summary: str
    causes: list[str]
    world_size: int
    command: str
    outcome: str
    culprit_ranks: list[int] = field(default_factory=list)
    setup: str = ""
    ready: str = ""
    busy: bool = False
    log: str = "train.log"
    evidence: list[Evidence] = field(default_factory=list)
    fix: Fix | None = None
    nccl_edits: list[Edit] = field(default_factory=list)
    backend: Literal["gloo", "nccl"] = "gloo"

    def __post_init__(self) -> None:
        if self.outcome not in OUTCOMES:
            raise ValueError(f"`outcome` must be one of {', '.join(OUTCOMES)}")
        if any(rank not in range(self.world_size) for rank in self.culprit_ranks):
            raise ValueError("a culprit rank is outside the world size")
        re.compile(self.ready)

    @property
    def name(self) -> str:
        return self.folder.name


def load_scenario(name: str, scenarios: Path = DEFAULT_FOLDER) -> Scenario:
    """Read `scenarios/name/scenario.toml`. Raise LabError if it is missing or malformed."""
    path = scenarios / name / "scenario.toml"
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8"))
        table["evidence"] = [Evidence(**item) for item in table.get("evidence", [])]
        table["nccl_edits"] = [Edit(**edit) for edit in table.get("nccl_edits", [])]
        if "backend" in table:
            raise ValueError("`backend` is chosen with --nccl, not in the file")
        if fix := table.get("fix"):
            if not isinstance(fix, dict):
                raise ValueError("`fix` must be a table")
            fix["edits"] = [Edit(**edit) for edit in fix.get("edits", [])]
            table["fix"] = Fix(**fix)
        return Scenario(folder=path.parent, **table)
    except OSError as error:
        raise LabError(f"{path}: {error.strerror}") from error
    except (TypeError, ValueError, re.error) as error:
        raise LabError(f"{path}: {error}") from error


def load_scenarios(scenarios: Path = DEFAULT_FOLDER) -> list[Scenario]:
    paths = sorted(scenarios.glob("*/scenario.toml"))
    if not paths:
        raise LabError(f"{scenarios}: no scenarios here")
    return [load_scenario(path.parent.name, scenarios) for path in paths]
