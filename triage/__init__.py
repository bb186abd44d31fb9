"""Diagnose a hung ML training job from its logs and stack dumps, offline.

>>> report = triage.diagnose("train.log", "dumps/")  # doctest: +SKIP
>>> report.verdict, report.suspect_ranks, report.causes[0].id  # doctest: +SKIP
"""

from typing import TYPE_CHECKING

from triage.api import diagnose, render_report
from triage.errors import InputError, KnowledgeError, TriageError
from triage.report import Report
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
    from triage.capture.library import capture_job
else:

    def __getattr__(name: str) -> object:
        """Imports capturing when it is asked for: diagnosing needs none of it."""
        if name != "capture_job":
            raise AttributeError(f"module 'triage' has no attribute {name!r}")
        from triage.capture.library import capture_job

        return capture_job
