"""The entry point. A call that names only paths skips typer, which takes longer than diagnosing."""

from __future__ import annotations

import gc
import io
import os
import sys

from triage.errors import TriageError
from triage.safe_text import shareable

COMMANDS = (
    "diagnose",
    "explain",
    "search",
    "kb",
    "bot",
    "site",
    "capture",
    "run",
    "hook",
    "try",
    "doctor",
)
QUICK_FLAGS = ("--json", "-v", "--verbose")
USAGE_ERROR, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


def main() -> None:
    gc.set_threshold(100_000)  # reading makes many small objects and almost no cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        _dispatch(sys.argv[1:])
        sys.stdout.flush()
        gc.freeze()  # spares a last collection on the way out
    except TriageError as error:
        print(f"triage: {shareable(str(error))}", file=sys.stderr)
        sys.exit(USAGE_ERROR)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(PIPE_CLOSED)


def _dispatch(arguments: list[str]) -> None:
    if not arguments and sys.stdin and not sys.stdin.isatty() and _is_pipe():
        arguments = ["-"]
    paths = [argument for argument in arguments if argument not in QUICK_FLAGS]
    only_paths = all(path == "-" or not path.startswith("-") for path in paths)
    if paths and only_paths and arguments[0] not in COMMANDS:
        from triage.cli.output import diagnose_and_print

        verbose = "-v" in arguments or "--verbose" in arguments
        diagnose_and_print(paths, "json" if "--json" in arguments else "text", verbose)
        return

    from triage.cli.app import app

    if arguments and arguments[0] not in (*COMMANDS, "--help", "-h", "--version"):
        arguments = ["diagnose", *arguments]
    app(arguments, prog_name="triage")


def _is_pipe() -> bool:
    import stat

    mode = os.fstat(sys.stdin.fileno()).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
