"""The lines to run, or the edits to make, so that a change that worked lasts."""

from __future__ import annotations

import ast
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence

from triage.capture.system.proc import text_of
from triage.experiment.interfaces import NEW_FOLDER
from triage.experiment.model import Change
from triage.experiment.usage import Place, Usage
from triage.knowledge.entries import Fix
from triage.safe_text import shareable

MOST_PLACES = 4


def lasting(
    change: Change, fix: Fix, usages: Sequence[Usage], placeholders: Mapping[str, str]
) -> list[str]:
    """`usages` are those of the first run and of the runs under this change."""
    lines = []
    for name, value in change.variables(placeholders).items():
        if any(name in usage.replaced for usage in usages):
            lines.append(f"# Your command sets {name} itself, so change it there.")
        lines.append(f"unset {name}" if value is None else f"export {name}={_quoted(value)}")
    for setting in (setting for setting in change.settings if setting.switch):
        noted = (place for usage in usages for place in usage.places.get(setting.switch, ()))
        lines += _edits(list(noted), setting.edit or fix.command)
    return [shareable(line) for line in lines]


def _edits(places: list[Place], by_hand: str) -> Iterator[str]:
    """Each call that can be rewritten. For the other lines, the edit that the entry gives."""
    edits = {place[:2]: edit for place in places if (edit := list(_edit(place)))}
    for edit in list(edits.values())[:MOST_PLACES]:
        yield from edit
    others = {place[:2]: place for place in places if place[:2] not in edits}
    for place in list(others.values())[:MOST_PLACES]:
        source = text_of(place.file).splitlines()[place.line - 1 : place.line]
        yield from (f"# For {_where(place)}: {text.strip()}" for text in source)
    yield from by_hand.splitlines() if others else ()


def _quoted(value: str) -> str:
    return f'"{value}"' if NEW_FOLDER in value else shlex.quote(value)


def _where(place: Place) -> str:
    relative = os.path.relpath(place.file)
    return f"{place.file if relative.startswith('..') else relative}:{place.line}"


def _edit(place: Place) -> Iterator[str]:
    """The statement's lines before and after. None where a library makes the call."""
    source = text_of(place.file)
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError):
        return
    calls = (node for node in nodes if isinstance(node, ast.Call) and place.called)
    call = next((each for each in calls if _is_call_at(each, place)), None)
    if call is None:
        return
    # The parser counts columns in bytes.
    old = source.encode().split(b"\n")[call.lineno - 1 : call.end_lineno]
    head, tail = old[0][: call.col_offset], old[-1][call.end_col_offset :]
    new = f"{head.decode()}{_edited(call, place, source)}{tail.decode()}"
    indent = len(old[0]) - len(old[0].lstrip())
    yield _where(place)
    yield from (f"- {line.decode().removeprefix(' ' * indent).rstrip()}" for line in old)
    yield from (f"+ {line.removeprefix(' ' * indent).rstrip()}" for line in new.split("\n"))


def _is_call_at(call: ast.Call, place: Place) -> bool:
    unpacks = any(isinstance(each, ast.Starred) for each in call.args)
    unpacks |= any(each.arg is None for each in call.keywords)
    here = call.lineno <= place.line <= (call.end_lineno or 0)
    return here and not unpacks and ast.unparse(call.func).endswith(place.called)


def _edited(call: ast.Call, place: Place, source: str) -> str:
    """The call with its new arguments. The others stay as they were written."""

    def written(node: ast.AST) -> str:
        return ast.get_source_segment(source, node) or ast.unparse(node)

    new = {name: repr(value).replace("'", '"') for name, value in place.arguments.items()}
    named = zip(place.parameters, call.args, strict=False)
    arguments = [new.pop(name, written(node)) for name, node in named]
    keywords = {str(each.arg): written(each.value) for each in call.keywords} | new
    removed = [name for name, value in place.arguments.items() if value is None]
    arguments += [f"{name}={value}" for name, value in keywords.items() if name not in removed]
    return f"{written(call.func)}({', '.join(arguments)})"
