"""Read from the user's source what surrounds a frame's line. Files are parsed, never imported."""

from __future__ import annotations

import ast
import copy
import threading
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from triage.capture.vocabulary import means
from triage.read.model import Enclosure
from triage.safe_text import shareable

LONGEST_LINE = 200

Kind = Literal["rank-test", "test", "try", "except", "finally", "loop", "after-loop"]
Loop = ast.For | ast.AsyncFor | ast.While
Scope = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Try = ast.Try | ast.TryStar
_PARSING = threading.Lock()  # the filter of warnings is shared between threads


class Step(NamedTuple):
    """One statement on the way down to a line, and the block that holds it."""

    block: Sequence[ast.AST]
    node: ast.AST


class Source:
    """One file. If it does not parse, only its lines are known."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._tree = ast.Module([], [])
        with _PARSING, warnings.catch_warnings(action="ignore"):
            try:
                self._tree = ast.parse(text)
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                return

    def line(self, number: int) -> str:
        return _shown("".join(self._lines[number - 1 : number]))

    def enclosures(self, function: str, line: int) -> tuple[Enclosure, ...]:
        """What the line stands inside or after, within that function, the innermost first."""
        scope, path = self._path(function, line)
        found: list[Enclosure] = []
        inner: ast.AST | None = None
        for block, node in reversed(path):
            found += self._around(node, inner, line)
            found += self._before(block[: block.index(node)])
            inner = node
        for decorator in scope.decorator_list if scope else ():
            if means("rank-test", f"@{ast.unparse(decorator)}"):
                found.append(Enclosure("rank-test", decorator.lineno, self.line(decorator.lineno)))
        return tuple(found)

    def loops(self, function: str, line: int) -> list[Loop]:
        """The loops of that function which the line is in, the innermost first."""
        nodes = (node for _, node in reversed(self._path(function, line)[1]))
        return [node for node in nodes if isinstance(node, Loop) and line <= _end(node.body[-1])]

    def _path(self, function: str, line: int) -> tuple[Scope | None, list[Step]]:
        """The function that holds the line, and its statements that do, the outermost first."""
        scope: Scope | None = None
        path: list[Step] = []
        node: ast.AST = self._tree
        while step := next(_holding(node, line), None):
            if isinstance(node, Scope):
                scope, path = node, []
            path.append(step)
            node = step.node
        named = scope.name if scope else "<module>"
        return (scope, path) if function.rpartition(".")[2] == named else (None, [])

    def _around(self, node: ast.AST, inner: ast.AST | None, line: int) -> Iterator[Enclosure]:
        """What `node` is to the line. `inner` is its part that holds the line, if not its head."""
        if isinstance(node, ast.If) and inner:
            kind: Kind = "rank-test" if self._tests_rank(node.test) else "test"
            yield self._header(kind, node, " ... else:" * (inner in node.orelse))
        elif isinstance(node, Loop) and inner in node.orelse:
            yield self._header("after-loop", node)
        elif isinstance(node, Loop):
            if isinstance(node, ast.While) and self._tests_rank(node.test):
                yield self._header("rank-test", node)
            yield self._header("loop", node)
        elif isinstance(node, ast.ExceptHandler):
            yield self._header("except", node)
        elif isinstance(node, Try) and inner in node.body:
            yield Enclosure("try", node.lineno, "try:")
        elif isinstance(node, Try) and inner in node.finalbody:
            above = range(node.finalbody[0].lineno, node.lineno, -1)
            start = next((n for n in above if self.line(n).startswith("finally")), node.lineno)
            yield Enclosure("finally", start, "finally:")
        elif isinstance(node, ast.Expr | ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return):
            for part in ast.walk(node):
                if isinstance(part, ast.IfExp) and self._chooses_call(part, line):
                    yield Enclosure("rank-test", part.lineno, _shown(ast.unparse(part)))

    def _before(self, earlier: Sequence[ast.AST]) -> Iterator[Enclosure]:
        """The nearest loop, and each guard that some ranks leave by."""
        after_loop = False
        for node in reversed(earlier):
            if not after_loop and (loop := _last_loop(node)):
                after_loop = True
                yield self._header("after-loop", loop)
            elif isinstance(node, ast.If) and self._tests_rank(node.test):
                for words, block in ((" ", node.body), (" ... else: ", node.orelse)):
                    if block and _leaves(block[-1]):
                        yield self._header("rank-test", node, words + ast.unparse(block[-1]))
                        break

    def _header(
        self, kind: Kind, node: Loop | ast.If | ast.ExceptHandler, more: str = ""
    ) -> Enclosure:
        """The statement up to its colon, on one line, without comments."""
        head = copy.copy(node)
        vars(head).update(body=[], orelse=[])
        text = ast.unparse(head).strip()
        written = self.line(node.lineno)
        if written.endswith(":") and "#" not in written:
            text = written
        return Enclosure(kind, node.lineno, _shown(text + more))

    def _chooses_call(self, choice: ast.IfExp, line: int) -> bool:
        parts = (part for branch in (choice.body, choice.orelse) for part in ast.walk(branch))
        calls = any(
            isinstance(part, ast.Call) and part.lineno <= line <= _end(part) for part in parts
        )
        return calls and self._tests_rank(choice.test)

    def _tests_rank(self, test: ast.expr) -> bool:
        return any(means("rank-test", term) or term in self._rank_flags for term in _terms(test))

    @cached_property
    def _rank_flags(self) -> set[str]:
        """Names that hold the result of a rank test, as after `first = rank == 0`."""
        return {
            ast.unparse(target)
            for node in ast.walk(self._tree)
            if isinstance(node, ast.Assign) and isinstance(node.value, ast.Compare | ast.BoolOp)
            if any(means("rank-test", term) for term in _terms(node.value))
            for target in node.targets
        }


def _holding(node: ast.AST, line: int) -> Iterator[Step]:
    for field in ("body", "handlers", "orelse", "finalbody", "cases"):
        block = getattr(node, field, ())
        for child in block:
            first = child.pattern if isinstance(child, ast.match_case) else child
            if first.lineno <= line <= _end(child):
                yield Step(block, child)


def _end(node: ast.AST) -> int:
    last = node.body[-1] if isinstance(node, ast.match_case) else node
    return getattr(last, "end_lineno", 0)


def _last_loop(node: ast.AST) -> Loop | None:
    """The statement if it is a loop, or the last loop that a `with` or a `try` wraps."""
    if isinstance(node, ast.With | ast.AsyncWith | Try):
        return next(filter(None, map(_last_loop, reversed(node.body))), None)
    return node if isinstance(node, Loop) else None


def _leaves(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ast.unparse(node.value.func) in ("sys.exit", "exit", "quit", "os._exit")
    return isinstance(node, ast.Return | ast.Continue | ast.Break)


def _terms(test: ast.expr) -> list[str]:
    """The parts that `and`, `or` and `not` join."""
    if isinstance(test, ast.BoolOp):
        return [term for value in test.values for term in _terms(value)]
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        return _terms(test.operand)
    return [ast.unparse(test)]


def _shown(text: str) -> str:
    return shareable(text).strip()[:LONGEST_LINE]
