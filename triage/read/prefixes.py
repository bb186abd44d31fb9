"""Peel off what launchers put before each line, and learn from it who wrote the line."""

# ruff: noqa: SIM905 - lists of words read better as text

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from typing import Any

from triage.read.model import NOWHERE, Origin

# A group is named for the field of Origin that it fills; digits after the name keep it unique.
_RANK = r"\[rank(?P<rank>\d{1,9})\]: ?"
# These add no space of their own, or only in some versions; indentation comes in pairs.
_ODD_SPACE = r"(?: (?=(?:  )*+(?! )))?"
_DATE = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"

# Nothing else looks like these. Each has a substring that spares compiling it for most logs.
_CERTAIN = {
    "[default": r"\[default(?P<local_rank>\d{1,9})\]:" + _ODD_SPACE,
    "]<std": r"\[(?:[\w@.-]+,)?(?P<rank2>\d{1,9})\]<std(?:out|err)>:" + _ODD_SPACE,
    ",mpirank:": r"\[\d+,mpirank:(?P<rank4>\d{1,9}),(?P<host5>[\w.-]+)\]<std(?:out|err)>:"
    + _ODD_SPACE,
    "EVENTS\t": r"EVENTS\t\d{13}\t",  # aws logs get-log-events --output text
    "Z\t": r"(?:\d{13,19}\t)?" + _DATE + r"(?:\.\d+)?Z\t",  # Grafana, and CloudWatch's console
    "000+00:00 ": _DATE
    + r"\.\d{3}000\+00:00 (?:\S*/)?(?P<host6>\S*[\d/-]\S*)(?: |$)",  # aws logs tail
    " {": _DATE + r'(?:Z|[+-]\d\d:\d\d) \{(?:\w+="[^"]*",? ?)*\}(?: |$)',  # logcli
    "pid=": r"\((?:[^()]{0,80}(?:\([^()]{0,80}\))? )?pid=(?P<pid>\d{1,9})"
    r"(?:, ip=(?P<host>[\w.:]+))?\)(?: |$)",
    "[pod/": r"\[pod/(?P<host2>[^/\s]+)/[^\]\s]+\](?: |$)",
    "Z": r"(?:[^\t]{1,200}\t[^\t]{1,200}\t)?" + _DATE + r"\.\d{7,9}Z(?: |$)(?!std(?:out|err) )",
    " std": _DATE + r"\.\d+(?:Z|[+-]\d\d:\d\d) std(?:out|err) [FP](?: |$)",
}

# These also begin ordinary lines, so each file must show that it uses them.
_TASK = r" {0,8}(?:P\d+ +)?(?P<task>\d{1,6}):(?: |$)"
_HOST = r"(?P<host3>[A-Za-z0-9][\w.-]{0,80}):(?: |$)"
_CONTAINER = r"(?P<host4>[A-Za-z][\w.-]{0,80}) +\|(?: |$)"
_ROLE = r"\[[a-z_]+(?P<local_rank2>\d{1,4})\]:" + _ODD_SPACE
_BARE_RANK = r"rank(?P<rank3>\d{1,9}):(?: |$)"  # Markdown takes `[rank0]:` for a link
_STAMP = _DATE + r"(?:\.\d+)?Z(?: |$)"
_ANY_STAMP = (  # Jenkins, `ts`, kubectl away from UTC, and journald; a logger's may follow
    r"^\[?\d{4}-\d\d-\d\d[T ][\d:.,+Z-]{8,24}\]?(?: |$)"
    r"|^[A-Z][a-z]{2} [ \d]\d [\d:]{8}(?: \S+ \S+\[\d+\]:)?(?: |$)"
)

_HOST_WORDS = ("node", "host", "worker", "master", "server", "dgx", "ip-", "compute", "algo-")
_PROGRAMS_AND_LABELS = frozenset(
    "wandb srun sbatch salloc slurmstepd mpirun pdsh ssh bash sh python python3 ninja nvcc make "
    "info debug warn warning error critical fatal note train training val valid validation test "
    "eval epoch step iter iteration loss batch time layer fold gpu cuda process rank file".split()
)
_SAMPLE, _END = 400, 60  # rows
_VARIED = 8  # so many different messages after one prefix are no coincidence


class Prefixes:
    """The prefixes that one file uses."""

    def __init__(self, rows: Sequence[str]) -> None:
        self._patterns = [_RANK]
        self._doubtful = dict(_DOUBTFUL)
        self.learn(rows)

    def learn(self, rows: Sequence[str]) -> None:
        """Add the prefixes that these rows of the file show."""
        text = "\n".join(rows)
        certain = [each for gate, each in _CERTAIN.items() if gate in text]
        self._patterns = list(dict.fromkeys([*self._patterns, *certain]))
        self._compile()
        rows = [row for row in rows if row and not row.isspace()]
        self._adopt(_spread(rows), _DOUBTFUL)
        # Prefixes may begin after any amount of other output, which the sample then is of.
        if len(rows) > _SAMPLE:
            sure = [row for row in rows if "Traceback (most" in row or ": [rank" in row[:99]]
            self._adopt(sure[-_END:], _DOUBTFUL)
        if len(rows) > _END:
            self._adopt(rows[-_END:], [_TASK])

    def peel(self, row: str, origin: Origin = NOWHERE) -> tuple[str, Origin]:
        """The message and its writer. An inner prefix overrules an outer one, and both `origin`."""
        start = 0
        while match := self._match(row, start):
            start = match.end()
            if match.lastgroup:
                key = (match.group(), origin)
                origin = self._origins.get(key) or self._learn(key, match)
        return row[start:], origin

    def begin(self, row: str) -> bool:
        """Whether the row has one of these prefixes."""
        return bool(self._match(row))

    def _adopt(self, sample: list[str], among: Container[str]) -> None:
        while found := _next_prefix([self.peel(row)[0] for row in sample], self._doubtful, among):
            self._patterns.append(found)
            self._compile()

    def _compile(self) -> None:
        self._match = re.compile("|".join(self._patterns)).match
        self._origins: dict[tuple[str, Origin], Origin] = {}

    def _learn(self, key: tuple[str, Origin], match: re.Match[str]) -> Origin:
        fields: list[Any] = list(key[1])
        if match.lastgroup == "rank":  # by far the commonest, and there can be very many
            fields[0] = int(match["rank"])
        else:
            for group, value in match.groupdict().items():
                if value is not None:
                    field = group.rstrip("0123456789")
                    fields[Origin._fields.index(field)] = value if field == "host" else int(value)
        if len(self._origins) > 100_000:
            self._origins.clear()
        origin = self._origins[key] = Origin._make(fields)
        return origin


Labelled = list[tuple[str, str]]  # a label, and the message after it
Judge = Callable[[str, Labelled, int], str | None]  # the pattern to peel, if the file uses it


def _spread(rows: list[str]) -> list[str]:
    """A sample in runs of neighbours, since a counter shows only in those."""
    if len(rows) <= _SAMPLE:
        return rows
    starts = range(0, len(rows), len(rows) // (_SAMPLE // 20))
    return [row for start in starts for row in rows[start : start + 20]]


def _next_prefix(
    rows: list[str], doubtful: dict[str, tuple[str, Judge]], among: Container[str]
) -> str | None:
    rows = [row for row in rows if row and not row.startswith(("srun: ", "slurmstepd: "))]
    for pattern, (gate, judge) in doubtful.items():
        gated = [row for row in rows if gate in row[:90]] if pattern in among else []
        matches = filter(None, map(re.compile(pattern).match, gated)) if gated else ()
        labelled = [(each[each.lastindex or 0], each.string[each.end() :]) for each in matches]
        if labelled and (found := judge(pattern, labelled, len(rows))):
            del doubtful[pattern]
            return found
    return None


def _vouches(message: str) -> bool:
    """Whether this is what begins a line, so that whatever precedes it is a prefix."""
    starts = ("[rank", "[default", "[pod/", "Traceback (most", '  File "')
    return message.startswith(starts) or "]<std" in message[:24]


def _variety(labelled: Labelled) -> int:
    return len({"".join(filter(str.isalpha, message[:60])) for _, message in labelled})


def _judge_tasks(pattern: str, labelled: Labelled, rows: int) -> str | None:
    """`12: loss 0.3` counts steps, and a list counts its items; srun's labels come in any order."""
    if any(_vouches(message) for _, message in labelled):
        return pattern
    numbers = [int(label) for label, _ in labelled]
    rising = sum(a < b for a, b in pairwise(numbers)) >= 0.85 * (len(numbers) - 1)
    echoed = any(a[1] == b[1] for a, b in pairwise(labelled))
    named = all(f"rank {label}" in message.lower() for label, message in labelled)
    if rising and any(numbers) and not echoed and not named:
        counts = len(set(numbers)) > 0.7 * len(numbers) or _variety(labelled) == 1
        if counts:
            return None
    return pattern if len(labelled) >= rows / 2 or _variety(labelled) >= _VARIED else None


def _judge_hosts(pattern: str, labelled: Labelled, rows: int) -> str | None:
    """Peel the names that are hosts, and their numbered siblings, but never `RuntimeError: `."""
    by_family: dict[str, Labelled] = {}
    for label, message in labelled:
        family = re.sub(r"\d+", "0", label)
        word = family.rstrip("0_-.").lower()
        if label.isdigit() or word.endswith(("error", "warning", "exception", "interrupt")):
            continue
        numbered = (
            family == "gpu0"
            or family.startswith("gpu-")
            or (pattern == _CONTAINER and family.endswith(("_0", "-0")))
        )
        if numbered or word not in _PROGRAMS_AND_LABELS:
            by_family.setdefault(family, []).append((label, message))
    repeated = sum(len(own) for own in by_family.values() if len(own) > 1)
    # One name on every row needs no more proof, unless it is a plain word before a colon.
    everywhere = len(labelled) == rows and len({label for label, _ in labelled}) == 1
    proven = everywhere and (pattern == _CONTAINER or not labelled[0][0].replace("_", "").isalpha())
    families = [
        family
        for family, own in by_family.items()
        if proven or _is_host(family, own, repeated / rows)
    ]
    if not families:
        return None
    names = "|".join(re.escape(family).replace("0", r"\d+") for family in families)
    return pattern.replace("(?P<", f"(?=(?:{names})[: ])(?P<", 1)


def _is_host(family: str, own: Labelled, share: float) -> bool:
    if any(message.startswith(f"{label}:") and " NCCL " in message for label, message in own):
        return True
    vouched = sum(_vouches(message) for _, message in own)
    if any(word in family.lower() for word in _HOST_WORDS) and (
        "0" in family or family == "localhost"
    ):
        return vouched > 0 or share >= 0.5 or _variety(own) >= _VARIED
    if "0" in family:
        return vouched > 0 or (share >= 0.5 and _variety(own) > 2 * len({a for a, _ in own}) ** 0.5)
    return vouched > 1 or (share >= 0.8 and _variety(own) >= 3)


def _judge_common(pattern: str, labelled: Labelled, rows: int) -> str | None:
    common = len(labelled) >= rows / 2 or any(_vouches(message) for _, message in labelled)
    return pattern if common else None


def _judge_stamps(pattern: str, labelled: Labelled, rows: int) -> str | None:
    """A logger's own time stays in the message; a collector's also precedes tracebacks."""
    outer = any(_vouches(text) or text.startswith(("    ", "20", "[20")) for _, text in labelled)
    return pattern if outer else None


def _judge_any_stamps(pattern: str, labelled: Labelled, rows: int) -> str | None:
    """Loggers write these too, but not on every row, nor within a stack or before a rank's tag."""
    starts = ('File "', "(Python) ", "Python v", "#0 ", "frame #0", "[rank0]:")
    outer = any(text.lstrip().startswith(starts) or '"MainThread"' in text for _, text in labelled)
    return pattern if outer and len(labelled) >= 0.9 * rows else None


_DOUBTFUL: dict[str, tuple[str, Judge]] = {
    _TASK: (":", _judge_tasks),
    _BARE_RANK: ("rank", _judge_common),
    _HOST: (":", _judge_hosts),
    _CONTAINER: (" |", _judge_hosts),
    _ROLE: ("]:", _judge_common),
    _STAMP: ("Z ", _judge_stamps),
    _ANY_STAMP: (":", _judge_any_stamps),
}
