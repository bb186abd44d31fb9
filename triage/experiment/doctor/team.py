"""The user's PyTorch, and the other doctors that a launcher has started."""

from __future__ import annotations

import json
import os
import select
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from triage.capture.system.environment import number
from triage.capture.tools import start_helper
from triage.errors import TriageError
from triage.experiment.doctor import probe
from triage.experiment.session import Session

LOAD_SECONDS = 120  # PyTorch loads slowly from a network disk
DEFAULT_PORT = "29500"
# For each kind of launcher: the rank, the number of ranks and the rank within the node.
_LAUNCHERS = (
    ("RANK", "WORLD_SIZE", "LOCAL_RANK"),
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"),
)


class Launch(NamedTuple):
    """This doctor's place among those that a launcher started."""

    rank: int = 0
    size: int = 1
    local_rank: int = 0
    master: str = ""
    port: int = 0
    prints: bool = True  # one rank does for each terminal

    @classmethod
    def of(cls, environment: Mapping[str, str]) -> Launch:
        found = [[number(environment, name) for name in names] for names in _LAUNCHERS]
        found = [each for each in found if each[0] is not None and (each[1] or 0) > 1]
        if not found:
            return cls()
        rank, size, local = (value or 0 for value in found[0])
        port = environment.get("MASTER_PORT") or DEFAULT_PORT
        if not (master := environment.get("MASTER_ADDR")):
            raise TriageError(f"{size} ranks were started: set MASTER_ADDR to the first one's node")
        if not (port.isdecimal() and 0 < int(port) < 2**16 and rank < size):
            raise TriageError(f"rank {rank} of {size} at MASTER_PORT={port} is not possible")
        one_terminal = any(names[1] in environment for names in _LAUNCHERS[1:])
        return cls(rank, size, local, master, int(port), (rank if one_terminal else local) == 0)

    @property
    def variables(self) -> dict[str, str]:
        names = ("RANK", "WORLD_SIZE", "LOCAL_RANK", "MASTER_ADDR", "MASTER_PORT")
        return dict(zip(names, map(str, self), strict=False)) if self.size > 1 else {}


class PyTorch(NamedTuple):
    version: str = ""
    cuda: str | None = None
    gpus: int = 0
    error: str = ""  # why it cannot be used

    @property
    def backend(self) -> str:
        return "nccl" if self.gpus else "gloo"


class Team:
    """Keeps `probe.py serve` running. Messages take the master's port, which the job needs too."""

    def __init__(self, python: str, launch: Launch, session: Session) -> None:
        self.launch, self._session, self._unread = launch, session, b""
        try:
            self._server = start_helper(
                [python, probe.__file__, "serve"],
                env=os.environ | launch.variables,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
            )
        except OSError as error:
            raise TriageError(f"{python}: {error.strerror}") from error

    def close(self) -> None:
        self._server.kill()
        with suppress(subprocess.TimeoutExpired):  # a wedged driver can hold it
            self._server.communicate(timeout=2)

    def pytorch(self) -> PyTorch:
        """Call it once, first."""
        found = self._read(LOAD_SECONDS)
        silent = PyTorch(error=f"it ended, or gave no answer in {LOAD_SECONDS} s")
        return PyTorch(**found) if isinstance(found, dict) else silent

    def exchange(self, message: object, seconds: float) -> list[Any]:
        """Each rank's message, or None for one that sent none in time."""
        if self.launch.size == 1:
            return [message]
        assert self._server.stdin
        with suppress(OSError):
            self._server.stdin.write(json.dumps([message, seconds]).encode() + b"\n")
        if (messages := self._read(2 * seconds)) is None:
            self._server.kill()  # a late answer would pass for the next one
            return [message if n == self.launch.rank else None for n in range(self.launch.size)]
        return list(messages)

    def _read(self, seconds: float) -> Any:
        assert self._server.stdout
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            self._session.check()
            line, ended, rest = self._unread.partition(b"\n")
            if ended:
                self._unread = rest
                with suppress(ValueError):  # a wrapper of Python may print first
                    return json.loads(line)
            elif select.select([self._server.stdout], [], [], 0.2)[0]:
                if not (data := self._server.stdout.read(2**16)):
                    break
                self._unread += data
        return None
