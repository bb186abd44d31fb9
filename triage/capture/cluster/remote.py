"""How one `triage` asks another, on a node, for a capture, and merges the answers."""

from __future__ import annotations

import base64
import json
import zlib
from collections.abc import Callable, Iterable
from dataclasses import asdict

from triage.capture.bundle import Bundle, host_name
from triage.capture.node import capture
from triage.capture.result import Capture, Plan
from triage.capture.system import jobs
from triage.capture.system.machine import Machine
from triage.capture.tools import Outcome, Tools
from triage.errors import InputError
from triage.read.measurements import Record
from triage.safe_text import shareable

NODES_AT_ONCE = 64
NODE_SECONDS = 60
# A site's prolog or a login script may print too, so the answer is one marked line.
_MARK = "triage-answer: "


def request(plan: Plan, slurm_job: str | None = None, slurm_step: str | None = None) -> list[str]:
    """Arguments for the node's `triage`. None needs quoting, since ssh gives them to a shell."""
    fields = {"plan": plan, "job": slurm_job, "step": slurm_step}
    return ["capture", "--node", json.dumps(fields).encode().hex()]


def answer(encoded_request: str, tools: Tools) -> str:
    """What the node prints."""
    asked, host = json.loads(bytes.fromhex(encoded_request)), host_name()
    try:
        job = (
            jobs.slurm_job(asked["job"], host, asked["step"])
            if asked["job"]
            else jobs.the_only_job()
        )
    except jobs.NoJob:
        job = []
    if job:
        taken = capture([member.pid for member in job], tools, Plan(*asked["plan"]), alone=False)
    else:
        taken = Capture(Bundle(notes=[f"no process of the job runs on {host}"]))
        taken.bundle.add_node(host, [], Machine(), [{"kind": "process-count", "value": 0}])
    text = json.dumps(
        asdict(taken), default=lambda data: base64.b64encode(zlib.compress(data)).decode()
    )
    return f"\n{_MARK}{text}"


def answer_in(outcome: Outcome) -> Capture | None:
    try:
        fields = json.loads(outcome.output.partition(_MARK)[2].partition("\n")[0])
        files = fields["bundle"].pop("files")
        files = {path: zlib.decompress(base64.b64decode(text)) for path, text in files.items()}
        return Capture(**fields | {"bundle": Bundle(**fields["bundle"], files=files)})
    except (ValueError, TypeError, KeyError, zlib.error):
        return None


def merged(
    outcomes: Iterable[tuple[str, Outcome]],
    seconds: float,
    job_name: str,
    no_contact: Callable[[Outcome], str],
) -> Capture:
    """One capture from each host's outcome. `no_contact` says why a host was not reached, if so."""
    whole, failures = Capture(), []
    for host, outcome in outcomes:
        if part := answer_in(outcome):
            for node in part.bundle.nodes:
                node["host"] = host  # as the user knows it; two pods can share a host's name
            whole.merge(part)
        elif reason := no_contact(outcome) if outcome.code else "":
            whole.bundle.unreachable.append({"host": host, "reason": reason})
        elif outcome.code is None:
            whole.bundle.unreachable.append({"host": host, "reason": f"no reply in {seconds:g} s"})
        else:  # our own failure is no evidence about the job
            failures.append(f"the capture failed on {host}: {last_words(outcome)}")
    if failures and not whole.bundle.nodes:
        raise InputError(failures[0])
    whole.bundle.notes += failures
    doubts = [whole.sign_of_life, *failures]
    if not whole.bundle.nodes:
        nothing: Record = {"kind": "no-stacks", "value": "no-node", "job": job_name}
        doubts.append(f"no node of {job_name} was captured")
        whole.bundle.add_node(host_name(), [], Machine(), [nothing])
    whole.sign_of_life = next(filter(None, doubts), "")
    return whole


def last_words(outcome: Outcome) -> str:
    errors = shareable(" ".join(outcome.errors.strip().splitlines()[-2:]))
    return errors[:300] or "it printed nothing"
