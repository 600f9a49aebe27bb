"""mkdir and mkfifo: make directories and named pipes."""

import errno
from stat import S_IFDIR

from kernel.errors import error
from kernel.task import Task
from userland.command import Command
from userland.commands.files.operands import mode_option, required
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import locale_quote
from userland.report import Report, quote
from userland.trees.paths import lineage


async def make_parents(report: Report, name: str, announce: str, umask: int) -> bool:
    """Make `name` and the directories above it. `announce` goes before each new name, if it is not empty."""
    fs = report.task.fs
    stat = await fs.try_stat(name)
    if stat and stat.is_dir:
        return True
    paths = lineage(name)[:-1]
    for path in [*paths, name]:
        try:
            stat = await fs.try_stat(path)
            if stat and stat.is_dir:
                continue
            if stat and path != name:
                raise error(errno.ENOTDIR)
            await fs.mkdir(path)
            mode = 0o777 & ~umask | (0 if path == name else 0o300)
            if mode != 0o777 & ~report.task.umask:
                await fs.chmod(path, mode)
        except OSError as failure:
            await report.fail(f"cannot create directory {locale_quote(path)}", failure)
            return False
        if announce:
            await report.print(f"{announce} {quote(path)}\n")
    return True


def _make_now(task: Task, args: Arguments) -> bool:
    fs, mode = task.fs, S_IFDIR | 0o777 & ~task.umask

    def ensure(path: str) -> bool:
        return fs.create_now(path, mode) or bool((stat := fs.stat_now(path)) and stat.is_dir)

    if not args.given:
        return len(args.operands) == 1 and fs.create_now(args.operands[0], mode)
    if args.given != [("parents", None)] or not args.operands or task.umask & 0o300:
        return False
    return all(name and (ensure(name) or all(map(ensure, lineage(name) or [name]))) for name in args.operands)


@Command(
    "mkdir",
    "Make directories.",
    usage="[OPTION]... DIRECTORY...",
    options=[
        Option("-m, --mode=MODE", "set the mode, as chmod does"),
        Option("-p, --parents", "make parents as needed, and accept a directory that exists"),
        Option("-v, --verbose", "say what is done"),
    ],
    actor=_make_now,
)
async def mkdir(task: Task, args: Arguments) -> int:
    names, mode = required(args), mode_option(args, 0o777, True, task.umask)
    announce = "mkdir: created directory" if "verbose" in args else ""
    async with Report(task, "mkdir") as report:
        for name in names:
            try:
                if "parents" in args:
                    existed = mode is not None and await task.fs.try_stat(name)
                    if not await make_parents(report, name, announce, task.umask) or existed:
                        continue
                else:
                    await task.fs.mkdir(name)
                    if announce:
                        await report.print(f"{announce} {quote(name)}\n")
                if mode is not None:
                    await task.fs.chmod(name, mode)
            except OSError as failure:
                await report.fail(f"cannot create directory {locale_quote(name)}", failure)
    return report.status


@Command(
    "mkfifo",
    "Make named pipes.",
    usage="[OPTION]... NAME...",
    options=[Option("-m, --mode=MODE", "set the mode, as chmod does")],
)
async def mkfifo(task: Task, args: Arguments) -> int:
    names, mode = required(args), mode_option(args, 0o666, False, task.umask)
    if mode and mode > 0o777:
        raise CommandError("mode must specify only file permission bits")
    report = Report(task, "mkfifo")
    for name in names:
        try:
            await task.fs.mkfifo(name)
            if mode is not None:
                await task.fs.chmod(name, mode)
        except OSError as failure:
            await report.fail(f"cannot create fifo {quote(name)}", failure)
    return report.status
