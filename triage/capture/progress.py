"""Signs that a job gets work done, as progress records. A heartbeat or a retry loop gives none."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from triage.capture.model import Member, Variables
from triage.capture.repeats import ends_in_news, new_lines
from triage.capture.roles import Roles
from triage.capture.system.files import WrittenFile
from triage.capture.vocabulary import means, step_of
from triage.job.frames import StackTrace
from triage.read.measurements import Record
from triage.safe_text import shareable

BUSY_PERCENT = 10
LONGEST_QUOTE = 200

Files = Mapping[str, WrittenFile]


class Growth(NamedTuple):
    path: str
    progress: Record | None  # None if it may be no more than a heartbeat


def signs(roles: Roles, logs: list[tuple[str, str]], pattern: str | None) -> Iterator[Record]:
    """`logs` are the earlier and the later text of each log."""
    for earlier, later in logs:
        if line := _new_step(earlier, later, pattern):
            yield _record("log", line=line)
    if any(ends_in_news(*views) for views in logs) and _all_ranks_step(roles):
        yield _record("steps")
    leaders = {member.pid for member in roles.leaders}
    if leaders and leaders <= {m.parent for m in roles.members if served(m, roles)}:
        yield _record("batches")
    for member in roles.involved:
        advanced = (
            each for each in counters(member, roles).values() if each["first"] != each["last"]
        )
        if record := next(advanced, None):
            yield record
        if _imports_more(member) and roles.in_foreground(member):
            yield _record("counters", pid=member.pid, through="imports")
        if event_loop_turns(member, roles) and not _only_monitors_run(member):
            yield _record("event-loop", pid=member.pid)


def counters(member: Member, roles: Roles) -> dict[str, Record]:
    """A record for each variable that counts its work, with the first and last values seen."""
    foreground, stacks = roles.in_foreground(member), roles.stacks[member]
    waits = bool(stacks) and means("waits-for-threads", stacks[-1].activity.name)
    joins = waits and any(means("joins-threads", frame.function) for frame in stacks[-1].frames)

    def counts(thread: Variables, is_main: bool, name: str) -> bool:
        if is_main:
            return foreground or (means("counts-work", name) and not thread.monitor)
        awaited = (waits and means("counts-work", name)) or (joins and not thread.daemon)
        return foreground and awaited and not thread.monitor

    found: dict[str, Record] = {}
    for threads in member.variables:
        for thread in threads:
            is_main = thread is threads[0]
            for (function, name), value in thread.counters.items():
                if counts(thread, is_main, name):
                    key = f"{member.pid} {0 if is_main else thread.thread} {function} {name}"
                    first = _record("counters", pid=member.pid, name=name, first=value)
                    first["through"] = "numbers" if isinstance(value, int) else "items"
                    found.setdefault(key, first)["last"] = value
    return found


def last_steps(files: Files, pattern: str | None) -> dict[str, Record]:
    """A record for each file that logs steps, with a hash of its last one."""
    found = {}
    for path, file in files.items():
        lines = reversed((file.tail or "").splitlines()[-50:])
        if line := next((line for line in lines if _step(line, pattern)), None):
            step = zlib.crc32(str(_step(line, pattern)).encode(errors="replace"))
            found[path] = _record("log", line=_quote(line), last=step)
    return found


def growth(earlier: Files, later: Files, roles: Roles, pattern: str | None) -> Iterator[Growth]:
    """The files that grew by more than words of waiting, or lines that `pattern` leaves out."""
    for path, file in later.items():
        before = earlier.get(path, WrittenFile(0, "", frozenset()))
        if (added := file.size - before.size) <= 0:
            continue
        authors = [m for m in roles.members if m.pid in file.holders or not file.holders]
        if not file.holders and not any(m.writers or not m.samples[-1].written for m in authors):
            continue  # another program's, in the same folder
        lines = (file.tail or "")[-added:].strip().splitlines()
        if line := _new_step(before.tail or "", file.tail or "", pattern):
            yield Growth(path, _record("log", line=line))
        elif not (lines and (pattern or all(means("tells-of-wait", line) for line in lines))):
            author = next((member for member in authors if _works_on_files(member, roles)), None)
            if author and not (lines and _is_chatter(lines[-1])):
                details = {"pid": author.pid, "bytes": added, "path": shareable(path)}
                yield Growth(path, _record("file", **details))
            else:
                yield Growth(path, None)


def event_loop_turns(member: Member, roles: Roles) -> bool:
    """A loop that is idle at a look, and yet keeps waking, has tasks that run."""
    idle = any(stack.activity.has("idles") for stack in roles.stacks[member])
    return idle and member.woke and roles.in_foreground(member)


def served(member: Member, roles: Roles) -> bool:
    """A quick worker is idle at every look, but has read its queue. A slow one has a new batch."""
    rounds = roles.stacks[member]
    loops = [each.tags.get("worker-loop") for each in rounds]
    if len(rounds) < 2 or None in loops:
        return False
    read_queue = member.io_bytes > 0 and any(each.only_plumbing for each in rounds)
    return read_queue or len({frozenset(loop.locals) for loop in loops if loop and loop.locals}) > 1


def is_busy(member: Member) -> bool:
    starved = all(sample.state == "R" for sample in member.samples)
    return starved or member.cpu_percent >= BUSY_PERCENT


def main_thread_writes(members: list[Member]) -> bool:
    """Whether output comes from a loop of the job, and not from a heartbeat beside it."""
    authors = (m for m in members if m.python or means("shell", m.program))  # others pass it on
    return any(member.pid in member.writers for member in authors)


def _all_ranks_step(roles: Roles) -> bool:
    """Whether every rank is busy in the training loop, and one of them prints from it."""
    leaders = roles.leaders
    looks = [stack for member in leaders for stack in roles.stacks[member]]

    def in_the_loop(look: StackTrace) -> bool:
        """A loop need not have a telling name, but every rank is inside it."""
        computing = look.activity.name == "computing" and look.own and "in-dataset" not in look.tags
        return look.in_step or bool(
            computing and all(look.own[0][:2] in [f[:2] for f in other.own] for other in looks)
        )

    return (
        main_thread_writes(leaders) and all(map(is_busy, leaders)) and all(map(in_the_loop, looks))
    )


def _works_on_files(member: Member, roles: Roles) -> bool:
    """Whether what it writes comes from its work, and not from a side thread or a polling loop."""
    if not roles.in_foreground(member) or any(threads[0].polling for threads in member.variables):
        return False
    if not member.samples[-1].written:  # /proc does not tell which thread wrote
        return all(len(threads) == 1 for threads in member.stacks.values())
    return member.pid in member.writers if member.python else bool(member.writers)


def _imports_more(member: Member) -> bool:
    """Whether it is inside an import at every look, and not always that of one module."""
    threads = member.main_threads
    importing = all(any("importlib" in f.file for f in thread.frames) for thread in threads)
    modules = {tuple(f.file for f in each.frames if f.function == "<module>") for each in threads}
    return importing and len(modules) > 1


def _only_monitors_run(member: Member) -> bool:
    """Whether a heartbeat's task explains the event loop's turning, as no other task moved."""
    views = [answer["tasks"] for answer in member.answers]
    others = {frozenset(task for task in view if not means("monitor", task[0])) for view in views}
    return len(others) == 1 and any(means("monitor", name) for name, _ in views[0])


def _new_step(earlier: str, later: str, pattern: str | None) -> str:
    """The last line of the later text that logs a step which the earlier had not reached."""
    known = {_step(line, pattern) for line in earlier.splitlines()[-200:]} | {None}
    lines = reversed(new_lines(earlier, later))
    return next((_quote(line) for line in lines if _step(line, pattern) not in known), "")


def _step(line: str, pattern: str | None) -> str | None:
    if pattern:
        return line if re.search(pattern, line) else None
    return step_of(line)


def _is_chatter(line: str) -> bool:
    return any(means(each, line) for each in ("tells-of-wait", "tells-of-failure", "monitor"))


def _quote(line: str) -> str:
    return shareable(line).strip()[:LONGEST_QUOTE]


def _record(value: str, **details: object) -> Record:
    return {"kind": "progress", "value": value, **details}
