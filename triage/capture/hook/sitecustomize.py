"""Python imports this file when its folder is on PYTHONPATH. It starts the hook, and steps aside.

A job may call any Python, 2.7 included, so this file must parse in them all.
"""

import os
import sys

if tuple(sys.version_info) >= (3, 8):
    try:  # noqa: SIM105 - contextlib would cost a millisecond
        __import__("triage_hook")
    except Exception:
        pass

if __name__ == "sitecustomize":
    here = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != here]
    this = sys.modules.pop(__name__)  # Python 2 empties a module that nothing holds
    # Hand over to the file that this one hides. If there is none, `site` expects the ImportError.
    __import__("sitecustomize")
