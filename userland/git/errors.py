"""The ways in which a git command ends early."""


class GitError(Exception):
    """Ends a command with `fatal: message` and status 128."""

    label = "fatal: "
    status = 128

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        if status is not None:
            self.status = status


class Refusal(GitError):
    """`error: message`, and status 1."""

    label = "error: "
    status = 1


class Stop(GitError):
    """The message as it stands, and status 1."""

    label = ""
    status = 1


class UnknownRevision(GitError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"ambiguous argument '{name}': unknown revision or path not in the working tree.\n"
            "Use '--' to separate paths from revisions, like this:\n"
            "'git <command> [<revision>...] -- [<file>...]'"
        )


def hint(text: str) -> str:
    return "\n".join(f"hint: {line}" for line in text.split("\n"))
