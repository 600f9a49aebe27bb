"""Compiles a loop or function that runs often into one Python function."""
