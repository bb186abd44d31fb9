"""Read entries from a folder, and check their form and their references."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import regex
import yaml
from voluptuous import MultipleInvalid

from triage.authoring.literals import required_literals
from triage.authoring.pieces import NAME, expand
from triage.authoring.schema import SCHEMAS
from triage.authoring.validation import LINE_PATTERN, PATTERN, Reference, problems
from triage.errors import KnowledgeError
from triage.knowledge.base import KnowledgeBase, suggestion
from triage.knowledge.entries import KINDS
from triage.knowledge.facts import Fact

FOLDERS = {**KINDS, "question": "questions", "vocabulary": "vocabulary"}
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)(.*)", re.DOTALL)
_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class Fault(NamedTuple):
    file: str
    problem: str

    def __str__(self) -> str:
        return f"{self.file}: {self.problem}"


@dataclass
class Entry:
    """A symptom, cause, fix, question or vocabulary file. In `data`, patterns are filled in."""

    id: str
    kind: str
    file: str
    data: dict[str, Any]
    body: str = ""
    ids: list[Reference] = field(default_factory=list)  # of other entries, facts and activities
    patterns: dict[Reference, str] = field(default_factory=dict)  # as written, to as matched


def load_entries(
    folder: Path, base: KnowledgeBase | None = None
) -> tuple[list[Entry], list[Fault]]:
    """Return the well-formed entries under `folder`, and the faults of the others.

    Their patterns may use the folder's own pieces, and those of `base`.
    """
    if not folder.is_dir():
        raise KnowledgeError(f"{folder}: no such folder")
    if not (files := entry_files(folder)):
        raise KnowledgeError(f"{folder}: no entries in {'/, '.join(FOLDERS.values())}/")
    parsed, faults = [], []
    for kind, path in files:
        try:
            parsed.append(_read(path, kind))
        except MultipleInvalid as invalid:
            faults += [Fault(str(path), problem) for problem in problems(invalid)]
        except (OSError, ValueError, RecursionError, yaml.YAMLError) as error:
            faults.append(Fault(str(path), " ".join(str(error).split())))

    own: dict[str, str] = {}
    for entry in parsed:
        for name, piece in entry.data.get("pieces", {}).items():
            if name in own:
                faults.append(Fault(entry.file, f"the piece {name!r} is defined twice"))
            own.setdefault(name, piece.text)
    pieces = (base.setting("pieces") if base else {}) | own

    entries = []
    for entry in parsed:
        try:
            entry.data = _resolve(entry.data, entry, pieces)
            entries.append(entry)
        except ValueError as error:
            faults.append(Fault(entry.file, str(error)))
    return entries, faults


def reference_faults(entries: list[Entry], base: KnowledgeBase | None) -> Iterator[Fault]:
    """Ids that are taken twice, and ids that name nothing here or in `base`."""
    known = _names(entries, base)
    taken = {*base.symptoms, *base.causes, *base.fixes} if base else set()
    taken.update(f"question:{name}" for name in (base.questions if base else ()))
    for entry in entries:
        if entry.kind != "vocabulary" and entry.id in taken:
            yield Fault(entry.file, f"the id {entry.id!r} belongs to another entry")
        taken.add(entry.id)
        for reference in dict.fromkeys(entry.ids):
            kind, name = reference.kind, reference.text
            if name not in known[kind]:
                hint = suggestion(name, sorted(known[kind]))
                yield Fault(entry.file, f"unknown {kind} {name!r}{hint}")


def raise_first(faults: Iterable[Fault]) -> None:
    found = list(faults)
    if found:
        more = f" (and {len(found) - 1} more: run `triage kb lint`)" if found[1:] else ""
        raise KnowledgeError(f"{found[0]}{more}")


def entry_files(folder: Path) -> list[tuple[str, Path]]:
    """The kind and the path of each entry under `folder`."""
    return [
        (kind, path)
        for kind, name in FOLDERS.items()
        for path in sorted((folder / name).glob("*.md" if kind in KINDS else "*.yaml"))
    ]


def _read(path: Path, kind: str) -> Entry:
    """Parse and validate one file. Its patterns and ids are left in `data` as References."""
    text, schema = path.read_text(encoding="utf-8-sig"), SCHEMAS[kind]
    if kind == "vocabulary":
        return Entry(f"vocabulary:{path}", kind, str(path), schema(yaml.load(text, _Loader)))
    if not re.fullmatch(NAME, path.stem):
        raise ValueError("the file name is the id: lower-case words joined by hyphens")
    if kind == "question":  # these have no pages, so their ids are apart from the others'
        return Entry(f"question:{path.stem}", kind, str(path), schema(yaml.load(text, _Loader)))
    parts = _FRONT_MATTER.match(text)
    if not parts:
        raise ValueError("no front matter between two lines of ---")
    if not parts[2].strip():
        raise ValueError("no text below the front matter")
    return Entry(path.stem, kind, str(path), schema(yaml.load(parts[1], _Loader)), parts[2].strip())


def _resolve(value: Any, entry: Entry, pieces: dict[str, str], path: str = "") -> Any:
    """Return `value` with text in place of each Reference, and list those in `entry`."""
    if isinstance(value, dict):
        return {
            _resolve(key, entry, pieces): _resolve(item, entry, pieces, f"{path}.{key}")
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_resolve(item, entry, pieces, path) for item in value]
    if not isinstance(value, Reference):
        return value
    if value.kind not in (PATTERN, LINE_PATTERN):
        entry.ids.append(value)
        return value.text
    try:
        for part in value.written:  # each must stand alone, so that no group spans two
            required_literals(expand(part, pieces))
        part = value.text
        source = expand(part, pieces)
        required_literals(source)
        regex.compile(source)
    except (re.error, regex.error) as error:
        raise ValueError(f"{path[1:]}: bad pattern {part!r}: {error}") from None
    entry.patterns[value] = source
    return source


def _names(entries: list[Entry], base: KnowledgeBase | None) -> dict[str, set[str]]:
    known: dict[str, set[str]] = {kind: set() for kind in (*KINDS, "activity")}
    known["fact"] = set(Fact)
    if base:
        known = {
            "symptom": set(base.symptoms),
            "cause": set(base.causes),
            "fix": set(base.fixes),
            "activity": set(base.vocabulary.activities),
            "fact": base.vocabulary.fact_names(),
        }
    for entry in entries:
        if entry.kind in KINDS:
            known[entry.kind].add(entry.id)
        known["activity"].update(entry.data.get("activities", ()))
        for section in ("frames", "lines", "phrases"):
            known["fact"].update(rule["means"] for rule in entry.data.get(section, ()))
    return known
