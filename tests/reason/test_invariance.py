"""What must not change a report: the order of things, the ranks' numbers, and "it hangs"."""

import json
import random
import re

import pytest

from tests.support import BACKWARD, BARRIER, BATCH, STUDY, dump, timeout
from triage import diagnose
from triage.api import load_knowledge
from triage.authoring.corpus import read_cases
from triage.evaluation.metrics import measure
from triage.evaluation.predictions import predict, run_cases
from triage.reason.rank import Fitted

BASE = load_knowledge()
IT_HANGS = "# Training hangs\n\nMy training hangs. Logs attached.\n"
RECORDINGS = sorted(
    folder for group in ("lab", "recordings", "nccl") for folder in (STUDY / group).iterdir()
)


def files_of(folder):
    root = folder / "input"
    paths = sorted(path for path in root.rglob("*") if path.is_file())
    return {str(path.relative_to(root)): path.read_bytes() for path in paths}


def answer(files):
    report = diagnose(files=files, signatures=BASE)
    return report.verdict, report.suspect_ranks, [cause.id for cause in report.causes[:1]]


@pytest.mark.parametrize("folder", RECORDINGS[::4], ids=lambda folder: folder.name)
def test_the_order_of_files_changes_nothing(folder):
    files = list(files_of(folder).items())
    shuffled = random.Random(folder.name).sample(files, len(files))
    assert answer(dict(shuffled)) == answer(dict(files))


@pytest.mark.parametrize("folder", sorted(STUDY.glob("nccl/*-log")), ids=lambda folder: folder.name)
def test_the_order_of_the_ranks_watchdog_lines_changes_no_suspect(folder):
    ((name, data),) = files_of(folder).items()
    lines = data.split(b"\n")
    writers = {
        n: found[1]
        for n, line in enumerate(lines)
        if (found := re.match(rb"\[rank(\d)\]:\[E", line))
    }
    order = sorted(set(writers.values()))
    random.Random(folder.name).shuffle(order)
    moved = iter(sorted(writers, key=lambda number: order.index(writers[number])))
    reordered = [lines[next(moved)] if n in writers else line for n, line in enumerate(lines)]
    assert answer({name: b"\n".join(reordered)})[1] == answer({name: data})[1]


@pytest.mark.parametrize("seed", range(30))
def test_renumbering_the_ranks_other_than_zero_renumbers_the_suspects(seed):
    rng = random.Random(seed)
    size = rng.randint(3, 6)
    odd = rng.randrange(size)
    stack = rng.choice([BARRIER, BATCH, None])

    def job(numbers):
        def output(rank):
            if stack is None:
                return timeout(numbers[rank], size=1 if rank == odd else 4096)
            return 2 * dump(100 + rank, *(stack if rank == odd else BACKWARD))

        return {f"rank{numbers[rank]}.txt": output(rank) for rank in range(size)}

    numbers = [0, *rng.sample(range(1, size), size - 1)]
    verdict, suspects, first = answer(job(range(size)))
    assert suspects == (odd,)
    assert answer(job(numbers)) == (verdict, (numbers[odd],), first)


@pytest.mark.parametrize("folder", RECORDINGS, ids=lambda folder: folder.name)
def test_saying_that_it_hangs_changes_nothing_that_stacks_have_shown(folder):
    files = files_of(folder)
    alone = diagnose(files=files, signatures=BASE)
    verdict, suspects, first = answer(files | {"issue.md": IT_HANGS})
    assert suspects == alone.suspect_ranks
    if alone.groups and alone.causes:
        assert first == [alone.causes[0].id]
    if json.loads((folder / "case.json").read_text())["causes"] == []:
        assert verdict != "diagnosed"


def test_the_recordings_score_as_well_beside_an_issue(tmp_path):
    for folder in RECORDINGS:
        if folder.parent.name != "nccl":
            case = tmp_path / folder.name
            (case / "input").mkdir(parents=True)
            (case / "case.json").symlink_to(folder / "case.json")
            for name, data in (files_of(folder) | {"issue.md": IT_HANGS.encode()}).items():
                (case / "input" / name).parent.mkdir(parents=True, exist_ok=True)
                (case / "input" / name).write_bytes(data)
    cases = run_cases(read_cases(tmp_path), BASE)
    shares = measure(predict(cases, Fitted.from_json(BASE.setting("weights"))))
    floors = {"first": 0.96, "sure_right": 1, "ranks": 0.93, "no_blame": 1, "no_alarm": 1}
    assert {name: shares[name] for name in floors if shares[name].value < floors[name]} == {}
