"""What a thread is doing, read from its frames."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from triage.knowledge.conditions import FrameTest
from triage.knowledge.vocabulary import Activity, FrameTag, Vocabulary
from triage.read.model import Frame, Thread

_QUALIFIER = re.compile(r".*(?:\.|::)(?=[\w<~])")


class StackTrace(NamedTuple):
    """Where one thread stands."""

    thread: Thread
    frames: list[Frame]  # innermost first, without those inherited through fork
    own: list[Frame]  # those in the user's code
    activity: Activity
    activity_frame: Frame | None  # the frame that shows the activity
    tags: dict[str, Frame]
    only_plumbing: bool  # nothing but queues and locks inside its worker loop

    def has(self, *tags: FrameTag) -> bool:
        """Whether some frame has any of these meanings."""
        return any(tag in self.tags for tag in tags)

    def tag(self, tag: FrameTag) -> Frame | None:
        """The innermost frame with this meaning."""
        return self.tags.get(tag)

    @property
    def place(self) -> tuple[object, ...]:
        """Equal for threads that stand at the same point of the program."""
        name = self.activity.name
        if self.activity.has("joins"):
            return (name,)  # the host of the store waits on another line than its clients
        python = [frame for frame in self.frames if not frame.native]
        # Under `trainer.fit()` every rank has the same line of its own, and waits in the library.
        frames = (self.own or python[:3]) + python[: self.activity.has("on-device")]
        return name, self.operation, *((bare_name(f), file_name(f), f.line) for f in frames)

    @property
    def counters(self) -> tuple[tuple[str, str], ...]:
        """The integer locals of the user's frames and of the training loop's."""
        frames = self.own + list(filter(None, [self.tag("in-loop")]))
        return tuple(pair for frame in frames for pair in frame.locals if pair[1].isdigit())

    @property
    def in_step(self) -> bool:
        """Whether it is inside a training step: forward, backward or the optimizer."""
        activity = self.activity
        on_loop_line = self.has("in-loop") and activity.has("step-work", "on-device")
        stepping = on_loop_line or (activity.needs_peers and activity.has("step-work"))
        return (stepping or self.has("in-step")) and not self.has("in-evaluation", "in-inference")

    @property
    def under_rank_test(self) -> bool:
        kinds = (enclosure.kind for frame in self.own for enclosure in frame.enclosures)
        return self.has("under-rank-test") or "rank-test" in kinds

    @property
    def operation(self) -> str:
        """The collective, send or receive that it is in."""
        frame, activity = self.activity_frame, self.activity
        named = activity.needs_peers and not activity.has("on-device")
        return bare_name(frame) if frame and named else ""

    @property
    def shown(self) -> Frame | None:
        """The innermost line of the user's own code, or failing that the activity's."""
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

    DEEPEST = 300  # of a deeper stack, a recursion, only the ends are read

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._meanings: dict[tuple[tuple[str, str, str, bool], ...], list[list[str]]] = {}

    def read(self, thread: Thread, kernel_wait: str = "") -> StackTrace:
        """`kernel_wait` is what /proc shows the thread to sleep on, where that is known."""
        frames = thread.frames
        if len(frames) > self.DEEPEST:
            frames = frames[: self.DEEPEST // 2] + frames[-self.DEEPEST // 2 :]
        meanings = self._read(frames)
        live = next((n for n, means in enumerate(meanings) if "process-entry" in means), None)
        live = len(frames) if live is None else live + 1
        tags: dict[str, Frame] = {}
        for depth, means in enumerate(meanings):
            for tag in means:
                # Of the frames inherited through fork, only how the process was forked counts.
                if depth < live or tag.startswith("forked"):
                    tags.setdefault(tag, frames[depth])
        own = [n for n in range(live) if not frames[n].native and "library" not in meanings[n]]
        in_kernel = [
            a.name for a in self._vocabulary.activities.values() if kernel_wait in a.kernel_waits
        ]
        name, depth = self._activity([in_kernel, *meanings[: own[0] + 1 if own else live]])
        if not name or (thread.active and self._vocabulary.activities[name].has("sleeps")):
            depth = 0
            name = (
                "computing" if thread.active else "own-code" if own[:1] == [0] else "library-call"
            )
        loop = next((n for n in range(live) if "worker-loop" in meanings[n]), None)
        return StackTrace(
            thread,
            frames[:live],
            [frames[n] for n in own],
            self._vocabulary.activities[name],
            frames[depth - 1] if depth else None,
            tags,
            loop is not None
            and all(frames[n].native or "plumbing" in meanings[n] for n in range(loop)),
        )

    def as_activity(self, stack: StackTrace, name: str) -> StackTrace:
        return stack._replace(activity=self._vocabulary.activities[name])

    def _activity(self, meanings: list[list[str]]) -> tuple[str, int]:
        """The innermost specific activity, or else the outermost generic one, and its index."""
        activities = self._vocabulary.activities
        found = ("", 0)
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
