"""Modules that join the sandbox's standard library under their own names."""
