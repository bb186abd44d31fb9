"""Jobs recorded on real NCCL, today's kinds of job, and what their reports say."""

import json

import pytest

from tests.support import BARRIER, STUDY, dump, recording, seen, timeout
from triage import diagnose
from triage.api import load_knowledge
from triage.authoring.examples import example_inputs
from triage.explain.report import diagnosis

BASE = load_knowledge()
FOLDERS = sorted([*STUDY.glob("nccl/*"), *STUDY.glob("workloads/*")])


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_no_innocent_rank_and_no_wrong_diagnosis(folder):
    case = json.loads((folder / "case.json").read_text())
    report = diagnose(folder / "input", signatures=BASE)
    innocent = case["causes"] == [] or case.get("no_culprit")
    allowed = [] if innocent else case.get("culprit_ranks", report.suspect_ranks)
    assert set(report.suspect_ranks) <= set(allowed)
    assert report.verdict != "diagnosed" or report.causes[0].id in (case["causes"] or ())
    assert not {cause.id for cause in report.causes[:1]} & set(case.get("not_causes", ()))
    assert not any(words in str(report.to_dict()) for words in case.get("not_says", ()))


@pytest.mark.parametrize(
    ("name", "needs"), [("g14-stacks", "seems to need"), ("g14-bundle", "needs")]
)
def test_a_spinning_rank_waits_with_or_without_source_and_native_frames(name, needs):
    assert diagnose(recording(name)).summary == (
        "Rank 1 is waiting for a batch."
        f" Ranks 0 and 2-3 wait for it at train.py:53, a line that {needs} the GPU."
    )


def test_ranks_that_compute_on_gloo_are_not_said_to_wait_for_a_gpu():
    busy = "".join(
        dump(pid, "tokenize (prep.py:7)", "main (train.py:4)", state="active") for pid in (11, 12)
    )
    report = diagnose(text=2 * (dump(10, *BARRIER) + busy))
    assert report.summary.startswith("Ranks 1-2 are computing.")


def test_ranks_under_one_fit_call_are_shown_where_they_part():
    places = [group.where.partition(" ")[0] for group in diagnose(recording("g21-bundle")).groups]
    assert places == ["on_advance_end", "advance"]


@pytest.mark.parametrize("name", ["g27-bundle", "g45-bundle", "g45-signal"])
def test_a_rising_counter_outweighs_equal_stacks(name):
    report = diagnose(recording(name))
    assert (report.verdict, report.suspect_ranks) == ("nothing-found", ())
    assert "moving" in report.summary


def test_slow_is_said_to_be_slow():
    assert any("slow rather than stuck" in note for note in diagnose(recording("slow-eval")).notes)


def test_a_stopped_rank_that_py_spy_cannot_dump_keeps_its_number():
    report = diagnose(recording("g44-stacks"))
    assert report.summary.startswith("Rank 2 is stopped by a signal.")


def test_no_rank_is_inferred_past_a_process_that_could_not_be_dumped():
    unread = "Process 11: python train.py\nPython v3.11.7 (/usr/bin/python3.11)\n\nError: failed\n"
    waiting = ("_engine_run_backward (torch/autograd/graph.py:979)", "fit (train.py:24)")
    report = diagnose(text=dump(10, *waiting) + unread + dump(12, *BARRIER) + dump(13, *waiting))
    assert (report.suspect_ranks, report.summary[:10]) == ((), "Process 12")


@pytest.mark.parametrize(
    ("kind", "source", "cause"),
    [
        ("rank-test", "if rank == 0:", "rank-conditional-collective"),
        ("finally", "finally:", "rank-crashed"),
    ],
)
def test_the_statement_around_the_odd_rank_is_quoted(kind, source, cause):
    def rank(pid, function, file, line, *enclosures):
        return [
            {"process": pid},
            {"thread": "MainThread"},
            {"function": function, "file": file, "line": 1},
            {"function": "main", "file": "train.py", "line": line, "enclosures": enclosures},
        ]

    odd = {"kind": kind, "line": 42, "source": source}
    stacks = rank(10, "barrier", "torch/distributed/distributed_c10d.py", 43, odd)
    stacks += rank(11, "backward", "torch/autograd/__init__.py", 33)
    files = {
        "processes.jsonl": [{"pid": 10, "rank": 0}, {"pid": 11, "rank": 1}],
        "stacks.jsonl": stacks,
    }
    texts = {name: "\n".join(map(json.dumps, rows)) for name, rows in files.items()}
    report = diagnosis(example_inputs(texts, STUDY, ()), BASE)
    assert report.notes[0] == f"Rank 0 is under `{source}` at train.py:42; the others are not."
    assert report.causes[0].id == cause


def test_a_child_that_fills_its_parents_pipe_holds_up_ranks_that_only_poll():
    parent = dump(
        10, "_try_wait (subprocess.py:2004)", "wait (subprocess.py:1264)", "convert (job.py:7)"
    )
    polling = dump(11, "clock_nanosleep (libc.so.6)", "await_file (job.py:20)")
    report = diagnose(files={"log": "world size 2\n", "1": parent + polling, "2": parent + polling})
    assert (report.suspect_ranks, report.causes[0].id) == ((0,), "queue-or-pipe-deadlock")


@pytest.mark.parametrize(
    ("version", "place"), [("2.7.1", "/tmp/nccl_trace_rank_"), ("2.11.0", "comm_lib_trace_rank_")]
)
def test_after_a_timeout_the_dumps_are_already_there(version, place):
    log = f"torch=={version}\n" + (recording("g14-log") / "train.log").read_text()
    (step,) = [step for step in diagnose(text=log).next_steps if "trace_rank_" in step]
    assert place in step
    assert step.count("trace_rank_") == 1
    assert not any("trace_rank_" in step for step in diagnose(recording("g14-traces")).next_steps)
    assert not any("trace_rank_" in step for step in diagnose(text=timeout(0)).next_steps)


def test_a_rank_that_an_abort_released_is_not_placed_by_its_traceback():
    assert "odd-rank-is-not-rank-zero" in seen(diagnose(recording("g01-traces")))


def test_a_rank_on_a_cpu_is_not_sleeping():
    scoring = dump(10, "clock_nanosleep (libc.so.6)", "score (eval.py:8)", state="active")
    report = diagnose(text=2 * (scoring + dump(11, *BARRIER)))
    assert report.summary.startswith("Rank 0 is computing.")


def test_a_compiler_that_moves_inside_one_call_has_moved():
    assert "Nothing moved between the dumps." not in diagnose(recording("g35-bundle")).notes


def test_of_two_ranks_the_one_that_runs_in_main_may_be_the_one_that_waits():
    pair = dump(10, "main (train.py:30)", state="active") + dump(11, *BARRIER, state="active")
    report = diagnose(text=2 * pair)
    assert (report.verdict, report.suspect_ranks) == ("uncertain", ())


def test_a_job_whose_file_grows_is_slow_and_never_diagnosed():
    frames = [("wait", "subprocess.py"), ("<module>", "job.py")]
    dumped = [{"process": 10}, {"thread": "MainThread"}]
    dumped += [{"function": function, "file": file, "line": 3} for function, file in frames]
    files = {
        "processes.jsonl": [{"pid": 10}],
        "stacks.jsonl": 2 * dumped,
        "measurements.jsonl": [{"kind": "progress", "value": "file", "pid": 10, "bytes": 9}],
    }
    texts = {name: "\n".join(map(json.dumps, rows)) for name, rows in files.items()}
    report = diagnosis(example_inputs(texts, STUDY, ()), BASE)
    assert (report.verdict, report.causes[0].id) == ("uncertain", "slow-not-stuck")


def evaluating(pid, batch):
    frames = "cudaStreamSynchronize (libcudart.so.12)", "evaluate (train.py:20)"
    return dump(pid, *frames, state="active") + f"        Locals:\n            batch: {batch}\n"


def test_a_rank_whose_evaluation_counts_on_is_slow_though_it_waits_for_its_gpu():
    others = dump(11, *BARRIER, state="active") + dump(12, *BARRIER, state="active")
    report = diagnose(files={"1": evaluating(10, 4) + others, "2": evaluating(10, 9) + others})
    assert (report.suspect_ranks, report.causes[0].id) == ((0,), "slow-rank-timeout")


def test_ranks_that_all_count_through_an_evaluation_are_not_diagnosed():
    rounds = {str(n): "".join(evaluating(pid, n) for pid in (10, 11, 12)) for n in (4, 9)}
    report = diagnose(files=rounds)
    assert (report.verdict != "diagnosed", report.suspect_ranks) == (True, ())


def test_one_dump_on_nccl_cannot_tell_a_slow_evaluation_from_a_lone_collective():
    lone = dump(10, "evaluate (train.py:20)", "main (train.py:43)", state="active")
    report = diagnose(
        text=lone + dump(11, *BARRIER, state="active") + dump(12, *BARRIER, state="active")
    )
    assert (report.verdict, report.suspect_ranks) == ("uncertain", (0,))
