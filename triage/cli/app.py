"""The commands and their help."""

from __future__ import annotations

import json
import sys
from enum import StrEnum
from typing import Annotated

import typer

from triage.api import load_knowledge
from triage.cli import capture, experiment, kb, site
from triage.cli.ask import keyboard, parse_answers
from triage.cli.bot import bot
from triage.cli.options import AsJson, Signatures, Verbose
from triage.cli.output import diagnose_and_print
from triage.errors import InputError
from triage.read.inputs import read_inputs
from triage.reason import search as entry_search
from triage.render.entry import render_entry
from triage.render.screen import Screen
from triage.safe_text import shareable
from triage.version import __version__

HELP = """Find out why a training job hangs, from its logs and stack dumps. Works offline.

\b
Examples:
  triage train.log                  one log
  triage train.log dumps/           a log and py-spy dumps
  kubectl logs POD | triage -       standard input
  triage capture                    dump a job that is hanging now
  triage run -- torchrun train.py   watch a job, and diagnose it if it stalls
  triage try -- python train.py     rerun it under one fix after another
  triage doctor                     test this machine, not the code
  triage search "unexpected pos"    look up words or an error line
  triage explain uneven-batches     read one entry

`triage PATH...` is short for `triage diagnose PATH...`, whose options are --json, --format,
--fail-on, --tried, --answer, --ask, --signatures and -v. `triage diagnose --help` describes them.
"""

app = typer.Typer(
    help=HELP,
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    html = "html"


class Threshold(StrEnum):
    uncertain = "uncertain"
    diagnosed = "diagnosed"


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"triage {__version__}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


@app.command()
def diagnose(
    paths: Annotated[
        list[str], typer.Argument(metavar="PATH...", help="Files, folders, archives, or -.")
    ],
    as_json: AsJson = False,
    form: Annotated[Format, typer.Option("--format", help="How to print it.")] = Format.text,
    fail_on: Annotated[
        Threshold | None, typer.Option(help="Exit 1 at this verdict or a surer one.")
    ] = None,
    tried: Annotated[
        list[str] | None, typer.Option(metavar="FIX", help="A fix that did not help. Repeatable.")
    ] = None,
    answer: Annotated[
        list[str] | None,
        typer.Option(metavar="ID=VALUE", help="Answer one of the report's questions. Repeatable."),
    ] = None,
    ask: Annotated[bool, typer.Option("--ask", help="Put the questions on the terminal.")] = False,
    signatures: Signatures = None,
    verbose: Verbose = False,
) -> None:
    """Diagnose logs, dumps and issue text. This is the default command."""
    report = diagnose_and_print(
        paths,
        "json" if as_json else form.value,
        verbose,
        signatures or (),
        tried or (),
        parse_answers(answer or ()),
        keyboard(paths) if ask else None,
    )
    if fail_on and report.at_least("uncertain" if fail_on is Threshold.uncertain else "diagnosed"):
        raise typer.Exit(1)


@app.command()
def explain(
    entry_id: Annotated[str, typer.Argument(metavar="ID")], signatures: Signatures = None
) -> None:
    """Print a symptom, a cause or a fix."""
    sys.stdout.write(
        render_entry(entry_id, load_knowledge(signatures or ()), Screen.of(sys.stdout))
    )


@app.command(context_settings={"ignore_unknown_options": True})
def search(
    words: Annotated[list[str], typer.Argument(metavar="WORDS...")],
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most results to list.")] = 10,
    as_json: AsJson = False,
    signatures: Signatures = None,
) -> None:
    """Search the entries for words, or for a pasted error line."""
    text = " ".join(words)
    if not text.strip():
        raise InputError("nothing to search for")
    base = load_knowledge(signatures or ())
    hits = entry_search.search(text, read_inputs(texts={"query": text}), base, limit)
    if as_json:
        print(json.dumps([hit._asdict() for hit in hits], indent=2))
        return
    screen = Screen.of(sys.stdout)
    for hit in hits:
        screen.add(f"{screen.paint(hit.kind.ljust(8), 'dim')}{screen.paint(hit.id, 'cyan')}")
        screen.wrap(shareable(hit.title), " " * 8)
    screen.add()
    screen.wrap("Read one with `triage explain ID`." if hits else "No entry matches.", style="dim")
    sys.stdout.write(screen.text())


app.command()(capture.capture)
app.command(context_settings=capture.RUN_SETTINGS)(capture.run)
app.command()(capture.hook)
app.command("try", context_settings=capture.RUN_SETTINGS)(experiment.try_)
app.command()(experiment.doctor)
app.command()(bot)
app.add_typer(kb.app, name="kb")
app.add_typer(site.app, name="site")
