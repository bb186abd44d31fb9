"""Pass a job's output on unchanged."""

from __future__ import annotations

import errno
import fcntl
import os
import select
import subprocess
import termios
import threading
from collections.abc import Callable
from contextlib import suppress

from triage.capture.tools import start_helper

STDOUT, STDERR = 1, 2
CHUNK = 2**16
# A pipe holds less, so more than this after the job's exit comes from something it left behind.
MOST_LEFT = 2**21


class Relay:
    """The job writes to `stdout` and `stderr`: terminals where ours are, and pipes otherwise."""

    def __init__(self, listener: Callable[[bytes], None], stdout: int, stderr: int) -> None:
        for descriptor in (stdout, stderr):
            _ensure_open(descriptor)
        self.mid_line = False
        self.failure: OSError | None = None  # why some output could not be passed on
        self._listener = listener
        self._ended, self._end = os.pipe()
        # One channel for one destination keeps the order of the two streams.
        together = os.path.sameopenfile(stdout, stderr)
        self._channels = {fd: _channel(fd) for fd in ([stderr] if together else [stdout, stderr])}
        self.stderr = self._channels[stderr][1]
        self.stdout = self.stderr if together else self._channels[stdout][1]
        self._pumps = [
            threading.Thread(target=self._pump, args=(source, target), daemon=True)
            for target, (source, _) in self._channels.items()
        ]
        self.resize()

    def start(self) -> None:
        for _, inlet in self._channels.values():
            os.close(inlet)
        for pump in self._pumps:
            pump.start()

    def finish(self) -> None:
        """Pass on what the job wrote before it exited."""
        os.close(self._end)
        for pump in self._pumps:
            pump.join()
        os.close(self._ended)

    def resize(self) -> bool:
        """Give the job's terminals the size of ours. Returns whether that changed any."""
        changed = False
        for target, (source, _) in self._channels.items():
            with suppress(OSError):
                size = fcntl.ioctl(target, termios.TIOCGWINSZ, bytes(8))
                changed |= size != fcntl.ioctl(source, termios.TIOCGWINSZ, bytes(8))
                fcntl.ioctl(source, termios.TIOCSWINSZ, size)
        return changed

    def _pump(self, source: int, target: int) -> None:
        left, on_terminal = MOST_LEFT, os.isatty(target)
        while True:
            ready = select.select([source, self._ended], [], [])[0]
            if source not in ready or left < 0:
                _hand_over(source, target)
                break
            if not (data := _read(source)):
                break
            left -= len(data) * (self._ended in ready)
            self._listener(data)
            if target == STDERR:
                self.mid_line = not data.endswith(b"\n")
            if error := write(target, data):
                if error.errno != errno.EPIPE and not on_terminal:  # else the reader has left
                    self.failure = error
                break  # with the source closed, the job's next write fails as ours did
        os.close(source)


def write(target: int, data: bytes) -> OSError | None:
    """Write all of it, or return why not."""
    while data:
        try:
            data = data[os.write(target, data) :]
        except BlockingIOError:
            select.select([], [target], [])
        except OSError as error:
            return error
    return None


def _ensure_open(descriptor: int) -> None:
    """Otherwise one of our pipes would take its number."""
    try:
        os.fstat(descriptor)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _channel(target: int) -> tuple[int, int]:
    if not os.isatty(target):
        return os.pipe()
    source, inlet = os.openpty()
    modes = termios.tcgetattr(inlet)
    modes[1] &= ~termios.OPOST  # the real terminal translates line ends
    termios.tcsetattr(inlet, termios.TCSANOW, modes)
    return source, inlet


def _read(source: int) -> bytes:
    try:
        return os.read(source, CHUNK)
    except OSError:  # how a terminal ends
        return b""


def _hand_over(source: int, target: int) -> None:
    """A process that the job left in the background can go on writing after we exit."""
    with suppress(OSError):
        start_helper(["cat"], stdin=source, stdout=target, stderr=subprocess.DEVNULL)
