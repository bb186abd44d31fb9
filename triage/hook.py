"""`import triage.hook` gives the start-up hook to a Python that is running, such as a notebook."""

import os

from triage.capture.hook import triage_hook
from triage.capture.stacks.hooked import python_path

os.environ["PYTHONPATH"] = python_path(os.environ)  # for the processes that it starts

__all__ = ["triage_hook"]
