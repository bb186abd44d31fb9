"""The keys that each kind of entry may have. docs/entries.md says what they mean."""

from __future__ import annotations

from typing import Any, get_args

from voluptuous import All, Invalid, Match

from triage.authoring.pieces import NAME
from triage.authoring.validation import (
    LINE_PATTERN,
    PATTERN,
    Validator,
    alternatives,
    flag,
    list_of,
    mapping,
    one_of,
    record,
    reference,
    text,
)
from triage.knowledge.entries import EFFORTS, PRIORS, STOPS, SWITCHES, WEIGHTS
from triage.knowledge.vocabulary import Trait

pattern, line_pattern = alternatives(PATTERN), alternatives(LINE_PATTERN)
symptom_id, cause_id, fix_id = reference("symptom"), reference("cause"), reference("fix")
piece_name = All(text, Match(f"{NAME}$", msg="a name is lower-case words joined by hyphens"))
PROCESSES = ("launcher", "rank", "main", "worker", "child", "suspect", "any")


def frame(value: Any) -> Any:
    return _FRAME(value)


def condition(value: Any) -> Any:
    keys = _CONDITION(value)
    if {"value", "below"} & keys.keys() and "fact" not in keys:
        raise Invalid("'value' and 'below' go with 'fact'")
    if "ranks" in keys and not {"line", "frame", "doing"} & keys.keys():
        raise Invalid("'ranks' goes with 'line', 'frame' or 'doing'")
    return keys


def setting(value: Any) -> Any:
    keys = _SETTING(value)
    if len({"set", "unset", "switch"} & keys.keys()) != 1:
        raise Invalid("each item needs exactly one of 'set', 'unset' and 'switch'")
    return keys


def example(value: Any) -> Any:
    """The text of one file, or texts by file name."""
    return mapping(text, text)(value) if isinstance(value, dict) else text(value)


_VARIABLE = All(text, Match(r"[A-Za-z_][A-Za-z0-9_]*\Z", msg="expected the name of a variable"))
_SETTING = record(
    optional={
        "set": mapping(_VARIABLE, text),
        "unset": list_of(_VARIABLE),
        "switch": one_of(*SWITCHES),
        "needs": list_of(text),
        "edit": text,
    }
)


def answer_value(value: Any) -> Any:
    """YAML reads a bare yes or no as true or false."""
    return ("no", "yes")[value] if isinstance(value, bool) else piece_name(value)


def answers(value: Any) -> Any:
    rows = list_of(_ANSWER)(value)
    if not 2 <= len({row["value"] for row in rows}) == len(rows):
        raise Invalid("expected at least two answers, with different values")
    if not any("causes" in row for row in rows):
        raise Invalid("no answer names a cause")
    return rows


_FRAME_KEYS: dict[str, Validator] = {
    "function": pattern,
    "file": pattern,
    "source": pattern,
    "under": frame,
    "innermost": flag,
    "own_code": flag,
    "process": one_of(*PROCESSES),
    "state": one_of("idle", "active"),
}
_FRAME = record(optional=_FRAME_KEYS)
_CONDITION = record(
    optional={
        "line": line_pattern,
        "last_line": pattern,
        "near_end": pattern,
        "prose": pattern,
        "frame": frame,
        "absent": record({"line": line_pattern, "after": line_pattern}),
        "fact": reference("fact"),
        "value": pattern,
        "below": text,
        "doing": reference("activity"),
        "tried": fix_id,
        "helped": fix_id,
        "ranks": one_of("any", "all", "some"),
        "all": list_of(condition),
        "any": list_of(condition),
        "not": condition,
    },
)

SYMPTOM = record(
    {
        "title": text,
        "role": one_of("symptom", "context", "harmless"),
        "when": condition,
        "examples": record({"match": list_of(example), "reject": list_of(example)}),
    },
    optional={
        "unless": condition,
        "proves_trouble": flag,
        "generic": flag,
        "suggests": mapping(cause_id, one_of(*WEIGHTS)),
        "sources": list_of(text),
    },
)
CAUSE = record(
    {
        "title": text,
        "family": text,
        "symptoms": mapping(symptom_id, one_of(*WEIGHTS)),
        "confirm": text,
        "fixes": list_of(fix_id),
    },
    optional={
        "sources": list_of(text),
        "prior": one_of(*PRIORS),
        "stops": list_of(one_of(*STOPS)),
        "leads_to": list_of(cause_id),
        "in_code": flag,
    },
)
FIX = record(
    {
        "title": text,
        "kind": one_of("check", "workaround", "cure"),
        "command": text,
        "cost": text,
    },
    optional={
        "sources": list_of(text),
        "versions": text,
        "older": record({"pytorch": text, "command": text}),
        "only_if": condition,
        "collects": flag,
        "mentions": pattern,
        "applied": line_pattern,
        "outcomes": list_of(record({"result": text, "causes": list_of(cause_id)})),
        "for": list_of(cause_id),
        "trial": list_of(setting),
    },
)
_ANSWER = record(
    {"value": answer_value, "label": text},
    optional={"causes": list_of(cause_id), "usual": flag, "given_by": list_of(symptom_id)},
)
QUESTION = record(
    {"text": text, "effort": one_of(*EFFORTS), "answers": answers},
    optional={"only_if": condition, "unless": condition},
)

_ACTIVITY = record(
    {"says": text},
    optional={
        "generic": flag,
        "needs_peers": flag,
        "at_rest": flag,
        "traits": list_of(one_of(*get_args(Trait))),
        "kernel_waits": list_of(text),
    },
)
_FRAME_RULE = record({"means": text, "examples": list_of(text)}, optional=_FRAME_KEYS)
_TEXT_RULE = record(
    {"means": text, "pattern": pattern, "examples": list_of(text)},
    optional={"unless": pattern, "rejects": list_of(text), "frequent": flag},
)
VOCABULARY = record(
    optional={
        "pieces": mapping(piece_name, pattern),
        "activities": mapping(text, _ACTIVITY),
        "frames": list_of(_FRAME_RULE),
        "lines": list_of(_TEXT_RULE),
        "phrases": list_of(_TEXT_RULE),
    }
)

SCHEMAS = {
    "symptom": SYMPTOM,
    "cause": CAUSE,
    "fix": FIX,
    "question": QUESTION,
    "vocabulary": VOCABULARY,
}
