"""`triage kb`: commands for people who write entries."""

from __future__ import annotations

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from triage.api import load_knowledge
from triage.cli.options import Signatures, require_extra
from triage.errors import TriageError
from triage.knowledge.checkout import checkout_root
from triage.safe_text import shareable

if TYPE_CHECKING:
    from triage.evaluation.predictions import Answer

app = typer.Typer(help="Check, fit and score the knowledge base.", no_args_is_help=True)


@app.command()
def lint(
    folders: Annotated[
        list[Path] | None, typer.Argument(metavar="[DIR]...", help="Folders of your own entries.")
    ] = None,
    signatures: Signatures = None,
) -> None:
    """Check entries: the given folders, or else those of this checkout. Exits 1 on a fault."""
    from triage.authoring.lint import lint_checkout, lint_private

    private = [*(folders or ()), *(signatures or ())]
    faults = [] if private else lint_checkout(_root())
    for folder in private:
        faults += lint_private(folder, load_knowledge())
    for fault in faults:
        print(shareable(str(fault)))
    print(f"{len(faults)} fault{'' if len(faults) == 1 else 's'}")
    raise typer.Exit(bool(faults))


@app.command()
def fit() -> None:
    """Fit the model of words, the shared weights and the calibration, into signatures/."""
    require_extra("fit", "sklearn")
    from triage.evaluation.splits import fitted_files

    for path, text in fitted_files(_root(), load_knowledge()).items():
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
    from triage.evaluation.splits import sit_checkout, sit_folder

    base = load_knowledge(signatures or ())
    if folders:
        sittings, floors = {str(folder): sit_folder(folder, base) for folder in folders}, {}
    else:
        sittings = sit_checkout(_root(), base)
        floors = json.loads((_root() / "corpus" / "floors.json").read_text(encoding="utf-8"))
    fallen = []
    for name, answers in sittings.items():
        print(f"{name}: {len(answers)} cases", *scores.table(answers, base.causes), "", sep="\n")
        if misses and name != "exam":
            _print_misses(answers)
        shares = scores.measure(answers)
        fallen += [
            f"{name}: {measure} is {shares[measure].value:.3f}, below its floor of {floor}"
            for measure, floor in floors.get(name, {}).items()
            if shares[measure].value < floor
        ]
    for line in fallen:
        print(line)
    raise typer.Exit(bool(fallen))


def _print_misses(answers: list[Answer]) -> None:
    from triage.evaluation.metrics import judge

    for found in sorted(answers, key=lambda found: found.trial.case.id):
        case = found.trial.case
        if missed := [name for name, held in judge(found).items() if not held and name != "sure"]:
            print(f"  {case.id}: {' '.join(missed)}: wanted {case.causes}, got {found.ranked[:3]}")


def _root() -> Path:
    root = checkout_root()
    if root is None:
        raise TriageError("outside a checkout of the project, name a folder of your own")
    return Path(root)
