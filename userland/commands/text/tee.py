"""tee and sponge: copy standard input to files."""

from contextlib import ExitStack

from kernel.files import APPEND, WRITE, File
from kernel.signals import SIGINT, SIGPIPE
from kernel.task import Task
from userland.command import Command
from userland.commands.text.operands import keyword, operands, read_operand
from userland.options import Arguments, Option

_APPEND = Option("-a, --append", "add to the end instead of overwriting")
_MODES = ("warn", "warn-nopipe", "exit", "exit-nopipe")


@Command(
    "tee",
    "Copy standard input to each file and to standard output.",
    options=[
        _APPEND,
        Option("-i, --ignore-interrupts", "ignore SIGINT"),
        Option("-p", "go on when a pipe is closed"),
        Option("--output-error[=MODE]", "what to do when a write fails: " + ", ".join(_MODES)),
    ],
)
async def tee(task: Task, args: Arguments) -> int:
    mode = ""
    if "p" in args or "output-error" in args:
        mode = keyword(args.get("output-error", "warn-nopipe"), "--output-error", _MODES)
        task.handlers = {**task.handlers, SIGPIPE: None}
    if "ignore-interrupts" in args:
        task.handlers = {**task.handlers, SIGINT: None}
    outputs: list[tuple[str, File | None]] = [("'standard output'", None)]
    status = 0
    with ExitStack() as opened:
        for name in args.operands:
            try:
                file = await task.fs.open(name, APPEND if "append" in args else WRITE)
                outputs.append((name, opened.enter_context(file)))
            except OSError as failure:
                await task.warn(f"tee: {name}: {failure.strerror}")
                status = 1
        while outputs and not (status and mode.startswith("exit")) and (block := await task.read()):
            for output in list(outputs):
                try:
                    await task.write(block, output[1])
                except OSError as failure:
                    outputs.remove(output)
                    if not isinstance(failure, BrokenPipeError) or mode in ("warn", "exit"):
                        await task.warn(f"tee: {output[0]}: {failure.strerror}")
                        status = 1
    return status


@Command(
    "sponge",
    "Read all of standard input, and only then write it to a file.",
    usage="[-a] [FILE]",
    options=[_APPEND],
)
async def sponge(task: Task, args: Arguments) -> int:
    (name,) = operands(args, 0, 1)
    data = await read_operand(task, "-")
    if not args.operands:
        await task.write(data)
    elif "append" in args:
        with await task.fs.open(name, APPEND) as file:
            await task.write(data, file)
    else:
        await task.fs.write_file(name, data)
    return 0
