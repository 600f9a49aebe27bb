"""Compiles commands to steps, and runs them."""
