"""less and more: page through text."""

import errno
from contextlib import ExitStack

from kernel.errors import error
from kernel.files import File
from kernel.task import Task
from userland.command import Command
from userland.options import Arguments, CommandError, Option, UsageError
from userland.streams import Inputs, open_input

_LESS = Command(
    "less",
    "Page through files or standard input. Press h for the keys, and q to quit.",
    usage="[OPTION]... [+KEYS] [FILE]...",
    options=[
        Option("-N, --LINE-NUMBERS", "number the lines"),
        Option("-S, --chop-long-lines", "cut long lines instead of wrapping them"),
        Option("-R, -r, --RAW-CONTROL-CHARS, --raw-control-chars", "show colours"),
        Option("-i, --ignore-case", "ignore case in a search that has no capitals"),
        Option("-I, --IGNORE-CASE", "ignore case in every search"),
        Option("-p, --pattern=PATTERN", "start at the first match"),
        Option("-x, --tabs=N", "set tab stops every N columns"),
        Option("-F, --quit-if-one-screen", "just print a text that fits on the screen"),
        Option("-E, --QUIT-AT-EOF", "quit on reaching the end"),
        Option("-K, --quit-on-intr", "quit on Ctrl-C"),
        Option("-X, --no-init", "leave the last page on the screen"),
        Option("-M, -m, --LONG-PROMPT, --long-prompt", "show the position in the prompt"),
    ],
    notes="+KEYS are typed at the start, as in +G, +F, +40 or +/word. Options are also read from $LESS.",
    differences=["There are no marks, filters, shell escapes or key files. -r acts as -R."],
)


@_LESS
async def less(task: Task, args: Arguments) -> int:
    words = [
        word if word[0] in "-+" or word.isdecimal() else "-" + word
        for word in task.env.get("LESS", "").split()
    ]
    usual = _LESS.parser.parse(words)
    return await _page(task, "less", Arguments(usual.given + args.given, usual.operands + args.operands), ":")


@Command(
    "more",
    "Page through files or standard input, and quit at the end.",
    usage="[+KEYS] [FILE]...",
    differences=["It is `less -EFKRX`, with the keys of less."],
)
async def more(task: Task, args: Arguments) -> int:
    return await _page(task, "more", _LESS.parser.parse(["-EFKRX", "--", *args.operands]), "--More--")


async def _page(task: Task, command: str, args: Arguments, prompt: str) -> int:
    names = [word for word in args.operands if not word.startswith("+")]
    if not task.file(1).terminal:
        with Inputs(task, command, names) as inputs:
            async for reader in inputs:
                async for block in reader:
                    await task.write(block)
        return inputs.status
    if not names and task.file(0).terminal:
        raise UsageError("missing file name")
    with ExitStack() as stack:
        files = [(name, stack.enter_context(await _open(task, name))) for name in names or ["-"]]
        await _show(task, files, args, prompt)
    return 0


async def _open(task: Task, name: str) -> File:
    file = await open_input(task, name)
    if file.stat().is_dir:
        file.release()
        raise CommandError(f"{name}: {error(errno.EISDIR).strerror}")
    return file


def _first_keys(args: Arguments) -> str:
    commands = [word[1:] for word in args.operands if word.startswith("+")]
    commands += ("/" + pattern for pattern in args.all("pattern"))
    return "".join(
        keys + ("g" if keys.isdecimal() else "\r" * keys.startswith(("/", "?"))) for keys in commands
    )


async def _show(task: Task, files: list[tuple[str, File]], args: Arguments, prompt: str) -> None:
    # prompt_toolkit is slow to load, and not needed for output to a pipe.
    from userland.commands.screen.pager import Pager, Settings
    from userland.commands.screen.viewport import Appearance
    from userland.screen.console import Console

    tab = args.get("tabs", "8")
    if not (tab.isdecimal() and 0 < int(tab[:4]) < 100):
        raise UsageError(f"invalid tab stop '{tab}'")
    settings = Settings(
        Appearance("RAW-CONTROL-CHARS" in args, "LINE-NUMBERS" in args, "chop-long-lines" in args, int(tab)),
        ignore_case="ignore-case" in args,
        always_ignore_case="IGNORE-CASE" in args,
        quit_at_end="QUIT-AT-EOF" in args,
        quit_on_interrupt="quit-on-intr" in args,
        percent="LONG-PROMPT" in args,
        prompt=prompt,
    )
    async with Console(task, task.file(1)) as console:
        pagers = [Pager(task, console, file, "" if name == "-" else name, settings) for name, file in files]
        if "quit-if-one-screen" in args and len(pagers) == 1 and await pagers[0].fits():
            await console.write("".join(row + "\r\n" for row in pagers[0].view.page()[0]))
            return
        await console.take_screen(alternate="no-init" not in args)
        console.type_ahead(_first_keys(args))
        index = 0
        while step := await pagers[index].run():
            if 0 <= index + step < len(pagers):
                index += step
                pagers[index].message = f"{pagers[index].name} (file {index + 1} of {len(pagers)})"
            elif settings.quit_at_end:
                break
            else:
                pagers[index].message = "No next file" if step > 0 else "No previous file"
