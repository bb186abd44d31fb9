"""Where the built-in knowledge lives, and whether a checkout has changed since it was compiled."""

from __future__ import annotations

import os
import zlib

_HERE = os.path.dirname(os.path.abspath(__file__))
_PACKAGE = os.path.dirname(_HERE)
DATABASE = os.path.join(_HERE, "signatures.db")
REPORT_FILES = ("input/issue.md", "input/log.txt")  # where a case keeps a report's text
_SOURCES = (
    *(f"signatures/{name}" for name in ("symptoms", "causes", "fixes", "questions", "vocabulary")),
    *("triage/authoring", "triage/knowledge"),
)
_ENDINGS = (".md", ".yaml", ".py")


def checkout_root() -> str | None:
    """The repository that this package runs from, or None when it is installed."""
    root = os.path.dirname(_PACKAGE)
    marks = ("hatch_build.py", "signatures")
    return root if all(os.path.exists(os.path.join(root, mark)) for mark in marks) else None


def bundled(folder: str) -> str:
    """The path of a folder of the repository that a wheel carries too, under its last name."""
    if root := checkout_root():
        return os.path.join(root, folder)
    return os.path.join(_PACKAGE, "bundled", os.path.basename(folder))


def fingerprint(root: str) -> int:
    """Changes whenever an entry, a study case's labels or the compiler does."""
    files = [os.path.join(root, "signatures", name) for name in ("weights.json", "words.tsv")]
    for folder in _SOURCES:
        files += [path for path in _children(f"{root}/{folder}") if path.endswith(_ENDINGS)]
    for group in _children(f"{root}/corpus/study"):
        # Not their inputs: those only give similar reports, and would treble the calls to stat.
        files += [f"{case}/case.json" for case in _children(group)]
    stamps = []
    for file in sorted(files):
        try:
            status = os.stat(file)
        except OSError:
            continue
        stamps.append(f"{file} {status.st_mtime_ns} {status.st_size}")
    return zlib.crc32("\n".join(stamps).encode(errors="replace"))


def _children(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except OSError:
        return []
