"""What frames, lines and phrases mean. `job/` states its facts in these terms."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from triage.knowledge.conditions import FrameTest, frame_test
from triage.knowledge.patterns import Pattern, PatternMaker

# Facts that job/ works out itself. The vocabulary's `means` add the rest.
DERIVED_FACTS = frozenset(
    """
    dumped silent-before-end only-rank-zero-timed-out stopped-mid-epoch
    suspect-ended-by-launcher suspect-reports-progress timeouts-differ-in-sequence
    distributed world-size phase stepped finished ranks-silent timed-out
    timeout-in-first-collectives timeout-after-many-collectives timeout-in-barrier
    timeout-in-send-recv all-ranks-same-collective ranks-in-different-collectives
    ranks-differ-in-size ranks-differ-in-shape ranks-split-inside-step odd-rank-left-step
    odd-rank-still-in-step odd-rank-is-zero odd-rank-not-zero rank-behind
    ranks-missing-at-rendezvous ranks-wait-in-different-groups rank-completed-less
    ranks-wait-for-absent-rank suspect-busy suspect-outside-collectives suspect-moving rank-raised
    all-ranks-raised rank-killed-by-signal rank-exited ranks-differ-in-steps
    ranks-differ-in-totals progress-lasts-as-long-as-timeout stacks-still stacks-moving
    process-blocked process-state host-unreachable workers-all-idle workers-all-stuck
    ranks-part-within-one-call
    one-worker-stuck pool-workers-all-idle threads-wait-for-locks forked-child-waits-alone
    """.split()  # noqa: SIM905
)
OPERATION_KINDS = ("barrier", "reduction", "pairwise", "batched", "uneven")
# These are asked of a few lines or names, so they are not searched for everywhere.
ASKED_NOT_SEARCHED = (
    "noise",
    "closing-word",
    "consequence",
    "interrupt",
    "normal-exit",
    "clock",
    "tests-for-text",
    "rank-variable",
    "unfinished",
    "boilerplate",
    # watching.yaml
    "incidental",
    "tells-of-wait",
    "tells-of-failure",
    "counting-bar",
    "remote-client",
    "shell",
    "waits-for-threads",
    *(f"{kind}-operation" for kind in OPERATION_KINDS),
)


class Activity(NamedTuple):
    """Something a thread can be doing."""

    name: str
    says: str
    generic: bool  # a low-level wait, which any more specific caller explains better
    needs_peers: bool  # it ends only when other ranks arrive
    at_rest: bool  # a healthy training step does not pass through it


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
        return {*DERIVED_FACTS, *self.lines, *self.phrases, *(rule.means for rule in self.frames)}


def vocabulary(files: Iterable[tuple[dict[str, Any], PatternMaker]]) -> Vocabulary:
    activities: dict[str, Activity] = {}
    frames: list[FrameRule] = []
    texts: dict[str, dict[str, list[TextRule]]] = {
        section: defaultdict(list) for section in ("lines", "phrases")
    }
    for raw, make in files:
        for name, row in raw.get("activities", {}).items():
            flags = (row.get(key, False) for key in ("generic", "needs_peers", "at_rest"))
            activities[name] = Activity(name, row["says"], *flags)
        frames += [FrameRule(row["means"], frame_test(row, make)) for row in raw.get("frames", ())]
        for section, rules in texts.items():
            for row in raw.get(section, ()):
                rules[row["means"]].append(text_rule(row, make, section == "phrases"))
    return Vocabulary(activities, frames, dict(texts["lines"]), dict(texts["phrases"]))


def text_rule(row: dict[str, Any], make: PatternMaker, ignore_case: bool) -> TextRule:
    unless = make(row["unless"], ignore_case) if "unless" in row else None
    pattern = make(row["pattern"], ignore_case)
    return TextRule(row["means"], pattern, unless, row.get("frequent", False))
