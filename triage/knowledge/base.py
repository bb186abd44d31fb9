"""The compiled knowledge base: one read-only SQLite file."""

from __future__ import annotations

import json
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from triage.errors import KnowledgeError
from triage.knowledge import entries
from triage.knowledge.entries import Case, Cause, Fix, Question, Result, Symptom
from triage.knowledge.patterns import Pattern, PatternMaker
from triage.knowledge.terms import BIAS, Wording
from triage.knowledge.vocabulary import Vocabulary, vocabulary

MOST_SEARCH_WORDS = 40
UNCOMMON = 4.0  # a term's rarity; such a word is in under 2% of all texts
_CASES = "select id, title, source, causes, resolution from cases"


class Hit(NamedTuple):
    id: str
    kind: str
    title: str


class Resemblance(NamedTuple):
    scores: dict[str, float]  # from the model of words, by cause and for TROUBLE
    cases: dict[str, float]  # cosine similarity to each solved report
    uncommon: Counter[str]  # how many uncommon terms each of those shares


class KnowledgeBase:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    @classmethod
    def open(cls, path: str) -> KnowledgeBase:
        # Immutable: no journal or lock file, so a read-only installation works.
        escaped = path.replace("%", "%25").replace("?", "%3f").replace("#", "%23")
        return cls(
            sqlite3.connect(f"file:{escaped}?immutable=1", uri=True, check_same_thread=False)
        )

    def copy(self) -> sqlite3.Connection:
        """A writable copy in memory."""
        connection = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.backup(connection)
        return connection

    def setting(self, key: str) -> Any:
        """`fingerprint`, `weights`, `literals`, `pieces`, or `faults` (entries left out)."""
        row = self._db.execute("select value from settings where key = ?", (key,)).fetchone()
        return json.loads(row[0])

    @cached_property
    def symptoms(self) -> dict[str, Symptom]:
        return {name: entries.symptom(name, raw, make) for name, raw, make in self._rows("symptom")}

    @cached_property
    def causes(self) -> dict[str, Cause]:
        return {name: entries.cause(name, raw) for name, raw, _ in self._rows("cause")}

    @cached_property
    def fixes(self) -> dict[str, Fix]:
        return {name: entries.fix(name, raw, make) for name, raw, make in self._rows("fix")}

    @cached_property
    def questions(self) -> dict[str, Question]:
        rows = ((name.partition(":")[2], raw, make) for name, raw, make in self._rows("question"))
        return {name: entries.question(name, raw, make) for name, raw, make in rows}

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return vocabulary((raw, make) for _, raw, make in self._rows("vocabulary"))

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {row[0]: _case(*row) for row in self._db.execute(_CASES)}

    def case(self, name: str) -> Case:
        """One of `cases`, without the time that loading them all takes."""
        return _case(*self._db.execute(f"{_CASES} where id = ?", (name,)).fetchone())

    def entry(self, entry_id: str) -> Symptom | Cause | Fix:
        found = self.symptoms.get(entry_id) or self.causes.get(entry_id) or self.fixes.get(entry_id)
        if found is None:
            raise KnowledgeError(
                f"no entry has the id {entry_id!r}"
                + suggestion(entry_id, [*self.symptoms, *self.causes, *self.fixes])
            )
        return found

    def body(self, entry_id: str) -> str:
        """The entry's page, in Markdown."""
        row = self._db.execute("select body from pages where id = ?", (entry_id,)).fetchone()
        return str(row[0])

    def results(self, fix_id: str) -> list[Result]:
        rows = self._db.execute(
            "select case_id, source, causes, worked, failed, verified from results where fix = ?",
            (fix_id,),
        )
        return [
            Result(fix_id, case, source, tuple(json.loads(causes)), worked, failed, bool(verified))
            for case, source, causes, worked, failed, verified in rows
        ]

    def scan_literals(self) -> list[str]:
        """What to look for in a log too large to read line by line."""
        return list(self.setting("literals"))

    def search(self, text: str, limit: int) -> list[Hit]:
        """Full-text search. Words are quoted, so none is taken for query syntax."""
        words = [word for word in re.findall(r"[^\W_]+", text) if not word.isdigit()]
        quoted = [f'"{word}"' for word in dict.fromkeys(words)][:MOST_SEARCH_WORDS]
        hits: dict[Hit, None] = {}
        for operator in (" AND ", " OR ") if quoted else ():
            rows = self._db.execute(
                "select pages.id, pages.kind, pages.title from pages_fts"
                " join pages on pages.rowid = pages_fts.rowid where pages_fts match ?"
                " order by bm25(pages_fts, 6, 6, 1, 2) limit ?",
                (operator.join(quoted), limit),
            )
            hits.update(dict.fromkeys(Hit(*row) for row in rows))
        return list(hits)[:limit]

    def resemblance(self, wording: Wording) -> Resemblance:
        rows = self._db.execute(
            "select term, rarity, scores, cases from terms"
            " where term in (select value from json_each(?))",
            (json.dumps([BIAS, *sorted(wording.terms)]),),
        ).fetchall()
        vector = wording.vector({row[0]: row[1] for row in rows}) | {BIAS: 1.0}
        found = Resemblance(defaultdict(float), defaultdict(float), Counter())
        for term, rarity, *postings in rows:
            scores, cases = map(json.loads, postings)
            for totals, weights in ((found.scores, scores), (found.cases, cases)):
                for name, weight in weights.items():
                    totals[name] += weight * vector[term]
            found.uncommon.update(cases.keys() if rarity >= UNCOMMON else ())
        return found

    def _rows(self, kind: str) -> Iterator[tuple[str, dict[str, Any], PatternMaker]]:
        rows = self._db.execute(
            "select id, file, data, literals, private from entries where kind = ? order by id",
            (kind,),
        )
        # One call to the parser, not one for each entry: this is much of the start-up time.
        found = rows.fetchall()
        parsed = json.loads(f"[{','.join(f'[{row[2]},{row[3]}]' for row in found)}]")
        for (entry_id, file, *_, private), (data, literals) in zip(found, parsed, strict=True):
            yield entry_id, data, _maker(file, literals, bool(private))


def _case(name: str, title: str, source: str, causes: str, resolution: str) -> Case:
    return Case(name, title, source, tuple(json.loads(causes)), resolution)


def suggestion(wrong: str, known: list[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(wrong, known, n=3, cutoff=0.7)
    return f"; did you mean {' or '.join(close)}?" if close else ""


def _maker(file: str, literals: dict[str, list[str]], private: bool) -> PatternMaker:
    return lambda source, ignore_case: Pattern(
        source, tuple(literals[source]), file, ignore_case, timed=private
    )
