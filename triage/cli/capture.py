"""`triage capture` and `triage run`."""

from __future__ import annotations

import os
import re
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage.api import diagnose, load_knowledge
from triage.cli.options import AsJson, Signatures, Verbose, require_extra
from triage.cli.output import rendered
from triage.errors import TriageError
from triage.render.screen import Screen
from triage.render.terminal import render_terminal
from triage.report import Report
from triage.safe_text import shareable

if TYPE_CHECKING:
    from triage.capture.bundle import Capture
    from triage.capture.timeouts import Tools

# Everything after the command's name belongs to the command.
RUN_SETTINGS = {"allow_interspersed_args": False}
_UNITS = {"": 1, "s": 1, "m": 60, "h": 3600}


def _seconds(text: str) -> float:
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
    output: Annotated[
        str,  # a Path would lose the last slash
        typer.Option("--output", "-o", metavar="PATH", help="The bundle's file, or FOLDER/."),
    ] = "",
    interval: Interval = "3s",
    rounds: Annotated[int, typer.Option(min=2, max=20, help="The number of dumps.")] = 2,
    node_timeout: Annotated[
        str, typer.Option(metavar="TIME", help="How long a Slurm node has to answer.")
    ] = "60s",
    slurm_node: Annotated[str | None, typer.Option(hidden=True)] = None,
    as_json: AsJson = False,
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Dump a job that is hanging now, save a bundle, and diagnose it."""
    apart, patience = _seconds(interval), _seconds(node_timeout)
    if pid is not None and slurm is not None:
        raise TriageError("give a process id or --slurm, not both")
    _require_posix()
    require_extra("capture", "psutil")

    from triage.capture.bundle import host_name
    from triage.capture.saving import save
    from triage.capture.slurm import answer_for_this_node, capture_job
    from triage.capture.timeouts import Tools

    # Unwind as for Ctrl-C, which ends any py-spy that is holding a process still.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with Tools() as tools:
        if slurm_node is not None:
            print(answer_for_this_node(slurm_node, tools, apart, rounds))
            return
        if slurm is not None:
            taken = capture_job(slurm, tools, apart, rounds, patience)
        else:
            taken = _capture_here(pid, tools, apart, rounds)
    _say(*taken.advice)
    data, name = taken.bundle.packed(), "job"
    try:
        saved = save(data, output, host_name() if slurm is None else f"job{slurm}")
    except TriageError as error:
        _say(str(error))
    else:
        _say(saved.words)
        name = saved.path.name
    report = diagnose(files={name: data}, signatures=signatures or ())
    sys.stdout.write(rendered(report, "json" if as_json else "text", verbose))


def run(
    command: Annotated[list[str], typer.Argument(metavar="COMMAND", help="The job, after `--`.")],
    stall_after: Annotated[
        str, typer.Option(metavar="TIME", help="How long with no new output is a stall.")
    ] = "5m",
    kill: Annotated[
        bool, typer.Option("--kill", help="End a stalled job that does not move, and exit 75.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="The folder for bundles."),
    ] = None,
    interval: Interval = "3s",
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Run a job, and diagnose it if its output stops or only repeats, or if it fails."""
    _require_posix()

    from triage.capture import watch
    from triage.capture.logs import OUR_PREFIX
    from triage.capture.signals import exit_like

    def render(report: Report) -> str:
        screen = Screen.of(sys.stderr)
        screen.width -= len(OUR_PREFIX)
        return render_terminal(report, screen, verbose)

    settings = watch.Settings(
        _seconds(stall_after),
        _seconds(interval),
        kill,
        output,
        signatures or (),
        render,
    )
    # Mistakes are told now, not when the job stalls.
    if signatures:
        load_knowledge(signatures)
    if output:
        try:
            output.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise TriageError(f"{output}: cannot be a folder: {error.strerror}") from error
    exit_like(watch.run(command, settings))


def _capture_here(pid: int | None, tools: Tools, interval: float, rounds: int) -> Capture:
    from triage.capture import jobs, node

    try:
        job = jobs.the_only_job() if pid is None else jobs.job_of(pid)
    except jobs.SeveralJobs as error:
        _say(*error.candidates)
        raise
    _say(f"Capturing process {job[0].pid}: {jobs.command_line(job[0])}")
    return node.capture([root.pid for root in job], tools, interval, rounds)


def _require_posix() -> None:
    if os.name != "posix":
        raise TriageError("this command needs Linux; here, pass `py-spy dump` output to triage")


def _say(*lines: str) -> None:
    for line in lines:
        print(shareable(line), file=sys.stderr, flush=True)
