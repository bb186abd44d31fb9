"""The text of `py-spy dump`, whole or as bare frames."""

from __future__ import annotations

import re
from collections.abc import Sequence

from triage.read.model import Dump, Frame, Line, Thread
from triage.read.stacks.collector import MAX_GAP, Collector, split_lines
from triage.read.stacks.frames import MAX_FRAME_LENGTH, is_native, put_main_thread_first
from triage.read.stacks.variables import Variables

_PROCESS = re.compile(r"(Parent )?Process (\d{1,10}):(?: (.*)|$)")
_VERSION = re.compile(r"Python v\d\.\d")
_THREAD = re.compile(
    r"Thread(?: (?:0x([0-9A-Fa-f]{1,16})|(\d{1,20}))(?=[ :]|$))?([^():]{1,60}?)??"
    r'(?: \((idle|active|active\+gil|gil)\))?(?:: ?"(.*)"|:)?$'
)
_PYTHON_NAME = re.compile(r"(?:[^\W\d]|<)[\w.<>]*+$|<[\w :]++>$")
_NOT_A_SYMBOL = re.compile(r"frame #|\(C\)|[#*\[]|[\d.]++%")
_REMARK = re.compile(r"(?<=\)) ++(?:<-|<=|←|#|//).*")
_LOST_BREAK = re.compile(
    r"(?<=\d\)) ++|(?<=idle\)) ++|(?<=\") ++|(?<=\S) ++(?=Python v\d|Thread \d|Parent Pro)"
)


def read(lines: Sequence[Line]) -> list[Dump]:
    reader = _Reader()
    for line in split_lines(lines, ".py:", _LOST_BREAK):
        reader.feed(line)
    dumps = [dump for dump in reader.collector.dumps() if not _is_lone_frame(dump)]
    for dump in dumps:
        put_main_thread_first(dump)
    return dumps


def parse_frame(text: str, line: Line, *, expected: bool = False) -> Frame | None:
    """Reads `FUNC (FILE:LINE)`. Where a frame is expected, any word passes for a library."""
    if not text.endswith(")") or len(text) > MAX_FRAME_LENGTH:
        return None
    function, _, place = text[:-1].rpartition(" (")
    if ")" in place:  # as in `Program Files (x86)`
        function, _, place = text[:-1].partition(" (")
    file, _, digits = place.rpartition(":")
    number = int(digits) if file and digits.isdecimal() and len(digits) < 10 else None
    if number is None:
        file = place
    if not function:
        return None
    native = is_native(file)
    if not native and (number is not None or file.endswith((".py", ">"))):
        is_source = expected or function == "<module>" or file.endswith(".py") or "<" in file
        if _PYTHON_NAME.match(function) and (is_source or "/" in file):
            return Frame(function, file, number, line)
    is_symbol = " " not in function or "::" in function or function.startswith("operator")
    if is_symbol and (native or expected) and " " not in file and not _NOT_A_SYMBOL.match(text):
        return Frame(function, file, number, line, native=True)
    return None


class _Reader:
    def __init__(self) -> None:
        self.collector = Collector("py-spy")
        self._variables = Variables(self.collector)
        # Programs print "Process 3: ..." too, so it counts only once more of a dump follows.
        self._process: tuple[Line, int, str] | None = None
        self._since_process = 0
        self._with_main_thread: Dump | None = None

    def feed(self, line: Line) -> None:
        text = line.text.strip()
        self._since_process += 1
        if not (
            self._variables.take(line, text)
            or ("Process " in text and self._take_process(line, text))
            or (text.startswith("Python v") and self._take_version(line, text))
            or ("Thread" in text and self._take_thread(line, text))
            or (")" in text and self._take_frame(line, text))
        ):
            self.collector.skip(line)

    def _take_process(self, line: Line, text: str) -> bool:
        found = _PROCESS.search(text)
        if found and not found[1]:
            self._process, self._since_process = (line, int(found[2]), found[3] or ""), 0
        elif found:
            self._start_process(within=3)
            if self.collector.dump and not self.collector.dump.threads:
                self.collector.dump.parent_pid = int(found[2])
                self.collector.keep(line)
                return True
        return False

    def _take_version(self, line: Line, text: str) -> bool:
        if not _VERSION.match(text):
            return False
        if not self._start_process(within=MAX_GAP):  # `python -c` has a command of many lines
            self.collector.start_dump(line)
        self.collector.keep(line)
        return True

    def _take_thread(self, line: Line, text: str) -> bool:
        found = _THREAD.match(text, text.find("Thread"))
        if not found:
            return False
        hexadecimal, decimal, label, state, name = found.groups()
        in_dump = self.collector.dump is not None
        bare_id = (hexadecimal or decimal) and not label and not found.start()
        if not (state or (bare_id and (name or in_dump))):
            return False
        if label and not name:  # shortened by hand: `Thread MainThread (idle):`
            name = label.strip() if label.startswith(" ") else f"Thread{label}"
        self._start_process(within=3)
        if name == "MainThread" and self._with_main_thread is self.collector.dump:
            self.collector.close()
        number = int(hexadecimal, 16) if hexadecimal else int(decimal) if decimal else None
        active = None if state in (None, "gil") else state != "idle"
        thread = Thread([], name or "", number, active, "gil" in (state or ""))
        self.collector.start_thread(line, thread)
        if name == "MainThread" and (dump := self.collector.dump):
            self._with_main_thread = dump
            if decimal and dump.pid is None:
                dump.pid = number
        return True

    def _take_frame(self, line: Line, text: str) -> bool:
        collector = self.collector
        expected = collector.thread is not None and not collector.gap
        if expected and collector.at_outermost_frame():
            expected = line.text.startswith(" ")
        frame = parse_frame(text, line, expected=expected) or parse_frame(
            _REMARK.sub("", text), line
        )
        if not frame:
            return False
        if not collector.thread or collector.at_outermost_frame():
            self._start_process(within=2)
        collector.add_caller(frame)
        return True

    def _start_process(self, within: int) -> bool:
        process, self._process = self._process, None
        if not process or self._since_process > within:
            return False
        dump = self.collector.start_dump(process[0])
        dump.pid, dump.command = process[1:]
        return True


def _is_lone_frame(dump: Dump) -> bool:
    """One line without a header is more likely a log's `message (file.py:12)`."""
    frames = dump.threads[0].frames if dump.threads else []
    return len(dump.threads) == len(frames) == 1 and frames[0].at is dump.at
