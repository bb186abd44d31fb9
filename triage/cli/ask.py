"""Take answers from the command line, or ask for them on a terminal."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TextIO

from triage.errors import TriageError
from triage.reason.questions import MOST_QUESTIONS
from triage.report import Question, Report
from triage.safe_text import shareable


def parse_answers(arguments: Iterable[str]) -> dict[str, str]:
    """Values by question id, from `ID=VALUE`. The last one given for an id counts."""
    pairs = (argument.partition("=") for argument in arguments)
    return {name.strip(): value.strip() for name, _, value in pairs}


def keyboard(paths: Iterable[str]) -> TextIO:
    """Where the user types: standard input, or the terminal when the log is piped in."""
    if sys.stdin and sys.stdin.isatty():
        return sys.stdin
    if "-" in paths and sys.stderr.isatty():
        return open(os.ttyname(sys.stderr.fileno()), encoding="utf-8", errors="replace")
    raise TriageError("--ask needs a terminal; without one, use --answer ID=VALUE")


def interview(
    report_for: Callable[[Mapping[str, str]], Report], given: Mapping[str, str], typed: TextIO
) -> Report:
    """Put the best question, rank again, and go on while the report is uncertain."""
    answers, skipped = dict(given), set[str]()
    report = report_for(answers)
    if report.questions:
        print(report.summary, file=sys.stderr)
    for _ in range(MOST_QUESTIONS):
        question = next((q for q in report.questions if q.id not in skipped), None)
        if question is None:
            break
        try:
            value = _prompt(question, typed)
        except EOFError:
            break
        if value is None:
            skipped.add(question.id)
        else:
            answers[question.id] = value
            report = report_for(answers)
    print(file=sys.stderr)
    return report


def _prompt(question: Question, typed: TextIO) -> str | None:
    """The value chosen, by its number or its name; None for an empty line."""
    lines = [f"  {n}. {a.label} ({a.value})" for n, a in enumerate(question.answers, 1)]
    print("", *map(shareable, [question.text, *lines]), sep="\n", file=sys.stderr)
    choices = {key: a.value for n, a in enumerate(question.answers, 1) for key in (str(n), a.value)}
    while True:
        print(f"1-{len(lines)}, or Enter to skip: ", end="", file=sys.stderr, flush=True)
        line = typed.readline()
        if not line:
            raise EOFError
        reply = line.strip().lower()
        if not reply or reply in choices:
            return choices.get(reply)
