"""Join the files of a rotated log into one document, oldest first."""

from __future__ import annotations

import re
from itertools import pairwise

from triage.read.model import Document
from triage.read.paths import natural_key
from triage.read.times import span_of

_COMPRESSED = r"\.(?:gz|bz2|xz|zst)$"
_DATE = r"20\d\d-?\d\d-?\d\d(?:[-_T.]\d+)*"
# logrotate, Python's handlers and kubelet add to the name; loguru and lumberjack insert.
_ADDED = rf"(?P<base>.+?)[._-](?P<mark>{_DATE})|(?P<base2>.+)\.(?P<mark2>\d{{1,4}}|old)"
_INSERTED = rf"(?P<base>.+?)[._-](?P<mark>{_DATE}|(?<=\.)\d{{1,4}})(?P<suffix>\.[a-z]+)"


def join_rotated(documents: list[Document]) -> list[Document]:
    """The same documents, with each set of rotated files replaced by one."""
    names = {re.sub(_COMPRESSED, "", document.name) for document in documents}
    sets: dict[str, list[tuple[str, Document]]] = {}
    for document in documents:
        base, mark = _parts(re.sub(_COMPRESSED, "", document.name), names)
        sets.setdefault(base, []).append((mark, document))
    joined = []
    for base, files in sets.items():
        ordered = _in_order(base, files) if len(files) > 1 else None
        joined += [_joined(ordered)] if ordered else [document for _, document in files]
    return joined


def _parts(name: str, names: set[str]) -> tuple[str, str]:
    """The name of the current file, and the mark that rotation gave this one."""
    if found := re.fullmatch(_ADDED, name):
        base = found["base"] or found["base2"]
        if base in names or base.endswith((".log", ".out", ".err", ".txt")):
            return base, found["mark"] or found["mark2"]
    if (found := re.fullmatch(_INSERTED, name)) and found["base"] + found["suffix"] in names:
        return found["base"] + found["suffix"], found["mark"]
    return name, ""


def _in_order(base: str, files: list[tuple[str, Document]]) -> list[Document] | None:
    """Oldest first, or None if the files were written side by side, as by one rank each."""
    marks = [mark for mark, _ in files]
    ranks = [{line.origin.rank for line in document.lines} - {None} for _, document in files]
    own = [each.pop() for each in ranks if len(each) == 1]
    if len(set(marks)) < len(marks) or len(set(own)) == len(files):
        return None
    # A higher number is older, a later date is newer, and the file without a mark is the newest.
    counted = sorted((f for f in files if 0 < len(f[0]) <= 4), key=lambda f: natural_key(f[0]))
    dated = sorted((f for f in files if len(f[0]) > 4), key=lambda f: natural_key(f[0]))
    by_name = [
        document for _, document in (*counted[::-1], *dated, *(f for f in files if not f[0]))
    ]
    spans = [span for document in by_name if (span := span_of(document))]
    if any(a.overlaps(b) or a == b for a, b in pairwise(sorted(spans))):
        return None
    if len(spans) == len(files):
        return [by_name[index] for index in sorted(range(len(spans)), key=spans.__getitem__)]
    numbered_from_zero = "0" in marks or (counted and "" not in marks)
    inserted = any(not document.name.startswith(base) for _, document in counted)
    return None if numbered_from_zero or inserted else by_name


def _joined(files: list[Document]) -> Document:
    """Lines are numbered on from file to file, under the name of the newest."""
    whole = Document(files[-1].name, [], thinned=any(file.thinned for file in files))
    whole.truncated = any(file.truncated for file in files)
    before = 0
    for file in files:
        for line in file.lines:
            whole.lines.append(line._replace(file=whole.name, number=before + line.number))
            whole.places[before + line.number] = file.place(line)
        before = whole.lines[-1].number
    return whole
