"""ln and link: make hard and symbolic links."""

import errno
import posixpath

from kernel.task import Task
from userland.command import Command
from userland.commands.files import targets
from userland.commands.files.operands import exactly
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import gnu_quote
from userland.report import Report, quote
from userland.trees.backups import Backups, backups_from
from userland.trees.canonical import canonical
from userland.trees.paths import directory_name, temporary_beside
from userland.trees.replace import Refusal, just_created, same_file


@Command(
    "ln",
    "Make links to files: hard ones, or with -s symbolic ones.",
    usage="[OPTION]... [-T] TARGET NAME\n[OPTION]... TARGET... [DIRECTORY]\n[OPTION]... -t DIR TARGET...",
    options=[
        Option("-f, --force", "replace existing files"),
        Option("-i, --interactive", "ask before replacing"),
        Option("-L, --logical", "make hard links to what symbolic links point at"),
        Option("-n, --no-dereference", "treat a symbolic link to a directory as a file"),
        Option("-P, --physical", "make hard links to symbolic links themselves"),
        Option("-r, --relative", "with -s, point relative to the link's directory"),
        Option("-s, --symbolic", "make symbolic links"),
        *targets.OPTIONS,
    ],
)
async def ln(task: Task, args: Arguments) -> int:
    if "relative" in args and "symbolic" not in args:
        raise CommandError("cannot do --relative without --symbolic")
    if len(args.operands) == 1 and "target-directory" not in args and "no-target-directory" not in args:
        args.operands.append(".")
    backups = backups_from(args, task.env)
    made: set[str] = set()
    async with Report(task, "ln") as report:
        for source, name in await targets.pair_up(task, args, follow="no-dereference" not in args):
            try:
                if name in made and "force" in args and "symbolic" not in args and not backups:
                    raise just_created(source, name)
                await _make_link(report, args, backups, source, name)
                made.add(name)
            except Refusal as refusal:
                await report.fail(refusal.what, refusal.why)
    return report.status


async def _make_link(
    report: Report, args: Arguments, backups: Backups | None, source: str, name: str
) -> None:
    task, fs, symbolic = report.task, report.task.fs, "symbolic" in args
    reached = source if symbolic else await _hard_source(task, args, source)
    if "relative" in args and source:
        start = await canonical(task, directory_name(name), "none")
        source = reached = posixpath.relpath(await canonical(task, source, "none"), start)
    policy = args.last_of("force", "interactive")
    existing = await fs.try_stat(name, follow=False) if policy or backups else None
    if existing:
        if existing.is_dir:
            raise Refusal(f"{gnu_quote(name)}: cannot overwrite directory")
        checked = await fs.try_stat(source) and not (symbolic and backups)
        if checked and await fs.resolve_parent(name) in (
            await fs.resolve_parent(source),
            await fs.realpath(source),
        ):
            raise same_file(source, name)
        if policy == "interactive" and not await report.ask(f"replace {quote(name)}"):
            return
    # The new link is made first, so that a failure leaves the old file in place.
    path, backup = temporary_beside(name) if existing else name, ""
    try:
        await (fs.symlink if symbolic else fs.link)(reached, path)
        if existing:
            backup = await backups.make(fs, name) if backups else ""
            await fs.rename(path, name)
            if await fs.try_stat(path, follow=False):  # Renaming does nothing if both are the same file.
                await fs.unlink(path)
    except OSError as failure:
        plain = symbolic or failure.errno in (errno.EEXIST, errno.EROFS, errno.ENOSPC)
        what = f"{'symbolic' if symbolic else 'hard'} link {quote(name)}"
        raise Refusal(
            f"failed to create {what}" + ("" if plain else f" => {quote(source)}"), failure
        ) from None
    if "verbose" in args:
        before = f"{quote(backup)} ~ " if backup else ""
        await report.print(f"{before}{quote(name)} {'->' if symbolic else '=>'} {quote(source)}\n")


async def _hard_source(task: Task, args: Arguments, source: str) -> str:
    logical = args.last_of("logical", "physical") == "logical"
    try:
        if (await task.fs.stat(source, logical)).is_dir:
            raise Refusal(f"{gnu_quote(source)}: hard link not allowed for directory")
        return await task.fs.realpath(source) if logical else source
    except OSError as failure:
        raise Refusal(f"failed to access {quote(source)}", failure) from None


@Command("link", "Give FILE1 the further name FILE2.", usage="FILE1 FILE2")
async def link(task: Task, args: Arguments) -> int:
    old, new = exactly(args, 2)
    try:
        await task.fs.link(old, new)
    except OSError as failure:
        raise CommandError(f"cannot create link {quote(new)} to {quote(old)}: {failure.strerror}") from None
    return 0
