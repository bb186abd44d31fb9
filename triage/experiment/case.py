"""Save the outcomes as a case, in the form of the corpus."""

from __future__ import annotations

import json
from pathlib import Path

from triage.errors import TriageError
from triage.experiment.conclusion import Conclusion
from triage.experiment.search import Search
from triage.safe_text import shareable


def save_case(folder: Path, search: Search, conclusion: Conclusion) -> None:
    """Its input is the stalled run's bundle, without the outcomes: they are its labels."""
    assert search.evidence
    report, fixed = conclusion.diagnosis, conclusion.fixed_by
    fixes = dict.fromkeys([*(change.fix for change in search.failed), *filter(None, [fixed])])
    labels = {
        "source": "recorded",
        "causes": [report.causes[0].id] if fixed and report.verdict == "diagnosed" else None,
        "fixes": [{"fix": f, "worked": int(f == fixed), "failed": int(f != fixed)} for f in fixes],
        "resolution": conclusion.headline,
        "note": "Written by `triage try`. The cause is its diagnosis, so check it.",
        "trials": [
            {"fix": trial.fix, "change": shareable(trial.change), "outcome": trial.outcome}
            for trial in conclusion.trials
        ],
    }
    try:
        for name, data in search.evidence.unpacked().items():
            path = folder / "input" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
        (folder / "case.json").write_text(json.dumps(labels, indent=2) + "\n", encoding="utf-8")
    except OSError as error:
        raise TriageError(f"{folder}: the case was not saved: {error.strerror}") from error
