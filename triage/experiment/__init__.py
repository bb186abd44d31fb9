"""Experiments: `triage try` reruns a job under one fix after another, as does `triage doctor`."""
