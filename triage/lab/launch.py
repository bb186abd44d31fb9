"""The command line, environment and working folder of a scenario."""

import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from .nccl import install_nccl_environment
from .scenario import Edit, LabError, Scenario

ISOLATE = ("unshare", "--map-root-user", "--net", "--mount", "--uts")


@dataclass(frozen=True)
class Launch:
    command: list[str]
    env: dict[str, str]
    cwd: Path


def prepare(
    scenario: Scenario, folder: Path, *, fixed: bool = False, python: str = sys.executable
) -> Launch:
    """Copy the scenario into the empty `folder` and return how to start it.

    The command isolates itself and then execs the launcher, so its process id is the
    launcher's. `python` is the interpreter whose environment holds PyTorch.
    """
    folder = folder.resolve()
    project = folder / "home" / "project"
    shutil.copytree(
        scenario.folder, project, ignore=shutil.ignore_patterns("scenario.toml", "__pycache__")
    )
    (folder / "tmp").mkdir()
    if scenario.backend == "nccl":
        for edit in scenario.nccl_edits:
            _apply(edit, scenario.folder, project)
    setup, command = scenario.setup, scenario.command
    if fixed:
        if not (fix := scenario.fix):
            raise LabError(f"{scenario.name}: has no fix")
        for edit in fix.edits:
            _apply(edit, scenario.folder, project)
        setup = setup if fix.setup is None else fix.setup
        command = fix.command or command
    # Built from nothing, so that no token or proxy setting can reach a recording.
    env = {
        "PATH": f"{Path(python).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "HOME": str(project.parent),
        "TMPDIR": str(folder / "tmp"),
        "USER": "user",
        "LANG": "C.UTF-8",
        "PYTHONUNBUFFERED": "1",
        "HF_HUB_OFFLINE": "1",
    }
    if scenario.backend == "nccl":
        env |= install_nccl_environment(project.parent)
    enter = [python, "-I", str(Path(__file__).with_name("enter.py"))]
    return Launch([*ISOLATE, *enter, "bash", "-ec", f"{setup}\nexec {command}"], env, project)


def _apply(edit: Edit, source: Path, project: Path) -> None:
    path = project / edit.file
    text = path.read_text(encoding="utf-8") if path.is_file() else ""
    if text.count(edit.old) != 1:
        raise LabError(f"{source / edit.file}: an edit expects {edit.old!r} exactly once")
    path.write_text(text.replace(edit.old, edit.new), encoding="utf-8")
