"""Quiet jobs that work outlive `--kill` with no report, and hung ones that seem lively do not."""

import shlex
import sys

import pytest

from tests.capture.jobs import capture, progress, ranks_command, ready, script, until, watched

IMPORTS = "import asyncio, concurrent.futures as cf, itertools, logging, multiprocessing as mp\n"
IMPORTS += "import os, socket, subprocess, threading, time\n"
# A synthetic GPU, for which a thread spins in native code.
CUDA = "import hashlib\ndef synchronize():\n    hashlib.pbkdf2_hmac('sha1', b'', b'', 300_000)"
HEALTHY = {
    "gpu-bound": "from torch.cuda import synchronize\nfor i in itertools.count(): synchronize()",
    "own-log": "logging.basicConfig(filename='train.log')\n"
    "while True: logging.warning('at %s', os.urandom(4).hex()); time.sleep(0.1)",
    "reopened-log": "while True:\n"
    "    with open('train.log', 'a') as log: log.write('tick\\n')\n"
    "    time.sleep(0.1)",
    "binary-file": "out = open('shard.bin', 'wb', 0)\n"
    "while True: out.write(bytes(9)); time.sleep(0.1)",
    "buffered-dots": "for n in itertools.count(): print(end='.'); time.sleep(0.1)",
    "asyncio": "async def serve():\n"
    "    while True: await asyncio.sleep(0.05)\nasyncio.run(serve())",
    "top-level-loop": "for n in itertools.count(): time.sleep(0.1)",
    "loop-over-names": "for name in map(str, itertools.count()): time.sleep(0.1)",
    "counter-in-object": "class Trainer:\n    step = 0\n"
    "    def advance(self): self.step += 1; time.sleep(0.1)\n"
    "trainer = Trainer()\nwhile True: trainer.advance()",
    "worker-thread": "def work():\n    for n in itertools.count(): time.sleep(0.1)\n"
    "thread = threading.Thread(target=work); thread.start(); thread.join()",
    "thread-pool": "with cf.ThreadPoolExecutor(2) as pool:\n"
    "    for n, _ in enumerate(pool.map(time.sleep, [0.1] * 9999)): pass",
    "process-pool": "def work(n):\n    for i in itertools.count(): time.sleep(0.1)\n"
    "mp.Pool(2).map(work, [1, 2])",
    "child-program": "subprocess.run(['sh', '-c', 'while :; do echo a; sleep 0.1; done >out.txt'])",
    "socket-reader": "a, b = socket.socketpair()\n"
    "def feed():\n    while True: a.send(b'x'); time.sleep(0.1)\n"
    "threading.Thread(target=feed).start()\ntotal = 0\nwhile True: total += len(b.recv(9))",
}
IN_DOUBT = {
    "variable-changes": "while True: batch = os.urandom(9); time.sleep(0.1)",
    "timed-loop": "end = time.time() + 600\nwhile time.time() < end: time.sleep(0.05)",
    "one-long-kernel": "exec(compile('def synchronize(): time.sleep(600)',"
    "'torch/cuda/__init__.py', 'exec'))\n"
    "synchronize()",
    "shell-loop": "os.execvp('sh', ['sh', '-c', 'while :; do sleep 0.1; done'])",
}
HEARTBEAT = "def side():\n    for n in itertools.count(): {}; time.sleep(0.05)\n"
HEARTBEAT += "threading.Thread(target=side, daemon=True).start()\nopen('ready', 'w').close()\n"
HEARTBEAT += "threading.Event().wait()"
HUNG = {
    "heartbeat-prints": HEARTBEAT.format("print(f'alive {n}, memory {n}.25 GB', flush=True)"),
    "heartbeat-file": HEARTBEAT.format("print(n, file=open('alive.txt', 'a'))"),
    "heartbeat-names-the-step": HEARTBEAT.format("print(f'step 7 mem {n}.25', flush=True)"),
    "retry-loop": "open('ready', 'w').close()\nfor n in itertools.count():\n"
    "    try: open('missing'); break\n"
    "    except OSError: print(f'no luck {n}', flush=True); time.sleep(0.05)",
    "logs-tracebacks": "import traceback\nopen('ready', 'w').close()\nwhile True:\n"
    "    try: open('missing')\n"
    "    except OSError: os.write(1, traceback.format_exc().encode()); time.sleep(0.05)",
    "polling-loop": "open('ready', 'w').close()\nn = 0\n"
    "while not os.path.exists('flag'): n += 1; print(f'look {n}', flush=True); time.sleep(0.05)",
    "heartbeat-task": "async def heartbeat():\n    while True: await asyncio.sleep(0.05)\n"
    "async def main():\n    task = asyncio.create_task(heartbeat()); open('ready', 'w').close()\n"
    "    await asyncio.Event().wait()\nasyncio.run(main())",
}


@pytest.fixture
def job(project):
    (project / "torch" / "cuda").mkdir()
    (project / "torch" / "cuda" / "__init__.py").write_text(CUDA)
    return lambda source: script(project, IMPORTS + source)


@pytest.mark.parametrize("denied", [False, True], ids=["traceable", "denied"])
@pytest.mark.parametrize("name", HEALTHY)
def test_a_quiet_job_that_works_is_not_reported(project, start, job, name, denied):
    options = ["--kill", "--stall-after=1.5", "--interval=1.5", "--report=report.json"]
    process, errors = watched(project, start, job(HEALTHY[name]), *options, denied=denied)
    until(lambda: "left running" in errors() or process.poll() is not None)
    assert "The job works" in errors()
    assert not (project / "report.json").exists()


def test_slow_imports_are_progress(project, start, job):
    for number in range(600):
        (project / f"part{number}.py").write_text("import time; time.sleep(0.2)")
    command = job("\n".join(f"import part{number}" for number in range(600)))
    _, errors = watched(project, start, command, "--kill", "--stall-after=2")
    until(lambda: "went on importing" in errors())


def test_buffered_lines_arrive_as_they_are_printed(project, start, job):
    with (project / "out").open("w") as out:
        watched(
            project, start, job("print('step 1'); time.sleep(600)"), "--stall-after=1h", stdout=out
        )
    until(lambda: (project / "out").read_text() == "step 1\n")


@pytest.mark.parametrize("name", IN_DOUBT)
def test_a_job_in_doubt_is_left_running(project, start, job, name):
    process, errors = watched(project, start, job(IN_DOUBT[name]), "--kill", denied=True)
    until(lambda: "left running" in errors() or process.poll() is not None)
    assert process.poll() is None


def test_without_the_hook_a_loop_at_the_top_level_is_in_doubt(project, start, job):
    process, errors = watched(project, start, job(HEALTHY["top-level-loop"]), "--kill", "--no-hook")
    until(lambda: "left running" in errors() or process.poll() is not None)
    assert "variables cannot be read" in errors()


def test_steps_that_are_longer_than_a_capture_are_seen(project, start, job):
    source = (
        "n = 0\nwhile True:\n    n += 1\n    while not os.path.exists(f'go{n}'): time.sleep(0.05)"
    )
    options = ["--kill", "--stall-after=6", "--interval=0.3"]
    env_line = "open('folder', 'w').write(os.environ['TRIAGE_HOOK_FOLDER']); open('ready', 'w')\n"
    _, errors = watched(project, start, job(env_line + source), *options)
    ready(project)
    folder = project / (project / "folder").read_text()
    until(lambda: any("threads" in file.read_text() for file in folder.iterdir()))  # the early look
    (project / "go1").touch()
    until(lambda: "[triage]" in errors())
    assert "n from 1 to 2" in errors()


@pytest.mark.parametrize("name", HUNG)
def test_a_hung_job_that_seems_lively_shows_no_progress(project, start, job, name):
    with (project / "out.log").open("w") as out:
        process, _ = watched(project, start, job(HUNG[name]), "--stall-after=1h", stdout=out)
    ready(project)
    until(lambda: "names-the-step" not in name or (project / "out.log").read_text())
    capture(project, process.pid)
    assert progress(project / "job.tar.gz") == set()


def test_a_log_that_gains_steps_is_progress(project, start, job):
    source = "open('ready', 'w')\n"
    source += "while True: print(f'step {time.time_ns()} loss 0.5', flush=True); time.sleep(0.05)"
    with (project / "out.log").open("w") as out:
        process = start(job(source), stdout=out)
    ready(project)
    capture(project, process.pid)
    assert "log" in progress(project / "job.tar.gz")


def test_ranks_that_wait_for_one_that_works_are_reported_and_left_running(project, start):
    train = (project / "train.py").read_text()
    (project / "train.py").write_text(
        train.replace("time.sleep(600)", "for n in range(9999): time.sleep(0.1)")
    )
    options = ["--kill", "--stall-after=2", "--report=report.txt"]
    _, errors = watched(project, start, ranks_command([0, 1], blocked=1), *options)
    until(lambda: "left running" in errors())
    assert "Rank 1" in (project / "report.txt").read_text()


@pytest.mark.parametrize("denied", [False, True], ids=["traceable", "denied"])
def test_with_a_pattern_a_monitors_chatter_hides_no_hang(project, start, job, denied):
    command = job("print('step 1')\n" + HUNG["heartbeat-prints"])
    process, errors = watched(
        project, start, command, "--kill", r"--progress=^step \d", denied=denied
    )
    assert process.wait(60) == 75
    assert "No output that matches --progress" in errors()


def test_lines_that_match_the_pattern_count_even_if_they_repeat(project, start):
    shell = "for n in $(seq 40); do echo waiting; sleep 0.1; done"
    process, errors = watched(
        project, start, ["sh", "-c", shell], "--progress=wait", "--stall-after=2"
    )
    assert (process.wait(60), errors()) == (0, "")


def test_start_up_has_its_own_allowance_until_the_first_step(project, start):
    sleep = shlex.join([sys.executable, "-c", "import time; time.sleep(3)"])
    shell = f"echo Downloading; {sleep}; touch started; echo 'step 1 loss 0.5'; exec sleep 600"
    process, _ = watched(project, start, ["sh", "-c", shell], "--kill", "--startup=1h")
    assert process.wait(60) == 75
    assert (project / "started").exists()
