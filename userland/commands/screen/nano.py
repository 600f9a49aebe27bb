"""nano: a small editor with GNU nano's keys."""

import re

from kernel.task import Task
from userland.command import Command
from userland.commands.screen.draft import MAX_SIZE, Draft
from userland.commands.screen.editor import Editor
from userland.commands.screen.editor_layout import Preferences
from userland.options import Arguments, CommandError, Option, UsageError
from userland.screen.console import Console


@Command(
    "nano",
    "Edit files, one after another. Ctrl-S saves, Ctrl-X leaves and Ctrl-G lists the keys.",
    usage="[OPTION]... [[+LINE[,COLUMN]] FILE]...",
    options=[
        Option("-l, --linenumbers", "number the lines"),
        Option("-i, --autoindent", "start a new line with the indentation of the last"),
        Option("-T, --tabsize=N", "set tab stops every N columns"),
        Option("-E, --tabstospaces", "type spaces for Tab"),
        Option("-S, --softwrap", "wrap long lines on the screen"),
        Option("-v, --view", "do not allow changes"),
        Option("-w, --nowrap", "do not break long lines (the default)"),
    ],
    notes="Unsaved text is kept in ~/.local/state/nano, and offered when the file is next opened.",
    differences=[
        "There is no syntax colouring, justifying, spell check or nanorc. Searches are for plain text.",
        "A file that has no final newline does not get one.",
        f"A file can have at most {MAX_SIZE >> 20} MiB.",
    ],
)
async def nano(task: Task, args: Arguments) -> int:
    tab = args.get("tabsize", "8")
    if not re.fullmatch("[1-9][0-9]?", tab):
        raise UsageError(f"invalid tab size '{tab}'")
    if not task.file(0).terminal:
        raise CommandError("standard input is not a terminal")
    flags = (key in args for key in ("linenumbers", "autoindent", "tabstospaces", "softwrap", "view"))
    preferences = Preferences(int(tab), *flags)
    place = ""
    for word in args.operands or [""]:
        if re.fullmatch(r"\+[0-9]+(,[0-9]+)?", word):
            place = word[1:]
            continue
        draft = Draft(task, word)
        await draft.load()
        async with Console(task, task.file(0)) as console:
            await Editor(task, console, draft, preferences).run(place)
        place = ""
    return 0
