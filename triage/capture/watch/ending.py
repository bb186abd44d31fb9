"""End a stalled job, for `triage run --kill`."""

from __future__ import annotations

import signal
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from triage.capture.system.processes import tree

GRACE_SECONDS = 10
POLL_SECONDS = 0.1
KILLS = 3  # a process can fork as it is killed


def end_job(roots: Callable[[], list[int]]) -> None:
    """SIGTERM, then SIGKILL. A process group would miss torchrun's ranks, which have their own."""
    doomed: set[psutil.Process] = set()
    for number, seconds in [(signal.SIGTERM, GRACE_SECONDS)] + [(signal.SIGKILL, 1)] * KILLS:
        for pid in tree(roots()):
            with suppress(psutil.Error):
                doomed.add(psutil.Process(pid))
        for process in doomed:
            with suppress(psutil.Error):  # psutil also refuses an id that has been reused
                process.send_signal(number)
                process.resume()
        deadline = time.monotonic() + seconds
        while any(map(_alive, doomed)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)
        if not roots():
            return


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
