"""Tell of a diagnosis: on standard error, in files, and through the user's command."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from triage.api import StrPath, diagnose
from triage.capture.bundle import Bundle, host_name
from triage.capture.saving import save, write_whole
from triage.capture.system.logs import OUR_PREFIX
from triage.capture.tools import Tools
from triage.capture.watch.relay import STDERR, Relay, write
from triage.capture.watch.transcript import Limits
from triage.errors import TriageError
from triage.report import Report
from triage.safe_text import shareable

COMMAND_SECONDS = 60
LINGER_SECONDS = 15  # how long the exit waits for that command


@dataclass(frozen=True)
class Settings:
    limits: Limits
    interval: float
    kill: bool
    hook: bool
    bundles: Path | None
    report: Path | None
    on_stall: str | None
    signatures: Sequence[StrPath]
    for_terminal: Callable[[Report], str]
    for_file: Callable[[Report, Path], str]


class Reporter:
    def __init__(self, relay: Relay, settings: Settings) -> None:
        self._relay = relay
        self._settings = settings
        self._told: set[tuple[object, ...]] = set()
        self._commands: list[threading.Thread] = []

    def say(self, *lines: str) -> None:
        text = "\n" * self._relay.mid_line + "".join(f"{OUR_PREFIX}{line}\n" for line in lines)
        self._relay.mid_line = False
        write(STDERR, text.encode(errors="replace"))

    def keep(self, bundle: Bundle) -> None:
        """Save it only if a folder was named."""
        if self._settings.bundles:
            save(bundle.packed(), str(self._settings.bundles), host_name())

    def differs(self, bundle: Bundle) -> bool:
        """Whether it gives a sure diagnosis that has not been told."""
        report = diagnose(files={"bundle": bundle.packed()}, signatures=self._settings.signatures)
        return report.verdict == "diagnosed" and _gist(report) not in self._told

    def report(self, bundle: Bundle, stalled: bool, still: bool = False) -> None:
        """Unless a folder was named, only a stall with something wrong leaves a bundle behind."""
        settings, data = self._settings, bundle.packed()
        report = saved = written = None
        try:
            report = diagnose(files={"bundle": data}, signatures=settings.signatures)
            self._told.add(_gist(report))
            self.say(*settings.for_terminal(report).splitlines())
        except Exception as error:  # the bundle is worth keeping all the more
            cause = str(error) if isinstance(error, TriageError) else repr(error)
            self.say(f"The diagnosis is incomplete: {shareable(cause)}")
        alarming = stalled and (still or not report or report.at_least("uncertain"))
        if report and settings.report:
            written = self._write(report, settings.report)
        if settings.bundles or alarming:
            try:
                saved = save(data, str(settings.bundles or ""), host_name())
                self.say(saved.words)
            except TriageError as error:
                self.say(shareable(str(error)))
        if alarming and settings.on_stall:
            if report and saved and not written:
                written = self._write(report, saved.path.with_suffix("").with_suffix(".txt"))
            variables = {
                "TRIAGE_REPORT": str(written.absolute()) if written else "",
                "TRIAGE_BUNDLE": str(saved.path.absolute()) if saved else "",
                "TRIAGE_SUMMARY": report.summary if report else "The job has stalled.",
            }
            thread = threading.Thread(target=self._run, args=(settings.on_stall, variables))
            thread.start()
            self._commands.append(thread)

    def finish(self) -> None:
        for thread in self._commands[-1:]:
            thread.join(LINGER_SECONDS)

    def _write(self, report: Report, path: Path) -> Path | None:
        try:
            write_whole(path, self._settings.for_file(report, path).encode(errors="replace"))
        except OSError as error:
            self.say(shareable(f"The report was not written to {path}: {error.strerror}"))
            return None
        return path

    def _run(self, command: str, variables: dict[str, str]) -> None:
        outcome = Tools().run(["/bin/sh", "-c", command], COMMAND_SECONDS, os.environ | variables)
        if outcome.code is None:
            self.say(f"The --on-stall command was ended after {COMMAND_SECONDS} s.")
        elif outcome.code:
            said = [f"  {shareable(line)}" for line in outcome.errors.splitlines()[-3:]]
            self.say(f"The --on-stall command failed with status {outcome.code}.", *said)


def _gist(report: Report) -> tuple[object, ...]:
    return report.verdict, report.suspect_ranks, *(cause.id for cause in report.causes[:1])
