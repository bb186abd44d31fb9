"""The source here is synthetic. HERE marks the frame's line."""

import os
import textwrap

import pytest

from tests.capture.jobs import capture, ready, script
from triage.capture.stacks.counters import work_counters
from triage.capture.stacks.source import Source
from triage.read.inputs import read_inputs


def at_mark(text):
    text = textwrap.dedent(text).lstrip("\n")
    return Source(text), text[: text.index("HERE")].count("\n") + 1


def around(text, function="<module>"):
    source, line = at_mark(text)
    return [tuple(each) for each in source.enclosures(function, line)]


def test_enclosures_are_those_of_the_function_innermost_first():
    text = """
        if __name__ == "__main__":
            def train(self):
                for batch in loader:
                    try:
                        step(batch)
                    except (OSError, KeyError) as error:  # flaky
                        if (dist.get_rank() == 0
                                and verbose):
                            HERE()
    """
    assert around(text, "Trainer.train") == [
        ("rank-test", 7, "if dist.get_rank() == 0 and verbose:"),
        ("except", 6, "except (OSError, KeyError) as error:"),
        ("loop", 3, "for batch in loader:"),
    ]
    assert around(text, "<listcomp>") == around(text, "another") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("try:\n  a()\nfinally:\n  # tidy\n  HERE()", [("finally", 3, "finally:")]),
        ("try:\n  HERE()\nfinally:\n  a()", [("try", 1, "try:")]),
        ("if rank:\n  a()\nelse:\n  HERE()", [("rank-test", 1, "if rank: ... else:")]),
        ("if loss > 9: HERE()", [("test", 1, "if loss > 9:")]),
        ("if rank == HERE():\n  a()", []),
        ("if rank != 0:\n  sys.exit()\nHERE()", [("rank-test", 1, "if rank != 0: sys.exit()")]),
        ("if rank != 0:\n  a()\nHERE()", []),
        ("if rank >= 8:\n  raise E\nHERE()", []),
        ("x = HERE() if is_master else 0", [("rank-test", 1, "HERE() if is_master else 0")]),
        ("HERE(0 if rank == 0 else 1)", []),
        ("one = rank == 0\nif one:\n  HERE()", [("rank-test", 2, "if one:")]),
        ("if local_rank != -1:\n  HERE()", [("test", 1, "if local_rank != -1:")]),
        ("for b in HERE:\n  a()", [("loop", 1, "for b in HERE:")]),
        ("while a:\n  b()\nwith c:\n  HERE()", [("after-loop", 1, "while a:")]),
        ("with a:\n  for b in c: d()\nHERE()", [("after-loop", 2, "for b in c:")]),
        (
            "for e in f:\n  for b in c:\n    d()\n  HERE()",
            [("after-loop", 2, "for b in c:"), ("loop", 1, "for e in f:")],
        ),
        (
            "while rank < n:\n  HERE()",
            [("rank-test", 1, "while rank < n:"), ("loop", 1, "while rank < n:")],
        ),
        ("match a:\n  case 1:\n    if b: HERE()", [("test", 3, "if b:")]),
        ("if rank == 0:\n  HERE(", []),
    ],
)
def test_kinds_of_enclosure(text, expected):
    assert around(text) == expected


def test_a_decorator_can_be_the_rank_test():
    assert around("@rank_zero_only\ndef f():\n  HERE()", "f") == [
        ("rank-test", 1, "@rank_zero_only")
    ]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("for i, x in enumerate(a):\n  sleep(HERE)", {"i", "x"}),
        ("while n < 99:\n  n += 1; sleep(HERE)", {"n"}),
        ("while time.time() < end:\n  self.n += 1; sleep(HERE)", {"self.n"}),
        ("while not exists(flag):\n  n += 1; sleep(HERE)", set()),
        ("for i in count():\n  if done(): break\n  sleep(HERE)", set()),
        ("for attempt in count():\n  sleep(HERE)", set()),
        ("for i in count():\n  try:\n    a(); break\n  except E:\n    HERE()", set()),
        ("for i in a:\n  try:\n    HERE()\n  except E:\n    pass", {"i"}),
    ],
)
def test_a_loop_that_polls_or_retries_counts_no_work(text, names):
    source, line = at_mark(text)
    assert work_counters(source.loops("<module>", line)) == names


@pytest.mark.parametrize("fate", ["kept", "changed", "removed"])
def test_a_capture_reads_only_the_source_that_the_job_read(project, start, fate):
    text = "# coding: latin-1\nimport time\nrank = 0\nif rank == 0:\n"
    command = script(project, "")
    (project / "job.py").write_bytes(
        f"{text}    open('ready', 'w').close(); time.sleep(600)  # \xe9\n".encode("latin-1")
    )
    job = start(command)
    ready(project)
    if fate == "changed":
        while (project / "job.py").stat().st_ctime < (project / "ready").stat().st_ctime + 0.1:
            (project / "job.py").write_text(f"{text}    other()\n")
    if fate == "removed":
        os.remove(project / "job.py")
    capture(project, job.pid)
    frame = read_inputs([project / "job.tar.gz"]).dumps[0].threads[0].frames[-1]
    kept = fate == "kept"
    assert (frame.line, "sleep(600)" in frame.source, bool(frame.source)) == (5, kept, kept)
    assert frame.enclosures == (("rank-test", 4, "if rank == 0:"),) * kept
