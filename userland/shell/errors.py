"""The ways in which shell code stops early."""


class ShellError(Exception):
    """A failure with a message in Bash's wording. Inside a builtin it only fails that builtin."""

    status = 1
    reported = False


class UsageError(ShellError):
    """A builtin was given options or operands that it does not take."""

    status = 2

    def __init__(self, message: str = "", shows_usage: bool = True) -> None:
        super().__init__(message)
        self.shows_usage = shows_usage


class HelpRequest(UsageError):
    """A builtin was given `--help`."""


class AbortError(ShellError):
    """Abandons the current top-level command, even from inside a builtin."""


class FatalError(AbortError):
    """Ends a non-interactive shell, as an unbound variable does under `set -u`."""


class ShellExit(Exception):
    """Ends the shell, or the subshell, with a status."""

    def __init__(self, status: int) -> None:
        self.status = status


class ShellSyntaxError(ShellError):
    """Text that is not shell. `incomplete` is set where more input could still make it valid."""

    status = 2

    def __init__(self, message: str, line: int, text: str, position: int, incomplete: bool) -> None:
        super().__init__(message)
        start = text.rfind("\n", 0, position) + 1
        self.line = line
        self.source_line = text[start:].partition("\n")[0]
        self.column = position - start
        self.has_carriage_returns = "\r\n" in text
        self.incomplete = incomplete
