"""Stacks of live processes, from the hook or py-spy, with the source around their lines."""
