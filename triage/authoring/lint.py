"""Everything that can be wrong with an entry, beyond its form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from triage.authoring.compile import build, extend
from triage.authoring.corpus import LabelledCase, read_cases
from triage.authoring.examples import example_inputs
from triage.authoring.literals import required_literals
from triage.authoring.loader import Entry, Fault, load_entries, reference_faults
from triage.authoring.pattern_lint import long_patterns, slow_patterns
from triage.errors import TriageError
from triage.job.build import build_job
from triage.job.frames import fits
from triage.job.log import Log
from triage.job.prose import GRAMMAR, Prose
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.conditions import frame_test
from triage.knowledge.patterns import Pattern
from triage.knowledge.vocabulary import text_rule
from triage.read.model import Document, Frame, Line
from triage.reason.match import Matcher


class Advice(Fault):
    """A warning: it is printed with the faults, and fails nothing."""

    def __str__(self) -> str:
        return f"{self.file}: warning: {self.problem}"


def lint_checkout(root: Path) -> list[Fault]:
    entries, _ = load_entries(root / "signatures")
    base = KnowledgeBase(build(root))
    study = root / "corpus" / "study"
    faults = [Fault(*fault) for fault in base.setting("faults")]
    faults += _content_faults(entries, base, study, read_cases(study), private=False)
    return [fault._replace(file=fault.file.removeprefix(f"{root}/")) for fault in faults]


def lint_private(folder: Path, built_in: KnowledgeBase) -> list[Fault]:
    entries, faults = load_entries(folder, built_in)
    faults += reference_faults(entries, built_in)
    cases = read_cases(folder / "cases")
    base = extend(built_in, entries, cases)
    return faults + list(_content_faults(entries, base, folder / "cases", cases, private=True))


def _content_faults(
    entries: list[Entry],
    base: KnowledgeBase,
    case_root: Path,
    cases: list[LabelledCase],
    private: bool,
) -> Iterator[Fault]:
    weighed = {name for cause in base.causes.values() for name in cause.symptoms}
    offered = {name for cause in base.causes.values() for name in cause.fixes}
    for entry in entries:
        problems = list(slow_patterns(entry, private))
        if not problems and entry.kind == "symptom":
            problems += _symptom_example_problems(entry, base, case_root)
        if not problems and entry.kind == "vocabulary":
            problems += _vocabulary_example_problems(entry.data, base)
        if entry.data.get("role") in ("symptom", "context") and entry.id not in weighed:
            problems.append("no cause weighs this symptom")
        if (
            entry.kind == "fix"
            and entry.id not in offered
            and not {"outcomes", "collects"} & entry.data.keys()
        ):
            problems.append("no cause lists this fix")
        if not private:
            problems += _source_problems(entry)
        yield from (Fault(entry.file, problem) for problem in problems)
        yield from (Advice(entry.file, problem) for problem in long_patterns(entry))
    for case in cases:
        fixes = [row["fix"] for row in case.labels.get("fixes", ())]
        fixes += filter(None, [case.labels.get("verified_fix")])
        unknown = [f"cause {name!r}" for name in case.causes or () if name not in base.causes]
        unknown += [f"fix {name!r}" for name in fixes if name not in base.fixes]
        yield from (Fault(str(case.folder / "case.json"), f"unknown {what}") for what in unknown)


def _source_problems(entry: Entry) -> Iterator[str]:
    """What a built-in entry claims must be open for anyone to check."""
    if entry.kind in ("cause", "fix") and "sources" not in entry.data:
        yield "missing key 'sources'"
    for source in entry.data.get("sources", ()):
        if not source.startswith(("https://", "http://")):
            yield f"the source {source!r} is not a web address"


def _symptom_example_problems(entry: Entry, base: KnowledgeBase, cases: Path) -> Iterator[str]:
    symptom, literals = base.symptoms[entry.id], base.scan_literals()
    for expected, key in ((True, "match"), (False, "reject")):
        for example in entry.data["examples"][key]:
            try:
                inputs = example_inputs(example, cases, literals)
                found = bool(Matcher(build_job(inputs, base)).seen([symptom]))
            except TriageError as error:
                yield f"the example {_brief(example)} cannot be used: {error}"
                continue
            if found != expected:
                yield f"the example {_brief(example)} {'does not match' if expected else 'matches'}"


def _vocabulary_example_problems(data: dict[str, Any], base: KnowledgeBase) -> Iterator[str]:
    def make(source: str, ignore_case: bool) -> Pattern:
        return Pattern(source, required_literals(source), "", ignore_case)

    for row in data.get("frames", ()):
        for example in row["examples"]:
            if not fits(frame_test(row, make), _frames(example), 0):
                yield f"{row['means']}: the example {_brief(example)} does not match"
    for section in ("lines", "phrases"):
        for row in data.get(section, ()):
            _, pattern, unless, _ = text_rule(row, make, section == "phrases")
            for expected, key in ((True, "examples"), (False, "rejects")):
                for text in row.get(key, ()):
                    found = bool(pattern.search(text)) and not (unless and unless.search(text))
                    if section == "phrases" and row["means"] not in GRAMMAR:
                        said = Document("example", [Line("example", 1, text, prose=True)], True)
                        prose = Prose(Log([said], base.vocabulary), base.vocabulary)
                        found = any(prose.saying(pattern, unless))
                    if found != expected:
                        verb = "does not match" if expected else "matches"
                        yield f"{row['means']}: the example {_brief(text)} {verb}"


def _frames(example: str) -> list[Frame]:
    """Read `function (file) source`, with callers after ` < `."""
    parts = (re.match(r"(.*?) \(([^()]*)\) ?(.*)", text) for text in example.split(" < "))
    at = Line("example", 1, example)
    return [Frame(p[1], p[2], 1, at, source=p[3]) for p in parts if p] or [Frame("", "", 1, at)]


def _brief(example: object) -> str:
    text = str(example)
    return repr(text if len(text) <= 70 else text[:67] + "...")
