"""Shell patterns: matching text against them, and expanding them to paths."""

from userland.glob.elements import escape, has_wildcards, unescape
from userland.glob.pattern import Pattern, compile_pattern, fnmatch

__all__ = ["Pattern", "compile_pattern", "escape", "fnmatch", "has_wildcards", "unescape"]
