import contextlib
import subprocess
import uuid

import psutil
import pytest

from tests.capture.jobs import write_project


@pytest.fixture
def project(tmp_path):
    write_project(tmp_path)
    return tmp_path


@pytest.fixture
def start(project, monkeypatch, tmp_path_factory):
    """Starts commands in the project. Whatever the test started ends with it, orphans too."""
    mark = uuid.uuid4().hex
    monkeypatch.setenv("CAPTURE_TEST", mark)
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    # A watcher that is killed cannot remove its files.
    monkeypatch.setenv("TMPDIR", str(tmp_path_factory.mktemp("tmp")))
    started = []

    def start(command, **options):
        defaults = {"cwd": project, "stdin": subprocess.DEVNULL, "start_new_session": True}
        started.append(subprocess.Popen(command, **defaults | options))
        return started[-1]

    yield start
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.environ().get("CAPTURE_TEST") == mark:
                process.kill()
    for process in started:
        with process:
            process.kill()
