"""chmod, chown and chgrp: change who may do what with files."""

import errno
import re
from collections.abc import Awaitable, Callable
from stat import S_IFDIR, S_IFLNK, filemode

from kernel.errors import error
from kernel.task import Task
from userland.command import Command
from userland.commands.files.attributes import USER, is_user
from userland.commands.files.operands import reference, required
from userland.options import Arguments, CommandError, Option, UsageError
from userland.printf.quoting import gnu_quote, locale_quote
from userland.report import Report, quote
from userland.trees.modes import ALL, parse_mode
from userland.trees.walk import Entry, Follow, Walk

_OPTIONS = (
    Option("-c, --changes", "say what was changed"),
    Option("-f, --silent, --quiet", "leave out most error messages"),
    Option("-v, --verbose", "say something of every file"),
    Option("--no-preserve-root", "do not treat / specially (the default)"),
    Option("--preserve-root", "refuse to work recursively on /"),
    Option("--reference=FILE", "take the new value from FILE"),
    Option("-R, --recursive", "change directories and their contents"),
)
_OWNER_OPTIONS = (
    *_OPTIONS,
    Option("--dereference", "change what symbolic links point at (the default)"),
    Option("-h, --no-dereference", "change symbolic links themselves"),
    Option("-H", "with -R, follow symbolic links that are named"),
    Option("-L", "with -R, follow every symbolic link"),
    Option("-P", "with -R, follow no symbolic link (the default)"),
)
_ONE_USER = ["Every file belongs to `user`; giving one away fails, as it does for any user but root."]
_DASHED_MODE = re.compile(r"-[rwxXstugoa0-7,+=]")


async def _change_each(
    report: Report,
    args: Arguments,
    names: list[str],
    follow: Follow,
    change: Callable[[Entry], Awaitable[None]],
) -> None:
    async def fail(what: str, why: OSError | None = None) -> None:
        report.status = 1
        if "silent" not in args:
            await report.fail(what, why)

    fs = report.task.fs
    walk, recursive = Walk(fs, follow), "recursive" in args
    guarded = recursive and args.last_of("preserve-root", "no-preserve-root") == "preserve-root"
    doing = {"chmod": "permissions", "chown": "ownership", "chgrp": "group"}[report.command]
    for name in names:
        try:
            entries = await walk.start(name)
        except OSError as failure:
            await fail(f"cannot access {quote(name)}", failure)
            continue
        for entry in entries:
            if entry.leaving:
                continue
            if entry.kind == S_IFLNK and await entry.unreachable(fs, follow):
                await fail(f"cannot operate on dangling symlink {quote(name)}")
                continue
            if guarded and entry.kind == S_IFDIR and await fs.realpath(entry.path) == "/":
                raise CommandError("it is dangerous to operate recursively on '/'")
            try:
                await change(entry)
            except OSError as failure:
                await fail(f"changing {doing} of {quote(entry.path)}", failure)
            try:
                if recursive and entry.kind == S_IFDIR and not walk.loop(entry):
                    await walk.enter(entry)
            except OSError as failure:
                await fail(f"cannot read directory {quote(entry.path)}", failure)


def _dashed_modes(words: list[str]) -> list[str]:
    """In `chmod -x file` the mode looks like an option."""
    end = words.index("--") if "--" in words else len(words)
    return [f"--mode={word}" if _DASHED_MODE.match(word) else word for word in words[:end]] + words[end:]


def _value_and_names(args: Arguments, given: bool) -> tuple[str, list[str]]:
    operands = required(args)
    if given:
        return "", operands
    if len(operands) == 1:
        raise UsageError(f"missing operand after {locale_quote(operands[0])}")
    return operands[0], operands[1:]


@Command(
    "chmod",
    "Change the modes of files.",
    usage="[OPTION]... MODE[,MODE]... FILE...\n[OPTION]... --reference=RFILE FILE...",
    options=[*_OPTIONS, Option("--mode=MODE", "another way to give MODE")],
    notes="Each MODE is an octal number or has the form [ugoa]*([-+=]([rwxXst]*|[ugo]))+.",
    prepare=_dashed_modes,
)
async def chmod(task: Task, args: Arguments) -> int:
    text, names = _value_and_names(args, "reference" in args or "mode" in args)
    if (model := args.get("reference")) is not None:
        text = f"={(await reference(task, model)).mode & ALL:o}"
    text = ",".join(args.all("mode")) or text
    if not (change := parse_mode(text)):
        raise UsageError(f"invalid mode: {locale_quote(text)}")
    fs, told = task.fs, args.last_of("changes", "verbose")

    async def set_mode(entry: Entry) -> None:
        if entry.kind == S_IFLNK:
            if told == "verbose":
                await report.print(
                    f"neither symbolic link {quote(entry.path)} nor referent has been changed\n"
                )
            return
        old, is_dir = entry.stat.mode & ALL, entry.kind == S_IFDIR
        new = change.apply(old, is_dir, task.umask)
        await fs.chmod(entry.path, new)
        if told and new != old:
            await report.print(f"mode of {quote(entry.path)} changed from {_shown(old)} to {_shown(new)}\n")
        elif told == "verbose":
            await report.print(f"mode of {quote(entry.path)} retained as {_shown(old)}\n")
        if "mode" in args and new & ~(expected := change.apply(old, is_dir, 0)):
            surprise = f"new permissions are {filemode(new)[1:]}, not {filemode(expected)[1:]}"
            await report.fail(f"{gnu_quote(entry.path)}: {surprise}")

    async with Report(task, "chmod") as report:
        await _change_each(report, args, names, "roots", set_mode)
    return report.status


def _shown(mode: int) -> str:
    return f"{mode:04o} ({filemode(mode)[1:]})"


async def _change_owner(task: Task, args: Arguments, command: str) -> int:
    text, names = _value_and_names(args, "reference" in args)
    if (model := args.get("reference")) is not None:
        await reference(task, model)
    user, colon, group = text.partition(":") if command == "chown" else ("", "", text)
    for what, name in (("user", user), ("group", group)):
        if name and name not in (USER, "root") and not name.removeprefix("+").isdecimal():
            raise CommandError(f"invalid {what}: {locale_quote(text)}")
    follow: Follow = "never" if args.last_of("dereference", "no-dereference") == "no-dereference" else "roots"
    if "recursive" in args:
        chosen = args.last_of("H", "L", "P")
        follow = "roots" if chosen == "H" else "always" if chosen == "L" else "never"

    async def set_owner(entry: Entry) -> None:
        if not all(is_user(name) for name in (user, group) if name):
            raise error(errno.EPERM)
        if args.last_of("changes", "verbose") == "verbose":
            what, owner = "ownership" if command == "chown" else "group", f"{USER}:{USER}" if colon else USER
            await report.print(f"{what} of {quote(entry.path)} retained as {owner}\n")

    async with Report(task, command) as report:
        await _change_each(report, args, names, follow, set_owner)
    return report.status


@Command(
    "chown",
    "Change the owner and group of files.",
    usage="[OPTION]... [OWNER][:[GROUP]] FILE...",
    options=_OWNER_OPTIONS,
    differences=_ONE_USER,
)
async def chown(task: Task, args: Arguments) -> int:
    return await _change_owner(task, args, "chown")


@Command(
    "chgrp",
    "Change the group of files.",
    usage="[OPTION]... GROUP FILE...",
    options=_OWNER_OPTIONS,
    differences=_ONE_USER,
)
async def chgrp(task: Task, args: Arguments) -> int:
    return await _change_owner(task, args, "chgrp")
