"""`triage capture`, `triage run` and `triage hook`."""

from __future__ import annotations

import os
import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage.api import diagnose, load_knowledge
from triage.cli.options import AsJson, ProgressPattern, Signatures, Startup, Verbose, require_extra
from triage.errors import TriageError
from triage.render.formats import rendered
from triage.render.screen import Screen
from triage.render.terminal import render_terminal
from triage.report import Report
from triage.safe_text import shareable

if TYPE_CHECKING:
    from triage.capture.result import Capture, Plan
    from triage.capture.tools import Tools

# Everything after the command's name belongs to the command.
RUN_SETTINGS = {"allow_interspersed_args": False}
DEFAULT_VIA = "ssh {host}"
_FORMS = {
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
}
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def seconds_of(text: str) -> float:
    found = re.fullmatch(r"([0-9]{1,6}(?:\.[0-9]+)?)([smh]?)", text)
    if not found or not float(found[1]):
        raise typer.BadParameter(f"{shareable(text)!r} is not a time such as 90, 90s, 5m or 1h")
    return float(found[1]) * _UNITS[found[2]]


Interval = Annotated[str, typer.Option(metavar="TIME", help="The time between the dumps.")]


def capture(
    pid: Annotated[
        int | None, typer.Argument(metavar="PID", help="The launcher, or any rank.")
    ] = None,
    slurm: Annotated[
        str | None, typer.Option(metavar="JOBID", help="Capture every node of a Slurm job.")
    ] = None,
    hosts: Annotated[
        str | None, typer.Option(metavar="A,B", help="Capture these hosts, all at once.")
    ] = None,
    via: Annotated[
        str | None,
        typer.Option(metavar="COMMAND", help="How to reach a host.", show_default=DEFAULT_VIA),
    ] = None,
    output: Annotated[
        str,  # a Path would lose the last slash
        typer.Option(
            "--output", "-o", metavar="PATH", help="The bundle's file, FOLDER/, or - for stdout."
        ),
    ] = "",
    interval: Interval = "3s",
    rounds: Annotated[int, typer.Option(min=2, max=20, help="The number of dumps.")] = 2,
    node_timeout: Annotated[
        str, typer.Option(metavar="TIME", help="How long a node or a host has to answer.")
    ] = "60s",
    node: Annotated[str | None, typer.Option(hidden=True)] = None,
    as_json: AsJson = False,
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Dump a job that is hanging now, save a bundle, and diagnose it."""
    apart, seconds = seconds_of(interval), seconds_of(node_timeout)
    given = {"a process id": pid, "--slurm": slurm, "--hosts": hosts}
    if len(targets := [name for name, value in given.items() if value is not None]) > 1:
        raise TriageError(f"give {targets[0]} or {targets[1]}, not both")
    if via is not None and hosts is None:
        raise TriageError("--via needs --hosts")
    if output == "-" and sys.stdout.isatty():
        raise TriageError("a bundle is not text: with `-o -`, send the output to a file or a pipe")
    require_linux()
    require_extra("capture", "psutil")

    from triage.capture.bundle import host_name
    from triage.capture.cluster import remote
    from triage.capture.cluster.hosts import capture_hosts
    from triage.capture.cluster.slurm import capture_job
    from triage.capture.result import Plan
    from triage.capture.tools import Tools

    # Unwind as for Ctrl-C, which ends any py-spy that is holding a process still.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    plan = Plan(apart, rounds)
    with Tools() as tools:
        if node is not None:
            print(remote.answer(node, tools))
            return
        if slurm is not None:
            taken, label = capture_job(slurm, tools, plan, seconds), f"job{slurm}"
        elif hosts is not None:
            taken = capture_hosts(hosts.split(","), via or DEFAULT_VIA, tools, plan, seconds)
            label = "hosts"
        else:
            taken, label = _capture_here(pid, tools, plan), host_name()
    _say(*taken.advice)
    data = taken.bundle.packed()
    report = diagnose(files={_store(data, output, label): data}, signatures=signatures or ())
    stream = sys.stderr if output == "-" else sys.stdout
    stream.write(rendered(report, "json" if as_json else "text", verbose, Screen.of(stream)))


def run(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="The job, after `--`.")],
    stall_after: Annotated[
        str, typer.Option(metavar="TIME", help="How long with no new output is a stall.")
    ] = "5m",
    startup: Startup = None,
    progress: ProgressPattern = None,
    kill: Annotated[
        bool, typer.Option("--kill", help="End a stalled job that does not move, and exit 75.")
    ] = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Keep the latest report: .txt, .md, .html or .json."),
    ] = None,
    on_stall: Annotated[
        str | None,
        typer.Option(
            metavar="COMMAND", help="Run this at a stall, with $TRIAGE_REPORT and $TRIAGE_BUNDLE."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="The folder for bundles."),
    ] = None,
    no_hook: Annotated[
        bool, typer.Option("--no-hook", help="Add nothing to the job. Stacks then need ptrace.")
    ] = False,
    interval: Interval = "3s",
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Run a job, and diagnose it if its output stops or only repeats, or if it fails."""
    require_linux()

    from triage.capture.system.logs import OUR_PREFIX
    from triage.capture.watch import run as watch
    from triage.capture.watch.reporter import Settings
    from triage.capture.watch.signals import exit_like
    from triage.capture.watch.transcript import Limits

    def for_terminal(report: Report) -> str:
        screen = Screen.of(sys.stderr)
        screen.width -= len(OUR_PREFIX)
        return render_terminal(report, screen, verbose)

    def for_file(report: Report, path: Path) -> str:
        return rendered(report, _FORMS.get(path.suffix.lower(), "text"), verbose, Screen())

    # Mistakes are told now, not when the job stalls.
    limits = Limits(
        seconds_of(stall_after), seconds_of(startup) if startup else 0, checked_pattern(progress)
    )
    if signatures:
        load_knowledge(signatures)
    for folder in filter(None, (output, report and report.parent)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TriageError(f"{folder}: cannot be a folder: {error.strerror}") from error
    if report and (
        report.is_dir() or not os.access(report if report.exists() else report.parent, os.W_OK)
    ):
        raise TriageError(f"{report}: cannot be written as a file")
    settings = Settings(
        limits,
        seconds_of(interval),
        kill,
        not no_hook,
        output,
        report,
        on_stall,
        signatures or (),
        for_terminal,
        for_file,
    )
    exit_like(watch.run(command, settings))


def hook() -> None:
    """Print PYTHONPATH with the start-up hook, so that `triage capture` needs no ptrace.

    Before the job starts: export PYTHONPATH="$(triage hook)"
    """
    from triage.capture.stacks.hooked import python_path

    print(python_path(os.environ))


def checked_pattern(text: str | None) -> str | None:
    try:
        re.compile(text or "")
    except re.error as error:
        raise TriageError(f"--progress {text!r} is not a regular expression: {error}") from error
    return text


def _capture_here(pid: int | None, tools: Tools, plan: Plan) -> Capture:
    from triage.capture import node
    from triage.capture.system import jobs

    try:
        job = jobs.the_only_job() if pid is None else jobs.job_of(pid)
    except jobs.SeveralJobs as error:
        _say(*error.candidates)
        raise
    _say(f"Capturing process {job[0].pid}: {jobs.command_line(job[0])}")
    return node.capture([root.pid for root in job], tools, plan)


def _store(bundle: bytes, place: str, label: str) -> str:
    """Write it, and return the name by which the report should cite it."""
    from triage.capture.saving import save
    from triage.capture.watch.relay import STDOUT, write

    if place == "-":
        if failure := write(STDOUT, bundle):
            raise TriageError(f"the bundle was not written whole: {failure.strerror}")
        return "bundle"
    try:
        saved = save(bundle, place, label)
    except TriageError as error:
        _say(str(error))
        return "job"
    _say(saved.words)
    return saved.path.name


def require_linux() -> None:
    if sys.platform != "linux":
        raise TriageError("this command needs Linux; here, pass `py-spy dump` output to triage")


def _say(*lines: str) -> None:
    for line in lines:
        print(shareable(line), file=sys.stderr, flush=True)
