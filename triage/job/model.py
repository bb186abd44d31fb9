"""All that is known about one job."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from triage.job.analyse.ending import Ending
from triage.job.analyse.graph import Waits
from triage.job.analyse.motion import Motion
from triage.job.analyse.progress import Progress
from triage.job.facts import Facts
from triage.job.log import Log
from triage.job.observe.failures import Failures
from triage.job.observe.state import RankState, Wait
from triage.job.processes import Process, ProcessTree
from triage.job.prose import Attempts, Prose
from triage.job.rank_map import RankMap
from triage.knowledge.facts import Fact


class Job(NamedTuple):
    log: Log
    prose: Prose
    attempts: Attempts
    rank_map: RankMap
    tree: ProcessTree
    failures: Failures
    timeouts: Mapping[int | None, Wait]  # each rank's first
    silent: tuple[int, ...]  # the ranks that did not report them
    states: Mapping[int, RankState]
    progress: Progress
    ending: Ending
    motion: Motion
    waits: Waits
    blockers: list[Process]  # the processes where the waiting ends
    measured: bool  # there are stacks of several ranks or of a live process, recorders or counts
    variables: Mapping[str, str]  # NCCL's settings
    facts: Facts

    @property
    def lacks_stacks(self) -> bool:
        """Whether a capture was taken, and could read no stack at all."""
        return self.facts.holds(Fact.NO_STACKS) and not self.measured

    @property
    def suspects(self) -> frozenset[int]:
        return self.waits.suspects
