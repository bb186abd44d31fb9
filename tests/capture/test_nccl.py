"""The ranks here are synthetic stand-ins, which speak RAS's protocol and the dump pipe's."""

import json
import os
import socket
import time

import pytest

from tests.capture.jobs import capture, progress, ready, script, text_in, triage, until, watched
from triage.read.inputs import read_inputs

# Its arguments: whether it knows JSON, and how many collectives each rank adds between reports.
RAS = """
    import itertools, json, os, socket, sys, threading, time
    server = socket.socket(fileno=int(sys.argv[1]))
    knows_json, rises = sys.argv[2] == "json", list(map(int, sys.argv[3:]))
    TEXT = '''NCCL version 2.24.3 compiled with CUDA 12.4
        0         1         1         2         2         2   RUNNING  MISMATCH
    #0-0 (ef139d9bdb06429f) MISMATCH
      Communicator ranks have different collective operation counts
      Rank 0 has launched up to operation {} -- GPU 0 managed by process 851 on node 127.0.0.1
      Rank 1 has launched up to operation {} -- GPU 1 managed by process 852 on node 127.0.0.1
    '''
    def serve():
        for number in itertools.count():
            counts, as_json = [10 + rank + number * rise for rank, rise in enumerate(rises)], False
            with server.accept()[0] as client:
                for line in client.makefile():
                    if line == "set format json\\n":
                        as_json = knows_json
                        client.sendall(b"OK\\n" if as_json else b"ERROR: Unknown command\\n")
                    elif line == "verbose status\\n":
                        ranks = [{"rank": rank, "host": "127.0.0.1", "pid": 851 + rank,
                                  "collective_counts": {"AllReduce": count}}
                                 for rank, count in enumerate(counts)]
                        report = {"communicators": [{"hash": "0x1", "size": 2, "ranks": ranks}]}
                        text = json.dumps(report, indent=2) if as_json else TEXT.format(*counts)
                        client.sendall(text.encode())
                        break
    threading.Thread(target=serve).start()
    open("ready", "w").close()
    time.sleep(600)
"""
RECORDER = """
    import json, os, sys, time
    def dump():
        entry = {"collective_seq_id": 7, "profiling_name": "nccl:all_reduce", "state": "started"}
        folder = os.path.expanduser("~/.cache/torch")
        os.makedirs(folder, exist_ok=True)
        prefix = os.environ.get("TORCH_FR_DUMP_TEMP_FILE", folder + "/comm_lib_trace_rank_")
        with open(prefix + "1", "w") as file:
            json.dump({"pg_config": {}, "entries": [entry]}, file)
    if sys.argv[1] == "times-out":
        dump()
        sys.exit(1)
    pipe = os.environ["TORCH_NCCL_DEBUG_INFO_PIPE_FILE"] + "1.pipe"
    os.mkfifo(pipe)
    print(pipe, file=open("pipe", "w"), end="", flush=True)
    reader = os.open(pipe, os.O_RDWR)
    open("ready", "w").close()
    while os.read(reader, 128):
        dump()
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server, os.environ | {"NCCL_RAS_ADDR": f"localhost:{server.getsockname()[1]}"}


@pytest.mark.parametrize("form", ["json", "text"])
@pytest.mark.parametrize(("rises", "moves"), [("0 0", False), ("5 0", False), ("5 5", True)])
def test_the_jobs_ras_port_is_asked_twice(project, start, port, form, rises, moves):
    server, env = port
    command = [*script(project, RAS), str(server.fileno()), form, *rises.split()]
    job = start(command, env=env, pass_fds=[server.fileno()])
    ready(project)
    capture(project, job.pid)
    bundle = project / "job.tar.gz"
    assert all(text_in(bundle, name) for name in ("ras-1.txt", "ras-2.txt"))
    assert len(read_inputs([bundle]).ras_reports) == 2
    assert ("collectives" in progress(bundle)) == moves


def test_a_job_whose_collectives_go_on_is_not_killed(project, start, port):
    server, env = port
    command = [*script(project, RAS), str(server.fileno()), "json", "1", "1"]
    options = {"env": env, "pass_fds": [server.fileno()]}
    _, errors = watched(project, start, command, "--kill", "--stall-after=2", **options)
    until(lambda: "[triage]" in errors())
    assert "left running: every rank launched more collectives" in errors()


def test_another_programs_port_is_left_alone(project, start, port):
    server, env = port
    job = start(
        script(project, "import time; open('ready', 'w').close(); time.sleep(600)"), env=env
    )
    ready(project)
    capture(project, job.pid)
    server.setblocking(False)
    with pytest.raises(BlockingIOError):
        server.accept()


@pytest.mark.parametrize("own_variables", [False, True])
def test_a_stalled_rank_is_asked_for_its_trace(project, start, own_variables):
    env = os.environ | {"HOME": str(project), "XDG_CACHE_HOME": ""}
    if own_variables:
        env["TORCH_NCCL_DEBUG_INFO_PIPE_FILE"] = f"{project}/my-"
        env["TORCH_FR_DUMP_TEMP_FILE"] = "dumped-"
    command = [*script(project, RECORDER), "hangs"]
    process, _ = watched(
        project, start, command, "--kill", "--stall-after=2", "-o", "kept", env=env
    )
    assert process.wait(60) == 75
    bundle = max((project / "kept").iterdir(), key=os.path.getmtime)
    assert [(t.rank, t.operations[0].sequence) for t in read_inputs([bundle]).traces] == [(1, 7)]
    assert os.path.exists((project / "pipe").read_text()) == own_variables


def test_dumps_of_this_job_are_picked_up_and_older_ones_are_not(project):
    old = project / ".cache" / "torch" / "comm_lib_trace_rank_0"
    old.parent.mkdir(parents=True)
    old.write_text(json.dumps({"pg_config": {}, "entries": []}))
    os.utime(old, (time.time() - 60,) * 2)
    env = os.environ | {"HOME": str(project), "XDG_CACHE_HOME": ""}
    triage(project, "run", "-o", "kept", *script(project, RECORDER), "times-out", env=env)
    assert [trace.rank for trace in read_inputs([project / "kept"]).traces] == [1]
