"""`triage site`: build and preview the static site."""

from __future__ import annotations

import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from triage.api import load_knowledge
from triage.cli.options import Signatures, require_extra
from triage.errors import TriageError
from triage.safe_text import shareable

app = typer.Typer(help="Build or preview the searchable site.", no_args_is_help=True)

Pyodide = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="The unpacked npm package pyodide. Default: get it with npm."),
]


@app.command()
def build(
    out: Annotated[Path, typer.Argument(metavar="OUT", help="The folder to write.")],
    base_url: Annotated[
        str, typer.Option(metavar="URL", help="Where it will be served. Adds a sitemap.")
    ] = "",
    repository: Annotated[
        str, typer.Option(metavar="URL", help="Where the repository's files are shown.")
    ] = "",
    signatures: Signatures = None,
    pyodide: Pyodide = None,
) -> None:
    """Write the site into OUT. Files that no earlier build wrote are left alone."""
    pages = _build(out, signatures, pyodide, base_url, repository)
    print(f"Wrote {pages} pages to {shareable(str(out))}")


@app.command()
def serve(
    out: Annotated[
        Path | None, typer.Argument(metavar="OUT", help="A built site. Default: build one now.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    signatures: Signatures = None,
    pyodide: Pyodide = None,
) -> None:
    """Preview the site on this machine's loopback address, until Ctrl-C."""
    from tempfile import TemporaryDirectory

    from triage.site.serve import LOOPBACK, preview_server

    if out and (signatures or pyodide):
        option = "--signatures" if signatures else "--pyodide"
        raise TriageError(f"a built site cannot take {option}: leave out OUT to build a new one")
    if out and not (out / "index.html").is_file():
        raise TriageError(f"{out}: no site here; run `triage site build` first")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        folder = out or Path(stack.enter_context(TemporaryDirectory()))
        server = stack.enter_context(preview_server(folder, port))
        if out is None:
            _build(folder, signatures, pyodide)
        print(f"Serving at http://{LOOPBACK}:{server.server_port}/ until Ctrl-C", flush=True)
        server.serve_forever()


def _build(
    out: Path,
    signatures: Signatures,
    pyodide: Path | None,
    base_url: str = "",
    repository: str = "",
) -> int:
    require_extra("site", "markdownify", "platformdirs")
    from triage.site.build import build_site

    built = build_site(out, load_knowledge(signatures or ()), base_url, repository, pyodide)
    for warning in built.warnings:
        print(f"warning: {shareable(warning)}", file=sys.stderr)
    return built.pages
