"""Turn a job and its verdict into a `Report`. All of a report's sentences are made here."""
