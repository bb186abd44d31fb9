"""Start private entries from one line of a log: `triage kb new`."""

from __future__ import annotations

import re
import shutil
import tempfile
from pathlib import Path
from typing import Any

import yaml

from triage.authoring.lint import Advice, lint_private
from triage.errors import KnowledgeError
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import KINDS
from triage.read.inputs import read_inputs
from triage.safe_text import MASK, shareable

LONGEST_MESSAGE = 120  # characters that go into the pattern
LONGEST_TITLE = 65
_LEVEL = re.compile(r"\W*(?:DEBUG|INFO|WARN|WARNING|ERROR|CRITICAL|FATAL)?\W*")
# Paths, addresses, hashes and masked secrets differ from run to run as a whole.
_VARYING = re.compile(
    rf"\S*(?:/\S*/|0x[0-9a-f]|(?=[a-f]*\d)[0-9a-f]{{8}}|{re.escape(MASK)})\S*|(?<!\S)/\S+"
)
_NUMBER = re.compile(r"\d+(?:\.\d+)*")

Page = tuple[dict[str, Any], str]  # front matter and text


def new_entries(
    kind: str,
    pasted: str,
    folder: Path,
    base: KnowledgeBase,
    *,
    entry_id: str | None = None,
    cause: str | None = None,
    command: str | None = None,
) -> list[Path]:
    """Write an entry about the `pasted` line into `folder`, and return the new files.

    A cause comes with its symptom, and a symptom that names no `cause` with a new one. Nothing is
    written unless it passes the lint against `base`, and no file is replaced.
    """
    message = _message(pasted)
    words = re.findall(r"[a-z]{3,}", _VARYING.sub("", message).lower())
    name = entry_id or "-".join(words[:4])
    if not re.fullmatch(r"[\w-]+", name):
        raise KnowledgeError("choose an id with --id: lower-case words joined by hyphens")

    if kind == "fix":
        if not (cause and command):
            raise KnowledgeError("a fix needs --cause and --command")
        pages = {("fix", entry_id or f"fix-{name}"): _fix(message, cause, command)}
    elif cause and kind == "cause":
        raise KnowledgeError("--cause goes with a symptom or a fix; name a new cause with --id")
    elif cause:
        pages = {("symptom", name): _symptom(message, {"suggests": {cause: "strong"}})}
    else:
        symptom, cause = (f"{name}-seen", name) if kind == "cause" else (name, f"{name}-cause")
        pages = {
            ("cause", cause): _cause(message, symptom),
            ("symptom", symptom): _symptom(message, {}),
        }
    return _write(
        {f"{KINDS[k]}/{stem}.md": page for (k, stem), page in pages.items()}, folder, base
    )


def line_pattern(message: str) -> str:
    """A pattern for `message` in which its numbers, paths and hashes may differ."""

    def generalised(word: str) -> str:
        if _VARYING.fullmatch(word):
            return r"\S+"
        fixed = (re.sub(r"[.^$*+?{}\[\]\\|()]", r"\\\g<0>", part) for part in _NUMBER.split(word))
        return (r"[\d.]+" if re.search(r"\d\.\d", word) else r"\d+").join(fixed)

    return " +".join(
        " ".join(map(generalised, part.split())) for part in message.split("  ") if part
    )


def _message(pasted: str) -> str:
    """The line as patterns will see it, less its time stamp and level, with secrets masked."""
    if len(pasted.strip().splitlines()) != 1:
        raise KnowledgeError("give exactly one line of the log")
    documents = read_inputs([], texts={"line": pasted}, literals=[]).documents
    text = next((line.text for document in documents for line in document.lines), "")
    words = shareable(text).strip().split(" ")
    while words and (_NUMBER.search(words[0]) or _LEVEL.fullmatch(words[0])):
        del words[0]
    if not words:
        raise KnowledgeError("the line has no fixed words to match")
    return _shortened(" ".join(words), LONGEST_MESSAGE)


def _title(message: str) -> str:
    """Reports quote a title, so it holds none of the values that differ in the next log."""
    return _shortened(_NUMBER.sub("N", _VARYING.sub("...", message)), LONGEST_TITLE)


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length + 1].rsplit(" ", 1)[0]


def _symptom(message: str, links: dict[str, Any]) -> Page:
    pattern = line_pattern(message)
    longest = max(re.findall(r"[^\W\d]+", _VARYING.sub("", message)), key=len, default=message)
    keys = {
        "title": _title(message),
        "role": "symptom",
        "when": {"line": pattern},
        **links,
        "examples": {"match": [message], "reject": [message.replace(longest, "...")]},
    }
    return keys, "The job printed this message."


def _cause(message: str, symptom: str) -> Page:
    keys = {
        "title": _title(message),
        "family": "external",
        "symptoms": {symptom: "decisive"},
        "confirm": "Check that the job made no progress after this message.",
        "fixes": ["dump-stacks"],
    }
    return keys, "Jobs that print this message stop."


def _fix(message: str, cause: str, command: str) -> Page:
    keys = {
        "title": _shortened(f"Run {command.strip().splitlines()[0]}", LONGEST_TITLE),
        "kind": "workaround",
        "command": command,
        "cost": "Not recorded.",
        "only_if": {"line": line_pattern(message)},
        "for": [cause],
    }
    return keys, f"For jobs that print: `` {_title(message)} ``"


def _write(pages: dict[str, Page], folder: Path, base: KnowledgeBase) -> list[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        for name, (keys, text) in pages.items():
            if (folder / name).exists():
                raise KnowledgeError(f"{folder / name}: exists already; choose another --id")
            front = yaml.safe_dump(keys, sort_keys=False, allow_unicode=True, width=1000)
            Path(scratch, name).parent.mkdir(exist_ok=True)
            Path(scratch, name).write_text(f"---\n{front}---\n{text}\n", encoding="utf-8")
        for fault in lint_private(Path(scratch), base):
            if not isinstance(fault, Advice):
                raise KnowledgeError(f"{Path(fault.file).name} was not written: {fault.problem}")
        try:
            for name in pages:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(Path(scratch, name), folder / name)
        except OSError as error:
            raise KnowledgeError(f"{error.filename}: {error.strerror}") from None
    return [folder / name for name in pages]
