"""Capture every node of a Slurm job, through `srun --overlap`."""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
from dataclasses import asdict
from functools import partial

from triage.capture.bundle import Bundle, Capture, host_name
from triage.capture.jobs import slurm_job
from triage.capture.logs import tail_of
from triage.capture.machine import Machine
from triage.capture.node import capture
from triage.capture.processes import describe, tree
from triage.capture.timeouts import Outcome, Tools
from triage.errors import InputError
from triage.read.bundle import LOGS
from triage.read.measurements import Record
from triage.safe_text import shareable

NODES_AT_ONCE = 64
NODE_SECONDS, QUERY_SECONDS = 60, 30
# A site's prolog may print too, so the answer is one marked line.
_ANSWER = "triage-answer: "
_NO_CONTACT = re.compile(r"(?i)communication|timed out|connection (?:refused|reset)|node fail")


def capture_job(
    job: str, tools: Tools, interval: float, rounds: int, seconds: float = NODE_SECONDS
) -> Capture:
    """One bundle for all its nodes. Each has `seconds` to answer, beyond the intervals."""
    fields = _job_fields(job, tools)
    nodes = _ask(tools, "scontrol", "show", "hostnames", fields["NodeList"]).split()
    options = ["--slurm-node", fields["JobId"], f"--interval={interval:f}", f"--rounds={rounds}"]
    visit = partial(_visit, fields["JobId"], options, tools, seconds + interval * (rounds - 1))
    bundle, answers, failures = Bundle(), [], []
    for node, outcome in zip(nodes, tools.each(visit, nodes, NODES_AT_ONCE), strict=True):
        errors = shareable(" ".join(outcome.errors.strip().splitlines()[-2:]))[:300]
        if answer := _answer(outcome):
            bundle.merge(answer.bundle)
            answers.append(answer)
        elif outcome.code is None:
            bundle.unreachable.append({"host": node, "reason": f"no reply in {seconds:g} s"})
        elif _NO_CONTACT.search(outcome.errors):
            bundle.unreachable.append({"host": node, "reason": "srun could not reach it"})
        else:  # our own failure is no evidence about the job
            failures.append(f"the capture failed on {node}: {errors or 'it printed nothing'}")
    if failures and not answers:
        raise InputError(failures[0])
    bundle.notes += failures
    doubts = [answer.sign_of_life for answer in answers] + failures
    if not answers:
        nothing: Record = {"kind": "no-stacks", "value": "no-node", "job": f"Slurm job {job}"}
        doubts.append(f"no node of Slurm job {job} was captured")
        bundle.add_node(host_name(), [], Machine(), [nothing])
    if not any(path.startswith(f"{LOGS}/") for path in bundle.files):
        for path in sorted({fields.get("StdOut", ""), fields.get("StdErr", "")}):
            if log := tail_of(path, os.path.basename(path)):
                bundle.add_log(log)
    advice = next((answer.advice for answer in answers if answer.advice), [])
    prints = any(answer.main_thread_prints for answer in answers)
    return Capture(bundle, next(filter(None, doubts), ""), advice, prints)


def answer_for_this_node(job: str, tools: Tools, interval: float, rounds: int) -> str:
    """What `capture_job` runs on each node."""
    host = host_name()
    if members := slurm_job(job, host):
        taken = capture([member.pid for member in members], tools, interval, rounds, alone=False)
    else:
        taken = Capture(Bundle(notes=[f"no process of the job runs on {host}"]), "", [])
        taken.bundle.add_node(host, [], Machine(), [{"kind": "process-count", "value": 0}])
    return f"\n{_ANSWER}{json.dumps([asdict(taken.bundle), *taken[1:]])}"


def job_behind(root: int) -> str | None:
    """The Slurm job to capture instead, where `root` starts its ranks through srun."""
    members = filter(None, map(describe, tree([root])))
    through_srun = any(member.program == "srun" for member in members)
    return os.environ.get("SLURM_JOB_ID") if through_srun else None


def _job_fields(job: str, tools: Tools) -> dict[str, str]:
    if not re.fullmatch(r"[0-9]+(?:[_+][0-9]+)?", job):
        raise InputError(f"{job!r} is not a Slurm job id; `squeue --me` lists yours")
    if not (shutil.which("scontrol") and shutil.which("srun")):
        raise InputError("--slurm needs Slurm's scontrol and srun on PATH")
    records = _ask(tools, "scontrol", "show", "job", "--oneliner", job).strip().splitlines()
    if len(records) != 1:
        raise InputError(f"Slurm job {job} has several parts; name one, as in {job}_0 or {job}+0")
    fields = dict(reversed(re.findall(r"(?:^| )(\w+)=(\S*)", records[0])))
    if (state := fields.get("JobState", "unknown")) != "RUNNING":
        raise InputError(f"Slurm job {job} is {state.lower()}, not running; pass its log to triage")
    return fields


def _ask(tools: Tools, *command: str) -> str:
    outcome = tools.run(command, QUERY_SECONDS)
    if outcome.code != 0:
        cause = (outcome.errors or outcome.output).strip() or "Slurm's controller did not answer"
        raise InputError(f"{' '.join(command)}: {cause}")
    return outcome.output


def _visit(job: str, options: list[str], tools: Tools, seconds: float, node: str) -> Outcome:
    # Inside an allocation, these variables would describe the step as well.
    env = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("SLURM_", "SRUN_")) or name.startswith("SLURM_CONF")
    }
    step = ["srun", "--overlap", f"--jobid={job}", "--nodes=1", "--ntasks=1", f"--nodelist={node}"]
    step += ["--job-name=triage", "--mpi=none", "--export=ALL", "--chdir=/"]
    return tools.run([*step, sys.executable, "-m", "triage", "capture", *options], seconds, env)


def _answer(outcome: Outcome) -> Capture | None:
    try:
        fields, *rest = json.loads(outcome.output.partition(_ANSWER)[2].partition("\n")[0])
        return Capture(Bundle(**fields), *rest)
    except (ValueError, TypeError):
        return None
