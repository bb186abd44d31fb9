import json
import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from triage.lab import LabError, load_scenario
from triage.lab.recorder import Timeouts, record

pytestmark = pytest.mark.usefixtures("namespaces")

TIMEOUTS = Timeouts(quiet=0.5, limit=60)
DEADLOCK = """\
import faulthandler, signal, threading
faulthandler.register(signal.SIGUSR1)
lock = threading.Lock()
print("started")
with lock, lock:
    pass
"""
HANGS = 'causes = ["thread-deadlock"]\noutcome = "hangs"\nready = "started"\n'
FINISHES = 'causes = []\noutcome = "finishes"\n'


def fix(old, new):
    return f'[fix]\ndescription = "Mend it."\nedits = [{{file="job.py", old="{old}", new="{new}"}}]'


@pytest.fixture
def record_toy(write_scenario, tmp_path):
    def run(script, toml, timeouts=TIMEOUTS):
        scenario = load_scenario("toy", write_scenario(script, toml))
        folder = record(scenario, tmp_path / "cases", timeouts)
        case = json.loads((folder / "case.json").read_text())
        return case, (folder / "input" / "train.log").read_text()

    return run


def test_a_hang_is_recorded_with_its_stack_and_its_verified_fix(record_toy):
    stack = 'evidence = [{kind = "faulthandler", of = "launcher", signal = "SIGUSR1"}]\n'
    case, log = record_toy(DEADLOCK, HANGS + stack + fix(".Lock", ".RLock"))
    assert 'File "/home/user/project/job.py", line 5 in <module>' in log
    assert case["causes"] == ["thread-deadlock"]
    assert case["evidence"] == ["log", "faulthandler"]
    assert case["ended_by"] == "Mend it."


def test_a_bundle_is_a_second_case_with_scrubbed_paths(write_scenario, tmp_path):
    pytest.importorskip("psutil")
    script = "print(__file__)\n" + DEADLOCK
    scenario = load_scenario("toy", write_scenario(script, HANGS + fix(".Lock", ".RLock")))
    first = record(scenario, tmp_path / "cases", TIMEOUTS, bundle=True)
    assert os.listdir(first / "input") == ["train.log"]
    case = json.loads((tmp_path / "cases/toy-bundle/case.json").read_text())
    assert (case["causes"], case["evidence"]) == (["thread-deadlock"], ["bundle"])
    with tarfile.open(tmp_path / "cases/toy-bundle/input/bundle.tar.gz") as bundle:
        assert "triage-bundle/nodes/node01/processes.jsonl" in bundle.getnames()
        text = b"".join(bundle.extractfile(member).read() for member in bundle)
    assert b"/home/user/project/job.py" in text
    assert b"/home/project" not in text


def test_ctrl_c_leaves_a_traceback_and_no_fix_is_claimed(record_toy):
    case, log = record_toy(DEADLOCK, HANGS + 'evidence = [{kind = "ctrl-c-traceback"}]')
    assert log.endswith("KeyboardInterrupt\n")
    assert "ended_by" not in case


def test_a_fix_that_fails_leaves_the_earlier_recording_alone(record_toy, tmp_path):
    record_toy("print('first')", FINISHES)
    with pytest.raises(LabError, match="exited with 1 after its fix"):
        record_toy(DEADLOCK, HANGS + fix(".Lock", ".Missing"))
    assert (tmp_path / "cases/toy/input/train.log").read_text() == "first\n"


@pytest.mark.parametrize(
    ("script", "toml", "message"),
    [
        ("print('started')", HANGS, "exited with 0 before hanging"),
        ("raise SystemExit(3)", HANGS, "exited with 3 before printing 'started'"),
        ("raise SystemExit(3)", FINISHES, "exited with 3, but its outcome is 'finishes'"),
        ("", FINISHES + 'evidence = [{kind = "rank-logs", keep = "*.out"}]', "wrote no file"),
    ],
)
def test_a_run_that_breaks_its_promise_is_not_recorded(record_toy, tmp_path, script, toml, message):
    with pytest.raises(LabError, match=message):
        record_toy(script, toml)
    assert not (tmp_path / "cases").exists()


def test_silent_work_is_not_a_hang(record_toy):
    with pytest.raises(LabError, match="ran out of time"):
        record_toy("print('started')\nwhile True: pass", HANGS, Timeouts(quiet=1, limit=2))


def test_a_healthy_job_seen_mid_run_is_marked_as_still_running(record_toy):
    script = "import time\nwhile True: print('step'); time.sleep(0.1)"
    case, _ = record_toy(script, 'causes = []\noutcome = "runs"\nready = "step"')
    assert case["still_running"] is True


def test_a_job_sees_neither_this_machine_nor_our_secrets(record_toy, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "secret")
    script = (
        "import os, socket\n"
        "print(socket.gethostname(), os.getenv('HF_TOKEN'), os.listdir('/dev/shm'))\n"
        "print(os.readlink('/proc/self/ns/net'))"
    )
    facts, network = record_toy(script, FINISHES)[1].splitlines()
    assert facts == "node01 None []"
    assert network != os.readlink("/proc/self/ns/net")


def test_orphans_in_their_own_session_are_ended_and_bystanders_are_not(record_toy):
    script = (
        "import subprocess\nprint(subprocess.Popen(['sleep', '600'], start_new_session=True).pid)"
    )
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander:
        orphan = int(record_toy(script, FINISHES)[1])
        bystander.communicate(b"\n")
    assert bystander.returncode == 0
    assert not Path(f"/proc/{orphan}/exe").exists()
