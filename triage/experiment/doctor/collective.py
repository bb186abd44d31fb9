"""Run the built-in test once: here, or on every rank of the team at the same time."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from triage.capture.bundle import Bundle
from triage.capture.system.logs import log_of
from triage.capture.system.machine import Machine
from triage.capture.system.proc import text_of
from triage.capture.watch.transcript import Limits
from triage.experiment.doctor import probe
from triage.experiment.doctor.findings import Findings
from triage.experiment.doctor.team import LOAD_SECONDS, PyTorch, Team
from triage.experiment.model import Change, Outcome, Run
from triage.experiment.session import Session
from triage.experiment.usage import Usage
from triage.knowledge.entries import Setting
from triage.safe_text import shareable

GLOO_RANKS = 2
LONGEST_OUTPUT = 4000
# By how much each tells. A rank that fails leaves the others stalled.
RESULTS: dict[str, Outcome] = {
    "wrong": "failed",
    "failed": "failed",
    "stalled": "stalled",
    "passed": "finished",
}


class Subject(NamedTuple):
    """What is tested, and what was found before any run."""

    python: str
    torch: PyTorch
    limit: float  # seconds, once PyTorch has loaded
    placeholders: Mapping[str, str]
    variables: dict[str, set[str]]  # the backends' settings, with their values on all ranks
    findings: Findings
    machine: Machine


class CollectiveRunner:
    """Rank 0 calls `run`, and the others `follow`."""

    def __init__(self, subject: Subject, team: Team, session: Session) -> None:
        self.placeholders = subject.placeholders
        self._subject, self._team, self._session = subject, team, session
        self._wait = LOAD_SECONDS + 2 * subject.limit

    def run(self, change: Change | None, gpus: Sequence[str] = ()) -> Run:
        """`gpus` are the only ones to use."""
        subject = self._subject
        self._team.exchange({"run": change}, self._wait)
        words = change.words(self.placeholders) if change else ""
        words = f"only GPU {' and '.join(gpus)}" if gpus else words
        log, results = self._run_everywhere(change, words, gpus)
        worst, output = min(results, key=lambda each: list(RESULTS).index(each[0]))
        found = Findings()
        ranks, backend = self._ranks(gpus) * len(results), subject.torch.backend
        found.add(f"collective-{worst}", ranks=ranks, backend=backend)
        bundle, failed = Bundle(), worst != "passed"
        records = [*found.records, *subject.findings.records]
        bundle.add_node(found.host, [], subject.machine if failed else Machine(), records)
        if failed:
            bundle.add_log(log_of("output", output.encode(), cut=False))
        detail = shareable(output.strip().partition("\n")[0]) if RESULTS[worst] == "failed" else ""
        usage = Usage(backends={backend}, variables=subject.variables)
        seconds = self._session.elapsed
        return self._session.end(
            Run(change, words, RESULTS[worst], detail, seconds, log, usage, failed, bundle)
        )

    def follow(self) -> str | None:
        """Take part in rank 0's runs, and return the report that it sends at the end."""
        while (order := self._team.exchange(True, self._wait)[0]) and "run" in order:
            change = order["run"] and _change(*order["run"])
            self._run_everywhere(change, change.words(self.placeholders) if change else "", ())
        return order and str(order["report"])

    def _ranks(self, gpus: Sequence[str]) -> int:
        alone = self._team.launch.size == 1
        return (len(gpus) or self._subject.torch.gpus or GLOO_RANKS) if alone else 1

    def _run_everywhere(
        self, change: Change | None, words: str, gpus: Sequence[str]
    ) -> tuple[Path, list[tuple[str, str]]]:
        """This rank's log, and each rank's result and output."""
        log = self._session.begin(change, words)
        result = self._run_here(change, gpus, log)
        output = text_of(str(log)).replace(probe.READY, "").strip()[-LONGEST_OUTPUT:]
        results = self._team.exchange((result, output), self._wait)
        return log, [each or ("stalled", "") for each in results]

    def _run_here(self, change: Change | None, gpus: Sequence[str], log: Path) -> str:
        subject, session, launch = self._subject, self._session, self._team.launch
        ranks, store = self._ranks(gpus), log.with_suffix(".store").absolute()
        variables = {"TRIAGE_BACKEND": subject.torch.backend, "TRIAGE_RUN": str(session.count)}
        variables |= launch.variables or {"TRIAGE_STORE_FILE": str(store)}
        if gpus:
            variables["CUDA_VISIBLE_DEVICES"] = ",".join(gpus)
        if "CUDA_VISIBLE_DEVICES" not in os.environ:  # number the GPUs as nvidia-smi does
            variables["CUDA_DEVICE_ORDER"] = "PCI_BUS_ID"
        mode = ["launch", str(ranks)] if launch.size == 1 else ["rank"]
        command, limits = [subject.python, probe.__file__, *mode], Limits(math.inf)
        with session.job(command, limits, log, change, self.placeholders, variables) as job:
            deadline = time.monotonic() + LOAD_SECONDS
            while text_of(str(log)).count(probe.READY) < ranks and time.monotonic() < deadline:
                session.check()
                if job.wait(0.2) is not None:
                    break
            self._team.exchange(True, self._wait)  # the time runs once every rank has loaded
            deadline = time.monotonic() + subject.limit
            while (status := job.wait(0.2)) is None and time.monotonic() < deadline:
                session.check()
                session.show("")
            session.check()
        store.unlink(missing_ok=True)
        return {None: "stalled", 0: "passed", probe.WRONG: "wrong"}.get(status, "failed")


def _change(fix: str, settings: list[list[list[list[str]]]]) -> Change:
    """From JSON. The doctor tries only variables."""
    return Change(fix, tuple(Setting(tuple((k, v) for k, v in each[0])) for each in settings))
