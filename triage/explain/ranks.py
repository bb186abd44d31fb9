"""Name ranks and processes, and say what they are doing."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from triage.explain.quote import tidy
from triage.job.frames import StackTrace, bare_name, file_name
from triage.job.observe.state import RankState, Wait
from triage.job.processes import Process
from triage.read.model import Frame

MOST_RANGES = 8


def rank_list(ranks: Iterable[int]) -> str:
    """`rank 2`, `ranks 0, 4 and 6` or `ranks 0-1 and 3-7`, shortened to fit a line."""
    ordered = sorted(set(ranks))
    runs: list[list[int]] = []
    for rank in ordered:
        if runs and runs[-1][1] == rank - 1:
            runs[-1][1] = rank
        else:
            runs.append([rank, rank])
    parts = [str(low) if low == high else f"{low}-{high}" for low, high in runs[:MOST_RANGES]]
    if hidden := sum(high - low + 1 for low, high in runs[MOST_RANGES:]):
        parts.append(f"{hidden:,} more")
    listed = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
    return f"rank {listed}" if len(ordered) == 1 else f"ranks {listed}"


def sentence(ranks: Collection[int], singular: str, plural: str = "") -> str:
    """`Rank 2 is ...` or `Ranks 0-1 are ...`."""
    subject = rank_list(ranks)
    return f"R{subject[1:]} {plural if plural and len(set(ranks)) > 1 else singular}."


def about(states: Sequence[RankState], singular: str, plural: str = "") -> str:
    """The same, for records whose ranks may not be known."""
    if all(state.rank >= 0 for state in states):
        return sentence([state.rank for state in states], singular, plural)
    if len(states) > 1:
        return f"{len(states)} ranks {plural or singular}."
    return f"Process {states[0].pid} {singular}." if states[0].pid else f"One rank {singular}."


def doing(process: Process) -> str:
    """Completes "Rank 2 is ..."."""
    if process.raised:
        return "ended by an exception"
    if process.idle:
        return "idle, waiting for work"
    if process.stopped:
        return "stopped by a signal"
    main = process.main
    if main.activity.generic and main.has("in-dataset"):
        return activity_words(main).removesuffix(" in its own code") + " in the dataset"
    return activity_words(main)


def activity_words(stack: StackTrace) -> str:
    # The call that the user's own line made.
    called = stack.frames[: stack.frames.index(stack.own[0])] if stack.own else stack.frames
    call = next((bare_name(f) for f in reversed(called) if not f.native), "native code")
    says = stack.activity.says.replace("{operation}", stack.operation.strip("_"))
    return tidy(says.replace("{call}", call))


def operation_words(wait: Wait) -> str:
    if wait.barrier:
        return f"a one-element {wait.name} (a barrier)" if wait.size == 1 else "a barrier"
    if wait.peer is not None:
        return f"a {wait.name} with rank {wait.peer}"
    elements = " ".join(filter(None, (f"{wait.size or 0:,}", wait.dtype, "elements")))
    return f"{wait.name} of {elements}" if (wait.size or 0) > 1 else wait.name or "a collective"


def file_and_line(frame: Frame, line: int | None = None) -> str:
    number = line or frame.line
    return tidy(file_name(frame) + (f":{number}" if number else ""))


def location(frame: Frame) -> str:
    return f"{tidy(bare_name(frame))} ({file_and_line(frame)})"
