"""Capture every node of a Slurm job, through `srun --overlap`."""

from __future__ import annotations

import os
import re
import shutil
import sys

from triage.capture.cluster import remote
from triage.capture.result import Capture, Plan
from triage.capture.system.logs import tail_of
from triage.capture.tools import Outcome, Tools
from triage.errors import InputError
from triage.read.bundle import LOGS

QUERY_SECONDS = 30
_NO_CONTACT = re.compile(r"(?i)communication|timed out|connection (?:refused|reset)|node fail")

Part = dict[str, str]  # the fields of a job, or of one part of a heterogeneous job


def capture_job(
    job: str,
    tools: Tools,
    plan: Plan,
    seconds: float = remote.NODE_SECONDS,
    step: str | None = None,
) -> Capture:
    """One bundle for all its nodes. Each has `seconds` to answer, beyond the intervals."""
    parts = _parts(job, tools)
    nodes = {
        node: part
        for part in reversed(parts)
        for node in _ask(tools, "scontrol", "show", "hostnames", part["NodeList"]).split()
    }

    def visit(node: str) -> Outcome:
        limit = seconds + plan.interval * (plan.rounds - 1)
        # Every task of a heterogeneous job carries its leader's id.
        leader = nodes[node].get("HetJobId", nodes[node]["JobId"])
        command = [sys.executable, "-m", "triage", *remote.request(plan, leader, step)]
        return _run_on(node, nodes[node], leader, command, tools, limit)

    names = sorted(nodes)
    outcomes = zip(names, tools.each(visit, names, remote.NODES_AT_ONCE), strict=True)
    taken = remote.merged(outcomes, seconds, f"Slurm job {job}", _no_contact)
    if not any(path.startswith(f"{LOGS}/") for path in taken.bundle.files):
        for path in sorted({parts[0].get("StdOut", ""), parts[0].get("StdErr", "")}):
            if log := tail_of(path, os.path.basename(path)):
                taken.bundle.add_log(log)
    return taken


def _parts(job: str, tools: Tools) -> list[Part]:
    if not re.fullmatch(r"[0-9]+(?:[_+][0-9]+)?", job):
        raise InputError(f"{job!r} is not a Slurm job id; `squeue --me` lists yours")
    if not (shutil.which("scontrol") and shutil.which("srun")):
        raise InputError("--slurm needs Slurm's scontrol and srun on PATH")
    records = _ask(tools, "scontrol", "show", "job", "--oneliner", job).strip().splitlines()
    parts = [dict(reversed(re.findall(r"(?:^| )(\w+)=(\S*)", record))) for record in records]
    if len(parts) != 1 and not (parts and all("HetJobId" in part for part in parts)):
        raise InputError(f"Slurm job {job} is an array; name one task, as in {job}_0")
    if not (running := [part for part in parts if part.get("JobState") == "RUNNING"]):
        state = parts[0].get("JobState", "unknown").lower()
        raise InputError(f"Slurm job {job} is {state}, not running; pass its log to triage")
    return running


def _ask(tools: Tools, *command: str) -> str:
    outcome = tools.run(command, QUERY_SECONDS)
    if outcome.code != 0:
        cause = (outcome.errors or outcome.output).strip() or "Slurm's controller did not answer"
        raise InputError(f"{' '.join(command)}: {cause}")
    return outcome.output


def _run_on(
    node: str, part: Part, leader: str, command: list[str], tools: Tools, seconds: float
) -> Outcome:
    # Inside an allocation, these variables would describe the step as well.
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SLURM_", "SRUN_")) or name.startswith("SLURM_CONF")
    }
    srun = ["srun", "--overlap", f"--jobid={leader}", "--nodes=1", "--ntasks=1"]
    srun += [f"--nodelist={node}", "--job-name=triage", "--mpi=none", "--export=ALL", "--chdir=/"]
    if "HetJobOffset" in part:
        srun.append(f"--het-group={part['HetJobOffset']}")
    outcome = tools.run([*srun, *command], seconds, env)
    # A step inherits the job's total of GPUs, which one node may not have. Asking for none can
    # hide them from nvidia-smi, so that comes second.
    if outcome.code and "(gres)" in outcome.errors:
        return tools.run([*srun, "--gres=none", *command], seconds, env)
    return outcome


def _no_contact(outcome: Outcome) -> str:
    return "srun could not reach it" if _NO_CONTACT.search(outcome.errors) else ""
