"""`echo` and `printf`."""

from userland.printf.escapes import join_bytes
from userland.printf.formatter import plainly_formatted
from userland.shell.builtins.arguments import parse_options
from userland.shell.errors import UsageError
from userland.shell.execution.printing import echo_text, formatted
from userland.shell.execution.steps import Outcome, settled
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.state import Shell
from userland.shell.syntax.scanner import is_name
from userland.shell.syntax.words import parse_reference


def echo(sh: Shell, arguments: list[str]) -> Outcome:
    return sh.write(echo_text(sh, arguments))


def printf(sh: Shell, arguments: list[str]) -> Outcome:
    variable = None
    if arguments and arguments[0][:1] == "-":
        options, arguments = parse_options(arguments, "v:")
        variable = options.get("v")
        if variable is not None and not (is_name(variable) or parse_reference(variable)):
            raise UsageError(f"`{variable}': not a valid identifier", shows_usage=False)
    if not arguments:
        raise UsageError
    text, status = plainly_formatted(arguments[0], arguments[1:]), 0
    if text is None:
        printed = formatted(sh, arguments)
        text, status = printed.text, printed.status
        for message in printed.errors:
            sh.warn(f"printf: {message}")
        for name, count in printed.counts:
            sh.assign_reference(name, str(count))
    if variable is None:
        return write_with_status(sh, text, status) if status else sh.write(text)
    if len(text) > MAX_STRING_LENGTH:
        raise string_too_long()
    sh.assign_reference(variable, join_bytes(text.partition("\0")[0]))
    return status


async def write_with_status(sh: Shell, text: str, status: int) -> int:
    return await settled(sh.write(text)) or status if text else status
