"""Fit on a checkout's corpus, and answer each part of it in the way that flatters it least."""

from __future__ import annotations

import json
from pathlib import Path

from triage.authoring.corpus import read_cases
from triage.errors import KnowledgeError
from triage.evaluation.fit import fit, out_of_fold
from triage.evaluation.fit_words import fit_text, synthetic_samples, without_own_text
from triage.evaluation.predictions import Answer, Trial, answers, run_cases
from triage.knowledge.base import KnowledgeBase
from triage.reason.rank import Fitted


def fitted_files(root: Path, base: KnowledgeBase) -> dict[Path, str]:
    """The new text of each file that `triage kb fit` writes."""
    study, exam = _run(root, "study", base), _run(root, "exam", base)
    synthetic = synthetic_samples(root / "corpus" / "synthetic", base)
    model = fit_text(study, synthetic)
    exam = [trial._replace(words=model.scores(trial.weighing.wording)) for trial in exam]
    fitted = fit(without_own_text(study, synthetic), exam)
    return {
        root / "signatures" / "words.tsv": "".join(model.exported()),
        root / "signatures" / "weights.json": json.dumps(fitted.to_json(), indent=2) + "\n",
    }


def sit_checkout(root: Path, base: KnowledgeBase) -> dict[str, list[Answer]]:
    fitted = Fitted.from_json(base.setting("weights"))
    study = _run(root, "study", base)
    reports = [trial for trial in study if not trial.case.recorded]
    synthetic = synthetic_samples(root / "corpus" / "synthetic", base)
    return {
        "study": answers(without_own_text(reports, synthetic), fitted),
        "recordings": answers([trial for trial in study if trial.case.recorded], fitted),
        "exam": out_of_fold(_run(root, "exam", base), fitted),
    }


def sit_folder(folder: Path, base: KnowledgeBase) -> list[Answer]:
    cases = read_cases(folder)
    if not cases:
        raise KnowledgeError(f"{folder}: no case.json under this folder")
    for case in cases:
        for name in set(case.causes or ()) - base.causes.keys():
            raise KnowledgeError(f"{case.folder / 'case.json'}: unknown cause {name!r}")
    return answers(run_cases(cases, base), Fitted.from_json(base.setting("weights")))


def _run(root: Path, part: str, base: KnowledgeBase) -> list[Trial]:
    return run_cases(read_cases(root / "corpus" / part), base)
