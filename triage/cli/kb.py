"""`triage kb`: commands for people who write entries."""

from __future__ import annotations

import json
import shlex
import sys
from enum import StrEnum
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage.api import load_knowledge
from triage.cli.options import Signatures, require_extra
from triage.errors import TriageError
from triage.knowledge.checkout import checkout_root
from triage.knowledge.folders import configured_folders, distinct
from triage.safe_text import shareable

if TYPE_CHECKING:
    from triage.evaluation.predictions import Prediction

app = typer.Typer(help="Start, check, fit and score the knowledge base.", no_args_is_help=True)


@app.command()
def lint(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Folders of your own entries.")
    ] = None,
    signatures: Signatures = None,
) -> None:
    """Check the given folders, else those in TRIAGE_SIGNATURES, else this checkout's entries.

    Exits 1 on a fault. Warnings fail nothing.
    """
    from triage.authoring.lint import Advice, lint_checkout, lint_private

    configured = configured_folders()
    private = distinct([*(folders or ()), *(signatures or ())]) or configured
    found = [] if private else lint_checkout(_root())
    for folder in private:
        earlier = takewhile(Path(folder).resolve().__ne__, (Path(f).resolve() for f in configured))
        found += lint_private(Path(folder), load_knowledge(earlier, configured=False))
    for fault in found:
        print(shareable(str(fault)))
    warnings = sum(isinstance(fault, Advice) for fault in found)
    faults = len(found) - warnings
    print(_count(faults, "fault") + (f", {_count(warnings, 'warning')}" if warnings else ""))
    raise typer.Exit(bool(faults))


class Kind(StrEnum):
    symptom = "symptom"
    cause = "cause"
    fix = "fix"


@app.command()
def new(
    kind: Kind,
    line: Annotated[str, typer.Argument(help="One line of the log; - reads standard input.")] = "-",
    folder: Annotated[
        Path | None,
        typer.Option(
            "--signatures", metavar="DIR", help="Where to write; or set TRIAGE_SIGNATURES."
        ),
    ] = None,
    entry_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="By default, the line's first words.")
    ] = None,
    cause: Annotated[
        str | None, typer.Option(metavar="ID", help="The cause that a symptom or fix belongs to.")
    ] = None,
    command: Annotated[str | None, typer.Option(help="What a fix tells people to run.")] = None,
) -> None:
    """Start a symptom, cause or fix of your own from a line of a log."""
    from triage.authoring.loader import entry_files
    from triage.authoring.scaffold import new_entries

    configured = configured_folders()
    if folder is None and not configured:
        raise TriageError("name the folder of your entries: --signatures DIR, or TRIAGE_SIGNATURES")
    folder = folder or Path(configured[-1])
    built_in = (root := checkout_root()) and folder.resolve() == Path(root, "signatures").resolve()
    own = [*map(Path, configured), *([] if built_in else [folder])]
    if line == "-":
        line = typer.prompt("Paste the line") if sys.stdin.isatty() else sys.stdin.read()
    base = load_knowledge([path for path in own if entry_files(path)], configured=False)
    for path in new_entries(
        kind.value, line, folder, base, entry_id=entry_id, cause=cause, command=command
    ):
        print(f"Wrote {shareable(str(path))}")
    check = "triage kb lint" if built_in else shlex.join(["triage", "kb", "lint", str(folder)])
    print(f"Put the title and the text in your own words, then run `{check}`.")


@app.command()
def fit() -> None:
    """Fit the model of words, the shared weights and the calibration, into signatures/."""
    require_extra("fit", "sklearn")
    from triage.evaluation.splits import fitted_files

    for path, text in fitted_files(_root(), load_knowledge(configured=False)).items():
        changed = path.read_text(encoding="utf-8") != text
        path.write_text(text, encoding="utf-8")
        print(f"{path.relative_to(_root())}: {'changed' if changed else 'unchanged'}")


@app.command("eval")
def evaluate(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Folders of your own cases.")
    ] = None,
    misses: Annotated[
        bool, typer.Option("--misses", help="List the cases that fall short; never exam cases.")
    ] = False,
    signatures: Signatures = None,
) -> None:
    """Score the study corpus and the exam. Exits 1 below the floors in corpus/floors.json."""
    require_extra("fit", "sklearn")
    from triage.evaluation import metrics as scores
    from triage.evaluation.splits import evaluate_checkout, evaluate_folder

    base = load_knowledge(signatures or (), configured=bool(folders))
    if folders:
        splits, floors = {str(folder): evaluate_folder(folder, base) for folder in folders}, {}
    else:
        splits = evaluate_checkout(_root(), base)
        floors = json.loads((_root() / "corpus" / "floors.json").read_text(encoding="utf-8"))
    fallen = []
    for name, predictions in splits.items():
        print(
            f"{name}: {len(predictions)} cases",
            *scores.table(predictions, base.causes),
            "",
            sep="\n",
        )
        if misses and name != "exam":
            _print_misses(predictions)
        shares = scores.measure(predictions)
        fallen += [
            f"{name}: {measure} is {shares[measure].value:.3f}, below its floor of {floor}"
            for measure, floor in floors.get(name, {}).items()
            if shares[measure].value < floor
        ]
    for line in fallen:
        print(line)
    raise typer.Exit(bool(fallen))


def _print_misses(predictions: list[Prediction]) -> None:
    from triage.evaluation.metrics import judge

    for found in sorted(predictions, key=lambda found: found.scored.case.id):
        case = found.scored.case
        if missed := [name for name, held in judge(found).items() if not held and name != "sure"]:
            print(f"  {case.id}: {' '.join(missed)}: wanted {case.causes}, got {found.ranked[:3]}")


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _root() -> Path:
    root = checkout_root()
    if root is None:
        raise TriageError("outside a checkout of the project, name a folder of your own")
    return Path(root)
