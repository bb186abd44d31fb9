"""`triage bot`."""

from __future__ import annotations

import os
from enum import StrEnum
from typing import Annotated

import typer

from triage.cli.options import Signatures, require_extra


class MinVerdict(StrEnum):
    uncertain = "uncertain"
    diagnosed = "diagnosed"


def bot(
    issue_url: Annotated[
        str | None, typer.Argument(metavar="ISSUE_URL", help="An issue to try, with --dry-run.")
    ] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the comment, and change nothing.")
    ] = False,
    min_verdict: Annotated[
        MinVerdict, typer.Option(help="The lowest verdict at which to comment.")
    ] = MinVerdict.uncertain,
    label: Annotated[str, typer.Option(metavar="NAME", help="A label to add as well.")] = "",
    site: Annotated[str, typer.Option(metavar="URL", help="The site for links to entries.")] = "",
    author: Annotated[
        str, typer.Option(metavar="LOGIN", help="The login of the app that owns the token.")
    ] = "",
    signatures: Signatures = None,
) -> None:
    """Answer a hang report on GitHub with one comment.

    Takes the event, the server and the token from the variables that GitHub Actions sets.
    """
    require_extra("bot", "httpx", "tenacity")
    from triage.bot.run import Options, run_bot

    options = Options(
        min_verdict="diagnosed" if min_verdict is MinVerdict.diagnosed else "uncertain",
        label=label,
        signatures=signatures or (),
        site=site,
        author=author,
        dry_run=dry_run,
    )
    run_bot(options, os.environ, issue_url)
