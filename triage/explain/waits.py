"""Put the wait-for graph's answer into a sentence or two."""

from __future__ import annotations

from collections.abc import Sequence

from triage.explain.ranks import about, doing, file_and_line, operation_words, sentence
from triage.job.grouping import grouped
from triage.job.model import Job
from triage.job.observe.state import Failure, RankState

ODD = {
    "gone": ("has ended or does not answer", "have ended or do not answer"),
    "behind": ("never entered the collective", ""),
    "stalled": ("stopped completing collectives", ""),
    "ahead": ("entered a collective that no other rank has entered", ""),
}


def who_waits(job: Job) -> str:
    """Empty where the graph names nobody."""
    waits = job.waits
    odd, rest = waits.odd, waits.rest
    if waits.outcome == "absent":
        timed_out = job.timeouts or job.ending.kind == "timed-out"
        did = "timed out" if timed_out else "lost a peer" if job.failures.complaints else "waited"
        before = "".join(f" Before that, a process {_failed(f)}." for f in job.failures.own[:1])
        return f"{sentence(waits.absent, 'never arrived')} {about(_numbered(rest), did)}{before}"
    if not odd:
        return ""
    if failure := odd[0].failure:
        what = _failed(failure)
        others = about(_numbered(rest), "was left waiting", "were left waiting") if rest else ""
        return f"{about(odd, what, what.replace('was ', 'were '))} {others}".strip()
    if waits.outcome == "ahead":
        return about(odd, *ODD["ahead"])
    if all(state.process for state in odd) and not (waits.source and _same_place(odd, rest)):
        return f"{positions(odd)} {_waiting_for(odd, rest)}".strip()
    if waits.outcome == "cycle":
        if odd[0].waits[0].group != rest[0].waits[0].group:
            return f"{about(odd, 'went to another process group first')} {_waiting_for(odd, rest)}"
        return " ".join(about(s, f"entered {operation_words(s[0].waits[0])}") for s in (odd, rest))
    return f"{about(odd, *ODD[waits.outcome])} {_waiting_for(odd, rest)}".strip()


def positions(states: Sequence[RankState]) -> str:
    """What the three largest groups among these ranks are doing, by their stacks."""
    groups = grouped(states, lambda state: doing(state.process) if state.process else "")
    largest = sorted((item for item in groups.items() if item[0]), key=lambda item: -len(item[1]))
    return " ".join(about(group, f"is {what}", f"are {what}") for what, group in largest[:3])


def _waiting_for(odd: Sequence[RankState], rest: Sequence[RankState]) -> str:
    """Where most of the other ranks wait."""
    if not rest:
        return ""
    where, crowd = max(grouped(_numbered(rest), _where).items(), key=lambda item: len(item[1]))
    target = f"for {'it' if len(odd) == 1 else 'them'}{where}"
    return about(crowd, f"waits {target}", f"wait {target}")


def _where(state: RankState) -> str:
    if state.process is None or state.place is None:
        named = [wait for wait in state.waits if wait.name and wait.peer is None]
        return f" in {operation_words(named[0])}" if named else ""
    main, what = state.process.main, doing(state.process)
    if main.activity.has("on-device"):
        line = next((frame for frame in main.frames if not frame.native), main.frames[0])
        needs = "needs" if main.activity_frame else "seems to need"  # no frame shows it
        return f" at {file_and_line(line)}, a line that {needs} the GPU"
    if not state.process.waits_for_peers and main.shown:
        return f" at {file_and_line(main.shown)}"
    return f" {what}" if what.startswith("in ") else f", {what}"


def _numbered(states: Sequence[RankState]) -> Sequence[RankState]:
    """Stacks of unknown rank are most likely the numbered ranks of another source."""
    return [state for state in states if state.rank >= 0] or states


def _same_place(odd: Sequence[RankState], rest: Sequence[RankState]) -> bool:
    return odd[0].place == rest[0].place


def _failed(failure: Failure) -> str:
    words = {"exception": "raised {}", "signal": "was killed by {}", "error": "failed"}
    return words[failure.kind].format(failure.name)
