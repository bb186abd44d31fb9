"""Who waits for whom, from synthetic logs alone."""

import pytest

from tests.support import seen, steps, timeout, traceback
from triage import diagnose


def counters(rank, enqueued, completed, group=0):
    return (
        f"[rank{rank}]:[E ProcessGroupNCCL.cpp:1858] [PG ID {group} PG GUID {group} Rank {rank}]"
        f" Last enqueued NCCL work: {enqueued}, last completed NCCL work: {completed}.\n"
    )


def test_the_one_silent_rank_is_the_suspect():
    report = diagnose(text="world size 4\n" + timeout(0) + timeout(1) + timeout(3))
    assert (report.silent_ranks, report.suspect_ranks) == ((2,), (2,))


def test_several_silent_ranks_are_only_a_lead():
    report = diagnose(text="world size 8\n" + "".join(map(timeout, (1, 2, 3, 5, 7))))
    assert (report.silent_ranks, report.suspect_ranks) == ((0, 4, 6), ())


def test_ranks_left_out_of_a_paste_are_not_silent():
    report = diagnose(text=f"# It times out\n\nHere is one line.\n\n```\n{timeout(5)}```\n")
    assert (report.silent_ranks, report.suspect_ranks) == ((), ())


def test_a_rank_within_a_group_is_not_a_global_rank():
    text = "world size 4\n" + timeout(1, in_group=1) + timeout(3, in_group=1)
    assert diagnose(text=text).silent_ranks == (0, 2)


def test_a_barrier_opposite_gradients_marks_the_rank_that_left():
    report = diagnose(text=timeout(0) + timeout(1, size=1))
    assert (report.suspect_ranks, report.causes[0].id) == ((1,), "uneven-batches")


def test_counters_name_the_rank_that_enqueued_less():
    text = "world size 8\n" + timeout(0, 9) + counters(0, 9, 8) + counters(5, 8, 8)
    assert diagnose(text=text).suspect_ranks == (5,)


def test_counters_of_different_groups_are_not_compared():
    text = "world size 8\n" + timeout(0, 9) + counters(0, 9, 8) + counters(5, 8, 8, group=3)
    assert diagnose(text=text).suspect_ranks == ()


def test_the_first_failure_is_told_from_its_consequences():
    text = traceback(2, "KeyError: 7") + timeout(0) + traceback(0, "RuntimeError: bad size")
    text += traceback(1, "RuntimeError: Connection closed by peer [127.0.0.1]:38018")
    report = diagnose(text=text)
    assert (report.suspect_ranks, report.causes[0].id) == ((2,), "rank-crashed")


def test_a_consequence_gives_way_to_its_cause():
    error = "torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 7.90 GiB."
    report = diagnose(text=traceback(1, error) + timeout(0))
    assert (report.suspect_ranks, report.causes[0].id) == ((1,), "gpu-out-of-memory")


def test_only_the_last_run_in_a_file_counts():
    launch = "nohup: ignoring input\n"
    failed = timeout(1) + "torch.distributed.elastic.multiprocessing.errors.ChildFailedError:\n"
    assert diagnose(text=launch + failed).verdict != "nothing-found"
    report = diagnose(text=launch + failed + launch + steps(5) + "Training finished\n")
    assert report.verdict == "nothing-found"
    assert "nccl-watchdog-timeout" not in seen(report)


def test_a_log_that_simply_stops_is_uncertain_and_offers_capture():
    report = diagnose(text=steps(40))
    assert (report.verdict, report.phase) == ("uncertain", "training")
    assert any("triage capture" in step for step in report.next_steps)


def test_each_ranks_last_step_is_reported():
    report = diagnose(text="[rank0]: step 84 loss 0.7\n[rank1]: step 88 loss 0.7\n")
    assert report.last_steps == ((0, 84), (1, 88))


def test_a_world_size_of_billions_is_ignored():
    report = diagnose(text="world size 4000000000\n" + timeout(0) + timeout(1))
    assert report.world_size == 2


@pytest.mark.parametrize("text", ["Dear diary, it rained.\n", "a,b\n1,2\n"])
def test_text_that_is_not_about_a_job_finds_nothing(text):
    report = diagnose(text=text)
    assert (report.verdict, report.causes) == ("nothing-found", ())


def test_a_time_limit_is_not_the_cause_when_the_job_had_long_been_silent():
    def ended_at(time):
        log = "".join(f"2026-01-05 10:00:0{n} INFO step {n} loss 0.5\n" for n in range(3))
        end = f"slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-05T{time} DUE TO TIME LIMIT"
        return diagnose(text=f"{log}{end} ***\n")

    assert ended_at("10:00:05").causes[0].id == "killed-from-outside"
    hung = ended_at("13:20:02")
    assert (hung.verdict, hung.causes[0].id != "killed-from-outside") == ("uncertain", True)
    assert "3 hours before the job reached its time limit" in hung.summary


def test_a_message_that_the_job_outlived_is_reported_but_not_diagnosed():
    full = "OSError: [Errno 28] No space left on device\n"
    report = diagnose(text=steps(5) + full + steps(100, first=5))
    assert "no-space-left" in seen(report)
    assert report.verdict == "uncertain"


def test_steps_that_count_from_lower_after_a_failure_are_a_new_run():
    failed = steps(5, first=50) + traceback(1, "KeyError: 7") + "ChildFailedError:\n"
    assert diagnose(text=failed + steps(4) + "Training completed.\n").verdict == "nothing-found"
    assert diagnose(text=failed + steps(4, first=55)).suspect_ranks == (1,)


def test_local_ranks_of_two_nodes_are_not_taken_for_global_ones():
    def line(rank):
        return f"{rank // 4}: [default{rank % 4}]:{timeout(rank).partition(':')[2]}"

    report = diagnose(text="".join(line(rank) for rank in range(8) if rank != 6))
    assert report.suspect_ranks == (6,)


@pytest.mark.parametrize(
    "last", ["Testing:  37%|###       | 37/100 [00:30<00:50]", "Saving model checkpoint to out"]
)
def test_work_that_stops_after_training_finished_is_noticed(last):
    finished = steps(5) + "{'train_runtime': 1200.1}\n"
    assert diagnose(text=finished).verdict == "nothing-found"
    assert diagnose(text=f"{finished}{last}\n").verdict == "uncertain"


def test_a_bare_timeout_is_never_diagnosed():
    assert diagnose(text="world size 4\n" + "".join(map(timeout, (0, 1, 3)))).verdict == "uncertain"


@pytest.mark.parametrize("rank", [0, 1])
def test_a_caught_exception_followed_by_steps_is_not_a_failure(rank):
    caught = traceback(rank, "KeyError: 7").replace("<module>", "load")
    assert diagnose(text="world size 2\n" + caught + steps(5)).suspect_ranks == ()


def test_rank_zero_of_a_subgroup_is_not_the_jobs_rank_zero():
    assert "only-rank-zero-times-out" in seen(diagnose(text=timeout(0, size=1)))
    assert "only-rank-zero-times-out" not in seen(diagnose(text=timeout(4, size=1, in_group=0)))


def test_an_exception_without_its_traceback_still_marks_the_first_failure():
    error = "[rank2]: KeyError: 7\n"
    assert diagnose(text=error + timeout(5)).suspect_ranks == (2,)
    assert diagnose(text=error + steps(3) + timeout(5)).suspect_ranks == ()


@pytest.mark.parametrize(("reporting", "suspects"), [((1, 2, 3), (0,)), ((0, 1, 3), ())])
def test_in_an_excerpt_only_rank_zero_is_missed_among_few(reporting, suspects):
    output = "".join(map(timeout, reporting))
    report = diagnose(text=f"# It times out\n\nHere are some lines.\n\n```\n{output}```\n")
    assert report.suspect_ranks == suspects


@pytest.mark.parametrize(("writer", "suspects"), [(1, (0,)), (5, ())])
def test_a_communicator_id_that_never_came_names_rank_zero_only_in_the_whole_world(
    writer, suspects
):
    error = (
        "RuntimeError: [1] is setting up NCCL communicator and retrieving ncclUniqueId from [0] via"
        " c10d key-value store by key '0', but store->get('0') got error: Socket Timeout"
    )
    assert diagnose(text=traceback(writer, error)).suspect_ranks == suspects


def test_one_pasted_traceback_does_not_show_that_the_other_ranks_went_on():
    output = f"```\n{traceback(2, 'KeyError: 7')}```\n"
    assert diagnose(text=f"# KeyError\n\nI get this error.\n\n{output}").suspect_ranks == ()
    assert diagnose(text=f"# It hangs\n\nI get this error.\n\n{output}").suspect_ranks == (2,)


def test_a_single_srun_task_may_hold_every_rank():
    lines = "world size 2\n" + "RuntimeError: Connection closed by peer [127.0.0.1]:38018\n"
    labelled = "".join(f"0: {line}\n" for line in lines.splitlines() * 2)
    assert diagnose(text=labelled).suspect_ranks == ()
