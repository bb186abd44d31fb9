"""Which folders of private entries to load."""

from __future__ import annotations

import os
from collections.abc import Iterable

from triage.errors import KnowledgeError

VARIABLE = "TRIAGE_SIGNATURES"


def configured_folders() -> list[str]:
    """The folders that the variable lists, separated as in PATH."""
    listed = os.environ.get(VARIABLE, "").split(os.pathsep)
    folders = [os.path.expanduser(folder) for folder in listed if folder]
    for folder in folders:
        if not os.path.isdir(folder):
            raise KnowledgeError(f"{folder}: no such folder (it is named in {VARIABLE})")
    return folders


def distinct(folders: Iterable[str | os.PathLike[str]]) -> list[str]:
    """`folders` in order, each once however it is spelt."""
    return list({os.path.realpath(folder): os.fspath(folder) for folder in folders}.values())
