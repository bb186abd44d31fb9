"""How a run ended, and the headline that follows. Every log here is synthetic."""

import json
from pathlib import Path

import pytest

from tests.support import BATCH, seen, steps, timeout, traceback
from triage import diagnose, render_report
from triage.api import load_knowledge

BASE = load_knowledge()
CASES = sorted(Path(__file__).with_name("cases").glob("*/*"))
HANGS = "# Training hangs\n\nMy training hangs.\n"
LIMIT = "slurmstepd: error: *** JOB 7 ON node1 CANCELLED AT {} DUE TO TIME LIMIT ***\n"
CRASH = 'Traceback (most recent call last):\n  File "train.py", line 9, in <module>\nKeyError: 7\n'


def report_on(log, **options):
    return diagnose(files={"train.log": log}, signatures=BASE, **options)


def timed_steps(stamp):
    return "".join(f"{stamp.format(n)} step {n + 1} loss 0.5\n" for n in range(10))


def ctrl_c(*frames):
    rows = (frame[:-1].replace(" (", ":").split(":") for frame in reversed(frames))
    body = "".join(f'  File "{file}", line {line}, in {name}\n' for name, file, line in rows)
    return f"Traceback (most recent call last):\n{body}KeyboardInterrupt\n"


def bar(done, clock):
    return f"  2%|##        | {done}/5000 [{clock}<1:10:00,  1.02it/s]\n"


@pytest.mark.parametrize("folder", CASES, ids=lambda folder: folder.name)
def test_labelled_case(folder):
    case = json.loads((folder / "case.json").read_text())
    report = diagnose(folder / "input", signatures=BASE)
    first = [cause.id for cause in report.causes[:1]]
    if case["causes"] == []:
        assert report.verdict == "nothing-found"
    elif not case.get("crash"):
        assert report.verdict != "nothing-found"
    if case["causes"] and (folder.parent.name == "endings" or report.verdict == "diagnosed"):
        assert first[0] in case["causes"]
    if case.get("no_culprit") or "culprit_ranks" in case:
        assert list(report.suspect_ranks) == case.get("culprit_ranks", [])
    assert report.verdict in case.get("verdicts", [report.verdict])
    assert not set(first) & set(case.get("not_causes", ()))
    assert all(words in report.summary for words in case.get("says", ()))
    assert not any(words in json.dumps(report.to_dict()) for words in case.get("not_says", ()))


@pytest.mark.parametrize(
    "stamp",
    [
        "2025-12-31 10:0{}:00,123 INFO",
        "[2025/12/31 10:0{}:00]",
        "I1231 10:0{}:00.1234 77 train.py:4]",
        "INFO 12-31 10:0{}:00",
        "[12/31 10:0{}:00 d2.utils.events]:",
    ],
)
def test_a_time_limit_after_idle_days_is_not_the_cause(stamp):
    stalled = report_on(timed_steps(stamp) + LIMIT.format("2026-01-03T10:30:00"))
    assert (stalled.ending, stalled.verdict) == ("ended-stalled", "uncertain")
    assert "3 days before the job reached its time limit" in stalled.summary
    assert "killed-from-outside" not in [cause.id for cause in stalled.causes]
    working = report_on(timed_steps(stamp) + LIMIT.format("2025-12-31T10:09:40"))
    assert (working.ending, working.causes[0].id) == ("ended-working", "killed-from-outside")


@pytest.mark.parametrize(
    "log",
    [
        steps(40) + LIMIT.format("2026-01-03T10:30:00"),
        timed_steps("2025-12-31 10:0{}:00") + LIMIT.format("2025-12-31T18:09:30"),  # a time zone
    ],
)
def test_a_time_limit_without_comparable_clocks_claims_neither(log):
    report = report_on(log)
    assert (report.ending, "still working by then" in report.notes[0]) == ("ended", True)


def test_steps_in_another_file_count_for_the_silence():
    errors = "2025-12-28 09:00:00 INFO loading the dataset\n" + LIMIT.format("2025-12-31T10:09:40")
    files = {"job.err": errors, "job.out": timed_steps("2025-12-31 10:0{}:00")}
    assert diagnose(files=files, signatures=BASE).ending == "ended-working"


def test_work_until_the_end_outweighs_the_word_that_it_hangs():
    log = timed_steps("10:0{}:00") + LIMIT.format("2025-12-31T10:09:40")
    assert report_on(log, text=HANGS).causes[0].id == "killed-from-outside"


def test_an_error_that_the_job_worked_past_does_not_make_a_time_limit_a_stall():
    end = LIMIT.format("2025-12-31T10:09:40")
    files = {"job.err": CRASH + end, "job.out": timed_steps("2025-12-31 10:0{}:00")}
    assert diagnose(files=files, signatures=BASE).ending == "ended-working"
    assert report_on(CRASH + steps(8) + end).ending == "ended"
    assert report_on(steps(8) + CRASH + end).ending == "ended-stalled"


def test_ctrl_c_that_only_the_launcher_answers_may_have_ended_a_hang():
    launcher = ctrl_c("_invoke_run (torch/distributed/elastic/agent/server/api.py:870)")
    assert report_on(bar(132, "02:12") + launcher).verdict == "uncertain"


def test_an_error_that_the_time_limit_caused_is_not_a_crash():
    log = timed_steps("10:0{}:00") + LIMIT.format("2025-12-31T10:09:40") + CRASH
    assert report_on(log).ending == "ended-working"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "wandb: Find logs at: ./wandb/run-1/logs\n"),
        ("", "Job finished at Tue 10:00\n"),
        ("", "Done.\n"),
        ("Training completed\n", ""),
    ],
)
def test_a_crash_is_a_crash_whatever_stands_around_it(before, after):
    report = report_on(steps(40) + before + CRASH + after)
    assert (report.ending, report.verdict) == ("crashed", "nothing-found")
    assert "crashed with KeyError: 7" in report.summary


def test_a_run_that_trains_on_after_a_traceback_has_finished():
    assert report_on(CRASH + steps(5) + "Training completed\n").ending == "finished"


def test_a_server_that_shuts_down_after_its_engine_died_has_not_finished():
    served = 'INFO:     127.0.0.1:5 - "POST /v1/completions HTTP/1.1" 200 OK\n'
    died = "ERROR 03-12 10:00:00 [async_llm.py:1] vllm.v1.engine.exceptions.EngineDeadError: no\n"
    end = "INFO:     Application shutdown complete.\n"
    assert report_on(served + end).ending == "finished"
    assert report_on(served + died + end).ending != "finished"


@pytest.mark.parametrize("raising", [range(4), range(3)])
def test_one_exception_on_most_ranks_blames_none(raising):
    report = report_on("world size 4\n" + "".join(traceback(r, "KeyError: 7") for r in raising))
    assert (report.suspect_ranks, "ranks crashed with KeyError" in report.summary) == ((), True)


def test_ctrl_c_says_nothing_of_a_hang_unless_the_bar_had_stood_still():
    moving = bar(131, "02:11") + bar(132, "02:12")
    assert report_on(moving + ctrl_c(*BATCH)).verdict == "nothing-found"
    for log in (
        moving + bar(132, "58:00") + ctrl_c(*BATCH),
        moving + ctrl_c(*BATCH) + bar(132, "58:00"),
    ):
        report = report_on(log)
        assert (report.verdict, report.causes[0].id) == ("uncertain", "dataset-blocked")
    assert report_on(moving + ctrl_c(*BATCH), text=HANGS).verdict == "uncertain"


@pytest.mark.parametrize(
    "warning",
    [
        "WARNING: a low limit may lead to OSError: Too many open files",
        "If you encounter 'No space left on device', set TMPDIR",
        "Using the file_system strategy to avoid too many open files",
    ],
)
def test_a_warning_that_names_an_error_is_not_that_error(warning):
    report = report_on(f"{warning}\n{steps(3)}")
    assert not any(cause.supported for cause in report.causes)


def test_ranks_missing_from_one_nodes_log_are_not_named():
    log = "world size 16\n" + "".join(timeout(rank) for rank in range(8))
    assert report_on(log).suspect_ranks == ()
    report = report_on(log + "".join(timeout(rank) for rank in range(12, 16)))
    assert (report.suspect_ranks, "node-never-spoke" in seen(report)) == ((8, 9, 10, 11), True)


def test_a_cut_quote_keeps_what_matched():
    report = report_on(steps(3) + "worker 3 reports " + "x=1 " * 200 + "Too many open files\n")
    assert "Too many open files" in report.signature("too-many-open-files").evidence[0].text
    assert any(
        "train.log:4" in row and "Too many open files" in row
        for row in render_report(report).splitlines()
    )
