"""Turn what format 1 bundles held as English into the records that format 2 holds."""

from __future__ import annotations

import re
from functools import cache
from string import Formatter

from triage.read.measurements import WORDINGS, Record, Wording
from triage.read.stacks.values import as_dict, as_number, as_text

FINDINGS, USAGE = "findings.txt", "usage.json"
KERNEL_FRAME = "[kernel]"

_PROCESS = r"process (?P<pid>\d+)(?: \(rank \d+\))?(?:, .{1,300}?,)?"
_RESOURCES = {
    "/dev/shm": "shm",
    "working folder's disk": "disk",
    "memory": "memory",
    "cgroup's memory": "cgroup",
}


def finding(text: str) -> Record:
    """The record of a line of findings.txt; one of no kind if the line is not known."""
    for wording, pattern in _patterns():
        if found := pattern.fullmatch(text):
            record: Record = {"kind": wording.kind}
            record.update([*wording.details.items(), *found.groupdict().items()])
            if "signal" in record:
                record["value"] = f"-{record['signal']}"
            if wording.kind != "variable" or re.match(r"\w+=", text):
                return record
    return {}


def process(record: Record) -> Record:
    """A line of processes.jsonl, with a record in place of the words of its wait."""
    return record | {"wait": finding(f"process 0 {as_text(record.get('wait'))[:1000]}")}


def usages(usage: Record) -> list[Record]:
    """The records of usage.json."""
    return [
        as_dict(usage[label]) | {"kind": "usage", "resource": resource}
        for label, resource in _RESOURCES.items()
        if label in usage
    ]


def no_stacks(processes: list[Record], notes: list[str]) -> list[Record]:
    """Why a node has no stacks, where its processes or the bundle's notes tell."""
    problems = [as_text(each.get("problem")) for each in processes if as_number(each.get("pid"))]
    if any("denied" in problem for problem in problems):
        return [{"kind": "no-stacks", "value": "denied"}]
    if problems and any("py-spy is missing" in note for note in notes):
        return [{"kind": "no-stacks", "value": "py-spy-missing"}]
    return [{"kind": "no-stacks", "value": "failed"}] * any(problems)


@cache
def _patterns() -> list[tuple[Wording, re.Pattern[str]]]:
    def pattern(words: str) -> str:
        return "".join(
            re.escape(text) + (_PROCESS if name == "process" else f"(?P<{name}>.*)" if name else "")
            for text, name, _, _ in Formatter().parse(words)
        )

    return [(wording, re.compile(pattern(wording.words))) for wording in WORDINGS]
