"""Reruns, cut lines, echoed scripts and handled tracebacks. All logs are synthetic."""

import pytest

from tests.support import seen, timeout, traceback
from triage import diagnose
from triage.api import load_knowledge

OUT_OF_MEMORY = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB"
OPENING = "initialized process group, world size 4"
MISMATCH = timeout(0, operation="BROADCAST") + timeout(1) + timeout(2) + timeout(3)


def run(day, first=1, last=12, opening=True):
    """Dated, unless `day` is None."""
    rows = [OPENING] * opening + [f"step {n} loss 0.5" for n in range(first, last + 1)]
    stamp = "" if day is None else f"2025-03-{day:02} 10:00:{{:02}},100 INFO "
    return "".join(f"{stamp.format(first + n)}{row}\n" for n, row in enumerate(rows))


def first_cause(report):
    return report.causes[0].id if report.causes else None


@pytest.mark.parametrize("days", [(1, 2, 3), (None, None, None)], ids=["dated", "undated"])
@pytest.mark.parametrize(
    "rerun", [{}, {"opening": False}, {"first": 10, "last": 14}, {"first": 13, "last": 14}]
)
def test_a_rerun_appended_with_no_banner_is_a_new_run(days, rerun):
    failed = "".join(run(day) + traceback(2, OUT_OF_MEMORY) for day in days[:2])
    report = diagnose(text=failed + run(days[2], **rerun) + MISMATCH)
    assert (report.suspect_ranks, first_cause(report)) == ((0,), "rank-conditional-collective")
    line = failed.count("\n") + 1
    assert f"text holds several runs. This is about the last, from line {line}." in report.notes


@pytest.mark.parametrize(
    ("days", "opening"), [((1, 2), True), ((1, 2), False), ((None, None), True)]
)
def test_the_earlier_run_need_not_have_raised(days, opening):
    killed = run(days[0]) + "ERROR: Unexpected bus error encountered in worker.\n"
    report = diagnose(text=killed + run(days[1], opening=opening) + MISMATCH)
    assert seen(report) == seen(diagnose(text=run(days[1], opening=opening) + MISMATCH))


def test_a_counter_that_falls_at_each_epoch_is_no_rerun():
    assert (
        diagnose(text=run(None) + run(None, opening=False)).notes == diagnose(text=run(None)).notes
    )


def test_a_rerun_that_stops_before_its_first_step_is_a_new_run():
    report = diagnose(text=run(1) + traceback(2, OUT_OF_MEMORY) + run(2, last=0))
    assert report.verdict == "uncertain"
    assert report.suspect_ranks == ()


@pytest.mark.parametrize("day", [1, None])
def test_steps_that_waited_in_buffers_are_no_rerun(day):
    lost = traceback(0, "RuntimeError: Connection closed by peer [192.0.2.1]:4")
    report = diagnose(text=traceback(2, OUT_OF_MEMORY) + run(day) + lost + run(day))
    assert (report.suspect_ranks, first_cause(report)) == ((2,), "gpu-out-of-memory")


def test_a_first_line_that_comes_again_after_a_crash_is_no_rerun():
    warning = "a.py:3: UserWarning: this argument is deprecated\n"
    report = diagnose(text=warning + run(None) + traceback(2, OUT_OF_MEMORY) + warning)
    assert first_cause(report) == "gpu-out-of-memory"


def test_a_timeout_that_is_cut_anywhere_singles_out_no_rank():
    base = load_knowledge()
    others, own = timeout(1) + timeout(2) + timeout(3), timeout(0).rstrip()
    logs = [run(1) + others + own[:end] for end in range(len("[rank0]:["), len(own), 7)]
    logs += [f"{own[start:]}\n{others}" for start in range(1, len(own) - 5, 17)]
    for log in logs:
        report = diagnose(text=log, signatures=base)
        assert (report.verdict, report.suspect_ranks, report.silent_ranks) == (
            "uncertain",
            (),
            (),
        ), log


def test_what_a_cut_line_holds_whole_still_counts():
    cut = timeout(0, operation="BROADCAST").partition("NumelIn")[0]
    report = diagnose(text=run(1) + timeout(1) + timeout(2) + timeout(3) + cut)
    assert report.suspect_ranks == (0,)


@pytest.mark.parametrize(
    "echoed",
    [
        "+ grep -q 'CUDA out of memory' train.log",
        "++ grep -c 'Watchdog caught collective operation timeout' train.log",
        "+ PATTERNS='Segmentation fault|No space left on device'",
        "+ trap 'echo slurmstepd: error: *** JOB 1 ON a CANCELLED' TERM",
        '  if grep -q "Bus error" train.log; then',
    ],
)
def test_a_script_that_is_echoed_is_no_failure(echoed):
    finished = f"{run(1)}Training completed.\n"
    assert diagnose(text=f"{echoed}\n{finished}").verdict == "nothing-found"
    assert diagnose(text=f"{finished}{echoed}\n+ exit 0\n").verdict == "nothing-found"
    assert seen(diagnose(text=f"{echoed}\n{run(1)}")) == seen(diagnose(text=run(1)))


@pytest.mark.parametrize("error", [OUT_OF_MEMORY, "OSError: image file is truncated"])
@pytest.mark.parametrize(("day", "steps_after"), [(1, 8), (1, 40), (None, 40)])
def test_a_traceback_that_the_job_outlived_is_no_failure(error, day, steps_after):
    outlived = run(day) + traceback(2, error) + run(day, 13, 12 + steps_after, opening=False)
    assert diagnose(text=f"{outlived}Training completed.\n").verdict == "nothing-found"
    report = diagnose(text=outlived + MISMATCH)
    assert (report.suspect_ranks, first_cause(report)) == ((0,), "rank-conditional-collective")
    assert diagnose(text=outlived).verdict == "uncertain"
