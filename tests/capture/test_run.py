import fcntl
import os
import shlex
import signal
import struct
import subprocess
import sys
import termios
from subprocess import PIPE

import psutil
import pytest

from tests.capture.jobs import (
    IMPATIENT,
    RUN,
    gone,
    progress,
    ranks_command,
    ready,
    script,
    triage,
    until,
    watched,
)
from triage import diagnose


def test_bytes_streams_input_and_descriptors_pass_unchanged(project):
    data = bytes(range(256)) * 4000
    inherited, inlet = os.pipe()
    command = [*RUN, "bash", "-c", f"cat; printf 'a\\rb' >&2; echo -v >&{inlet}"]
    done = subprocess.run(command, input=data, capture_output=True, cwd=project, pass_fds=[inlet])
    assert (done.returncode, done.stdout, done.stderr) == (0, data, b"a\rb")
    assert os.read(inherited, 9) == b"-v\n"


def test_streams_that_share_a_file_keep_their_order(project):
    shell = "for n in $(seq 200); do echo $n; echo $n >&2; done"
    merged = subprocess.check_output([*RUN, "sh", "-c", shell], stderr=subprocess.STDOUT, text=True)
    assert merged.split() == [str(n) for n in range(1, 201) for _ in range(2)]


def test_a_failure_is_diagnosed_on_stderr_and_keeps_its_code(project):
    message = "OSError: [Errno 28] No space left on device"
    done = triage(project, "run", "sh", "-c", f"echo 'Saving checkpoint'; echo '{message}'; exit 3")
    assert (done.returncode, done.stdout) == (3, f"Saving checkpoint\n{message}\n")
    assert "triage explain disk-full" in done.stderr
    assert not list(project.glob("*.tar.gz"))


def test_death_by_signal_is_repeated(project):
    done = triage(project, "run", "-o", "kept", "sh", "-c", "kill -KILL $$")
    assert done.returncode == -signal.SIGKILL
    assert diagnose(project / "kept").causes[0].id == "host-out-of-memory"


@pytest.mark.parametrize(("command", "code"), [("no-such-program", 127), ("./train.py", 126)])
def test_a_command_that_cannot_start(project, command, code):
    done = triage(project, "run", command)
    assert done.returncode == code
    assert done.stderr.startswith(f"triage: {command}: ")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_each_signal_arrives_once(project, start, send):
    source = """
        import signal, sys, time
        signal.signal(signal.SIGUSR1, lambda *_: print("usr1", flush=True))
        signal.signal(signal.SIGTERM, lambda *_: (print("term"), sys.exit(0)))
        open("ready", "w").close()
        time.sleep(600)
    """
    process = start([*RUN, *script(project, source)], stdout=PIPE)
    ready(project)
    send(process.pid, signal.SIGUSR1)
    assert process.stdout.readline() == b"usr1\n"
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(0.6)
    send(process.pid, signal.SIGTERM)
    assert (process.stdout.read(), process.wait()) == (b"term\n", 0)


def test_nohup_still_protects_the_job(project):
    done = triage(project, "run", "sh", "-c", "kill -HUP $$; echo alive", before=["nohup"])
    assert done.stdout == "alive\n"


def test_on_a_terminal_the_job_has_one_too(project, start):
    source = """
        import os, signal, sys, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        print(sys.stdout.isatty(), sys.stderr.isatty(), os.get_terminal_size().columns)
        print("got", input())
        while os.get_terminal_size().columns != 77:
            time.sleep(0.05)
        print("resized")
        time.sleep(600)
    """
    outer, inner = os.openpty()
    screen = bytearray()

    def resize(columns):
        fcntl.ioctl(outer, termios.TIOCSWINSZ, struct.pack("4H", 30, columns, 0, 0))

    def expect(text):
        while text not in screen:
            screen.extend(os.read(outer, 4096))

    resize(123)
    command = ["env", "--default-signal=INT", "setsid", "--ctty", *RUN, *script(project, source)]
    process = start(command, stdin=inner, stdout=inner, stderr=inner, start_new_session=False)
    os.close(inner)
    expect(b"True True 123\r\n")
    os.write(outer, b"yes\n")
    expect(b"got yes\r\n")
    resize(77)
    expect(b"resized")
    os.write(outer, b"\x03")
    expect(b"KeyboardInterrupt")
    assert process.wait(30) == -signal.SIGINT


def test_a_closed_pipe_reaches_the_job(start):
    process = start([*RUN, "yes"], stdout=PIPE)
    process.stdout.close()
    assert process.wait(30) == -signal.SIGPIPE


def test_a_background_process_neither_delays_the_exit_nor_loses_output(project, start):
    shell = "(until [ -e go ]; do sleep 0.1; done; echo late) & echo early"
    process = start([*RUN, "sh", "-c", shell], stdout=PIPE)
    assert process.wait(30) == 0
    (project / "go").touch()
    assert process.stdout.read() == b"early\nlate\n"


def test_each_stall_is_diagnosed_once(project, start):
    source = "import sys\nfor line in sys.stdin: print(line, flush=True)"
    with (project / "errors").open("w") as errors:
        process = start([*RUN, *IMPATIENT, *script(project, source)], stdin=PIPE, stderr=errors)
    for stalls in (1, 2):
        process.stdin.write(b"step\n")
        process.stdin.flush()
        until(lambda n=stalls: (project / "errors").read_text().count("Saved") == n)
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(2.5)
    process.stdin.close()
    assert process.wait(30) == 0
    assert (project / "errors").read_text().count("No output for") == 2


def test_kill_names_the_rank_and_ends_every_process(project, start):
    process, errors = watched(project, start, ranks_command([0, 1, 2], blocked=1), "--kill")
    assert process.wait(60) == 75
    assert "[triage] Rank 1 " in errors()
    report = diagnose(max(project.glob("triage-*.tar.gz"), key=os.path.getmtime))
    assert (report.suspect_ranks, report.causes[0].id) == ((1,), "dataset-blocked")


def test_kill_reaches_a_spinning_collective_in_its_own_session(project, start):
    source = """
        import os
        from torch.distributed.distributed_c10d import barrier
        if os.fork():
            os.wait()
        os.setsid()
        with open("pid", "w") as file:
            file.write(str(os.getpid()))
        barrier()
    """
    process, _ = watched(project, start, script(project, source), "--kill")
    assert process.wait(60) == 75
    assert gone(int((project / "pid").read_text()))


@pytest.mark.parametrize(
    "work",
    [
        "for step in range(10**6): time.sleep(0.1)",
        "while True: hashlib.pbkdf2_hmac('sha1', b'', b'', 10**9)",
        "subprocess.run(['sha1sum', '/dev/zero'])",
    ],
)
def test_a_silent_job_that_works_is_not_killed(project, start, work):
    source = f"import hashlib, subprocess, time\ndef main():\n    {work}\nmain()"
    process, errors = watched(project, start, script(project, source), "--kill")
    until(lambda: "left running" in errors())
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(3)
    assert errors().count("No output for") == 1


def test_a_silent_job_is_killed_once_it_stops_moving(project, start):
    source = "import os, time\nwhile not os.path.exists('stop'): pass\ntime.sleep(600)"
    process, errors = watched(project, start, script(project, source), "--kill")
    until(lambda: "left running" in errors())
    (project / "stop").touch()
    assert process.wait(60) == 75


@pytest.mark.parametrize(
    "line",
    [
        "f'{time.asctime()} still waiting for the lock, after {time.time() % 999:.1f} s\\n'",
        "f'\\r 21%|##   | 21/100 [00:{time.time() % 60:02.0f}<00:07, 9.9it/s]'",
    ],
)
def test_a_job_that_only_repeats_that_it_waits_is_killed(project, start, line):
    source = f"""
        import threading, time
        def remind():
            while True: print({line}, end="", flush=True); time.sleep(0.05)
        threading.Thread(target=remind).start()
        time.sleep(600)
    """
    process, errors = watched(project, start, script(project, source), "--kill")
    assert process.wait(60) == 75
    assert "only repeated itself" in errors()


def test_a_heartbeat_does_not_hide_a_hang_but_forbids_a_kill(project, start):
    source = """
        import threading, time
        def beat():
            while True: print("alive", flush=True); time.sleep(0.05)
        threading.Thread(target=beat).start()
        time.sleep(600)
    """
    process, errors = watched(project, start, script(project, source), "--kill")
    until(lambda: "left running: it still prints" in errors())
    assert process.poll() is None


def test_workers_that_crash_and_are_replaced_are_diagnosed(project, start):
    source = "import multiprocessing as mp\nmp.get_context('spawn').Pool(1).map(abs, [1])"
    _, errors = watched(project, start, script(project, source), "--stall-after=3")
    until(lambda: "[triage] Saved" in errors())
    assert "triage explain spawn-missing-main-guard" in errors()


def test_a_job_that_moves_while_it_says_that_it_waits_is_not_killed(project, start):
    source = """
        import time
        def main():
            for step in range(10**6): print("waiting for data", flush=True); time.sleep(0.05)
        main()
    """
    _, errors = watched(project, start, script(project, source), "--kill")
    until(lambda: "left running" in errors() or "Ending" in errors())
    assert "left running" in errors()


def test_a_loop_that_prints_the_same_word_is_left_alone(project, start):
    source = "import time\nfor _ in range(120): print('tick', flush=True); time.sleep(0.05)"
    process, errors = watched(project, start, script(project, source), "--kill", "--stall-after=2")
    assert (process.wait(60), errors()) == (0, "")


def test_without_psutil_the_job_runs_and_its_output_is_diagnosed(project, start):
    main = "import sys; sys.modules['psutil'] = None; from triage.cli.main import main; main()"
    shell = "echo 'Epoch 1 step 7/100 loss 0.5'; until [ -e go ]; do sleep 0.1; done"
    with (project / "errors").open("w") as errors:
        command = [sys.executable, "-c", main, "run", "--kill", *IMPATIENT, "sh", "-c", shell]
        process = start(command, stderr=errors)
    until(lambda: "left running" in (project / "errors").read_text())
    (project / "go").touch()
    assert process.wait(30) == 0
    unwrapped = (project / "errors").read_text().replace("\n[triage]", "")
    for words in ("hang-triage[capture]", "during training"):
        assert words in unwrapped


def test_ranks_that_wait_for_another_node_are_not_killed(project, start):
    command = ["env", "LOCAL_WORLD_SIZE=1", *ranks_command([0], blocked=1, size=2)]
    process, errors = watched(project, start, command, "--kill")
    until(lambda: "wait for other nodes" in errors())
    assert process.poll() is None


def test_a_worker_that_is_idle_at_every_look_can_still_show_progress(project, start):
    (project / "torch" / "worker.py").write_text(
        "def _worker_loop(tasks):\n    while True:\n        idx = tasks.get()"
    )
    source = """
        import itertools, multiprocessing, time
        from torch.worker import _worker_loop
        tasks, batches = multiprocessing.Queue(), itertools.count()
        multiprocessing.Process(target=_worker_loop, args=[tasks]).start()
        while True: tasks.put(next(batches)); time.sleep(0.1)
    """
    _, errors = watched(project, start, script(project, source), "--kill", "-o", "kept")
    until(lambda: "left running" in errors() or "Ending" in errors())
    assert "left running" in errors()
    assert "batches" in progress(project / "kept")


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_every_signal_that_can_be_caught_arrives_once(project, start, send):
    numbers = sorted(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})
    source = """
        import os, signal
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        open("ready", "w").close()
        while True:
            os.write(1, b"%d\\n" % signal.sigwait(signal.valid_signals()))
    """
    process = start([*RUN, *script(project, source)], stdout=PIPE)
    ready(project)
    # SIGCONT and the signals that stop a process cancel each other, so those go one by one.
    lone = [signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU, signal.SIGCONT]
    together = [number for number in numbers if number not in lone] + [signal.SIGRTMIN] * 2
    for batch in (together, *([number] for number in lone)):
        for number in batch:
            send(process.pid, number)
        assert sorted(int(process.stdout.readline()) for _ in batch) == sorted(batch)
    os.kill(process.pid, signal.SIGRTMAX)  # any double would come before this one
    assert int(process.stdout.readline()) == signal.SIGRTMAX


def test_it_stops_and_goes_on_with_the_job(project, start):
    command = ["sh", "-c", "touch ready; exec sleep 600"]
    process = start([*RUN, *command], start_new_session=False, process_group=0)
    ready(project)
    both = [watcher := psutil.Process(process.pid), watcher.children()[-1]]
    for number, status in ((signal.SIGTSTP, "stopped"), (signal.SIGCONT, "sleeping")):
        os.killpg(process.pid, number)
        until(lambda status=status: all(each.status() == status for each in both))
    process.terminate()
    assert process.wait(30) == -signal.SIGTERM


@pytest.mark.parametrize("command", [["echo", "lost"], ["yes"]])
def test_output_that_meets_a_full_disk_is_a_failure(command):
    with open("/dev/full", "w") as full:
        done = subprocess.run([*RUN, *command], stdout=full, stderr=PIPE, text=True, timeout=60)
    assert done.returncode == 74
    assert "No space left on device" in done.stderr


def test_the_environment_gains_only_the_hooks_variables(project):
    def names(*options):
        done = triage(project, "run", *options, "/usr/bin/env", before=["env", "-i"])
        return {line.partition("=")[0] for line in done.stdout.splitlines()}

    assert names("--no-hook") == set()
    assert names() == {"PYTHONPATH", "TRIAGE_HOOK_FOLDER", "TORCH_NCCL_DEBUG_INFO_PIPE_FILE"}


def test_kill_reaches_a_double_forked_child_and_spares_an_older_one(project, start):
    job = "(setsid env -i sleep 600 & echo $! >orphan); exec sleep 600"
    watcher = shlex.join([*RUN, *IMPATIENT, "--kill", "sh", "-c", job])
    process = start(["sh", "-c", f"sleep 600 & echo $! >older; exec {watcher}"], stderr=PIPE)
    assert process.wait(60) == 75
    assert gone(int((project / "orphan").read_text()))
    assert not gone(int((project / "older").read_text()))


def test_an_orphan_that_ends_leaves_no_zombie(project, start):
    start([*RUN, "sh", "-c", "(sleep 0.2 & echo $! >orphan); touch ready; exec sleep 600"])
    ready(project)
    until(lambda: not psutil.pid_exists(int((project / "orphan").read_text())))


@pytest.mark.parametrize(
    ("name", "start_of_report"),
    [("r.json", "{"), ("r.HTML", "<!doctype"), ("a b/r.txt", "rank 1 ")],
)
def test_the_report_is_kept_in_the_format_of_its_suffix(project, start, name, start_of_report):
    command = ranks_command([0, 1], blocked=1)
    process, _ = watched(project, start, command, "--kill", "--stall-after=2", f"--report={name}")
    assert process.wait(60) == 75
    assert (project / name).read_text().lower().startswith(start_of_report)


def test_the_command_gets_paths_in_variables_and_its_failure_is_only_told(project, start):
    folder = "it's $(touch oops)"
    on_stall = 'cp "$TRIAGE_REPORT" report; cp "$TRIAGE_BUNDLE" bundle; echo no mail >&2; exit 3'
    command = ranks_command([0, 1], blocked=1)
    options = ["--stall-after=2", "--on-stall", on_stall, "-o", folder]
    process, errors = watched(project, start, command, *options)
    until(lambda: "no mail" in errors())
    assert "failed with status 3" in errors()
    assert (project / "report").read_text().startswith("Rank 1 ")
    assert diagnose(project / "bundle").suspect_ranks == (1,)
    assert process.poll() is None
    assert not (project / "oops").exists()


@pytest.mark.parametrize(
    ("option", "words"),
    [("--progress=(", "not a regular expression"), ("--report=.", "cannot be written")],
)
def test_wrong_usage_starts_no_job(project, option, words):
    done = triage(project, "run", option, "touch", "started")
    assert (done.returncode, (project / "started").exists()) == (2, False)
    assert words in done.stderr
