"""Tell the variables that count a loop's work from those that count its waiting."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from triage.capture.stacks.source import Loop, Try
from triage.capture.vocabulary import means


def work_counters(loops: Sequence[Loop]) -> set[str]:
    """The names that these loops step on, but for those of a loop that polls or retries."""
    names = set()
    for loop in loops:
        stepped = set(_stepped(loop))
        polls = _polls(loop, stepped)
        names |= {name for name in stepped if means("counts-work", name) or not polls}
        if _retries(loop):
            names -= stepped
    return {name for name in names if not means("counts-waiting", name)}


def only_waits(loop: Loop) -> bool:
    return _retries(loop) or _polls(loop, set(_stepped(loop)))


def ends_by_the_clock(loop: Loop) -> bool:
    timed = isinstance(loop, ast.While) and means("reads-clock", ast.unparse(loop.test))
    return timed and not only_waits(loop)


def mentioned(loops: Sequence[Loop]) -> set[str]:
    return {node.id for loop in loops for node in ast.walk(loop) if isinstance(node, ast.Name)}


def _stepped(loop: Loop) -> Iterator[str]:
    if not isinstance(loop, ast.While):
        yield from (node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name))
    for node in _own_nodes(loop):
        if isinstance(node, ast.AugAssign):
            yield ast.unparse(node.target)


def _polls(loop: Loop, stepped: set[str]) -> bool:
    """Whether it sleeps until something happens that is neither a count nor a time."""
    nodes = list(_own_nodes(loop))
    calls = (ast.unparse(node.func) for node in nodes if isinstance(node, ast.Call))
    tests = [node.test for node in nodes if isinstance(node, ast.If) and _exits(node)]
    tests += [loop.test] if isinstance(loop, ast.While) else []

    def awaits_event(test: ast.expr) -> bool:
        parts = {ast.unparse(part) for part in ast.walk(test) if isinstance(part, ast.expr)}
        timed = means("reads-clock", ast.unparse(test))
        return not (isinstance(test, ast.Constant) or timed or parts & stepped)

    return any(means("pauses", call) for call in calls) and any(map(awaits_event, tests))


def _retries(loop: Loop) -> bool:
    """Whether it ends as soon as an attempt raises nothing."""
    return any(
        isinstance(node, Try)
        and bool(node.handlers)
        and isinstance([*node.body, *node.orelse][-1], ast.Break | ast.Return)
        for node in _own_nodes(loop)
    )


def _exits(node: ast.If) -> bool:
    return any(isinstance(part, ast.Break | ast.Return) for part in (*node.body, *node.orelse))


def _own_nodes(parent: ast.AST) -> Iterator[ast.AST]:
    """What it holds outside any inner loop."""
    for node in ast.iter_child_nodes(parent):
        if not isinstance(node, Loop):
            yield node
            yield from _own_nodes(node)
