"""The lab's scenarios, each with the diagnosis of its recording."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from triage.api import diagnose
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.checkout import bundled
from triage.report import Group, Report

SCRIPT_SUFFIXES = (".py", ".sh")


class ScriptLine(NamedTuple):
    text: str
    standing: list[Group]  # those that were on this line


class Reproduction(NamedTuple):
    name: str
    summary: str
    causes: list[str]
    command: str
    scripts: dict[str, list[ScriptLine]]
    fix: dict[str, Any]  # the table in scenario.toml
    report: Report


def read_reproductions(base: KnowledgeBase) -> list[Reproduction]:
    found = []
    for path in sorted(Path(bundled("corpus/scenarios")).glob("*/scenario.toml")):
        scenario = tomllib.loads(path.read_text(encoding="utf-8"))
        recording = Path(bundled("corpus/study/lab"), path.parent.name, "input")
        if recording.is_dir():
            report = diagnose(recording, signatures=base)
            found.append(_reproduction(path.parent, scenario, report))
    return found


def _reproduction(folder: Path, scenario: dict[str, Any], report: Report) -> Reproduction:
    groups = list(_with_children(report.groups))
    scripts = {
        path.name: [
            ScriptLine(text, [g for g in groups if g.where.endswith(f"({path.name}:{number})")])
            for number, text in enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
        ]
        for path in sorted(folder.iterdir())
        if path.suffix in SCRIPT_SUFFIXES
    }
    command = f"{scenario.get('setup', '').strip()}\n{scenario['command']}".strip()
    summary, causes, fix = scenario["summary"], scenario["causes"], scenario.get("fix", {})
    return Reproduction(folder.name, summary, causes, command, scripts, fix, report)


def _with_children(groups: Iterable[Group]) -> Iterator[Group]:
    for group in groups:
        yield group
        yield from _with_children(group.children)
