"""The doctor's course: meet the team, read the machine, run the test, and look for what ends it."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any

from triage.capture.system.machine import Machine, inspect
from triage.capture.tools import Tools
from triage.experiment import interfaces
from triage.experiment.conclusion import Conclusion
from triage.experiment.doctor import machine, network
from triage.experiment.doctor.collective import CollectiveRunner, Subject
from triage.experiment.doctor.findings import Findings
from triage.experiment.doctor.pairs import check_pairs
from triage.experiment.doctor.report import doctor_conclusion
from triage.experiment.doctor.team import Launch, PyTorch, Team
from triage.experiment.model import Stopped
from triage.experiment.search import Search
from triage.experiment.session import Session
from triage.knowledge.base import KnowledgeBase
from triage.knowledge.entries import Fix

LIMITS = {"nccl": 30.0, "gloo": 15.0}  # seconds; NCCL takes a while to connect eight GPUs
MOST_TRIALS = 12
JOIN_LIMITS = 2  # how many of those the other ranks have to arrive
FAREWELL_SECONDS = 5


def examine(
    python: str,
    limit: float | None,
    launch: Launch,
    session: Session,
    base: KnowledgeBase,
    render: Callable[[Conclusion], str],
) -> str:
    """The report's text, the same on every rank that reached the others. Raises Stopped."""
    with closing(Team(python, launch, session)) as team:
        session.say(f"Loading PyTorch in {python}")
        torch = team.pytorch()
        limit = limit or LIMITS[torch.backend]
        found = Findings()
        if launch.size > 1:
            found.host += f" (rank {launch.rank})"
        state = _check_machine(found, torch, launch)
        if torch.error:
            found.skipped.insert(0, f"the collective test: {python} has no PyTorch ({torch.error})")
        ranks = [] if torch.error else _meet(found, team, JOIN_LIMITS * limit)
        if not ranks:
            network.check_interfaces(found, "nccl" if state.gpus else "gloo", several_nodes=False)
            return render(doctor_conclusion(found, torch, None, base, {}))

        towards = _check_network(found, team, torch, ranks)
        for other in filter(None, team.exchange(found.records, JOIN_LIMITS * limit)):
            found.records += [record for record in other if record not in found.records]
        names = {name for rank in ranks for name in rank["variables"]}
        variables = {name: {rank["variables"].get(name, "") for rank in ranks} for name in names}
        placeholders = interfaces.placeholders(towards)
        subject = Subject(python, torch, limit, placeholders, variables, found, state)
        runner = CollectiveRunner(subject, team, session)
        if launch.rank:
            text = runner.follow() or render(doctor_conclusion(found, torch, None, base, {}))
        else:
            search = _search(runner, found, torch, launch, base)
            text = render(doctor_conclusion(found, torch, search, base, placeholders))
        with suppress(Stopped):
            if not launch.rank:
                team.exchange({"report": text}, FAREWELL_SECONDS)
            team.exchange(True, FAREWELL_SECONDS)  # rank 0 may hold the store
        return text


def _check_machine(found: Findings, torch: PyTorch, launch: Launch) -> Machine:
    with Tools() as tools:
        state = inspect(os.getpid(), time.time(), tools)
    found.records += [each for each in state.measurements if each["kind"] == "gpu-unresponsive"]
    machine.check_shared_memory(found)
    machine.check_limits(found)
    machine.check_cpus(found, torch.gpus if launch.size == 1 else min(torch.gpus, 1))
    machine.check_proxies(found, launch.master)
    machine.check_build_locks(found, torch)
    machine.check_driver(found, state.gpus, torch)
    machine.check_pcie(found)
    return Machine(state.kernel, state.gpus)


def _meet(found: Findings, team: Team, seconds: float) -> list[dict[str, Any]]:
    """What each rank says of itself; nothing unless all have come."""
    launch = team.launch
    own = {
        "node": f"{os.uname().nodename} {os.stat('/proc/self/ns/net').st_ino}",
        "route": launch.master and interfaces.address_towards(launch.master),
        "variables": {k: v for k, v in os.environ.items() if k.startswith(("NCCL_", "GLOO_"))},
    }
    ranks = team.exchange(own, seconds)
    if all(ranks):
        return ranks
    if launch.rank and (reason := network.why_unreachable(launch.master, launch.port)):
        found.add("master-unreachable", address=f"{launch.master}:{launch.port}", reason=reason)
    else:
        found.add("ranks-missing", count=ranks.count(None), ranks=launch.size)
    found.skipped.insert(0, "the collective test, since the ranks did not meet")
    return []


def _check_network(found: Findings, team: Team, torch: PyTorch, ranks: list[dict[str, Any]]) -> str:
    """Returns an address of another node, if there is one. Each node dials the next."""
    nodes = [rank["node"] for rank in ranks]
    leaders = [nodes.index(node) for node in dict.fromkeys(nodes)]
    chosen = network.check_interfaces(found, torch.backend, several_nodes=len(leaders) > 1)
    found.records.append({"kind": "node-count", "value": len(leaders)})
    if len(leaders) == 1:
        return "127.0.0.1"
    me, master = team.launch.rank, team.launch.master
    # The master may know its own name only as a loopback address.
    towards = ranks[leaders[1]]["route"] if nodes[me] == nodes[0] else master
    neighbour = leaders[(leaders.index(me) + 1) % len(leaders)] if me in leaders else None
    route = interfaces.address_towards(towards)
    network.check_links(found, team, torch.backend, chosen, route, neighbour)
    return str(towards)


def _search(
    runner: CollectiveRunner, found: Findings, torch: PyTorch, launch: Launch, base: KnowledgeBase
) -> Search:
    def is_transport(fix: Fix) -> bool:
        return fix.kind != "check" and any(torch.backend in each.needs for each in fix.trial)

    def works(gpus: Sequence[str]) -> bool:
        search.other_runs.append(runner.run(None, gpus))
        return search.other_runs[-1].worked

    search = Search(runner, base, MOST_TRIALS, is_transport)
    ending = search.run()
    if ending not in ("never-stalled", "unrepeatable") and launch.size == 1 and torch.gpus > 1:
        visible = os.environ.get("CUDA_VISIBLE_DEVICES", "").split(",")[: torch.gpus]
        gpus = visible if all(visible) else list(map(str, range(torch.gpus)))
        pairs = Findings()
        with suppress(Stopped):
            check_pairs(pairs, gpus, works)
        if search.evidence and pairs.records:
            search.evidence.add_measurement(pairs.host, pairs.records[0])
    return search
