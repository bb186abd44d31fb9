"""Diagnose a hung ML training job from its logs and stack dumps, offline.

>>> report = triage.diagnose("train.log", "dumps/")  # doctest: +SKIP
>>> report.verdict, report.suspect_ranks, report.causes[0].id  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING

from triage.errors import InputError, KnowledgeError, TriageError
from triage.version import __version__

__all__ = [
    "InputError",
    "KnowledgeError",
    "Report",
    "TriageError",
    "__version__",
    "capture_job",
    "diagnose",
    "render_report",
]

if TYPE_CHECKING:
    from triage.api import diagnose, render_report
    from triage.capture.library import capture_job
    from triage.report import Report
else:
    # Imported on first use, so that each command loads only what it needs.
    _HOMES = {
        "Report": "report",
        "capture_job": "capture.library",
        "diagnose": "api",
        "render_report": "api",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'triage' has no attribute {name!r}")
        return getattr(import_module(f"triage.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
