"""The start-up hook: lets `triage` read this process's stacks without ptrace.

Importing it installs it. Each process keeps one private file, whose first line registers the
process. What the process is asked for follows that line.
triage.capture.stacks.hooked is the other side.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]  # `signal` would import enum, which takes 2 ms
import _thread
import atexit
import faulthandler
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HERE = os.path.dirname(os.path.abspath(__file__))
FOLDER = os.environ.get("TRIAGE_HOOK_FOLDER") or f"/tmp/triage-hook-{os.geteuid()}"
HIGHEST_DESCRIPTOR = 254  # out of the way, so that the job's own files keep their numbers
NOTED = ("RANK", "_SIZE", "NCCL_", "TORCH_", "SLURM", "MASTER_", "_VISIBLE_", "HOME")


def load(name: str, shown_as: str = "") -> dict[str, Any]:
    """The names of a file beside this one. An import could wait for a lock that the job holds."""
    path = os.path.join(HERE, name)
    names = {"__name__": "triage_hook", "__file__": path}
    with open(path, "rb") as file:
        exec(compile(file.read(), shown_as or path, "exec"), names)
    return names


def variables() -> dict[str, str]:
    return {name: os.environ[name] for name in os.environ if any(map(name.__contains__, NOTED))}


def process_name(pid: object) -> str:
    """Its id and start time, which together never recur."""
    with open(f"/proc/{pid}/stat", "rb") as file:
        return f"{pid}-{int(file.read().rpartition(b') ')[2].split()[19])}"


class Hook:
    """`ask` runs Python code in the main thread. `dump` also works while that is in native code."""

    def __init__(self) -> None:
        # An unhandled SIGURG is ignored, so a stray one harms nothing.
        self.signals = {"ask": _signal.SIGURG, "dump": _signal.SIGRTMAX - 3}
        self.began, self.environment = time.time(), variables()
        self.descriptor = self.inode = self.header_size = -1
        self.answers = 0
        self.describe: Any = None
        self.set_handler, self.wait_for_signal = _signal.signal, _signal.pause

    def install(self) -> None:
        free = [n for n in self.signals.values() if _signal.getsignal(n) == _signal.SIG_DFL]
        self.signals = {role: n for role, n in self.signals.items() if n in free}
        if "ask" not in self.signals:
            return  # the job's, or another copy of this hook's
        self.set_handler(self.signals["ask"], self.answer)
        _signal.signal, _signal.pause = self.signal, self.pause
        if "signal" in sys.modules:
            vars(sys.modules["signal"])["pause"] = self.pause
        os.register_at_fork(after_in_child=lambda: quietly(self.register))
        atexit.register(quietly, self.clean_up)
        self.register()

    def register(self) -> None:
        if self.holds_file():
            os.close(self.descriptor)  # the parent's
        self.descriptor, self.path = -1, ""
        if "dump" in self.signals:
            faulthandler.unregister(self.signals["dump"])
        os.makedirs(FOLDER, 0o700, exist_ok=True)
        status = os.lstat(FOLDER)
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            return
        self.place = f"@{os.uname().nodename}-{os.stat('/proc/self/ns/pid').st_ino}"
        self.path = f"{FOLDER}/{process_name(os.getpid())}{self.place}"
        opened = os.open(self.path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
        try:
            self.inode = os.fstat(opened).st_ino
            highest = min(HIGHEST_DESCRIPTOR, os.sysconf("SC_OPEN_MAX") - 1)
            unused = (n for n in range(highest, 2, -1) if not os.path.lexists(f"/proc/self/fd/{n}"))
            self.descriptor = os.dup2(opened, next(unused), inheritable=False)
        finally:
            os.close(opened)
        if "dump" in self.signals:
            faulthandler.register(self.signals["dump"], self.descriptor, all_threads=True)
        self.write_header()

    def holds_file(self) -> bool:
        """A job that closes every descriptor may have reused the number."""
        status = quietly(os.fstat, self.descriptor)
        return bool(status and status.st_ino == self.inode)

    def write_header(self) -> None:
        header = {
            "signals": self.signals,
            "thread": _thread.get_ident(),
            "began": self.began,
            "cwd": quietly(os.getcwd),
            "environment": self.environment,
            "outputs": [quietly(os.readlink, f"/proc/self/fd/{number}") for number in (1, 2)],
        }
        os.ftruncate(self.descriptor, 0)
        self.header_size = os.write(self.descriptor, f"{header!a}\n".encode())

    def answer(self, _: int, frame: object) -> None:
        self.answers += 1
        try:
            if self.holds_file():
                self.describe = self.describe or load("answer.py")["describe"]
                answer = dict(self.describe(frame), number=self.answers, environment=variables())
                os.ftruncate(self.descriptor, self.header_size)
                os.write(self.descriptor, f"{answer!a}\n".encode())
        except Exception as error:
            if raised_by_another_handler(error):
                raise

    def signal(self, number: int, handler: object) -> object:
        """Stands for `signal.signal`. A signal that the job takes is never sent to it again."""
        if number not in self.signals.values():
            return self.set_handler(number, handler)
        self.signals = {role: n for role, n in self.signals.items() if n != number}
        if self.holds_file():
            quietly(self.write_header)
        faulthandler.unregister(number)
        self.set_handler(number, handler)
        return _signal.SIG_DFL

    def pause(self) -> None:
        """Stands for `signal.pause`, which a question must not end."""
        answers = -1
        while answers != self.answers:
            answers = self.answers
            self.wait_for_signal()

    def clean_up(self) -> None:
        """Remove this process's file, and those of processes that could not remove their own."""
        os.remove(self.path)
        for name in os.listdir(FOLDER):
            owner = name.partition("@")[0]
            if name.endswith(self.place) and owner != quietly(process_name, owner.split("-")[0]):
                quietly(os.remove, f"{FOLDER}/{name}")
        os.rmdir(FOLDER)


def raised_by_another_handler(error: Exception) -> bool:
    """The job's own handler, such as an alarm's, can interrupt ours. Its exception is the job's."""
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    file = trace.tb_frame.f_code.co_filename if trace else HERE
    library = os.path.dirname(os.__file__)
    return "-packages" in file or not file.startswith((HERE, library, "<frozen"))


def quietly(work: Any, *arguments: object) -> Any:
    """No fault of the hook may reach the job."""
    try:
        return work(*arguments)
    except Exception:
        return None


def flush_each_line() -> None:
    """Buffered output looks like silence. Output that a program keeps as data is left alone."""
    watched = os.path.exists(f"{FOLDER}/output-{os.fstat(1).st_ino}")
    if watched or "RANK" in os.environ or "SLURM_STEP_ID" in os.environ:
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]


def install_switches() -> None:
    """The job's own calls pass through them, so in a stack they read as Python's own code."""
    imports = load("imports.py", "<frozen triage.imports>")["ImportWatcher"]()
    names = os.environ["TRIAGE_SWITCHES"].split(",")
    load("switches.py", "<frozen triage.switches>")["Switches"](names, imports).install()


quietly(lambda: Hook().install())
quietly(flush_each_line)
if os.environ.get("TRIAGE_SWITCHES"):
    quietly(install_switches)
