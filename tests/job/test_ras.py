"""NCCL's RAS reports: recorded ones, and synthetic ones in the words of NCCL's source."""

import json
import random
from functools import partial

import pytest

import triage
from tests.support import dump, recording, seen, steps
from triage.api import load_knowledge

diagnose = partial(triage.diagnose, signatures=load_knowledge())
TEXT = (recording("g14-ras") / "ras.txt").read_text()
JSON = (recording("g01-ras") / "ras.json").read_text()
MISSING = (recording("g23-ras") / "ras.json").read_text()


def report(size, *body):
    head = f"""NCCL version 2.28.9 compiled with CUDA 13.0
Job summary
  Nodes  Processes         GPUs  Processes     GPUs
(total)   per node  per process    (total)  (total)
      1          {size}            1          {size}        {size}
    0         1         1         {size}         {size}         {size}   RUNNING  MISMATCH
Warnings
"""
    return head + "".join(f"{line}\n" for line in body)


def process(rank):
    return f"-- GPU {rank} managed by process {100 + rank} on node 192.0.2.1"


def mismatch(size, late, count=7):
    return report(
        size,
        "#0-0 (27a079b828ff1a75) MISMATCH",
        "  Communicator ranks have different AllReduce operation counts",
        f"  {size - len(late)} ranks have launched up to operation {count + 1}",
        *(
            [f"  Rank {late[0]} has launched up to operation {count} {process(late[0])}"]
            if len(late) == 1
            else [
                f"  {len(late)} ranks have launched up to operation {count}",
                *(f"  Rank {rank} {process(rank)}" for rank in late),
            ]
        ),
    )


@pytest.mark.parametrize(("text", "suspect"), [(TEXT, 1), (JSON, 2), (MISSING, 2)])
def test_a_report_reads_alike_alone_and_inside_a_log(text, suspect):
    prefixed = "".join(f"node1: {line}\n" for line in text.splitlines())
    for form in (text, steps(9) + text + "done waiting\n", text.replace("\n", "\r\n"), prefixed):
        assert diagnose(text=form).suspect_ranks == (suspect,)


def test_json_reads_alike_in_any_layout(tmp_path):
    content = json.loads(JSON.removeprefix("OK"))
    for layout in ({}, {"sort_keys": True, "indent": 1}):
        (tmp_path / "ras.json").write_text(json.dumps(content, **layout))
        assert diagnose(tmp_path).suspect_ranks == (2,)


def test_one_report_is_only_a_lead():
    found = diagnose(text=mismatch(4, [3]))
    assert (found.verdict, found.suspect_ranks) == ("uncertain", (3,))
    assert any("Two RAS reports" in note for note in found.notes)


def test_several_late_ranks_take_two_equal_reports():
    once = mismatch(8, [2, 5])
    assert diagnose(text=once).suspect_ranks == ()
    assert diagnose(text=once + once).suspect_ranks == (2, 5)


@pytest.mark.parametrize("later", [mismatch(4, [3], count=90), report(4)])
def test_counts_that_change_between_two_reports_show_a_healthy_job(later):
    found = diagnose(files={"ras-1.txt": mismatch(4, [3]), "ras-2.txt": later})
    assert (found.verdict, found.suspect_ranks) == ("nothing-found", ())
    assert "moving" in found.summary


def test_a_rank_that_does_not_answer_is_gone():
    lines = "#0-0 (cf264af53edbe986) INCOMPLETE", "  Missing communicator data from 1 rank"
    found = diagnose(text=report(4, *lines, f"  Rank 3 {process(3)}"))
    assert found.suspect_ranks == (3,)
    assert "rank-is-gone" in seen(found)


def test_a_rank_of_a_subgroup_is_not_taken_for_a_global_one():
    found = diagnose(recording("g34-ras"))
    assert found.suspect_ranks == ()
    assert found.summary.startswith("Process 1130 ")


def test_its_process_ids_give_the_stacks_their_ranks():
    stack = dump(849, "get (queue.py:171)", "main (train.py:4)")
    found = diagnose(files={"ras.json": JSON, "dump.txt": stack})
    assert found.summary.startswith("Rank 2 is waiting on an empty queue.")


@pytest.mark.parametrize(("text", "suspect"), [(TEXT, 1), (JSON, 2), (MISSING, 2)])
def test_a_cut_report_names_no_other_rank(text, suspect):
    for end in range(40, len(text), 37):
        assert set(diagnose(text=text[:end]).suspect_ranks) <= {suspect}


@pytest.mark.parametrize("seed", range(20))
def test_a_garbled_report_still_gives_a_report(seed):
    rng = random.Random(seed)
    text = list(rng.choice([TEXT, JSON, MISSING]) * rng.randint(1, 2))
    for _ in range(rng.randint(1, 12)):
        at = rng.randrange(len(text))
        text[at : at + rng.choice([0, 1, 30])] = rng.choice(["", "9" * 30, "{", '"', "\n", "-"])
    assert diagnose(text="".join(text)).verdict != "diagnosed"
