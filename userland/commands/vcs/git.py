"""The `git` command, which lives with the rest of git."""

from userland.git.main import git

__all__ = ["git"]
