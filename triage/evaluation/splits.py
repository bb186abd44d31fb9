"""Fit on a checkout's corpus, and answer each part of it in the way that flatters it least."""

from __future__ import annotations

import json
from pathlib import Path

from triage.authoring.corpus import read_cases
from triage.errors import KnowledgeError
from triage.evaluation.answers import lab_logs
from triage.evaluation.fit import fit, out_of_fold
from triage.evaluation.fit_words import fit_text, synthetic_samples, without_own_text
from triage.evaluation.predictions import Prediction, ScoredCase, predict, run_cases
from triage.knowledge.base import KnowledgeBase
from triage.reason.rank import Fitted


def fitted_files(root: Path, base: KnowledgeBase) -> dict[Path, str]:
    """The new text of each file that `triage kb fit` writes."""
    study, exam = _run(root, "study", base), _run(root, "exam", base)
    synthetic = synthetic_samples(root / "corpus" / "synthetic", base)
    model = fit_text(study, synthetic)
    exam = [scored.scored_by(model) for scored in exam]
    fitted = fit(without_own_text(study, synthetic), exam)
    return {
        root / "signatures" / "words.tsv": "".join(model.exported()),
        root / "signatures" / "weights.json": json.dumps(fitted.to_json(), indent=2) + "\n",
    }


def evaluate_checkout(root: Path, base: KnowledgeBase) -> dict[str, list[Prediction]]:
    fitted = Fitted.from_json(base.setting("weights"))
    study = _run(root, "study", base)
    reports = [scored for scored in study if not scored.case.recorded]
    synthetic = synthetic_samples(root / "corpus" / "synthetic", base)
    unanswered, answered = lab_logs(root / "corpus", base, fitted)
    return {
        "study": predict(without_own_text(reports, synthetic), fitted),
        "recordings": predict(_under(study, "lab/", "recordings/"), fitted),
        "nccl": predict(_under(study, "nccl/"), fitted),
        "workloads": predict(_under(study, "workloads/"), fitted),
        "lab-logs": unanswered,
        "lab-logs-answered": answered,
        "exam": out_of_fold(_run(root, "exam", base), fitted),
    }


def evaluate_folder(folder: Path, base: KnowledgeBase) -> list[Prediction]:
    cases = read_cases(folder)
    if not cases:
        raise KnowledgeError(f"{folder}: no case.json under this folder")
    for case in cases:
        for name in set(case.causes or ()) - base.causes.keys():
            raise KnowledgeError(f"{case.folder / 'case.json'}: unknown cause {name!r}")
    return predict(run_cases(cases, base), Fitted.from_json(base.setting("weights")))


def _run(root: Path, part: str, base: KnowledgeBase) -> list[ScoredCase]:
    return run_cases(read_cases(root / "corpus" / part), base)


def _under(cases: list[ScoredCase], *folders: str) -> list[ScoredCase]:
    return [scored for scored in cases if scored.case.id.startswith(folders)]
