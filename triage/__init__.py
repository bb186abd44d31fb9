"""Diagnose a hung ML training job from its logs and stack dumps, offline.

>>> report = triage.diagnose("train.log", "dumps/")  # doctest: +SKIP
>>> report.verdict, report.suspect_ranks, report.causes[0].id  # doctest: +SKIP
"""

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
    "diagnose",
    "render_report",
]
