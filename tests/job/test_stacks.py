"""Who waits for whom, from synthetic py-spy dumps."""

import pytest

from tests.support import BACKWARD, BARRIER, BATCH, WORKER, dump, recording, seen
from triage import diagnose

IDLE = ("get (multiprocessing/queues.py:113)", *WORKER)
LOADING = ("__getitem__ (data.py:41)", *WORKER)


def test_a_waiting_rank_is_followed_into_its_workers():
    text = dump(10, *BACKWARD) + dump(11, *BACKWARD) + dump(12, *BATCH)
    text += dump(20, *IDLE, parent=10) + dump(22, *LOADING, parent=12) + dump(23, *IDLE, parent=12)
    report = diagnose(text=text)
    assert report.summary == "Rank 2 is waiting for a batch. Ranks 0-1 wait for it in backward."
    assert report.groups[0].children[0].where == "__getitem__ (data.py:41)"
    assert report.causes[0].id == "dataset-blocked"
    assert "Ranks are inferred from the order of process ids." in report.notes


def test_ranks_follow_process_ids_not_the_order_of_printing():
    text = dump(12, *BACKWARD) + dump(10, *BACKWARD) + dump(11, *BARRIER)
    assert diagnose(text=text).suspect_ranks == (1,)


def test_a_file_name_outranks_the_order_of_process_ids():
    files = {"rank1.txt": dump(10, *BARRIER), "rank0.txt": dump(11, *BACKWARD)}
    report = diagnose(files=files)
    assert report.suspect_ranks == (1,)
    assert not any("inferred" in note for note in report.notes)


def test_no_rank_is_inferred_when_only_some_were_dumped():
    files = {"log": "world size 8\n", "dumps": dump(10, *BACKWARD) + dump(11, *BARRIER)}
    report = diagnose(files=files)
    assert report.suspect_ranks == ()
    assert report.summary.startswith("Process 11 is in barrier.")


def test_the_minority_is_the_suspect_even_when_it_is_still_training():
    text = dump(10, *BARRIER) + dump(11, *BARRIER) + dump(12, *BACKWARD)
    assert diagnose(text=text).suspect_ranks == (2,)


def test_nobody_is_named_when_all_ranks_stand_together():
    report = diagnose(text="".join(dump(pid, *BARRIER) for pid in range(10, 14)))
    assert report.suspect_ranks == ()
    assert report.verdict != "nothing-found"


def test_two_dumps_tell_a_moving_job_from_a_stuck_one():
    first = dump(10, *BACKWARD) + dump(11, *BATCH)
    moved = dump(10, *BATCH) + dump(11, *BACKWARD)
    assert diagnose(files={"1": first, "2": moved}).verdict == "nothing-found"
    assert diagnose(files={"1": first, "2": first}).suspect_ranks == (1,)


def test_one_dump_of_a_straggler_blames_nobody_and_asks_for_a_second():
    text = dump(10, *BACKWARD) + dump(
        11, "forward (model.py:8)", "fit (train.py:22)", state="active"
    )
    report = diagnose(text=text)
    assert (report.verdict, report.suspect_ranks) == ("uncertain", ())
    assert any("stuck from slow" in step for step in report.next_steps)


def test_the_lone_rank_is_the_suspect_when_the_rest_poll_in_their_own_code():
    text = "".join(dump(pid, "await_flag (sync.py:7)") for pid in (10, 11, 13))
    text += dump(12, "build (index.py:30)")
    files = {"log": "world size 4\n", "1": text, "2": text}
    assert diagnose(files=files).suspect_ranks == (2,)


def test_frames_inherited_through_fork_are_history():
    inherited = (*IDLE[:-1], "__getitem__ (data.py:41)", "main (train.py:3)")
    report = diagnose(text=dump(10, *BATCH) + dump(11, *inherited, parent=10))
    assert "idle-dataloader-worker" in seen(report)
    assert "inside-the-dataset" not in seen(report)


def test_process_ids_that_form_a_loop_are_read():
    report = diagnose(text=dump(10, *LOADING, parent=11) + dump(11, *LOADING, parent=10))
    assert report.groups


@pytest.mark.parametrize("name", ["rec-02", "rec-07", "rec-10", "rec-24", "rec-34"])
def test_dumps_that_lost_their_line_breaks_give_the_same_answer(name):
    files = {path.name: path.read_bytes() for path in recording(name).iterdir()}
    flat = {name: data.replace(b"\n", b" ") for name, data in files.items()}
    whole, flattened = diagnose(files=files), diagnose(files=flat)
    assert flattened.causes[0].id == whole.causes[0].id
    assert flattened.suspect_ranks == whole.suspect_ranks


SPINNING = ("train (train.py:66)", "main (train.py:120)")


def test_a_rank_that_may_be_spinning_on_its_gpu_is_not_blamed():
    spinner = dump(11, *SPINNING, state="active")
    assert diagnose(text=dump(10, *BARRIER) + spinner).suspect_ranks == (0,)
    others = "".join(dump(pid, *BACKWARD) for pid in (10, 12, 13))
    assert diagnose(text=others + spinner).suspect_ranks == ()


def test_the_one_rank_without_a_batch_is_named_while_the_rest_spin():
    files = {f"rank{rank}": dump(10 + rank, *SPINNING, state="active") for rank in (0, 1, 3)}
    assert diagnose(files=files | {"rank2": dump(12, *BATCH)}).suspect_ranks == (2,)


def test_ranks_that_all_load_data_in_both_dumps_are_not_diagnosed():
    text = "".join(dump(pid, "__getitem__ (data.py:30)", state="active") for pid in (10, 11, 12))
    report = diagnose(files={"log": "world size 3\n", "1": text, "2": text})
    assert (report.verdict, report.suspect_ranks) == ("uncertain", ())


def test_a_local_variable_gives_the_rank():
    def with_rank(pid, frames, rank):
        return dump(pid, *frames) + f"        Locals:\n            world_rank: {rank}\n"

    assert diagnose(text=with_rank(10, BARRIER, 1) + with_rank(11, BACKWARD, 0)).suspect_ranks == (
        1,
    )


def test_a_rank_that_is_still_importing_is_not_blamed_for_the_rendezvous():
    joining = dump(
        10, "init_process_group (torch/distributed/distributed_c10d.py:1)", "main (a.py:9)"
    )
    importing = dump(
        11,
        "exec_module (<frozen importlib._bootstrap_external>:9)",
        "<module> (a.py:3)",
        state="active",
    )
    report = diagnose(text=2 * (joining + importing))
    assert (report.verdict, report.suspect_ranks) == ("uncertain", ())
