"""Checks of operands and option values that several file commands share."""

from kernel.driver import read_to_end
from kernel.files import Stat
from kernel.task import Task
from kernel.text import decode
from userland.options import Arguments, CommandError, UsageError
from userland.printf.quoting import locale_quote
from userland.report import quote
from userland.streams import open_input
from userland.trees.modes import parse_mode


def required(args: Arguments, what: str = "operand") -> list[str]:
    if not args.operands:
        raise UsageError(f"missing {what}")
    return args.operands


def exactly(args: Arguments, count: int) -> list[str]:
    operands = required(args)
    if len(operands) < count:
        raise UsageError(f"missing operand after {locale_quote(operands[-1])}")
    if len(operands) > count:
        raise UsageError(f"extra operand {locale_quote(operands[count])}")
    return operands


def mode_option(args: Arguments, start: int, is_dir: bool, umask: int) -> int | None:
    """The value of `--mode`, applied to `start`."""
    text = args.get("mode")
    if text is None:
        return None
    if change := parse_mode(text):
        return change.apply(start, is_dir, umask)
    raise CommandError(f"invalid mode {locale_quote(text)}")


async def reference(task: Task, name: str, follow: bool = True) -> Stat:
    """The attributes of the file that `--reference` names."""
    try:
        return await task.fs.stat(name, follow)
    except OSError as failure:
        raise CommandError(f"failed to get attributes of {quote(name)}: {failure.strerror}") from None


async def listed_names(task: Task, source: str, separator: str = "\0") -> list[str]:
    """The names in a file such as that of `--files0-from`, where `-` is standard input."""
    try:
        with await open_input(task, source) as file:
            text = decode(await read_to_end(task, file))
    except OSError as failure:
        raise CommandError(f"cannot open {quote(source)} for reading: {failure.strerror}") from None
    return text.removesuffix(separator).split(separator) if text else []
