"""The Agent panel: give the coding agent a task, and watch it work."""
