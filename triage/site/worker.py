"""Runs in the browser, under Pyodide. static/worker.js calls `answer` for each diagnosis."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import chdir
from functools import cache

from triage.api import diagnose, load_knowledge
from triage.errors import TriageError
from triage.render.html import render_for_site, render_html
from triage.render.markdown import render_markdown
from triage.report import Answer, Question

_base = cache(load_knowledge)


def answer(request: str, progress: Callable[[str, int, int | None], None]) -> str:
    """Takes JSON with `folder`, `paths`, `text` and `answers`; gives the report or an `error`."""
    job = json.loads(request)
    paths = ["./-" if path == "-" else path for path in job["paths"]]
    try:
        with chdir(job["folder"]):
            report = diagnose(
                *paths,
                text=job["text"] or None,
                signatures=_base(),
                answers=job["answers"],
                progress=progress,
            )
    except TriageError as error:
        return json.dumps({"error": str(error)})
    return json.dumps(
        {
            "body": render_for_site(report, (_question(name) for name, _ in report.answers)),
            "html": render_html(report),
            "markdown": render_markdown(report),
        }
    )


def _question(name: str) -> Question:
    entry = _base().questions[name]
    return Question(name, entry.text, tuple(Answer(a.value, a.label) for a in entry.answers))
