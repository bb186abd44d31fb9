"""The hook's switches, against stand-ins for PyTorch and OpenCV."""

import sys

import pytest

from tests.capture.test_hook import OLD_PYTHON
from tests.experiment.support import STANDIN, run
from triage.api import load_knowledge
from triage.capture.stacks.hooked import HOOK
from triage.experiment.lasting import lasting
from triage.experiment.model import Change
from triage.experiment.usage import NO_GUARD, read_usage
from triage.knowledge.entries import SWITCHES, Setting

LOADER = "from torch.utils.data import DataLoader\nprint(*DataLoader([], 8, {}).options)"
TWO_EPOCHS = "\nloader = DataLoader([])\nloader._get_iterator(), loader._get_iterator()"
# For each switch: a program, its output with the switch off and on, and the edited call.
CASES = {
    "no-loader-workers": (
        LOADER.format("2, persistent_workers=True"),
        *("2 False None True", "0 False None False", "DataLoader([], 8, 0)"),
    ),
    "persistent-workers": (
        LOADER.format("num_workers=2") + TWO_EPOCHS,
        *("2 False None False", "2 False None True", "num_workers=2, persistent_workers=True)"),
    ),
    "no-pinned-memory": (
        LOADER.format("\n    pin_memory=True,\n"),
        *("0 True None False", "0 False None False", "DataLoader([], 8, pin_memory=False)"),
    ),
    "spawn": (
        "import multiprocessing as mp\nmp.set_start_method('fork')\nprint(mp.get_start_method())",
        *("fork", "spawn", 'mp.set_start_method("spawn")'),
    ),
    "no-opencv-threads": (
        "import cv2\né = cv2.setNumThreads(4)\nprint(cv2.threads)",
        *("4", "0", "é = cv2.setNumThreads(0)"),
    ),
    "one-torch-thread": (
        "import torch\ntorch.set_num_threads(4)",
        *("threads 4", "threads 1", "set_num_threads(1)"),
    ),
    "cv2-first": ("import torch, cv2\nprint(cv2.after_torch)", "True", "False", "train.py:1"),
    "gloo-for-nccl": (
        "import torch.distributed as dist\nprint(*dist.init_process_group('nccl', device_id=0))",
        *("nccl 0", "gloo None", 'dist.init_process_group("gloo")'),
    ),
}


def under(folder, source, switch, python=sys.executable, **variables):
    (folder / "train.py").write_text(source)
    notes = folder / f"{switch}.notes"
    hook = {"PYTHONPATH": f"{HOOK}:{STANDIN}", "TRIAGE_HOOK_FOLDER": str(folder / "hook")}
    variables |= hook | {"TRIAGE_SWITCHES": switch, "TRIAGE_NOTES": str(notes)}
    done = run(folder, [python, "train.py"], **variables)
    assert done.stderr == ""
    return done.stdout.strip(), read_usage(notes, [], None)


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_switch_changes_the_job_only_when_on_and_gives_the_edit(tmp_path, monkeypatch, switch):
    source, off, on, edit = CASES[switch]
    output, usage = under(tmp_path, source, "none")
    assert (output, usage.why_not(Setting(switch=switch), {})) == (off, "")
    output, switched = under(tmp_path, source, switch)
    assert output == on
    monkeypatch.chdir(tmp_path)
    change = Change("zero-workers", (Setting(switch=switch),))
    lines = lasting(change, load_knowledge().fixes[change.fix], [usage, switched], {})
    assert any(edit in line and not line.startswith("- ") for line in lines), lines


def test_a_job_with_nothing_to_switch_says_so(tmp_path):
    _, usage = under(tmp_path, LOADER.format("num_workers=0"), "none")
    assert {usage.why_not(Setting(switch=name), {}) for name in SWITCHES} == {"cannot matter here"}


def test_only_modules_that_load_count_as_used(tmp_path):
    source = "import cv2\ntry:\n    import absent\nexcept ImportError:\n    print(cv2.__loader__)"
    output, usage = under(tmp_path, source, "none", TRIAGE_WATCHED="cv2,absent,torch")
    assert (usage.modules, "SourceFileLoader" in output) == ({"cv2"}, True)


def test_a_variable_on_trial_outlasts_a_launch_script(tmp_path):
    variables = {"OMP_NUM_THREADS": "8", "TRIAGE_SET_OMP_NUM_THREADS": "1"}
    source = "import os; print(os.environ['OMP_NUM_THREADS'])"
    output, usage = under(tmp_path, source, "none", **variables)
    assert (output, usage.replaced) == ("1", {"OMP_NUM_THREADS"})


def test_persistent_workers_cannot_matter_in_the_first_pass(tmp_path):
    _, usage = under(tmp_path, LOADER.format("num_workers=2"), "none")
    assert set(usage.places) == {"no-loader-workers", "spawn"}


@pytest.mark.parametrize(("guard", "reason"), [("__name__ == '__main__'", ""), ("True", NO_GUARD)])
def test_spawn_needs_a_main_guard(tmp_path, guard, reason):
    source = (
        f"import multiprocessing as mp\nif {guard}:\n    mp.get_context('fork').Process().start()"
    )
    _, usage = under(tmp_path, source, "none")
    assert usage.why_not(Setting(switch="spawn"), {}) == reason


@pytest.mark.skipif(not OLD_PYTHON.exists(), reason="needs Python 3.8: run .ci/capture")
@pytest.mark.parametrize("switch", SWITCHES)
def test_the_switches_run_on_python_3_8(tmp_path, switch):
    source, _, on, _ = CASES[switch]
    assert under(tmp_path, source, switch, OLD_PYTHON)[0] == on
