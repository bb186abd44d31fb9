import os
import sys
from functools import cache
from types import SimpleNamespace
from typing import NamedTuple

import pytest

from tests.bot.standin import StandIn
from triage import api
from triage.cli.main import main

_built_in_once = cache(api._built_in)


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def github(tmp_path):
    with StandIn(tmp_path) as server:
        yield server
    assert server.faults == []


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the bot would have slept."""
    waits = []
    monkeypatch.setattr("triage.bot.retry.time", SimpleNamespace(sleep=waits.append))
    return waits


@pytest.fixture
def bot(monkeypatch, capsys, waits):
    """Runs `triage bot` in this process, with only the given GITHUB_ variables."""
    monkeypatch.setattr(api, "_built_in", _built_in_once)

    def run(variables, *arguments):
        with monkeypatch.context() as patch:
            for name in [name for name in os.environ if name.startswith("GITHUB_")]:
                patch.delenv(name)
            for name, value in variables.items():
                patch.setenv(name, value)
            patch.setattr(sys, "argv", ["triage", "bot", *arguments])
            with pytest.raises(SystemExit) as stopped:
                main()
        return Result(stopped.value.code, *capsys.readouterr())

    return run
