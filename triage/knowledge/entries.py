"""Symptoms, causes, fixes and questions, and the solved reports behind them."""

from __future__ import annotations

from typing import Any, NamedTuple

from triage.knowledge.conditions import Condition, condition
from triage.knowledge.patterns import Pattern, PatternMaker

KINDS = {"symptom": "symptoms", "cause": "causes", "fix": "fixes"}  # with their folders
WEIGHTS = ("decisive", "strong", "moderate", "weak", "against", "rules-out")
PRIORS = ("common", "usual", "rare")
EFFORTS = {"known": 1.0, "look": 1.4, "rerun": 2.2}  # what it takes to answer a question
STOPS = ("startup", "first-step", "epoch-end", "random", "exit", "timeout")
# What a fix's `trial` may ask of the start-up hook. capture/hook/switches.py makes these changes.
SWITCHES = (
    "no-loader-workers",
    "persistent-workers",
    "no-pinned-memory",
    "spawn",
    "no-opencv-threads",
    "one-torch-thread",
    "cv2-first",
    "gloo-for-nccl",
)


class Symptom(NamedTuple):
    id: str
    title: str
    summary: str  # the first paragraph of its page
    role: str  # symptom, context or harmless
    when: Condition
    unless: Condition | None
    proves_trouble: bool
    examples: tuple[str, ...]  # those that match and are plain text
    sources: tuple[str, ...]
    generic: bool = False  # it ranks causes, but is no evidence of any one


class Cause(NamedTuple):
    id: str
    title: str
    summary: str
    family: str
    prior: str
    stops: tuple[str, ...]
    symptoms: dict[str, str]  # id to weight word
    leads_to: tuple[str, ...]
    confirm: str
    fixes: tuple[str, ...]
    sources: tuple[str, ...]
    in_code: bool = False  # only an edit ends it, so no switch is worth a trial


class Outcome(NamedTuple):
    """One result of a check, and the causes that it points to."""

    result: str
    causes: tuple[str, ...]


class Setting(NamedTuple):
    """One part of a fix, as it is applied to a single run."""

    variables: tuple[tuple[str, str | None], ...] = ()  # None unsets one
    switch: str = ""
    needs: tuple[str, ...] = ()  # it matters only to a job that uses one of these
    edit: str = ""  # makes a switch last, where no call can be rewritten


class Fix(NamedTuple):
    id: str
    title: str
    summary: str
    kind: str  # check, workaround or cure
    command: str
    cost: str
    versions: str
    older_than: str  # the PyTorch release before which `older_command` applies
    older_command: str
    only_if: Condition | None
    collects: bool  # it fetches evidence, and is a next step wherever `only_if` holds
    mentions: Pattern | None  # how people name it
    applied: Pattern | None  # a log line that shows it in force
    outcomes: tuple[Outcome, ...]
    sources: tuple[str, ...]
    trial: tuple[Setting, ...] = ()
    leads: bool = False  # it joined its causes by `for`, and comes before their own fixes


class Answer(NamedTuple):
    value: str
    label: str
    causes: frozenset[str]  # those that would give it
    usual: bool  # so would every cause that the question does not name
    given_by: tuple[str, ...]  # symptoms that say the same


class Question(NamedTuple):
    id: str
    text: str
    effort: str
    only_if: Condition | None
    unless: Condition | None
    answers: tuple[Answer, ...]

    def answer(self, value: str) -> Answer:
        return next(answer for answer in self.answers if answer.value == value)


class Result(NamedTuple):
    """What one fix did in one case. `verified` means that the lab ran it."""

    fix: str
    case: str
    source: str
    causes: tuple[str, ...]
    worked: int
    failed: int
    verified: bool


class Case(NamedTuple):
    """A solved report or a recording from the study corpus."""

    id: str  # its folder under corpus/study
    title: str
    source: str
    causes: tuple[str, ...]
    resolution: str


def symptom(entry_id: str, raw: dict[str, Any], make: PatternMaker) -> Symptom:
    return Symptom(
        entry_id,
        raw["title"],
        raw["summary"],
        raw["role"],
        condition(raw["when"], make),
        condition(raw["unless"], make) if "unless" in raw else None,
        raw["role"] == "symptom" and raw.get("proves_trouble", True),
        tuple(text for text in raw["examples"]["match"] if isinstance(text, str)),
        tuple(raw.get("sources", ())),
        raw.get("generic", False),
    )


def cause(entry_id: str, raw: dict[str, Any]) -> Cause:
    return Cause(
        entry_id,
        raw["title"],
        raw["summary"],
        raw["family"],
        raw.get("prior", "usual"),
        tuple(raw.get("stops", ())),
        raw["symptoms"],
        tuple(raw.get("leads_to", ())),
        raw["confirm"].strip(),
        tuple(raw["fixes"]),
        tuple(raw.get("sources", ())),
        raw.get("in_code", False),
    )


def fix(entry_id: str, raw: dict[str, Any], make: PatternMaker) -> Fix:
    older = raw.get("older", {})
    return Fix(
        entry_id,
        raw["title"],
        raw["summary"],
        raw["kind"],
        raw["command"].strip(),
        raw["cost"].strip(),
        raw.get("versions", ""),
        older.get("pytorch", ""),
        older.get("command", "").strip(),
        condition(raw["only_if"], make) if "only_if" in raw else None,
        raw.get("collects", False),
        make(raw["mentions"], True) if "mentions" in raw else None,
        make(raw["applied"], False) if "applied" in raw else None,
        tuple(Outcome(row["result"], tuple(row["causes"])) for row in raw.get("outcomes", ())),
        tuple(raw.get("sources", ())),
        tuple(map(_setting, raw.get("trial", ()))),
        "for" in raw,
    )


def _setting(raw: dict[str, Any]) -> Setting:
    variables = raw.get("set", {}) | dict.fromkeys(raw.get("unset", ()))
    needs, edit = tuple(raw.get("needs", ())), raw.get("edit", "").strip()
    return Setting(tuple(variables.items()), raw.get("switch", ""), needs, edit)


def question(entry_id: str, raw: dict[str, Any], make: PatternMaker) -> Question:
    return Question(
        entry_id,
        raw["text"].strip(),
        raw["effort"],
        condition(raw["only_if"], make) if "only_if" in raw else None,
        condition(raw["unless"], make) if "unless" in raw else None,
        tuple(
            Answer(
                row["value"],
                row["label"].strip(),
                frozenset(row.get("causes", ())),
                row.get("usual", False),
                tuple(row.get("given_by", ())),
            )
            for row in raw["answers"]
        ),
    )
