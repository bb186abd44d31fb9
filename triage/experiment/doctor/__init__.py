"""`triage doctor`: test the machine with a built-in collective, and read what needs no run."""
