"""Whether stacks will be there when they are needed, which is better known at the start."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Sequence
from importlib.util import find_spec

from triage.capture.tools import Tools
from triage.capture.vocabulary import means
from triage.capture.watch.job import WatchedJob

START_SECONDS = 1.5  # a Python that is younger may be about to register
_IGNORES_PYTHONPATH = re.compile(r"(?:\S*/)?python[\d.]*(?: -\w+)*? -[bBdOPqsuv]*[IES]")


def why_no_stacks(command: Sequence[str], job: WatchedJob, hook: bool, python_pid: int) -> str:
    """What the command alone shows. `python_pid` is a process of ours to try py-spy on."""
    program = os.path.basename(command[0])
    if find_spec("psutil") is None:
        return "psutil is missing: install hang-triage[capture]"
    if not hook:
        return _unless_py_spy_works("--no-hook was given", python_pid)
    if not job.hook_folder:
        return _unless_py_spy_works("the hook found no temporary folder to write in", python_pid)
    if _IGNORES_PYTHONPATH.match(" ".join(command)):
        return _unless_py_spy_works("Python ignores the hook under -I, -E or -S", python_pid)
    if program != "srun" and means("remote-client", program):
        return f"{program} runs the job out of sight; put `triage run` on its other side"
    return ""


def why_none_so_far(job: WatchedJob) -> str | None:
    """What the running processes show; None until one of them has run Python for a while."""
    from triage.capture.system.processes import describe, tree

    members = filter(None, map(describe, tree(job.roots())))
    pythons = [
        m for m in members if m.python and (m.hook or time.time() - m.started > START_SECONDS)
    ]
    if not pythons or any(member.hook for member in pythons):
        return "" if pythons else None
    reason = "the job does not run the hook" + ", as when a script replaces PYTHONPATH" * bool(
        job.hook_folder
    )
    return _unless_py_spy_works(reason, pythons[0].pid)


def _unless_py_spy_works(reason: str, pid: int) -> str:
    from triage.capture.stacks.spy import DENIED, Spy, Unreadable, find_py_spy

    if not (program := find_py_spy()):
        return f"{reason}, and py-spy is missing"
    with Tools() as tools:
        try:
            Spy(program, tools).dump(pid, pause=False)
        except Unreadable as error:
            if str(error) == DENIED:
                return f"{reason}, and py-spy is denied ptrace"
    return ""
