"""Comparing sets of files, and showing the result as git does."""
