"""`triage try` and `triage doctor`."""

from __future__ import annotations

import math
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from triage.api import load_knowledge
from triage.cli.capture import checked_pattern, require_linux, seconds_of
from triage.cli.options import AsJson, ProgressPattern, Signatures, Startup, Verbose, require_extra
from triage.cli.output import rendered
from triage.errors import TriageError
from triage.render.screen import Screen
from triage.report import Report

Folder = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="DIR", help="Where to make the folder of logs."),
]


def try_(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="The job, after `--`.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Start without asking.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the plan and the changes, and run nothing.")
    ] = False,
    max_trials: Annotated[
        int, typer.Option(min=0, metavar="N", help="The most runs under a change.")
    ] = 10,
    budget: Annotated[
        str, typer.Option(metavar="TIME", help="The time for all runs together.")
    ] = "2h",
    stall_after: Annotated[
        str, typer.Option(metavar="TIME", help="How long with no progress is a stall.")
    ] = "60s",
    startup: Startup = None,
    progress: ProgressPattern = None,
    output: Folder = None,
    save_case: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the outcomes as a case, in a new DIR.")
    ] = None,
    as_json: AsJson = False,
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Rerun a job that hangs under one fix after another, until one works."""
    require_linux()
    require_extra("capture", "psutil")

    from triage.capture.watch.transcript import Limits
    from triage.experiment import case, display
    from triage.experiment.conclusion import Conclusion, conclude
    from triage.experiment.rerun import JobRunner
    from triage.experiment.search import Search
    from triage.experiment.session import Session, new_folder

    allowance = seconds_of(startup) if startup else 0
    limits = Limits(seconds_of(stall_after), allowance, checked_pattern(progress))
    seconds, base = seconds_of(budget), load_knowledge(signatures or ())
    if not shutil.which(command[0]):
        raise TriageError(f"{command[0]}: no such program, or it is not executable")
    if save_case and save_case.exists() and not (save_case.is_dir() and _is_empty(save_case)):
        raise TriageError(f"{save_case}: exists already; --save-case needs a new folder")

    stream = sys.stdout if dry_run and not as_json else sys.stderr
    screen = Screen.of(stream)
    display.plan(screen, command, limits.stall_after, max_trials, seconds)
    if dry_run:
        display.catalogue(screen, base)
    print(screen.text(), file=stream, flush=True)
    if dry_run:
        if as_json:
            empty = Conclusion("Nothing was run.", (), (), Report("nothing-found", ""), (), None)
            sys.stdout.write(rendered(empty.report(), "json"))
        return
    if not yes:
        _ask()

    folder = new_folder(output or Path(), "triage-try")
    with Session(folder, seconds) as session:
        runner = JobRunner(command, limits, session, base)
        search = Search(runner, base, max_trials)
        ending = search.run()
        conclusion = conclude(search, base, runner.placeholders)
        session.say("")
        if as_json:
            sys.stdout.write(rendered(conclusion.report(), "json"))
        else:
            sys.stdout.write(display.results(Screen.of(sys.stdout), conclusion, folder, verbose))
        sys.stdout.flush()
        if save_case and search.evidence:
            case.save_case(save_case, search, conclusion)
            session.say(f"Saved the case in {save_case}. Read it before you share it.")
        elif save_case:
            session.say("No case was saved, since there was no stall.")
    if ending not in ("fixed", "never-stalled", "crashed"):
        raise typer.Exit(1)


def _is_empty(folder: Path) -> bool:
    return not any(folder.iterdir())


def _ask() -> None:
    if not (sys.stdin and sys.stdin.isatty()):
        raise TriageError("there is no terminal to ask on; pass --yes to rerun the job")
    print("Start? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        print("Nothing was run.", file=sys.stderr)
        raise typer.Exit(1)


def doctor(
    python: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="Your job's Python.", show_default="python on PATH"),
    ] = None,
    timeout: Annotated[
        str | None,
        typer.Option(
            metavar="TIME", help="How long one test may take.", show_default="30s, 15s on Gloo"
        ),
    ] = None,
    output: Folder = None,
    as_json: AsJson = False,
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Test whether this machine, and not the code, is why a job hangs.

    On several nodes, start it as you would the job: torchrun ... --no-python triage doctor
    """
    require_linux()
    require_extra("capture", "psutil")

    from triage.experiment import display
    from triage.experiment.conclusion import Conclusion
    from triage.experiment.doctor.examine import examine
    from triage.experiment.doctor.team import Launch
    from triage.experiment.model import Stopped
    from triage.experiment.session import Session, new_folder

    limit, base = seconds_of(timeout) if timeout else None, load_knowledge(signatures or ())
    if python and not shutil.which(python):
        raise TriageError(f"{python}: no such program, or it is not executable")
    python = python or shutil.which("python") or shutil.which("python3") or sys.executable
    launch = Launch.of(os.environ)

    def render(conclusion: Conclusion) -> str:
        if as_json:
            return rendered(conclusion.report(), "json")
        return display.examination(Screen.of(sys.stdout), conclusion, verbose)

    folder = new_folder(output or Path(tempfile.gettempdir()), "triage-doctor")
    with Session(folder, math.inf, quiet=not launch.prints) as session:
        try:
            text = examine(python, limit, launch, session, base, render)
        except Stopped:
            raise KeyboardInterrupt from None
        finally:
            if _is_empty(folder):
                folder.rmdir()
        session.say("")
    if launch.prints:
        sys.stdout.write(text)
