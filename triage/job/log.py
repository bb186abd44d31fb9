"""The lines of the last run in each file, marked with what the vocabulary says they mean."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, TypeVar

from triage.job.facts import MOST_EVIDENCE, Finding
from triage.job.index import LineIndex
from triage.job.runs import Step, last_rerun
from triage.knowledge.patterns import Pattern
from triage.knowledge.vocabulary import ASKED_NOT_SEARCHED, OperationKind, TextRule, Vocabulary
from triage.read.model import Document, Dump, Line, RasReport
from triage.read.paths import natural_key

# The line rules that the analysis asks for. A test checks that the vocabulary defines each.
Meaning = Literal[
    "step", "epoch-count", "epoch-limit", "elapsed", "loader-length", "clock", "noise",
    "phase-startup", "phase-checkpoint-load", "phase-epoch-start", "phase-epoch-end",
    "phase-validation", "phase-saving", "finish", "closing-word", "unfinished",
    "run-start", "run-end", "run-failed", "told-to-stop", "root-cause", "torchrun",
    "exit", "exit-rank", "exit-code", "exception", "own-failure", "consequence", "aborted",
    "interrupt", "normal-exit", "side-traceback", "timeout", "peer-lost", "counters",
    "missing-ranks", "mismatch-own", "mismatch-peer", "world-size", "multi-node", "folded",
    "node-start", "late-ranks",
    "rank-tag", "rank-variable", "own-pid", "process-rank", "helper-command", "nccl-variable",
    "boilerplate", "tests-for-text", "names-an-error", "phase-serving", "expired", "ctrl-c",
    "time-limit", "preemption", "cancellation", "outside-signal", "logged",
]  # fmt: skip

Snapshot = TypeVar("Snapshot", Dump, RasReport)
ENVIRONMENT = (
    *("pytorch-version", "nccl-version", "cuda-version", "driver-version", "python-version"),
    *("gpu-model", "launcher-name", "node-count", "container"),
)
FAILURES = ("run-end", "exception", "timeout", "own-failure", "told-to-stop")
RUN_MARKS = ("run-start", "finish", "step", "world-size", *FAILURES)
# A line that only quotes such a message, as a script's echoed command does, does not mean it.
EVENTS = (*FAILURES, "finish", "run-failed", "peer-lost", "exit")
STEPS_OF_A_NEW_RUN = 20
STEPS_THAT_OUTLIVE = 30
STEPS_AFTER_HANDLING = 4
SHORT_PASTE = 80
NARROWEST_TERMINAL = 60


class Mark(NamedTuple):
    position: int  # among all lines of all files
    line: Line
    fields: dict[str, str]

    def number(self, name: str) -> int | None:
        try:
            return int(self.fields[name].replace(",", ""))
        except (KeyError, ValueError):
            return None


class Log:
    def __init__(
        self, documents: list[Document], vocabulary: Vocabulary, measured: Iterable[Line] = ()
    ) -> None:
        """`measured` are the lines that only put a measurement into words, and get no marks."""
        # By name, so that the order of arguments changes nothing. A conversation keeps its order.
        documents = sorted(documents, key=lambda d: () if d.pasted else (natural_key(d.name),))
        self.documents = documents
        self._measured = set(measured)
        self.lines = [line for document in documents for line in document.lines]
        self._rules = vocabulary.lines
        self._ends = list(accumulate(len(document.lines) for document in documents))
        self._index = LineIndex(self.lines)
        self._prefixed = {n for n, line in enumerate(self.lines) if line.origin.rank is not None}
        self._indexes = [self._index]
        rejoined = _rejoined(self.lines) if len(self.lines) <= SHORT_PASTE else []
        if any(line.text for line in rejoined):
            self._indexes.append(LineIndex(rejoined))
        self.run_starts: dict[str, int] = {}  # by file, where earlier runs were left out
        self._marks: dict[str, list[Mark]] = defaultdict(list)
        for means in RUN_MARKS:
            self._marks[means] = self._find(means)
        self._keep_last_runs()
        for means in vocabulary.lines:
            if means not in (*ASKED_NOT_SEARCHED, *RUN_MARKS):
                self._marks[means] = self._find(means)

        steps_by_file: dict[str, list[int]] = defaultdict(list)
        for mark in self._marks["step"]:
            steps_by_file[mark.line.file].append(mark.line.number)
        self._outlived_before = {
            file: numbers[-STEPS_THAT_OUTLIVE]
            for file, numbers in steps_by_file.items()
            if len(numbers) >= STEPS_THAT_OUTLIVE
        }

    def marks(self, means: Meaning) -> list[Mark]:
        return self._marks[means]

    def printed(self, means: Meaning) -> list[Mark]:
        """The marks on the job's own output, as opposed to what a person wrote."""
        return [mark for mark in self._marks[means] if not mark.line.prose]

    def findings(self) -> Iterator[Finding]:
        """Each meaning that some line has, as a fact."""
        for means, marks in self._marks.items():
            if marks and means != "world-size":
                lines = tuple(mark.line for mark in marks[:MOST_EVIDENCE])
                yield Finding(means, True, lines, marks[0].fields.get("value", ""))

    def outlived(self, line: Line) -> bool:
        """Whether the job trained on long after this line, or surely did after this exception."""
        return line.number < self._outlived_before.get(line.file, 0) or line in self._handled

    @cached_property
    def _handled(self) -> set[Line]:
        """Steps that follow a crash may have waited in a buffer, but a logger's never do.

        Nor does a run that crashed go on to finish.
        """
        handled = set()
        steps = self._marks["step"]
        for mark in self._marks["exception"]:
            later = self._after("step", mark, STEPS_AFTER_HANDLING)
            if len(later) == STEPS_AFTER_HANDLING:
                logged = all(self.means("logged", step.line.text) for step in later)
                begun = steps[0].position < mark.position
                if (logged and begun) or self._after("finish", later[-1], 1):
                    handled.add(mark.line)
        return handled

    @cached_property
    def has_files(self) -> bool:
        """Whether the job's own output or dumps were given, and not only somebody's account."""
        return not all(document.pasted for document in self.documents) or not self.documents

    @cached_property
    def clipped(self) -> bool:
        """Whether lines may be missing, so that absence proves nothing."""
        pasted = (line for doc in self.documents if doc.pasted for line in doc.lines)
        excerpt = not self.has_files or not all(line.prose for line in pasted)
        return excerpt or any(doc.truncated for doc in self.documents) or bool(self.marks("folded"))

    def matches(self, pattern: Pattern) -> Iterator[tuple[int, Line]]:
        for index in self._indexes:
            found = False
            for position, _ in index.matches(pattern):
                if self._in_last_run(position):
                    found = True
                    yield position, self.lines[position]
            if found:
                return

    def spans(self) -> Iterator[tuple[Document, range]]:
        """Each file, with the positions of its last run."""
        for document, end in zip(self.documents, self._ends, strict=True):
            yield (
                document,
                range(self.run_starts.get(document.name, end - len(document.lines)), end),
            )

    def means(self, name: Meaning | OperationKind, text: str) -> bool:
        return self.fields(name, text) is not None

    def fields(self, name: Meaning | OperationKind, text: str) -> dict[str, str] | None:
        for rule in self._rules.get(name, ()):
            if (match := rule.pattern.search(text)) and not _excepted(rule, text):
                return {key: value for key, value in match.groupdict().items() if value}
        return None

    def in_order(self, dumps: list[Snapshot]) -> list[Snapshot]:
        """The dumps or reports of the last run, by the names of their files."""
        firsts = {file: self.lines[start].number for file, start in self.run_starts.items()}
        current = (dump for dump in dumps if dump.at.number >= firsts.get(dump.at.file, 0))
        return sorted(current, key=lambda dump: natural_key(dump.at.file))

    def document_at(self, position: int) -> Document:
        return self.documents[bisect_right(self._ends, position)]

    def _find(self, means: str) -> list[Mark]:
        found: dict[int, Mark] = {}
        per_shape = 8 if means in (*ENVIRONMENT, "distributed") else None  # every rank repeats them
        for rule in self._rules.get(means, ()):
            # A prefix says more about a line's rank than its text does.
            skip = self._prefixed if means == "rank-tag" else found
            for position, match in self._index.matches(rule.pattern, skip, per_shape):
                line = self.lines[position]
                if line in self._measured or _excepted(rule, line.text):
                    continue
                if means in EVENTS and self.means("tests-for-text", line.text):
                    continue
                if self._in_last_run(position):
                    fields = {key: value for key, value in match.groupdict().items() if value}
                    found.setdefault(position, Mark(position, line, fields))
        return sorted(found.values())

    def _in_last_run(self, position: int) -> bool:
        return position >= self.run_starts.get(self.lines[position].file, 0)

    def _keep_last_runs(self) -> None:
        """A run has ended when its end is followed by a launch, or by many more steps."""
        ends = sorted(self._marks["run-end"] + self._marks["finish"])
        for end in reversed(ends):
            file = end.line.file
            if file in self.run_starts or self.document_at(end.position).pasted:
                continue
            launches = self._after("run-start", end, 1)
            steps = self._after("step", end, STEPS_OF_A_NEW_RUN)
            if launches:
                self.run_starts[file] = launches[0].position
            elif self._start_over(end, steps) and end in self._marks["run-end"]:
                self.run_starts[file] = end.position + 1
        self._find_reruns()
        if self.run_starts:
            for marks in self._marks.values():
                marks[:] = [mark for mark in marks if self._in_last_run(mark.position)]

    def _find_reruns(self) -> None:
        def positions(span: range, *meanings: str) -> list[int]:
            return [mark.position for means in meanings for mark in self._within(means, span)]

        for document, span in list(self.spans()):
            if document.pasted:
                continue
            steps = [
                Step(mark.position, (mark.number("epoch") or 0, mark.number("step") or 0))
                for mark in self._within("step", span)
            ]
            failures, starts = positions(span, *FAILURES), positions(span, "world-size")
            start = last_rerun(self.lines, span, failures, starts, steps)
            if start > span.start:
                self.run_starts[document.name] = start

    def _within(self, means: str, span: range) -> list[Mark]:
        marks = self._marks[means]
        start, stop = (bisect_left(marks, (position,)) for position in (span.start, span.stop))
        return marks[start:stop]

    def _start_over(self, end: Mark, later: list[Mark]) -> bool:
        """A few steps after a failure may be buffered output, unless they count from lower."""
        if len(later) < 3 or len(later) == STEPS_OF_A_NEW_RUN:
            return len(later) == STEPS_OF_A_NEW_RUN
        steps = self._marks["step"]
        before = bisect_right(steps, end.position, key=lambda mark: mark.position) - 1
        if before < 0 or steps[before].line.file != end.line.file:
            return False
        old, new = (
            (m.number("epoch") or 0, m.number("step") or 0) for m in (steps[before], later[0])
        )
        return new < old and later[0].line.origin == steps[before].line.origin

    def _after(self, means: str, mark: Mark, most: int) -> list[Mark]:
        marks = self._marks[means]
        start = bisect_right(marks, mark.position, key=lambda other: other.position)
        return [later for later in marks[start : start + most] if later.line.file == mark.line.file]


def _rejoined(lines: list[Line]) -> list[Line]:
    """Each long line with the next, in case a short paste wrapped it where reading cannot tell."""
    joined = [line._replace(text="") for line in lines]
    for position, (line, following) in enumerate(pairwise(lines)):
        runs_on = following.text[:1].islower() and not (line.prose or following.prose)
        if runs_on and len(line.text) >= NARROWEST_TERMINAL:
            joined[position] = line._replace(text=line.text + following.text)
    return joined


def _excepted(rule: TextRule, text: str) -> bool:
    return rule.unless is not None and rule.unless.search(text) is not None
