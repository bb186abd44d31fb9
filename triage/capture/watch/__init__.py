"""Start a job and watch it for stalls: `triage run`."""
