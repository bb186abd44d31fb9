"""`triage capture` as a function of the public API."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec

from triage.api import StrPath, diagnose, load_knowledge
from triage.errors import InputError, TriageError
from triage.report import Report
from triage.safe_text import shareable


def capture_job(
    pid: int | None = None,
    *,
    output: StrPath | None = None,
    interval: float = 3.0,
    signatures: StrPath | Iterable[StrPath] = (),
) -> Report:
    """Dump a job that is running on this machine, and diagnose it. The job is left as it was.

    `pid` is its launcher or any rank, and may be left out if only one job runs. The stacks are
    taken twice, `interval` seconds apart. The bundle is saved only if `output` names a file or a
    folder. Raises `TriageError` if there is no such job, or without Linux and the `capture` extra.
    """
    if sys.platform != "linux" or find_spec("psutil") is None:
        raise TriageError("capturing needs Linux, and hang-triage[capture]")

    from triage.capture import node
    from triage.capture.bundle import host_name
    from triage.capture.result import Plan
    from triage.capture.saving import save
    from triage.capture.system import jobs
    from triage.capture.tools import Tools

    base = load_knowledge(signatures)
    try:
        job = jobs.the_only_job() if pid is None else jobs.job_of(pid)
    except jobs.SeveralJobs as error:
        listed = "; ".join(shareable(each.strip()) for each in error.candidates)
        raise InputError(f"several jobs are running, so give a process id: {listed}") from error
    with Tools() as tools:
        taken = node.capture([root.pid for root in job], tools, Plan(interval, 2))
    bundle, name = taken.bundle.packed(), "job"
    warnings = [" ".join(shareable(line).strip() for line in taken.advice)] if taken.advice else []
    if output is not None:
        saved = save(bundle, os.fspath(output), host_name())
        name = saved.path.name
        warnings += [saved.words] if saved.trouble else []
    report = diagnose(files={name: bundle}, signatures=base)
    return replace(report, warnings=(*warnings, *report.warnings))
