"""Capture several nodes at once, through Slurm, ssh or kubectl."""
