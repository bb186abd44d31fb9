"""Find the training jobs on this machine."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator

import psutil

from triage.capture.model import Member
from triage.capture.system.processes import describe, is_triage, mapped, parents, tree
from triage.capture.system.ranks import claims_a_rank
from triage.capture.tools import within
from triage.errors import InputError
from triage.safe_text import shareable

_FRAMEWORKS = re.compile(r"libtorch|jaxlib|tensorflow|libmxnet|libpaddle|libcuda\.so|libnccl")
_LONGEST_COMMAND = 100

Roots = list[Member]  # the topmost processes of one job


class NoJob(InputError):
    pass


class SeveralJobs(InputError):
    def __init__(self, jobs: list[Roots]) -> None:
        super().__init__("several jobs are running; name one with `triage capture PID`")
        self.candidates = [f"{job[0].pid:>8}  {command_line(job[0])}" for job in jobs]


def command_line(member: Member) -> str:
    """Its end is kept too, since the script and its options tell one job from another."""
    half = _LONGEST_COMMAND // 2
    line = shareable(" ".join([member.program, *member.command[1:]]))
    return line if len(line) <= _LONGEST_COMMAND else f"{line[:half]}...{line[-half:]}"


def the_only_job() -> Roots:
    """This user's job, or for root anyone's. Failing a training job, any Python program."""
    pythons = {member.pid: member for member in _visible() if member.python}
    training = {pid: member for pid, member in pythons.items() if _trains(member)}
    jobs = _jobs(training or pythons)
    if not jobs:
        raise NoJob(
            "no Python job of yours is running on this machine; "
            "for another user's use sudo, and on a cluster `--slurm JOBID`"
        )
    if len(jobs) > 1:
        raise SeveralJobs(jobs)
    return jobs[0]


def job_of(pid: int) -> Roots:
    """The process itself, or if it is one rank, the whole of its job."""
    if not 0 < pid < 2**31 or (member := describe(pid)) is None:
        raise InputError(f"no process has the id {pid}")
    if not claims_a_rank(member):
        return [member]
    training = {each.pid: each for each in _visible() if each.python and _trains(each)}
    holding = (job for job in _jobs(training) if pid in tree(root.pid for root in job))
    return next(holding, [member])


def slurm_job(job_id: str, node: str, step: str | None) -> Roots:
    """One machine can run several Slurm nodes, so the node's name must match too."""
    wanted = {"SLURM_JOB_ID": job_id, "SLURMD_NODENAME": node}
    wanted |= {"SLURM_STEP_ID": step} if step else {}
    return [
        member
        for member in _visible()
        if wanted.items() <= member.environment.items()
        and member.environment.get("SLURM_STEP_ID") != os.environ.get("SLURM_STEP_ID")
    ]


def _visible() -> Iterator[Member]:
    ours = {os.getpid(), *(parent.pid for parent in psutil.Process().parents())}
    for process in psutil.process_iter(["uids"]):
        owner = process.info["uids"]
        if process.pid not in ours and owner and os.geteuid() in (0, owner.real):
            member = describe(process.pid)
            if member and not is_triage(member.command):
                yield member


def _trains(member: Member) -> bool:
    return claims_a_rank(member) or bool(_FRAMEWORKS.search(within(lambda: mapped(member.pid), "")))


def _jobs(members: dict[int, Member]) -> list[Roots]:
    """Ranks that a shell, mpirun or srun started have no Python process above them."""
    table = parents()
    jobs: dict[object, Roots] = defaultdict(list)
    for member in members.values():
        if members.keys().isdisjoint(_ancestors(member.pid, table)):
            jobs[_job_key(member)].append(member)
    return list(jobs.values())


def _job_key(member: Member) -> object:
    if not claims_a_rank(member):
        return member.pid
    names = ("SLURM_JOB_ID", "SLURM_STEP_ID", "MASTER_ADDR", "MASTER_PORT")
    shared = tuple(map(member.environment.get, names))
    return shared if any(shared) else ("children of", member.parent)


def _ancestors(pid: int, table: dict[int, int]) -> Iterator[int]:
    for _ in table:
        if not (pid := table.get(pid, 0)):
            return
        yield pid
