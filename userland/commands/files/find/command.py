"""The find command: its starting points, and the walk that feeds the expression."""

import errno
import re
from stat import S_IFDIR, S_IFLNK

from kernel.task import Task
from userland.command import Command
from userland.commands.files.find.expression import compile_expression
from userland.commands.files.find.search import Node, Quit, Search
from userland.commands.files.operands import listed_names
from userland.options import Arguments, CommandError
from userland.printf.quoting import locale_quote
from userland.report import Report
from userland.trees.walk import Entry, Follow, Walk

_FOLLOW: dict[str, Follow] = {"-P": "never", "-H": "roots", "-L": "always"}
_BETWEEN_FLUSHES = 512
_NOTES = """
PATH is . and EXPRESSION is -print, unless given. N may be +N (more than), -N (less than) or N (exactly).

Operators: ( EXPR )   ! EXPR   -not EXPR   EXPR [-a] EXPR   EXPR -o EXPR   EXPR , EXPR
Options:   -maxdepth N  -mindepth N  -depth  -xdev  -follow  -daystart  -regextype TYPE  -files0-from FILE
Names:     -name  -iname  -path  -ipath  -lname  -ilname PATTERN   -regex  -iregex REGEX
Kinds:     -type  -xtype [fdlpc]   -empty  -size N[cwbkMG]  -links N  -inum N  -samefile FILE
Access:    -perm [-/]MODE  -readable  -writable  -executable  -user  -group NAME  -uid  -gid N
Times:     -atime  -ctime  -mtime  -amin  -cmin  -mmin  -used N   -newer FILE  -newer[acm][acmt] REFERENCE
Actions:   -print  -print0  -printf FORMAT  -ls  -fprint  -fprint0  -fls FILE  -fprintf FILE FORMAT
           -delete  -prune  -quit  -exec  -execdir  -ok  -okdir COMMAND ;   -exec  -execdir COMMAND {} +
"""


@Command(
    "find",
    "Search trees for files that match an expression.",
    usage="[-H | -L | -P] [PATH]... [EXPRESSION]",
    notes=_NOTES,
    raw=True,
    differences=[
        "Each directory is visited in name order.",
        "`-fstype`, `-context`, `-D`, `%F` and birth times are not supported.",
    ],
)
async def find(task: Task, args: Arguments) -> int:
    words = args.operands[::-1]
    search = Search(Report(task, "find"), words, now=task.kernel.now())
    while words and re.fullmatch("-[HLP]|-O[0-9]+", words[-1]):
        search.follow = _FOLLOW.get(words.pop(), search.follow)
    if words[-1:] == ["--"]:
        words.pop()
    roots = []
    while words and words[-1] not in ("(", "!") and (words[-1][:1] != "-" or words[-1] == "-"):
        roots.append(words.pop())
    try:
        await _run(search, await compile_expression(search), roots)
    finally:
        for output in search.outputs.values():
            if output.output:
                output.output.release()
    return search.report.status


async def _run(search: Search, expression: Node, roots: list[str]) -> None:
    if search.starts_from is None:
        roots = roots or ["."]
    elif roots:
        raise CommandError("file operands cannot be combined with -files0-from")
    else:
        roots = await listed_names(search.report.task, search.starts_from)
    try:
        for search.root in roots:
            await _walk(search, expression)
    except Quit:
        pass
    for finish in search.finishers:
        await finish()
    await _flush(search)


async def _flush(search: Search) -> None:
    report = search.report
    for output in (report, *search.outputs.values()):
        await output.flush()
    if report.task.due():
        await report.task.pause()


async def _walk(search: Search, expression: Node) -> None:
    report, run, waits = search.report, expression.run, expression.waits
    walk = Walk(report.task.fs, search.follow, search.needs_stats)
    try:
        entries = await walk.start(search.root)
    except OSError as failure:
        await report.fail(locale_quote(search.root), failure)
        return
    min_depth, depth_first, following = search.min_depth, search.depth_first, search.follow != "never"
    device, countdown = 0, _BETWEEN_FLUSHES
    for entry in entries:
        descend = False
        if entry.leaving:
            if not depth_first:
                continue
        elif following and not await _can_visit(search, walk, entry):
            continue
        elif entry.kind == S_IFDIR:
            device = device if entry.depth else entry.stat.dev
            descend = entry.depth < search.max_depth and not (search.one_device and entry.stat.dev != device)
            if descend and depth_first and await _enter(report, walk, entry):
                continue
            search.pruned = False
        if entry.depth >= min_depth:
            try:
                await run(entry) if waits else run(entry)
            except OSError as failure:
                await report.fail(locale_quote(entry.path), failure)
        if descend and not (depth_first or search.pruned):
            await _enter(report, walk, entry)
        countdown -= 1
        if not countdown:
            countdown = _BETWEEN_FLUSHES
            await _flush(search)


async def _can_visit(search: Search, walk: Walk, entry: Entry) -> bool:
    """Report a followed link that leads round in a circle."""
    report = search.report
    if entry.kind == S_IFDIR and (above := walk.loop(entry)):
        same = (
            f"{locale_quote(entry.path)} is part of the same file system loop as {locale_quote(above.path)}"
        )
        await report.fail(f"File system loop detected; {same}.")
        return False
    if entry.kind == S_IFLNK:
        why = await entry.unreachable(report.task.fs, search.follow)
        if why and why.errno == errno.ELOOP:
            await report.fail(locale_quote(entry.path), why)
            return False
    return True


async def _enter(report: Report, walk: Walk, directory: Entry) -> bool:
    try:
        await walk.enter(directory)
    except OSError as failure:
        await report.fail(locale_quote(directory.path), failure)
        return False
    return True
