"""Read folders of cases."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from triage.errors import KnowledgeError
from triage.knowledge.checkout import REPORT_FILES

MOST_TEXT = 20_000


@dataclass(frozen=True)
class LabelledCase:
    id: str
    folder: Path
    labels: dict[str, Any]

    @property
    def causes(self) -> list[str] | None:
        """Acceptable first causes; empty when nothing is wrong, None when nobody found out."""
        causes: list[str] | None = self.labels["causes"]
        return causes

    @property
    def recorded(self) -> bool:
        """Made for the corpus, and not taken from a thread."""
        return self.labels["source"] in ("recorded", "synthetic")

    @property
    def fresh(self) -> bool:
        """Collected after the entries were written, so it does not flatter them."""
        return bool(self.labels.get("fresh"))

    @property
    def solved(self) -> bool:
        """Its thread settled the cause, so it is worth sending a reader there."""
        helped = any(row["worked"] for row in self.labels.get("fixes", ()))
        return bool(self.causes) and (helped or self.labels.get("basis") != "evident")

    def text(self) -> str:
        """A report's own words and output. Recordings have none worth comparing by words."""
        if self.recorded:
            return ""
        files = [self.folder / name for name in REPORT_FILES if (self.folder / name).is_file()]
        return "\n".join(file.read_text("utf-8", "replace")[:MOST_TEXT] for file in files)

    def title(self) -> str:
        first_line = self.text().partition("\n")[0]
        return first_line[2:].strip() if first_line.startswith("# ") else self.folder.name


def read_cases(root: Path) -> list[LabelledCase]:
    cases = []
    for file in sorted(root.rglob("case.json")):
        try:
            labels = json.loads(file.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise KnowledgeError(f"{file}: {error}") from None
        if problem := _problem(labels):
            raise KnowledgeError(f"{file}: {problem}")
        cases.append(LabelledCase(file.parent.relative_to(root).as_posix(), file.parent, labels))
    return cases


def _problem(labels: Any) -> str | None:
    if not isinstance(labels, dict) or not isinstance(labels.get("source"), str):
        return "a case needs a 'source'"
    causes = labels.get("causes", "missing")
    if causes is not None and not (
        isinstance(causes, list) and all(isinstance(cause, str) for cause in causes)
    ):
        return "'causes' must be a list of ids, or null"
    fixes = labels.get("fixes", [])
    wanted = {"fix": str, "worked": int, "failed": int}
    if not isinstance(fixes, list) or not all(
        isinstance(row, dict) and isinstance(row.get(key), kind)
        for row in fixes
        for key, kind in wanted.items()
    ):
        return "each of 'fixes' needs 'fix', 'worked' and 'failed'"
    return None
