"""diff: compare files and directories."""
