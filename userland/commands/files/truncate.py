"""truncate: set the sizes of files."""

import errno
from collections.abc import Callable

from kernel.files import O_CREAT, O_NONBLOCK, O_WRONLY
from kernel.task import Task
from userland.command import Command
from userland.commands.files.attributes import BLOCK_SIZE
from userland.commands.files.operands import reference, required
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import locale_quote
from userland.report import Report, quote
from userland.sizes import parse_size

_ADJUSTMENTS: dict[str, Callable[[int, int], int]] = {
    "+": lambda size, amount: size + amount,
    "-": lambda size, amount: max(size - amount, 0),
    "<": min,
    ">": max,
    "/": lambda size, amount: size // amount * amount,
    "%": lambda size, amount: -(-size // amount) * amount,
}


@Command(
    "truncate",
    "Shrink files, or extend them with zeros, making those that are missing.",
    usage="OPTION... FILE...",
    options=[
        Option("-c, --no-create", "make no files"),
        Option("-o, --io-blocks", "SIZE counts blocks, not bytes"),
        Option("-r, --reference=RFILE", "start from the size of RFILE"),
        Option("-s, --size=SIZE", "set or adjust the size"),
    ],
    notes="Before SIZE: + extend by, - reduce by, < at most, > at least, / round down to, % round up to.",
)
async def truncate(task: Task, args: Arguments) -> int:
    if "size" not in args and "reference" not in args:
        raise UsageError("you must specify either ‘--size’ or ‘--reference’")
    text = args.get("size", "+0").lstrip()
    adjust = _ADJUSTMENTS.get(text[:1])
    try:
        amount = parse_size(text[1:] if adjust else text, "kKmMgGtTPEZY") * (
            BLOCK_SIZE if "io-blocks" in args else 1
        )
    except ValueError:
        raise CommandError(f"Invalid number: {locale_quote(text)}") from None
    if not amount and text[0] in "/%":
        raise CommandError("division by zero")
    if "reference" in args and not adjust:
        raise UsageError("you must specify a relative ‘--size’ with ‘--reference’")
    model = await reference(task, args.get("reference", "")) if "reference" in args else None
    report = Report(task, "truncate")
    for name in required(args, "file operand"):
        what = f"cannot open {quote(name)} for writing"
        try:
            with await task.fs.open(
                name, O_WRONLY | O_NONBLOCK | (0 if "no-create" in args else O_CREAT)
            ) as file:
                size = adjust((model or file.stat()).size, amount) if adjust else amount
                what = f"failed to truncate {quote(name)} at {size} bytes"
                file.truncate(size)
        except OSError as failure:
            if not (failure.errno == errno.ENOENT and "no-create" in args):
                await report.fail(what, failure)
    return report.status
