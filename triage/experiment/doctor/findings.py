"""What the checks give."""

from __future__ import annotations

from dataclasses import dataclass, field

from triage.capture.bundle import host_name
from triage.read.findings import FINDINGS
from triage.read.measurements import Record


@dataclass
class Findings:
    host: str = field(default_factory=host_name)
    records: list[Record] = field(default_factory=list)  # what is wrong, for entries to match
    readings: list[str] = field(default_factory=list)  # what was read, wrong or not
    skipped: list[str] = field(default_factory=list)

    def add(self, name: str, **details: object) -> None:
        assert name in FINDINGS
        self.records.append({"kind": "doctor", "value": name, "host": self.host, **details})
