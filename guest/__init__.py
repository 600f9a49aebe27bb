"""Runs inside each sandboxed Python, as `_pinion`, and makes it behave as CPython does on Linux."""
