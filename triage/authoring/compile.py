"""Compile entries and the study corpus into SQLite."""

from __future__ import annotations

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sqlite_utils import Database
from sqlite_utils.db import Table

from triage.authoring.corpus import LabelledCase, read_cases
from triage.authoring.literals import required_literals
from triage.authoring.loader import Entry, Fault, load_entries, raise_first, reference_faults
from triage.authoring.text_model import TextModel
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.checkout import fingerprint
from triage.knowledge.entries import KINDS
from triage.knowledge.terms import Wording
from triage.knowledge.vocabulary import ASKED_NOT_SEARCHED

TABLES: dict[str, dict[str, Any]] = {
    "settings": {"key": str, "value": str},
    "entries": {"id": str, "kind": str, "file": str, "data": str, "literals": str}
    | {"private": int},
    "pages": {"id": str, "kind": str, "title": str, "body": str, "messages": str},
    "cases": {"id": str, "title": str, "source": str, "causes": str, "resolution": str},
    "terms": {"term": str, "rarity": float, "scores": str, "cases": str},
    "results": {"fix": str, "case_id": str, "source": str, "causes": str}
    | dict.fromkeys(("worked", "failed", "verified"), int),
}
FAINTEST_WEIGHT = 0.04


def compile_checkout(root: Path, target: Path) -> None:
    """Write a checkout's base to `target`. Any faulty entry is an error."""
    connection = build(root)
    raise_first(Fault(*fault) for fault in KnowledgeBase(connection).setting("faults"))
    save(connection, target)


def build(root: Path) -> sqlite3.Connection:
    """Compile a checkout in memory. Faulty entries are left out and listed in `faults`."""
    stamp = fingerprint(str(root))
    entries, faults = load_entries(root / "signatures")
    faults += reference_faults(entries, None)
    for entry in entries:
        entry.file = Path(entry.file).relative_to(root).as_posix()
        if entry.kind == "vocabulary":
            entry.id = entry.file
    cases = read_cases(root / "corpus" / "study")

    connection = sqlite3.connect(":memory:", check_same_thread=False)
    db = Database(connection)
    for name, columns in TABLES.items():
        Table(db, name).create(columns, pk=None if name == "results" else next(iter(columns)))
    Table(db, "pages").enable_fts(["id", "title", "body", "messages"], tokenize="porter")
    _add(db, entries, cases, private=False)
    model = TextModel.parse((root / "signatures" / "words.tsv").read_text(encoding="utf-8"))
    Table(db, "terms").insert_all(_term_rows(model, cases))
    weights = json.loads((root / "signatures" / "weights.json").read_text(encoding="utf-8"))
    _set(db, fingerprint=stamp, weights=weights, faults=faults)
    connection.commit()
    return connection


def save(connection: sqlite3.Connection, target: Path) -> None:
    """Replace `target` in one step, so that a running command never sees half a file."""
    partial = target.with_name(f"{target.name}.{os.getpid()}")
    try:
        partial.write_bytes(connection.serialize())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def extend(base: KnowledgeBase, entries: list[Entry], cases: list[LabelledCase]) -> KnowledgeBase:
    """Return a copy of `base`, in memory, with a team's own entries and cases added."""
    connection = base.copy()
    _add(Database(connection), entries, cases, private=True)
    return KnowledgeBase(connection)


def _add(db: Database, entries: list[Entry], cases: list[LabelledCase], private: bool) -> None:
    rows = (_entry_row(entry) | {"private": private} for entry in entries)
    Table(db, "entries").insert_all(rows, replace=True)
    pieces = KnowledgeBase(db.conn).setting("pieces") if private else {}
    for entry in entries:
        pieces |= entry.data.get("pieces", {})
    Table(db, "pages").insert_all(
        (_page_row(entry) for entry in entries if entry.kind in KINDS), replace=True
    )
    Table(db, "pages").rebuild_fts()
    _link_to_causes(Table(db, "entries"), entries)
    _set(db, literals=_scan_literals(KnowledgeBase(db.conn)), pieces=pieces)
    Table(db, "cases").insert_all((_case_row(case) for case in cases if case.solved), replace=True)
    Table(db, "results").insert_all(row for case in cases for row in _result_rows(case))


def _set(db: Database, **settings: Any) -> None:
    rows = ({"key": key, "value": json.dumps(value)} for key, value in settings.items())
    Table(db, "settings").insert_all(rows, replace=True)


def _scan_literals(base: KnowledgeBase) -> list[str]:
    patterns = [
        pattern
        for symptom in base.symptoms.values()
        for root in filter(None, (symptom.when, symptom.unless))
        for part in root.walk()
        if part.kind in ("line", "absent")
        for pattern in filter(None, (part.pattern, part.after))
    ]
    for means, rules in base.vocabulary.lines.items():
        if means not in ASKED_NOT_SEARCHED:
            patterns += [rule.pattern for rule in rules if not rule.frequent]
    patterns += [fix.applied for fix in base.fixes.values() if fix.applied]
    return sorted({literal for pattern in patterns for literal in pattern.literals})


def _entry_row(entry: Entry) -> dict[str, Any]:
    data = {key: value for key, value in entry.data.items() if key != "pieces"}
    if entry.kind == "vocabulary":
        for section in data.keys() - {"activities"}:
            data[section] = [
                {key: value for key, value in rule.items() if key not in ("examples", "rejects")}
                for rule in data[section]
            ]
    elif entry.kind in KINDS:
        data["summary"] = " ".join(entry.body.partition("\n\n")[0].split())
    if entry.kind == "symptom":
        data["examples"] = {"match": data["examples"]["match"]}
    literals = {source: required_literals(source) for source in entry.patterns.values()}
    row = {"id": entry.id, "kind": entry.kind, "file": entry.file}
    return row | {"data": json.dumps(data), "literals": json.dumps(literals)}


def _page_row(entry: Entry) -> dict[str, Any]:
    examples = entry.data.get("examples", {}).get("match", [])
    texts = [*examples, entry.data.get("command"), entry.data.get("confirm")]
    messages = "\n".join(text for text in texts if isinstance(text, str))
    row = {"id": entry.id, "kind": entry.kind, "title": entry.data["title"]}
    return row | {"body": entry.body, "messages": messages}


def _link_to_causes(table: Table, entries: list[Entry]) -> None:
    """Apply `suggests` and `for`, by which a private entry joins a built-in cause."""
    causes = {row["id"]: json.loads(row["data"]) for row in table.rows_where("kind = 'cause'")}
    for entry in entries:
        for name in {*entry.data.get("suggests", ()), *entry.data.get("for", ())} & causes.keys():
            if entry.kind == "symptom":
                causes[name]["symptoms"].setdefault(entry.id, entry.data["suggests"][name])
            elif entry.id not in causes[name]["fixes"]:
                causes[name]["fixes"].insert(0, entry.id)
            table.update(name, {"data": json.dumps(causes[name])})


def _case_row(case: LabelledCase) -> dict[str, Any]:
    return {
        "id": case.id,
        "title": case.title(),
        "source": case.labels["source"],
        "causes": json.dumps(case.causes),
        "resolution": case.labels.get("resolution", ""),
    }


def _result_rows(case: LabelledCase) -> Iterator[dict[str, Any]]:
    causes = json.dumps(case.causes or [])
    where = {"case_id": case.id, "source": case.labels["source"], "causes": causes}
    for row in case.labels.get("fixes", ()):
        counts = {"worked": row["worked"], "failed": row["failed"]}
        yield where | counts | {"fix": row["fix"], "verified": False}
    if verified := case.labels.get("verified_fix"):
        yield where | {"fix": verified, "worked": 0, "failed": 0, "verified": True}


def _term_rows(model: TextModel, cases: list[LabelledCase]) -> Iterator[dict[str, Any]]:
    similar: dict[str, dict[str, float]] = defaultdict(dict)
    for case in (case for case in cases if case.solved):
        for term, weight in Wording.of(case.text()).vector(model.rarity).items():
            if weight >= FAINTEST_WEIGHT:
                similar[term][case.id] = round(weight, 2)
    for term, scores in model.weights.items():
        lists = {"scores": json.dumps(scores), "cases": json.dumps(similar[term])}
        yield {"term": term, "rarity": model.rarity.get(term, 0.0)} | lists
