"""What is asked of a capture, and what it gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from triage.capture.bundle import Bundle
from triage.read.measurements import Record


class Plan(NamedTuple):
    interval: float  # seconds between two rounds
    rounds: int  # with one, only `counts` and `places` are taken, to compare a later capture with
    progress: str | None = None  # a pattern; other lines in the job's files are then no progress


@dataclass
class Capture:
    bundle: Bundle = field(default_factory=Bundle)
    advice: list[str] = field(default_factory=list)  # for the person at the terminal
    progress: str = ""  # what shows that the job gets work done
    sign_of_life: str = ""  # why it may; empty if it is known to stand still
    ranks_wait: bool = False  # some rank stood waiting for others throughout
    main_thread_writes: bool = False
    # Each is a progress record, with its `host`, which holds once its `last` value changes.
    counts: dict[str, Record] = field(default_factory=dict)
    places: list[str] = field(default_factory=list)  # hashes, equal while nothing moves

    def merge(self, other: Capture) -> None:
        """Add another node's."""
        self.bundle.merge(other.bundle)
        self.advice = self.advice or other.advice
        self.progress = self.progress or other.progress
        self.sign_of_life = self.sign_of_life or other.sign_of_life
        self.ranks_wait |= other.ranks_wait
        self.main_thread_writes |= other.main_thread_writes
        self.counts |= other.counts
        self.places += other.places


def has_advanced(earlier: object, later: object) -> bool:
    """Compares two values of a count. One that is kept for each rank must change for them all."""
    if isinstance(earlier, dict) and isinstance(later, dict):
        both = earlier.keys() & later.keys()
        return bool(both) and all(earlier[rank] != later[rank] for rank in both)
    return earlier != later
