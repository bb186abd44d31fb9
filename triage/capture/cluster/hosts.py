"""Capture named hosts, through a command such as ssh or `kubectl exec`."""

from __future__ import annotations

import re
import shlex
import shutil
import sys

from triage.capture.cluster import remote
from triage.capture.result import Capture, Plan
from triage.capture.tools import Outcome, Tools
from triage.errors import InputError

PLACE = "{host}"
# The host was reached, or may be: the fault is in how we asked.
_OUR_FAULT = re.compile(
    r"(?im)^triage: |^usage: |Traceback \(most|permission denied|host key|forbidden|unauthorized"
    r"|must be logged in|bad configuration|invalid characters"
)
_NOT_INSTALLED = re.compile(r"(?i)no such file|No module named triage|executable file not found")


def capture_hosts(hosts: list[str], via: str, tools: Tools, plan: Plan, seconds: float) -> Capture:
    """One bundle for them all. Each has `seconds` to answer, beyond the intervals."""
    words = _words(via)
    hosts = list(dict.fromkeys(filter(None, map(str.strip, hosts))))
    if not hosts:
        raise InputError("--hosts names no host")
    for host in hosts:
        if host.startswith("-"):  # it would be taken for an option
            raise InputError(f"{host!r} is not a host's name")

    def visit(host: str) -> Outcome:
        """The host may have this very installation, off its PATH, or else one of its own."""
        reach = [word.replace(PLACE, host) for word in words]
        limit = seconds + plan.interval * (plan.rounds - 1)
        outcome = tools.run([*reach, sys.executable, "-m", "triage", *remote.request(plan)], limit)
        if _not_installed(outcome):
            return tools.run([*reach, "triage", *remote.request(plan)], limit)
        return outcome

    outcomes = zip(hosts, tools.each(visit, hosts, remote.NODES_AT_ONCE), strict=True)
    return remote.merged(outcomes, seconds, "the job", _no_contact)


def _words(via: str) -> list[str]:
    try:
        words = shlex.split(via)
    except ValueError as error:
        raise InputError(f"--via {via!r}: {str(error).lower()}") from error
    if not any(PLACE in word for word in words):
        raise InputError(f"--via must say where the host's name goes, as in 'ssh {PLACE}'")
    if PLACE not in words[0] and not shutil.which(words[0]):
        raise InputError(f"--via: {words[0]} is not on PATH")
    return words


def _not_installed(outcome: Outcome) -> bool:
    return outcome.code in (126, 127) or bool(
        outcome.code and _NOT_INSTALLED.search(outcome.errors)
    )


def _no_contact(outcome: Outcome) -> str:
    ours = _not_installed(outcome) or _OUR_FAULT.search(outcome.errors)
    return "" if ours else remote.last_words(outcome).rstrip(".")
