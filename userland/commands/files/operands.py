"""Checks of operands and option values that several file commands share."""

from kernel.files import Stat
from kernel.task import Task
from userland.options import Arguments, CommandError, UsageError
from userland.printf.quoting import locale_quote
from userland.report import quote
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
