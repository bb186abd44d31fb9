"""What frames, lines and phrases mean. `job/` states its facts in these terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args

from triage.knowledge.conditions import FrameTest, frame_test
from triage.knowledge.facts import Fact
from triage.knowledge.patterns import Pattern, PatternMaker

# The names that the analysis asks for. A test checks that the vocabulary defines each of them.
Trait = Literal[
    "step-work",
    "waits-for-loader",
    "waits-for-pool",
    "waits-for-child",
    "lock",
    "blocked",
    "inherited-hang",
    "polls",
    "sleeps",
    "idles",
    "traces-steps",
    "pairwise",
    "joins",
    "exits",
    "on-device",
    "guessed",
]
FrameTag = Literal[
    "launcher",
    "rank-entry",
    "helper",
    "worker-loop",
    "program-entry",
    "process-entry",
    "thread-entry",
    "forked",
    "in-step",
    "in-loop",
    "may-hold-loop",
    "in-dataset",
    "in-evaluation",
    "in-inference",
    "in-saving",
    "in-metrics",
    "gathering-state",
    "under-rank-test",
]
OperationKind = Literal[
    "barrier-operation",
    "reduction-operation",
    "pairwise-operation",
    "batched-operation",
    "uneven-operation",
]
# These are asked of a few lines or names, so they are not searched for everywhere.
ASKED_NOT_SEARCHED = (
    "noise",
    "closing-word",
    "consequence",
    "interrupt",
    "normal-exit",
    "clock",
    "tests-for-text",
    "logged",
    "names-an-error",
    "expired",
    "ctrl-c",
    "rank-variable",
    "unfinished",
    "boilerplate",
    "aborted",
    # watching.yaml
    "incidental",
    "tells-of-wait",
    "tells-of-failure",
    "counting-bar",
    "skips-work",
    "remote-client",
    "shell",
    "waits-for-threads",
    "waits-for-children",
    "takes-in-data",
    "joins-threads",
    "monitor",
    "routine-file",
    "rank-test",
    "counts-work",
    "counts-waiting",
    "pauses",
    "reads-clock",
    *get_args(OperationKind),
)


class Activity(NamedTuple):
    """Something a thread can be doing."""

    name: str
    says: str
    generic: bool  # a low-level wait, which any more specific caller explains better
    needs_peers: bool  # it ends only when other ranks arrive
    at_rest: bool  # a healthy training step does not pass through it
    traits: frozenset[Trait]
    kernel_waits: tuple[str, ...]  # the waits in /proc that show it

    def has(self, *traits: Trait) -> bool:
        """Whether it has any of these traits."""
        return not self.traits.isdisjoint(traits)


class FrameRule(NamedTuple):
    means: str
    test: FrameTest


class TextRule(NamedTuple):
    means: str
    pattern: Pattern
    unless: Pattern | None
    frequent: bool  # too common to collect from the middle of a huge log


class Vocabulary(NamedTuple):
    activities: dict[str, Activity]
    frames: list[FrameRule]
    lines: dict[str, list[TextRule]]  # by meaning
    phrases: dict[str, list[TextRule]]

    def fact_names(self) -> set[str]:
        return {*Fact, *self.lines, *self.phrases, *(rule.means for rule in self.frames)}


def vocabulary(files: Iterable[tuple[dict[str, Any], PatternMaker]]) -> Vocabulary:
    activities: dict[str, Activity] = {}
    frames: list[FrameRule] = []
    texts: dict[str, dict[str, list[TextRule]]] = {
        section: defaultdict(list) for section in ("lines", "phrases")
    }
    for raw, make in files:
        for name, row in raw.get("activities", {}).items():
            generic, needs_peers, at_rest = (
                row.get(key, False) for key in ("generic", "needs_peers", "at_rest")
            )
            activities[name] = Activity(
                name,
                row["says"],
                generic,
                needs_peers,
                at_rest,
                frozenset(row.get("traits", ())),
                tuple(row.get("kernel_waits", ())),
            )
        frames += [FrameRule(row["means"], frame_test(row, make)) for row in raw.get("frames", ())]
        for section, rules in texts.items():
            for row in raw.get(section, ()):
                rules[row["means"]].append(text_rule(row, make, section == "phrases"))
    return Vocabulary(activities, frames, dict(texts["lines"]), dict(texts["phrases"]))


def text_rule(row: dict[str, Any], make: PatternMaker, ignore_case: bool) -> TextRule:
    unless = make(row["unless"], ignore_case) if "unless" in row else None
    pattern = make(row["pattern"], ignore_case)
    return TextRule(row["means"], pattern, unless, row.get("frequent", False))
