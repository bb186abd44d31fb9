"""Named changes to one run of a job, which the hook makes for those in TRIAGE_SWITCHES.

Whether it is on or off, a switch notes each line of the user's code that it bears on. So an
unchanged run tells which switches could matter. triage.experiment.usage reads the notes.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # Given a call's arguments by name, it returns those to replace. None restores the default.
    Edit = Callable[[dict[str, Any]], dict[str, Any]]

LIBRARY = (os.path.dirname(os.__file__) + os.sep, "<")
LOADER = "torch.utils.data.dataloader"
FORCED = "TRIAGE_SET_"


def no_loader_workers(given: dict[str, Any]) -> dict[str, Any]:
    extras = ("persistent_workers", "prefetch_factor", "timeout", "multiprocessing_context")
    removed = {name: None for name in extras if name in given}
    return {"num_workers": 0, **removed} if given.get("num_workers") else {}


def persistent_workers(given: dict[str, Any]) -> dict[str, Any]:
    restarts = given.get("num_workers") and not given.get("persistent_workers")
    return {"persistent_workers": True} if restarts else {}


def no_pinned_memory(given: dict[str, Any]) -> dict[str, Any]:
    return {"pin_memory": False} if given.get("pin_memory") else {}


def spawned_workers(given: dict[str, Any]) -> dict[str, Any]:
    context = given.get("multiprocessing_context")
    chosen = getattr(context, "_name", context)
    usual = "fork" if sys.version_info < (3, 14) else "forkserver"
    method = chosen or sys.modules["multiprocessing"].get_start_method(allow_none=True) or usual
    forks = given.get("num_workers") and method == "fork"
    return {"multiprocessing_context": "spawn"} if forks else {}


def spawn_method(given: dict[str, Any]) -> dict[str, Any]:
    return {"method": "spawn"} if given.get("method") == "fork" else {}


def one_torch_thread(given: dict[str, Any]) -> dict[str, Any]:
    return {"count": 1} if given.get("count", 1) != 1 else {}


def no_opencv_threads(given: dict[str, Any]) -> dict[str, Any]:
    return {"nthreads": 0} if given.get("nthreads") else {}


def gloo_for_nccl(given: dict[str, Any]) -> dict[str, Any]:
    if "nccl" not in backend_of(given):
        return {}
    return {"backend": "gloo", **{n: None for n in ("device_id", "pg_options") if n in given}}


def backend_of(given: dict[str, Any]) -> str:
    """With none named, PyTorch takes NCCL for GPUs and Gloo for the CPU."""
    for_gpus = getattr(sys.modules["torch.distributed"], "is_nccl_available", bool)()
    return str(given.get("backend") or "gloo" + ",nccl" * for_gpus).lower()


class Switches:
    def __init__(self, names: list[str], imports: Any) -> None:
        self.on, self.imports = names, imports
        self.file = os.environ.get("TRIAGE_NOTES", os.devnull)
        self.noted: set[str] = set()

    def install(self) -> None:
        self.note("hooked")
        # A launch script may have replaced a variable that is on trial.
        for name, value in list(os.environ.items()):
            if name.startswith(FORCED) and os.environ.get(name[len(FORCED) :]) != value:
                os.environ[name[len(FORCED) :]] = value
                self.note("replaced", name[len(FORCED) :])
        for name in filter(None, os.environ.get("TRIAGE_WATCHED", "").split(",")):
            self.imports.after(name, lambda _, name=name: self.note("uses", name))
        for module, patch in (
            (LOADER, self.patch_loader),
            ("multiprocessing", self.patch_multiprocessing),
            ("torch", self.patch_torch),
            ("torch.distributed.distributed_c10d", self.patch_distributed),
            ("cv2", self.patch_opencv),
        ):
            self.imports.after(module, harmless(patch))
        if "cv2-first" in self.on:
            self.imports.before["torch"] = harmless(self.import_opencv)
        os.register_at_fork(before=harmless(self.note_fork))

    def patch_loader(self, module: Any) -> None:
        edits: dict[str, Edit] = {
            "no-loader-workers": no_loader_workers,
            "persistent-workers": persistent_workers,
            "no-pinned-memory": no_pinned_memory,
            "spawn": spawned_workers,
        }
        self.wrap(module.DataLoader, "__init__", edits, called="DataLoader")
        start = module.DataLoader._get_iterator

        def start_and_count(loader: Any) -> Any:
            if vars(loader).get("_triage_started"):
                self.note("restarts")  # only then can persistent workers matter
            loader._triage_started = True
            return start(loader)

        module.DataLoader._get_iterator = start_and_count

    def patch_multiprocessing(self, module: Any) -> None:
        for name in ("get_context", "set_start_method"):
            self.wrap(module, name, {"spawn": spawn_method}, ("method",))
        if "spawn" in self.on:  # `set_start_method` would make the job's own call of it fail
            contexts = module.context
            contexts._default_context._default_context = contexts._concrete_contexts["spawn"]

    def patch_torch(self, module: Any) -> None:
        self.wrap(module, "set_num_threads", {"one-torch-thread": one_torch_thread}, ("count",))

    def patch_distributed(self, module: Any) -> None:
        def first_group(given: dict[str, Any]) -> dict[str, Any]:
            self.note("backend", backend_of(given))
            self.note("master", os.environ.get("MASTER_ADDR", ""))
            return gloo_for_nccl(given)

        def later_group(given: dict[str, Any]) -> dict[str, Any]:
            return first_group(given) if given.get("backend") else {}

        self.wrap(module, "init_process_group", {"gloo-for-nccl": first_group})
        self.wrap(module, "new_group", {"gloo-for-nccl": later_group})

    def patch_opencv(self, module: Any) -> None:
        self.note_line("no-opencv-threads")
        if "torch" in sys.modules:
            self.note_line("cv2-first")
        if "no-opencv-threads" in self.on:
            module.setNumThreads(0)
            edits: dict[str, Edit] = {"no-opencv-threads": no_opencv_threads}
            self.wrap(module, "setNumThreads", edits, ("nthreads",))

    def import_opencv(self) -> None:
        __import__("cv2")

    def note_fork(self) -> None:
        """Of a pool or a process. A DataLoader's is noted where the loader is made."""
        modules = {frame.f_globals.get("__name__") for frame in callers()}
        if "multiprocessing.popen_fork" in modules:
            self.note("script", os.path.abspath(getattr(sys.modules["__main__"], "__file__", "")))
            if LOADER not in modules:
                self.note_line("spawn")

    def wrap(
        self,
        owner: Any,
        name: str,
        edits: dict[str, Edit],
        parameters: tuple[str, ...] = (),
        called: str = "",
    ) -> None:
        """Replace a function by one whose arguments the switches may edit."""
        from functools import wraps

        function = getattr(owner, name)
        if not parameters:
            from inspect import signature

            parameters = tuple(signature(function).parameters)
        written = [each for each in parameters if each != "self"]

        @wraps(function)
        def switched(*positional: Any, **named: Any) -> Any:
            given = dict(zip(parameters, positional), **named)  # noqa: B905 (Python 3.8)
            for switch, edit in edits.items():
                if changes := harmless(edit)(given):
                    self.note_line(switch, called or name, written, changes)
                    if switch in self.on:
                        edited = {**given, **changes}.items()
                        named = {k: v for k, v in edited if k not in changes or v is not None}
                        first = parameters[: min(1, len(positional))]  # some take no keyword
                        positional = tuple(named.pop(each) for each in first)
            return function(*positional, **named)

        setattr(owner, name, switched)

    def note_line(self, switch: str, *call: object) -> None:
        places = ((frame.f_code.co_filename, frame.f_lineno) for frame in callers())
        own = (p for p in places if not p[0].startswith(LIBRARY) and "-packages" not in p[0])
        file, line = next(own, ("", 0))
        self.note("line", switch, file and os.path.abspath(file), line, *call)

    def note(self, *fields: object) -> None:
        text = f"{fields!a}\n"
        if text not in self.noted:
            self.noted.add(text)
            harmless(append)(self.file, text)


def append(path: str, text: str) -> None:
    with open(path, "a", encoding="ascii") as file:
        file.write(text)


def callers() -> list[Any]:
    frames = [sys._getframe()]
    while caller := frames[-1].f_back:
        frames.append(caller)
    return frames[1:]


def harmless(work: Callable[..., Any]) -> Callable[..., Any]:
    """A switch that does not fit this release of a library leaves the job as it is."""

    def attempt(*arguments: object) -> Any:
        try:
            return work(*arguments)
        except Exception:
            return None

    return attempt
