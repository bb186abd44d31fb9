"""Add a team's own entries and cases to the built-in ones."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from triage.authoring.compile import extend
from triage.authoring.corpus import read_cases
from triage.authoring.loader import load_entries, raise_first, reference_faults
from triage.knowledge.base import KnowledgeBase


def with_private(base: KnowledgeBase, folders: Iterable[str | os.PathLike[str]]) -> KnowledgeBase:
    for folder in map(Path, folders):
        entries, faults = load_entries(folder, base)
        raise_first(faults or reference_faults(entries, base))
        base = extend(base, entries, read_cases(folder / "cases"))
    return base
