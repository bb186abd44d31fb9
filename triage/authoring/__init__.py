"""Tools for people who write entries: validate, lint and compile."""
