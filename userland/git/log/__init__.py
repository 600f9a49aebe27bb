"""Showing history: which commits, in what format, beside what graph."""
