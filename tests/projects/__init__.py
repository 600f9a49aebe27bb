"""Runs the test suites of published projects in a browser and on CPython, and compares each test's result."""
