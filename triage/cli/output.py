"""Diagnose and print, with a progress bar while a long read lasts."""

from __future__ import annotations

import sys
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TextIO

from triage.api import StrPath, checked_answers, checked_fixes, load_knowledge
from triage.cli.ask import interview
from triage.explain.report import diagnosis
from triage.read.inputs import read_inputs
from triage.render import formats
from triage.render.screen import Screen
from triage.report import Report
from triage.safe_text import shareable

BAR_DELAY_S = 0.5
BAR_PERIOD_S = 0.1
BAR_CELLS = 12  # with the name and the sizes, it fits 50 columns
SMALL_FILE = 16 * 2**20  # is read before its bar would move


def diagnose_and_print(
    paths: Sequence[StrPath],
    form: str,
    verbose: bool,
    signatures: Sequence[StrPath] = (),
    tried: Sequence[str] = (),
    answers: Mapping[str, str] = {},
    keyboard: TextIO | None = None,
) -> Report:
    """With a `keyboard`, the report's questions are put to the user first."""
    base = load_knowledge(signatures)
    attempted, given = checked_fixes(tried, base), checked_answers(answers, base)
    bar = ProgressBar()
    try:
        progress = bar.show if sys.stderr.isatty() else None
        inputs = read_inputs(paths, literals=base.scan_literals(), progress=progress)
    finally:
        bar.erase()
    report_for = partial(diagnosis, inputs, base, attempted)
    report = interview(report_for, given, keyboard) if keyboard else report_for(given)
    sys.stdout.write(rendered(report, form, verbose))
    return report


def rendered(report: Report, form: str, verbose: bool = False) -> str:
    return formats.rendered(report, form, verbose, Screen.of(sys.stdout))


class ProgressBar:
    def __init__(self) -> None:
        self._due = time.monotonic() + BAR_DELAY_S
        self._drawn = False
        self._names: set[str] = set()

    def show(self, name: str, done: int, total: int | None) -> None:
        self._names.add(name)
        if time.monotonic() < self._due:
            return
        self._due, self._drawn = time.monotonic() + BAR_PERIOD_S, True
        amount = f"{done / 2**20:,.0f} MB"
        if len(self._names) > 1 and (total or 0) < SMALL_FILE:
            amount = f"(file {len(self._names):,})"
        elif total:
            filled = min(BAR_CELLS, BAR_CELLS * done // total)
            amount = f"[{'#' * filled:<{BAR_CELLS}}] {amount} of {total / 2**20:,.0f}"
        print(f"\r\x1b[K{shareable(name)[-16:]} {amount}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._drawn:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
