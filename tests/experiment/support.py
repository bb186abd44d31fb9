"""Small synthetic jobs, and ways to run `triage try` and `triage doctor` on them."""

import json
import os
import subprocess
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support import ROOT

STANDIN = Path(__file__).with_name("standin")
TRIAGE = [sys.executable, "-m", "triage"]
TRY = [*TRIAGE, "try", "--stall-after", "1.5"]
# Only loopback exists there, and only the test's own processes listen on it.
ISOLATED = ["unshare", "--map-root-user", "--net", "--uts", "--mount"]
LAB_PYTHON = os.environ.get("LAB_PYTHON") or (sys.executable if find_spec("torch") else "")
needs_pytorch = pytest.mark.skipif(not LAB_PYTHON, reason="needs PyTorch, here or in LAB_PYTHON")

PRELUDE = """
import os, sys, time
def train(first, last):
    for step in range(first, last):
        print(f"step {step} loss 0.5", flush=True)
def runs():
    with open("runs", "a+") as file:
        file.write("x")
        return file.tell()
"""


def environment(folder, **variables):
    """Built from nothing, so that no proxy or NCCL setting of the developer's counts."""
    path = os.pathsep.join(map(str, (ROOT, STANDIN)))
    base = {"PATH": os.environ["PATH"], "HOME": str(folder), "TMPDIR": str(folder)}
    return base | {"PYTHONPATH": path, "LANG": "C.UTF-8"} | variables


def write_job(folder, source):
    (folder / "train.py").write_text(PRELUDE + textwrap.dedent(source))
    return ["--", sys.executable, "train.py"]


def run(folder, command, **variables):
    return subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=environment(folder, **variables),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )


def try_job(folder, source, *options, **variables):
    """The exit status and the JSON."""
    done = run(folder, [*TRY, "--yes", "--json", *options, *write_job(folder, source)], **variables)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def outcomes(report):
    return [(trial["fix"], trial["outcome"]) for trial in report["trials"]]
