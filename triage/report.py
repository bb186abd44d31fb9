"""The result of a diagnosis. report.schema.json describes its JSON; releases only add to both."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

SCHEMA = 1
Verdict = Literal["nothing-found", "uncertain", "diagnosed"]
VERDICTS: tuple[Verdict, ...] = ("nothing-found", "uncertain", "diagnosed")  # surer to the right


@dataclass(frozen=True)
class Evidence:
    """A quoted line, with escapes removed and secrets masked."""

    file: str
    line: int
    text: str
    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()
    match: str = field(default="", compare=False)  # the part of `text` that a pattern matched


@dataclass(frozen=True)
class Signature:
    """A symptom that was seen."""

    id: str
    role: str  # symptom, context or harmless
    title: str
    summary: str
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True)
class Remedy:
    """A fix, with its record among the people who had its cause."""

    id: str
    title: str
    kind: str  # check, workaround or cure
    command: str
    cost: str
    worked: int
    failed: int
    verified: bool  # it ended a reproduced hang
    sources: tuple[str, ...]  # the threads behind the counts


@dataclass(frozen=True)
class RankedCause:
    id: str
    title: str
    family: str
    summary: str
    probability: float
    signatures: tuple[str, ...]  # those in its favour, the weightiest first
    confirm: str
    fixes: tuple[Remedy, ...]
    answers: tuple[str, ...] = ()  # the labels of the given answers that speak for it
    supported: bool = True  # it has evidence of its own; else it only ranks high at this place


@dataclass(frozen=True)
class CheckOutcome:
    result: str
    causes: tuple[str, ...]


@dataclass(frozen=True)
class Check:
    """The cheap test that best separates the leading causes."""

    id: str
    title: str
    command: str
    outcomes: tuple[CheckOutcome, ...]


@dataclass(frozen=True)
class Answer:
    value: str  # what `--answer ID=VALUE` takes
    label: str


@dataclass(frozen=True)
class Question:
    """Something that the job's owner can tell, and that would separate the causes."""

    id: str
    text: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True)
class SimilarReport:
    title: str
    source: str
    causes: tuple[str, ...]
    resolution: str


@dataclass(frozen=True)
class Group:
    """Processes that stand in the same place."""

    label: str  # "ranks 0-1", "2 workers", "process 4120"
    role: str  # rank, main, worker, child or thread
    ranks: tuple[int, ...]
    hosts: tuple[str, ...]
    count: int
    suspect: bool
    activity: str  # a stable name from the vocabulary
    doing: str
    where: str  # the innermost line of the user's own code
    source: str  # that line's text, where a dump has it
    evidence: Evidence
    stack: tuple[str, ...]  # innermost first
    children: tuple[Group, ...] = ()


@dataclass(frozen=True)
class Report:
    verdict: Verdict
    summary: str
    suspect_ranks: tuple[int, ...] = ()
    silent_ranks: tuple[int, ...] = ()
    signatures: tuple[Signature, ...] = ()
    causes: tuple[RankedCause, ...] = ()
    next_steps: tuple[str, ...] = ()
    check: Check | None = None
    similar: tuple[SimilarReport, ...] = ()
    groups: tuple[Group, ...] = ()
    notes: tuple[str, ...] = ()
    world_size: int | None = None
    phase: str | None = None
    last_line: Evidence | None = None
    last_steps: tuple[tuple[int, int], ...] = ()  # pairs of rank and step
    environment: tuple[tuple[str, str], ...] = ()  # pairs of name and value
    tried: tuple[str, ...] = ()  # fix ids
    warnings: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    schema: int = SCHEMA
    questions: tuple[Question, ...] = ()  # the most useful first
    answers: tuple[tuple[str, str], ...] = ()  # those given: pairs of question id and value
    ending: str | None = None  # how the run ended, as the fact `ending` has it
    usual_causes: tuple[str, ...] = ()  # ids of leading causes that have no evidence of their own

    def __str__(self) -> str:
        """The terminal report."""
        from triage.render.terminal import render_terminal

        return render_terminal(self).rstrip("\n")

    def _repr_html_(self) -> str:
        """What a notebook displays."""
        from triage.render.formats import notebook_cell

        return notebook_cell(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """What IPython shows in a terminal."""
        printer.text(str(self))

    def at_least(self, verdict: Verdict) -> bool:
        return VERDICTS.index(self.verdict) >= VERDICTS.index(verdict)

    def signature(self, signature_id: str) -> Signature:
        return {signature.id: signature for signature in self.signatures}[signature_id]

    def to_dict(self) -> dict[str, Any]:
        """The value that `--json` prints."""
        plain: dict[str, Any] = _with_lists(asdict(self))
        plain["environment"] = dict(self.environment)
        plain["answers"] = dict(self.answers)
        plain["last_steps"] = {str(rank): step for rank, step in self.last_steps}
        return {"schema": self.schema} | plain


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value
