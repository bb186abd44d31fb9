"""The one way in: every door calls `diagnose`."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from triage.errors import KnowledgeError
from triage.explain.report import diagnosis
from triage.knowledge.base import KnowledgeBase, suggestion
from triage.knowledge.checkout import DATABASE, checkout_root, fingerprint
from triage.knowledge.folders import configured_folders, distinct
from triage.read.inputs import read_inputs
from triage.render.formats import Format, rendered
from triage.render.screen import Screen
from triage.report import Report

StrPath = str | os.PathLike[str]
Progress = Callable[[str, int, int | None], None]


def diagnose(
    *paths: StrPath,
    text: str | None = None,
    files: Mapping[str, str | bytes] | None = None,
    signatures: StrPath | Iterable[StrPath] | KnowledgeBase = (),
    tried: str | Iterable[str] = (),
    answers: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> Report:
    """Diagnose one job from its logs, dumps and issue text.

    `paths` are files, folders, archives or "-". `text` is a log or an issue held in memory, and
    `files` holds several by name. `signatures` are folders of private entries, and `tried` the
    ids of fixes that did not help. `answers` holds values by the ids of a report's questions.
    `progress` is called with a file's name, the bytes read and its size.
    Raises `TriageError`, whose message names the file and the cause.
    For many diagnoses in a row, pass what `load_knowledge` returned as `signatures`.
    """
    base = signatures if isinstance(signatures, KnowledgeBase) else load_knowledge(signatures)
    attempted, given = checked_fixes(tried, base), checked_answers(answers or {}, base)
    texts = {**(files or {}), **({} if text is None else {"text": text})}
    inputs = read_inputs(paths, texts=texts, literals=base.scan_literals(), progress=progress)
    return diagnosis(inputs, base, attempted, given)


def checked_fixes(tried: str | Iterable[str], base: KnowledgeBase) -> list[str]:
    """The ids as a list. Raises `KnowledgeError` for one that names no fix."""
    attempted = [tried] if isinstance(tried, str) else list(tried)
    for fix in attempted:
        if fix not in base.fixes:
            raise KnowledgeError(f"no fix has the id {fix!r}{suggestion(fix, list(base.fixes))}")
    return attempted


def checked_answers(answers: Mapping[str, str], base: KnowledgeBase) -> dict[str, str]:
    """A copy of the answers. Raises `KnowledgeError`, with the valid ones, for an unknown one."""
    for name, value in answers.items():
        if name not in base.questions:
            known = ", ".join(base.questions)
            raise KnowledgeError(f"no question has the id {name!r}; the ids are {known}")
        values = [answer.value for answer in base.questions[name].answers]
        if value not in values:
            raise KnowledgeError(f"{value!r} does not answer {name}; use {' or '.join(values)}")
    return dict(answers)


def render_report(
    report: Report, format: Format = "text", *, verbose: bool = False, width: int | None = None
) -> str:
    """What `triage --format FORMAT` prints, without colours. `width` is the text's, in columns."""
    return rendered(report, format, verbose, Screen(width))


def load_knowledge(
    signatures: StrPath | Iterable[StrPath] = (), *, configured: bool = True
) -> KnowledgeBase:
    """The built-in entries, those that TRIAGE_SIGNATURES names if `configured`, and those given."""
    given = [signatures] if isinstance(signatures, str | os.PathLike) else list(signatures)
    folders = distinct([*(configured_folders() if configured else ()), *given])
    base = _built_in()
    if folders:
        from triage.authoring.private import with_private

        return with_private(base, folders)
    return base


def _built_in() -> KnowledgeBase:
    root = checkout_root()
    with suppress(sqlite3.Error):
        base = KnowledgeBase.open(DATABASE)
        stamp = base.setting("fingerprint")
        if root is None or stamp == fingerprint(root):
            return base
    if root is None:
        raise KnowledgeError(f"{DATABASE}: missing or damaged; reinstall hang-triage")

    from pathlib import Path

    from triage.authoring.compile import build, save

    connection = build(Path(root))
    with suppress(OSError):  # a read-only checkout compiles on every run
        save(connection, Path(DATABASE))
    return KnowledgeBase(connection)
