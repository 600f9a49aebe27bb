"""Formatted output, backslash escapes and quoting, on `str` with surrogateescape for stray bytes."""
