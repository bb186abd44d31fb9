"""Runs inside the job's own Python, 3.8 or later, so it uses only the standard library."""
