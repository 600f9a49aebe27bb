"""stat: show the attributes of files and of file systems."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from stat import filemode

from kernel.files import Stat
from kernel.task import Task
from userland.command import Command
from userland.commands.files.attributes import BLOCK_SIZE, NANOSECONDS, USER, USER_ID, describe, disk_usage
from userland.commands.files.df import mount_of
from userland.commands.files.operands import required
from userland.commands.files.times import time_printer
from userland.options import Arguments, CommandError, Option
from userland.printf.conversions import SPEC_PATTERN, FieldTooWideError, Spec, format_bytewise, format_integer
from userland.printf.escapes import unescape
from userland.printf.quoting import gnu_quote
from userland.report import Report, quote

_DIRECTIVE = re.compile(SPEC_PATTERN + r"(?P<letters>[HL][dr]|.?)", re.DOTALL)
_ESCAPES = r'[abefnrtv\\"]|[0-7]{1,3}|x[0-9A-Fa-f]{1,2}'
_BASES = {"a": "o", "D": "x", "f": "x", "t": "x", "T": "x", "R": "x"}
_FILE = """\
  File: %N
  Size: %-10s\tBlocks: %-10b IO Block: %-6o %F
Device: %Hd,%Ld\tInode: %-11i Links: %h
Access: (%04a/%10.10A)  Uid: (%5u/%8U)   Gid: (%5g/%8G)
Access: %x
Modify: %y
Change: %z
 Birth: %w
"""
_FILE_SYSTEM = """\
  File: "%n"
    ID: %-8i Namelen: %-7l Type: %T
Block size: %-10s Fundamental block size: %S
Blocks: Total: %-10b Free: %-10f Available: %a
Inodes: Total: %-10c Free: %d
"""
_TERSE_FILE = "%n %s %b %f %u %g %D %i %h %t %T %X %Y %Z %W %o\n"
_TERSE_FILE_SYSTEM = "%n %i %l %t %s %S %b %f %a %c %d\n"
_NOTES = """
For files:
  %n name          %N quoted name and target   %F kind            %s size
  %a octal mode    %A mode as ls shows it      %f raw mode        %h links
  %u %U owner      %g %G group                 %i inode           %d %D device
  %b blocks        %B bytes in a block         %o transfer size   %m mount point
  %x %y %z times of access, modification and change;  %X %Y %Z the same in seconds
For file systems:
  %n name   %T type   %S block size   %b blocks   %f %a free blocks   %l longest name
"""


@Command(
    "stat",
    "Show the attributes of files.",
    usage="[OPTION]... FILE...",
    options=[
        Option("-L, --dereference", "follow symbolic links"),
        Option("-f, --file-system", "describe the file system, not the file"),
        Option("-c, --format=FORMAT", "print FORMAT and a newline for each file"),
        Option("--printf=FORMAT", "the same, with backslash escapes and no newline"),
        Option("-t, --terse", "print everything on one line"),
    ],
    notes=_NOTES,
    differences=["Birth times are unknown, and blocks are worked out from the size."],
)
async def stat(task: Task, args: Arguments) -> int:
    whole, chosen = "file-system" in args, args.last_of("format", "printf")
    if chosen:
        layout = args.get(chosen, "") + ("\n" if chosen == "format" else "")
    elif "terse" in args:
        layout = _TERSE_FILE_SYSTEM if whole else _TERSE_FILE
    else:
        layout = _FILE_SYSTEM if whole else _FILE
    pieces = _parse(layout, chosen)
    wanted = {letters for _, letters in pieces}
    show_time = time_printer(task, "full-iso") if wanted & {"x", "y", "z"} else str
    async with Report(task, "stat") as report:
        for name in required(args):
            try:
                if whole:
                    values = await _of_file_system(task, name)
                else:
                    found = (
                        task.file(0).stat()
                        if name == "-"
                        else await task.fs.stat(name, "dereference" in args)
                    )
                    values = _of_file(name, found, show_time)
                    values |= await _looked_up(task, name, found, wanted, quote if chosen else _as_ls)
            except OSError as failure:
                what = "cannot read file system information for" if whole else "cannot statx"
                await report.fail(f"{what} {quote(name)}", failure)
            else:
                await report.print("".join(_fill(piece, letters, values, whole) for piece, letters in pieces))
    return report.status


def _as_ls(name: str) -> str:
    return name if name.isprintable() else gnu_quote(name)


@lru_cache(maxsize=16)
def _parse(layout: str, chosen: str | None) -> list[tuple[str | Spec, str]]:
    """Literal text, and directives with their letters."""
    ending = "\n" if chosen == "format" else ""
    layout = layout.removesuffix(ending)
    pieces: list[tuple[str | Spec, str]] = []
    position = 0
    for match in [*_DIRECTIVE.finditer(layout), None]:
        text = layout[position : match.start() if match else None]
        pieces.append((unescape(text, _ESCAPES).text if chosen == "printf" else text, ""))
        if not match:
            break
        position, letters = match.end(), match["letters"]
        if letters in ("", "%") and len(match[0]) > 1 + len(letters):
            raise CommandError(f"‘{match[0]}’: invalid directive")
        try:
            spec = Spec.from_match(match, "s")
        except FieldTooWideError as failure:
            raise CommandError(str(failure)) from None
        if match["precision"] == "" and letters in "WXYZ":
            spec.precision = 9
        pieces.append(("%", "") if letters in ("", "%") else (spec, letters))
    return [*pieces, (ending, "")]


def _fill(piece: str | Spec, letters: str, values: Mapping[str, int | str], whole: bool) -> str:
    if isinstance(piece, str):
        return piece
    value = values.get(letters)
    if value is None:
        return "?"
    if isinstance(value, str):
        return format_bytewise(piece, value)
    if letters in "WXYZ":
        seconds, nanoseconds = divmod(value, NANOSECONDS)
        digits = f"{nanoseconds:09}".ljust(piece.precision, "0")[: piece.precision]
        text = f"{seconds}.{digits}" if piece.precision > 0 else str(seconds)
        return (
            text.zfill(piece.width)
            if "0" in piece.flags
            else format_bytewise(Spec("s", piece.flags, piece.width), text)
        )
    base = "u" if whole else _BASES.get(letters, "u")
    return format_integer(Spec(base, piece.flags, piece.width, piece.precision), value)


def _of_file(name: str, found: Stat, show_time: Callable[[int], str]) -> dict[str, int | str]:
    return {
        "n": name, "F": describe(found), "s": found.size, "h": found.nlink, "i": found.ino,
        "a": found.mode & 0o7777, "A": filemode(found.mode), "f": found.mode,
        "u": USER_ID, "g": USER_ID, "U": USER, "G": USER,
        "b": disk_usage(found) // 512, "B": 512, "o": BLOCK_SIZE,
        "d": found.dev, "D": found.dev, "Hd": found.dev >> 8, "Ld": found.dev & 255,
        "r": 0, "R": 0, "Hr": 0, "Lr": 0, "t": 0, "T": 0,
        "x": show_time(found.atime), "y": show_time(found.mtime), "z": show_time(found.ctime), "w": "-",
        "X": found.atime, "Y": found.mtime, "Z": found.ctime, "W": 0,
    }  # fmt: skip


async def _looked_up(
    task: Task, name: str, found: Stat, wanted: set[str], quoted: Callable[[str], str]
) -> dict[str, int | str]:
    values: dict[str, int | str] = {}
    if "N" in wanted:
        values["N"] = quoted(name) + (f" -> {quoted(await task.fs.readlink(name))}" if found.is_link else "")
    if "m" in wanted:
        values["m"] = mount_of(task, await task.fs.resolve_parent(name)) or "/"
    return values


async def _of_file_system(task: Task, name: str) -> dict[str, int | str]:
    usage, driver = await task.fs.usage(name), task.namespace.locate(await task.fs.resolve_parent(name))[0]
    free = max(usage.capacity - usage.used, 0) // BLOCK_SIZE
    return {
        "n": name, "T": driver.name, "t": 0, "i": (await task.fs.stat(name)).dev, "l": 255, "c": 0, "d": 0,
        "s": BLOCK_SIZE, "S": BLOCK_SIZE, "b": usage.capacity // BLOCK_SIZE, "f": free, "a": free,
    }  # fmt: skip
