"""What a thread is doing, read from its frames."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from triage.knowledge.conditions import FrameTest
from triage.knowledge.vocabulary import Activity, Vocabulary
from triage.read.model import Frame, Thread

_QUALIFIER = re.compile(r".*(?:\.|::)(?=[\w<~])")


class StackTrace(NamedTuple):
    """Where one thread stands."""

    thread: Thread
    frames: list[Frame]  # innermost first, without those inherited through fork
    own: list[Frame]  # those in the user's code
    activity: Activity
    activity_frame: Frame | None
    tags: dict[str, Frame]
    only_plumbing: bool  # nothing but queues and locks inside its worker loop

    @property
    def place(self) -> tuple[object, ...]:
        """Equal for threads that stand at the same point of the program."""
        if self.activity.name == "rendezvous":
            return (
                self.activity.name,
            )  # the host of the store waits on another line than its clients
        frames = self.own or [frame for frame in self.frames if not frame.native][:3]
        lines = ((bare_name(frame), file_name(frame), frame.line) for frame in frames)
        return self.activity.name, self.operation, *lines

    @property
    def on_loop_line(self) -> bool:
        return self.activity.name == "computing" and "in-loop" in self.tags

    @property
    def in_step(self) -> bool:
        """Whether it is inside a training step: forward, backward or the optimizer."""
        return ("in-step" in self.tags or self.on_loop_line) and "in-evaluation" not in self.tags

    @property
    def operation(self) -> str:
        return (
            bare_name(self.activity_frame)
            if self.activity_frame and self.activity.needs_peers
            else ""
        )

    @property
    def shown(self) -> Frame | None:
        """The innermost line of the user's own code, or failing that the most telling one."""
        return self.own[0] if self.own else self.activity_frame or next(iter(self.frames), None)


def bare_name(frame: Frame) -> str:
    return _QUALIFIER.sub("", frame.function.partition("(")[0] or frame.function).strip()


def file_name(frame: Frame) -> str:
    return frame.file.replace("\\", "/").rpartition("/")[2]


def fits(test: FrameTest, frames: Sequence[Frame], depth: int) -> bool:
    """Whether `frames[depth]` has the test's function, file, source and caller."""
    frame = frames[depth]
    if test.innermost and not all(inner.native and not frame.native for inner in frames[:depth]):
        return False
    if test.file and not test.file.search(frame.file.replace("\\", "/")):
        return False
    if test.source and not test.source.search(frame.source):
        return False
    if test.function and not (
        test.function.fullmatch(frame.function) or test.function.fullmatch(bare_name(frame))
    ):
        return False
    return test.under is None or any(
        fits(test.under, frames, outer) for outer in range(depth + 1, len(frames))
    )


class FrameReader:
    """Applies the vocabulary, once for each distinct stack."""

    DEEPEST = 300  # past this a stack is a recursion, and its ends tell all there is

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._meanings: dict[tuple[tuple[str, str, str, bool], ...], list[list[str]]] = {}

    def read(self, thread: Thread) -> StackTrace:
        frames = thread.frames
        if len(frames) > self.DEEPEST:
            frames = frames[: self.DEEPEST // 2] + frames[-self.DEEPEST // 2 :]
        meanings = self._read(frames)
        live = next((n for n, means in enumerate(meanings) if "process-entry" in means), None)
        live = len(frames) if live is None else live + 1
        tags: dict[str, Frame] = {}
        for depth, means in enumerate(meanings):
            for name in means:
                # Of the frames inherited through fork, only how the process was forked counts.
                if depth < live or name.startswith("forked"):
                    tags.setdefault(name, frames[depth])
        own = [n for n in range(live) if not frames[n].native and "library" not in meanings[n]]
        doing, telling = self._doing(meanings[: own[0] + 1 if own else live])
        if not doing:
            doing = (
                "computing" if thread.active else "own-code" if own[:1] == [0] else "library-call"
            )
        loop = next((n for n in range(live) if "worker-loop" in meanings[n]), None)
        return StackTrace(
            thread,
            frames[:live],
            [frames[depth] for depth in own],
            self._vocabulary.activities[doing],
            None if telling is None else frames[telling],
            tags,
            loop is not None
            and all(frames[n].native or "plumbing" in meanings[n] for n in range(loop)),
        )

    def _doing(self, meanings: list[list[str]]) -> tuple[str, int | None]:
        """The innermost specific activity, or else the outermost generic one."""
        activities = self._vocabulary.activities
        found: tuple[str, int | None] = ("", None)
        for depth, means in enumerate(meanings):
            names = [name for name in means if name in activities]
            for name in names:
                if not activities[name].generic:
                    return name, depth
            if names:
                found = (names[0], depth)
        return found

    def _read(self, frames: list[Frame]) -> list[list[str]]:
        key = tuple((frame.function, frame.file, frame.source, frame.native) for frame in frames)
        if key not in self._meanings:
            self._meanings[key] = [self._means(frames, depth) for depth in range(len(frames))]
        return self._meanings[key]

    def _means(self, frames: list[Frame], depth: int) -> list[str]:
        rules = [rule for rule in self._vocabulary.frames if fits(rule.test, frames, depth)]
        library = frames[depth].native or any(rule.means == "library" for rule in rules)
        return [rule.means for rule in rules if not (rule.test.own_code and library)]
