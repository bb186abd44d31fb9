"""Which rank each process is, or works for.

/proc shows the environment that a process started with. So a variable may be a launcher's,
merely inherited, and a rank that set its own variables shows none.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from triage.capture.model import Member
from triage.capture.system.environment import number

Claim = tuple[int | None, int | None]  # global and local rank

_NONE: Claim = (None, None)
_MPI_RANKS = ("OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK")
_SIZES = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")


def claims_a_rank(member: Member) -> bool:
    return _claim(member.environment, 1) != _NONE


def assign_ranks(members: list[Member], launchers: Collection[Member]) -> None:
    """`launchers` are those whose stacks show them to be."""
    per_node = 1 + max((number(m.environment, "LOCAL_RANK") or 0 for m in members), default=0)
    claims = {member: _claim(member.environment, per_node) for member in members}
    orders = (answer["spawned"] for member in members for answer in member.answers)
    indexes = {pid: index for order in orders for index, pid in enumerate(order)}
    pids = {member.pid for member in members}
    children = defaultdict(list)
    for member in members:
        children[member.parent].append(member)

    # With each process: the claim that it would inherit, and what that has come to mean.
    pending = [(member, _NONE, _NONE) for member in members if member.parent not in pids]
    while pending:
        member, inherited, meaning = pending.pop()
        claim = claims[member]
        started = [child for child in children[member.pid] if claims[child] not in (claim, _NONE)]
        if member in launchers:
            meaning = _NONE
        elif started:
            meaning = _first_among(member, started, claims)
        elif (
            spawned := indexes.get(member.pid, _spawn_index(member))
        ) is not None and meaning == _NONE:
            meaning = (None, spawned)
        elif claim not in (inherited, _NONE):
            meaning = claim
        member.rank, member.local_rank = meaning
        pending += [(child, claim, meaning) for child in children[member.pid]]


def world_size(members: list[Member]) -> int | None:
    sizes = (number(m.environment, *_SIZES) for m in members if m.rank is not None)
    return max(filter(None, sizes), default=None)


def has_other_nodes(member: Member) -> bool:
    environment = member.environment
    here = number(environment, "LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE")
    if here is None:
        return (number(environment, "SLURM_NNODES") or 0) > 1
    return here < (number(environment, *_SIZES) or 0)


def _claim(environment: Mapping[str, str], per_node: int) -> Claim:
    local = number(environment, "LOCAL_RANK")
    node = number(environment, "NODE_RANK", "GROUP_RANK")
    if (rank := number(environment, "RANK")) is not None:
        return rank, local
    if local is not None and node is not None:
        return node * (number(environment, "LOCAL_WORLD_SIZE") or per_node) + local, local
    if (rank := number(environment, *_MPI_RANKS)) is not None:
        return rank, local
    # A batch script has SLURM_PROCID=0 too, and so has a lone task.
    if (number(environment, "SLURM_STEP_NUM_TASKS") or 0) > 1:
        return number(environment, "SLURM_PROCID"), local
    return None, local


def _first_among(member: Member, started: list[Member], claims: dict[Member, Claim]) -> Claim:
    """Lightning's first rank on a node starts the others, and gives them LOCAL_RANK alone."""
    if not member.python or any("RANK" in child.environment for child in started):
        return _NONE
    for child in started:
        rank, local = claims[child]
        if local:
            return None if rank is None else rank - local, 0
    return _NONE


def _spawn_index(member: Member) -> int | None:
    """The number that `torch.multiprocessing.spawn` gave it."""
    for thread in member.main_threads:
        for frame in thread.frames:
            if frame.function == "_wrap" and frame.file.endswith("multiprocessing/spawn.py"):
                return number(dict(frame.locals), "i")
    return None
