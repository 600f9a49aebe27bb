"""dos2unix and unix2dos: change the line endings of text files."""

import re
from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE

from kernel.task import Task
from userland.command import Command, CommandProgram
from userland.commands.text.operands import read_operand
from userland.options import Arguments, CommandError, Option, UsageError

_BINARY = re.compile(rb"[\0-\x08\x0b\x0e-\x1f]")


class _SkippedError(Exception):
    """Why a file is left alone, with `{}` for its name."""


def _convert(data: bytes, args: Arguments, to_dos: bool) -> bytes:
    had_mark = data.startswith((BOM_UTF8, BOM_UTF16_LE, BOM_UTF16_BE))
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        try:
            data = data.decode("utf-16").encode()
        except UnicodeError:
            raise CommandError("the input has a UTF-16 byte order mark, but is not valid UTF-16") from None
    data = data.removeprefix(BOM_UTF8)
    if "force" not in args and _BINARY.search(data):
        raise _SkippedError("binary file {}")
    data = data.replace(b"\r\n", b"\n")
    if "add-eol" in args and data and not data.endswith(b"\n"):
        data += b"\n"
    choice = args.last_of("keep-bom", "remove-bom") or ("keep-bom" if to_dos else "remove-bom")
    mark = BOM_UTF8 * ("add-bom" in args or (had_mark and choice == "keep-bom"))
    return mark + (data.replace(b"\n", b"\r\n") if to_dos else data)


async def _convert_file(task: Task, args: Arguments, source: str, target: str, to_dos: bool) -> None:
    link = await task.fs.try_stat(target, follow=False)
    if link and link.is_link and "follow-symlink" not in args:
        raise _SkippedError("symbolic link {}")
    stat = await task.fs.stat(source)
    if not stat.is_file:
        raise _SkippedError("{}, not a regular file")
    await task.fs.write_file(
        target, _convert(await task.fs.read_file(source), args, to_dos), stat.mode & 0o777
    )
    if "keepdate" in args:
        await task.fs.utime(target, stat.atime, stat.mtime)


def _command(name: str, system: str) -> CommandProgram:
    to_dos = system == "DOS"

    @Command(
        name,
        f"Give files {system} line endings, in place, or convert standard input.",
        usage="[OPTION]... [FILE]...\n[OPTION]... -n INFILE OUTFILE...",
        options=[
            Option("-b, --keep-bom", "keep a byte order mark"),
            Option("-e, --add-eol", "end the last line if it is not ended"),
            Option("-f, --force", "convert binary files too"),
            Option("-F, --follow-symlink", "convert what a symbolic link leads to"),
            Option("-k, --keepdate", "keep the modification time"),
            Option("-m, --add-bom", "add a byte order mark"),
            Option("-n, --newfile", "write each INFILE to its OUTFILE"),
            Option("-o, --oldfile", "convert in place (the default)"),
            Option("-O, --to-stdout", "write to standard output"),
            Option("-q, --quiet", "print no messages"),
            Option("-r, --remove-bom", "remove a byte order mark"),
        ],
        differences=[
            "Options apply to all the files. `-i` and the code page and Mac modes are not implemented."
        ],
    )
    async def convert(task: Task, args: Arguments) -> int:
        names, step, status = (
            args.operands or ["-"],
            2 if args.last_of("newfile", "oldfile") == "newfile" else 1,
            0,
        )
        if len(names) % step:
            raise UsageError(f"target of file {names[-1]} not specified in new-file mode")
        for source, target in zip(names[::step], names[step - 1 :: step], strict=True):
            streamed, message = source == "-" or "to-stdout" in args, ""
            try:
                if streamed:
                    await task.write(_convert(await read_operand(task, source), args, to_dos))
                else:
                    await _convert_file(task, args, source, target, to_dos)
                    where = f"to file {target} in" if step > 1 else "to"
                    message = f"converting file {source} {where} {system} format..."
            except _SkippedError as reason:
                message, status = "Skipping " + str(reason).format(source), status or int(streamed)
            except OSError as failure:
                message, status = f"{failure.filename or source}: {failure.strerror}", 1
            if message and "quiet" not in args:
                await task.warn(f"{name}: {message}")
        return status

    return convert


dos2unix = _command("dos2unix", "Unix")
unix2dos = _command("unix2dos", "DOS")
