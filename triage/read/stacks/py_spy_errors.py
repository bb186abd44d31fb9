"""What py-spy's failure to dump a process says about it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from triage.read.model import Line, ProcessRow

# A process that is already stopped answers an attach with a group stop.
_STOPPED = re.compile(r"PtraceEvent\(Pid\((\d{1,9})\), SIG(?:STOP|TSTP|TTIN|TTOU), 128\)")


def read(lines: Sequence[Line]) -> list[ProcessRow]:
    found = ((line, _STOPPED.search(line.text)) for line in lines)
    return [ProcessRow(ln, int(m[1]), state="T", origin=ln.origin) for ln, m in found if m]
