"""Reports of NCCL's RAS subsystem, as text or JSON, alone or among other lines."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, pairwise

from triage.read.model import Communicator, CommunicatorMember, Line, RasReport

MOST_UNLISTED = 1 << 17  # ranks that a text report only counts, and that are filled in here

# A report's first line takes in the next one that could start a cut report.
_START = re.compile(
    r"(?:NCCL version \S+ compiled with(?s:.{0,200}?))?Job summary"
    r'|(?:"nccl_version"(?s:.{0,300}?))?"communicators": *\['
)
_HEADING = re.compile(r"^#(\d{1,6})-(\d{1,6}) \(([0-9a-f]+)\) ([A-Z]+)", re.M)
_TOTALS = re.compile(r"\(total\)\n(?: *+[\d-]++)*? ++(\d{1,7}) ++\d++ *+\n")
_GROUP_ROW = re.compile(r"^ *+(\d{1,6})(?: ++[\d-]++){3} ++(\d{1,7}) ++\d++ ++[A-Z]", re.M)
_STATEMENT = re.compile(
    r"^ *+(?:Communicator ranks have different (?P<what>\w+)"
    r"|(?:(?P<many>\d{1,7}) ranks have|Rank (?P<rank>\d{1,7})(?: has)?) "
    r"(?:launched up to operation (?P<count>\d{1,18})|(?P<none>not launched any operations))?"
    r"(?(many)\n|[^\n]*?-- (?:GPU .{1,40}? process (?P<pid>\d{1,9}) on node (?P<host>\S+)|\[))"
    r")",
    re.M,
)
# NCCL 2.28 leaves out a comma after a missing rank, so its JSON is scanned and not parsed.
_JSON_MEMBER = re.compile(r"\{(?:[^{}\[\]]++|\{[^{}]*+\})*+\}")
_JSON_COUNTS = re.compile(r'"collective_counts":\s*+\{((?:\s*+"\w++":\s*+\d{1,18},?)++)\s*+\}')

LineAt = Callable[[int], Line]


def read(lines: Sequence[Line]) -> list[RasReport]:
    """Every report among one writer's lines. Of a cut report, the entries that are whole."""
    text = "".join(f"{line.text}\n" for line in lines)
    ends = list(accumulate(len(line.text) + 1 for line in lines))
    starts = [found.start() for found in _START.finditer(text)] or [0]
    reports = []
    for start, stop in pairwise([*starts, len(text)]):

        def line_at(offset: int, start: int = start) -> Line:
            return lines[min(bisect_right(ends, start + offset), len(lines) - 1)]

        part = text[start:stop]
        report = (_from_json if part.startswith('"') else _from_text)(part, line_at)
        if report.communicators or report.world_size:
            reports.append(report)
    return reports


def _from_json(text: str, line_at: LineAt) -> RasReport:
    communicators = []
    processes: set[tuple[str, int | None]] = set()
    last = 0
    starts = [found.start() for found in re.finditer(r'"hash":', text)]
    for start, stop in pairwise([*starts, len(text)]):
        members = []
        for found in _JSON_MEMBER.finditer(text, start, stop):
            entry, counts = found[0], _JSON_COUNTS.search(found[0])
            rank, pid = _number("rank", entry), _number("pid", entry)
            missing = bool(re.search(r'"(?:unresponsive|considered_dead)":\s*true', entry))
            if rank is not None and (counts or missing):
                pairs = re.findall(r'"(\w+)":\s*(\d+)', counts[1] if counts else "")
                at = line_at(found.start() + entry.index('"rank"'))
                at = at._replace(text=" ".join(entry.split()))
                launched = {name: int(count) for name, count in pairs}
                members.append(
                    CommunicatorMember(rank, at, launched, pid, _word("host", entry), missing)
                )
                last = found.end()
        part = text[start:stop]
        size = _number("size", part) or 0
        names = max((member.launched.keys() for member in members), key=len, default=None)
        whole = tuple(
            m for m in members if m.rank < size and (m.missing or m.launched.keys() == names)
        )
        processes |= {(member.host, member.pid) for member in whole}
        if whole:
            communicators.append(
                Communicator(_word("hash", part) + _word("secondary_hash", part), size, whole)
            )
    ending = re.compile(r'"timeouts_count"[^}]*\}').search(text, last)
    sizes = [communicator.size for communicator in communicators]
    world_size = max([len(processes), *sizes]) if ending or len(sizes) == 1 else 0
    last_number = line_at(ending.end() + 1 if ending else last).number
    return RasReport(line_at(0), last_number, world_size, tuple(communicators))


def _number(key: str, text: str) -> int | None:
    found = re.search(rf'"{key}":\s*(\d{{1,9}})\s*[,}}\n]', text)
    return int(found[1]) if found else None


def _word(key: str, text: str) -> str:
    found = re.search(rf'"{key}":\s*"([^"\n]{{0,200}})"', text)
    return found[1] if found else ""


def _from_text(text: str, line_at: LineAt) -> RasReport:
    sizes = {group: int(size) for group, size in _GROUP_ROW.findall(text)}
    headings = list(_HEADING.finditer(text))
    blocks: dict[tuple[str, ...], list[tuple[str, re.Match[str]]]] = {}
    last = max(text.find("\nWarnings\n") + len("\nWarnings\n"), 0)
    for heading, stop in zip(
        headings, [*(h.start() for h in headings[1:]), len(text)], strict=False
    ):
        for statement in _STATEMENT.finditer(text, heading.end(), stop):
            blocks.setdefault(heading.groups()[:3], []).append((heading[4], statement))
            last = statement.end() - 1
    communicators: list[Communicator] = []
    room = MOST_UNLISTED
    for (group, number, name), statements in blocks.items():
        size = sizes.get(group, 0)
        if size > room:
            break
        room -= size
        members = tuple(_members(statements, size, line_at))
        taken = any(other.name == name for other in communicators[-64:])
        communicators.append(Communicator(f"{name}-{number}" if taken else name, size, members))
    totals = _TOTALS.search(text)
    world_size = int(totals[1]) if totals else 0
    return RasReport(line_at(0), line_at(last).number, world_size, tuple(communicators))


def _members(
    statements: list[tuple[str, re.Match[str]]], size: int, line_at: LineAt
) -> Iterator[CommunicatorMember]:
    """The text lists the outliers of each operation, and only counts the other ranks."""
    listed: dict[int, CommunicatorMember] = {}
    counts: dict[str, dict[int, int]] = {}
    crowds: dict[str, list[tuple[int, int, Line]]] = {}  # how many ranks, and their count
    operation = ""
    for kind, found in statements:
        at, count = line_at(found.start()), 0 if found["none"] else int(found["count"] or -1)
        if found["what"]:
            operation = "" if found["what"] == "status" else found["what"]
        elif found["many"] and count >= 0:
            crowds.setdefault(operation, []).append((int(found["many"]), count, at))
        elif found["rank"] and (kind == "INCOMPLETE" or (kind == "MISMATCH" and operation)):
            rank, pid = int(found["rank"]), int(found["pid"] or 0) or None
            missing = kind == "INCOMPLETE"
            listed.setdefault(
                rank, CommunicatorMember(rank, at, {}, pid, found["host"] or "", missing)
            )
            if count < 0 and not missing and crowds.get(operation):
                many, count, crowd_at = crowds[operation].pop()
                crowds[operation] += [(many - 1, count, crowd_at)] * (many > 1)
            if count >= 0:
                counts.setdefault(operation, {})[rank] = count
    answered = [r for r in range(size) if r not in listed or not listed[r].missing]
    for operation, known in counts.items():
        rest = [rank for rank in answered if rank not in known]
        for many, count, at in crowds.get(operation, ()):
            if many == len(rest):
                known |= dict.fromkeys(rest, count)
                listed = {rank: CommunicatorMember(rank, at, {}) for rank in rest} | listed
    whole = {name: known for name, known in counts.items() if known.keys() == set(answered)}
    for rank, member in sorted(listed.items()):
        launched = {name: known[rank] for name, known in whole.items() if rank in known}
        if launched or member.missing:
            yield member._replace(launched=launched)
