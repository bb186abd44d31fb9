"""What a hooked process says of itself. It runs in a signal handler, and calls no code of the job.

Values stay in the process: only integers, and hashes that show a change, are given out.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

LIBRARY = os.path.dirname(os.__file__)
DEEPEST, MOST_THREADS, MOST_VARIABLES, MOST_TASKS, MOST_FILES = 200, 100, 300, 500, 2000
LONGEST_HASHED = 2**16
OPTIMIZED = 1  # the flag of a function's code


def describe(interrupted: FrameType) -> dict[str, Any]:
    import _thread

    main = _thread.get_ident()
    frames = sys._current_frames()
    del frames[main]  # it would hold this frame, and so itself and the job's, until a collection
    known = getattr(sys.modules.get("threading"), "_active", {})
    threads = []
    for ident in [main, *frames][:MOST_THREADS]:
        details = getattr(known.get(ident), "__dict__", {})
        threads.append(
            {
                "name": details.get("_name", "MainThread" if ident == main else ""),
                "id": os.getpid() if ident == main else details.get("_native_id"),
                "daemon": details.get("_daemonic", ident != main),
                "frames": stack(frames.get(ident, interrupted)),
            }
        )
    return {"threads": threads, "files": files(), "tasks": tasks(), "spawned": spawned(interrupted)}


def stack(frame: FrameType | None) -> list[tuple[Any, ...]]:
    found: list[tuple[Any, ...]] = []
    while frame and len(found) < DEEPEST:
        code = frame.f_code
        found.append((code.co_name, code.co_filename, frame.f_lineno, *variables(frame)))
        frame = frame.f_back
    return found


def variables(frame: FrameType) -> tuple[dict[str, int], dict[str, int]]:
    """Its integers, with those of `self`; and in the user's code, a hash of each variable."""
    code = frame.f_code
    own = not code.co_filename.startswith((LIBRARY, "<frozen"))
    own = own and "-packages" not in code.co_filename
    if not (own or code.co_flags & OPTIMIZED):
        return {}, {}
    live = frame.f_locals
    values = list(live.items())[-MOST_VARIABLES:]
    if own and "self" in live and type(live["self"]).__dictoffset__:
        fields = list(object.__getattribute__(live["self"], "__dict__").items())
        for name, value in fields[:MOST_VARIABLES]:
            values.append((f"self.{name}", value))
    # Before 3.13 the frame keeps this copy, which would keep its tensors in memory.
    # It stays if the job holds it too, or if a tracer may copy it back.
    traced = sys.gettrace() or sys.getprofile() or frame.f_trace
    ours = type(live) is dict and sys.getrefcount(live) <= 3
    if ours and code.co_flags & OPTIMIZED and not traced:
        for name in code.co_varnames + code.co_cellvars + code.co_freevars:
            live.pop(name, None)
    integers, hashes = {}, {}
    for name, value in values:
        kind = type(value)
        if kind is int and abs(value) < 10**12:
            integers[str(name)] = value
        short_text = (kind is str or kind is bytes) and len(value) < LONGEST_HASHED
        if own and (kind is int or kind is float or short_text):
            hashes[str(name)] = hash(value)
        elif own:
            sized = kind is list or kind is dict or kind is set
            hashes[str(name)] = id(value) + (len(value) if sized else 0)
    return integers, hashes


def files() -> dict[str, str]:
    """What each descriptor leads to, which /proc hides from others if the job is not dumpable."""
    links = {}
    try:
        for number in os.listdir("/proc/self/fd")[:MOST_FILES]:
            path = f"/proc/self/fd/{number}"
            if os.path.lexists(path) and os.lstat(path).st_mode & 0o200:  # open for writing
                links[number] = os.readlink(path)
    except OSError:
        pass
    return links


def tasks() -> list[tuple[str, int]]:
    """Each asyncio task's function, and a hash of where it stands."""
    asyncio = sys.modules.get("asyncio")
    loop = getattr(asyncio, "_get_running_loop", lambda: None)()
    found = []
    for task in list(asyncio.all_tasks(loop))[:MOST_TASKS] if asyncio and loop else ():
        step = task.get_coro()
        name, state = getattr(step, "__name__", ""), [task.get_name()]
        while getattr(step, "cr_frame", None):
            state += [step.cr_frame.f_lineno, *variables(step.cr_frame)[1].values()]
            step = step.cr_await
        found.append((name, hash(tuple(state))))
    return found


def spawned(frame: FrameType | None) -> list[int]:
    """The ids of the processes that `torch.multiprocessing.spawn` is waiting for, in its order."""
    while frame:
        code = frame.f_code
        if code.co_name == "join" and code.co_filename.endswith("torch/multiprocessing/spawn.py"):
            return [each.pid for each in getattr(frame.f_locals.get("self"), "processes", ())]
        frame = frame.f_back
    return []
