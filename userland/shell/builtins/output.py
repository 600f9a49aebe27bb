"""`echo` and `printf`."""

from userland.printf.escapes import echo_escapes, join_bytes
from userland.printf.formatter import bash_printf
from userland.shell.builtins.arguments import parse_options
from userland.shell.errors import UsageError
from userland.shell.execution.steps import Outcome, settled
from userland.shell.state import Shell
from userland.shell.syntax.words import parse_reference


def echo(sh: Shell, arguments: list[str]) -> Outcome:
    text = " ".join(arguments)
    if text[:1] != "-" and "\\" not in text:
        return sh.write(text + "\n")
    escapes, ending, start = "xpg_echo" in sh.options, "\n", 0
    for word in arguments:
        if len(word) < 2 or word[0] != "-" or word[1:].strip("neE"):
            break
        start += 1
        ending = "" if "n" in word else ending
        if letters := word[1:].replace("n", ""):
            escapes = letters[-1] == "e"
    text = " ".join(arguments[start:])
    if escapes:
        text, stopped = echo_escapes(text)
        ending = "" if stopped else ending
    return sh.write(text + ending)


def printf(sh: Shell, arguments: list[str]) -> Outcome:
    variable = None
    if arguments and arguments[0][:1] == "-":
        options, arguments = parse_options(arguments, "v:")
        variable = options.get("v")
        if variable is not None and not parse_reference(variable):
            raise UsageError(f"`{variable}': not a valid identifier", shows_usage=False)
    if not arguments:
        raise UsageError
    printed = bash_printf(arguments[0], arguments[1:], lambda: sh.environment().get("TZ"), sh.family.started)
    for message in printed.errors:
        sh.warn(f"printf: {message}")
    for name, count in printed.counts:
        sh.assign_reference(name, str(count))
    if variable is not None:
        sh.assign_reference(variable, join_bytes(printed.text.partition("\0")[0]))
        return printed.status
    return write_with_status(sh, printed.text, printed.status) if printed.status else sh.write(printed.text)


async def write_with_status(sh: Shell, text: str, status: int) -> int:
    return await settled(sh.write(text)) or status if text else status
