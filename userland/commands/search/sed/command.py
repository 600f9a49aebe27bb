"""sed: its command line, and editing files in place."""

from bisect import bisect_right
from contextlib import ExitStack
from functools import lru_cache
from itertools import accumulate

from kernel.files import BLOCK, O_CREAT, O_EXCL, O_WRONLY, Capture
from kernel.task import Task
from kernel.text import decode, encode
from userland.command import Command
from userland.commands.search.reading import read_whole
from userland.commands.search.sed.compiler import compiled
from userland.commands.search.sed.editor import Editor, Program
from userland.commands.search.sed.filters import block_filter
from userland.commands.search.sed.parser import Parser
from userland.commands.search.sed.script import ScriptError
from userland.commands.search.sed.state import Output, State
from userland.commands.search.sed.triggers import line_triggers
from userland.instant import Filter, Result
from userland.locale import decode_bytewise, in_c_locale
from userland.options import Arguments, CommandError, Option, UsageError
from userland.regex import Syntax
from userland.trees.paths import temporary_beside


@lru_cache(maxsize=128)
def _program(
    text: str, syntax: Syntax, quiet: bool, newlines: bool, sandbox: bool, bytewise: bool
) -> Program:
    statements = Parser(text, syntax, sandbox, bytewise).parse()
    if not bytewise and any(
        compiled(each).names_bytes for statement in statements for each in statement.expressions
    ):
        return _program(text, syntax, quiet, newlines, sandbox, True)
    quiet = quiet or text.partition("\n")[0] == "#n"
    whole = block_filter(statements, quiet) if newlines else None
    return Program(
        statements,
        whole,
        line_triggers(statements) if newlines and whole is None else None,
        quiet,
        bytewise,
        counts_lines=any(
            address.kind in ("line", "step") for each in statements for address in each.addresses
        ),
        needs_last=any(address.kind == "last" for each in statements for address in each.addresses),
        numbered_ranges=[
            (index, each.first.number)
            for index, each in enumerate(statements)
            if each.first and each.first.kind == "line" and each.second
        ],
    )


async def _script_parts(task: Task, args: Arguments) -> list[tuple[str | None, str]]:
    """Each piece of the script, with the name of its file if it came from one."""
    parts: list[tuple[str | None, str]] = []
    for key, value in args.given:
        if key == "expression":
            parts.append((None, value or ""))
        elif key == "file":
            try:
                parts.append((value, decode(await read_whole(task, value or "")).removesuffix("\n")))
            except OSError as failure:
                raise CommandError(f"couldn't open file {value}: {failure.strerror}", 4) from None
    if not parts and not args.operands:
        raise UsageError("no script specified")
    return parts or [(None, args.operands.pop(0))]


def _locate(failure: ScriptError, parts: list[tuple[str | None, str]]) -> str:
    starts = [0, *accumulate(len(text) + 1 for _, text in parts[:-1])]
    index = bisect_right(starts, max(0, failure.position - 1)) - 1
    name, text = parts[index]
    before = text[: failure.position - starts[index]]
    if name is not None:
        return f"file {name} line {before.count(chr(10)) + 1}: {failure}"
    ordinal = sum(name is None for name, _ in parts[: index + 1])
    return f"-e expression #{ordinal}, char {len(encode(before)) * failure.column}: {failure}"


def _compile(args: Arguments, parts: list[tuple[str | None, str]], bytewise: bool) -> Program:
    syntax = Syntax.EXTENDED if "regexp-extended" in args else Syntax.BASIC
    text = "\n".join([text for _, text in parts])
    try:
        return _program(text, syntax, "quiet" in args, "null-data" not in args, "sandbox" in args, bytewise)
    except ScriptError as failure:
        raise CommandError(_locate(failure, parts)) from None


def _state(program: Program, terminator: str = "\n", line_length: int = 70) -> State:
    decoder = decode_bytewise if program.bytewise else decode
    return State(terminator, Output(terminator), line_length, program.quiet, decoder)


def _filter(args: Arguments, bytewise: bool) -> Filter | None:
    if any(key not in ("quiet", "expression", "regexp-extended") for key, _ in args.given):
        return None
    scripts = args.all("expression") or [args.operands.pop(0) for _ in args.operands[:1]]
    program = _compile(args, [(None, script) for script in scripts], bytewise)
    edit, state = program.filter, _state(program)
    if not (scripts and edit) or any(not number for _, number in program.numbered_ranges):
        return None

    def run(data: bytes, _: str) -> Result | None:
        state.ranges.clear()  # That is all that a filter leaves behind.
        return (edit(state, data), 0) if data[-1:] == b"\n" else None

    return run


async def _edit_in_place(task: Task, args: Arguments, editor: Editor, name: str) -> int:
    """The result takes the file's place in one step, so an error or a signal leaves the file as it was."""
    fs = task.fs
    try:
        own = await fs.stat(name, follow=False)
        stat = await fs.stat(name) if own.is_link else own
    except OSError as failure:
        await task.warn(f"sed: can't read {name}: {failure.strerror}")
        return 2
    if not stat.is_file:
        await task.warn(f"sed: couldn't edit {name}: not a regular file")
        return 4
    source = "./-" if name == "-" else name
    if own.is_file and own.nlink == 1 and own.mode & 0o200 and own.size <= BLOCK and not args.get("in-place"):
        # No other name shares the contents, so replacing them does what a rename would, in far fewer calls.
        with Capture() as result:
            if not (status := await editor.run([source], result)):
                await fs.write_file(name, result.value())
        return status
    path = await fs.realpath(name) if "follow-symlinks" in args else name
    return await _edit_by_rename(task, editor, source, path, stat.mode, args.get("in-place", ""))


async def _edit_by_rename(task: Task, editor: Editor, source: str, path: str, mode: int, suffix: str) -> int:
    fs, temporary = task.fs, temporary_beside(path)
    try:
        file = await fs.open(temporary, O_WRONLY | O_CREAT | O_EXCL, 0o600)
    except OSError as failure:
        raise CommandError(f"couldn't open temporary file {temporary}: {failure.strerror}", 4) from None
    try:
        with file:
            status = await editor.run([source], file)
        if status:
            await fs.unlink(temporary)
            return status
        await fs.chmod(temporary, mode)
        if suffix not in ("", "*"):
            backup = suffix.replace("*", path) if "*" in suffix else path + suffix
            await _keep_backup(task, path, backup)
        await fs.rename(temporary, path)
    except BaseException:
        if await fs.try_stat(temporary) and await fs.try_stat(path):
            await fs.unlink(temporary)
        raise
    return 0


async def _keep_backup(task: Task, path: str, backup: str) -> None:
    try:
        await task.fs.rename(path, backup)
    except OSError as failure:
        raise CommandError(f"cannot rename {path}: {failure.strerror}", 4) from None


@Command(
    "sed",
    "Edit a stream of text with a script.",
    usage="[OPTION]... SCRIPT [FILE]...\n[OPTION]... {-e SCRIPT | -f FILE}... [FILE]...",
    options=(
        Option("-n, --quiet, --silent", "print only what the script prints"),
        Option("-e, --expression=SCRIPT", "add SCRIPT to the commands"),
        Option("-f, --file=FILE", "add the commands in FILE"),
        Option("-E, -r, --regexp-extended", "use extended regular expressions"),
        Option("-i[SUFFIX], --in-place[=SUFFIX]", "edit the files; with SUFFIX, keep backups"),
        Option("--follow-symlinks", "with -i, edit the file that a link leads to"),
        Option("-s, --separate", "treat the files as separate streams"),
        Option("-z, --null-data, --zero-terminated", "lines end with NUL"),
        Option("-l, --line-length=N", "wrap the output of the l command at N columns"),
        Option("-u, --unbuffered", "leave unread input to the next command"),
        Option("-b, --binary", "keep carriage returns (always so)"),
        Option("--sandbox", "reject the e, r and w commands"),
    ),
    differences=(
        "There is no --posix or --debug.",
        "A script whose expressions name a byte that is no character, such as \\xa0, runs as in the C locale.",
    ),
    filter=_filter,
)
async def sed(task: Task, args: Arguments) -> int:
    parts = await _script_parts(task, args)
    program = _compile(args, parts, in_c_locale(task.env))
    length = args.get("line-length", "70")
    if not (length.isascii() and length.isdigit()):
        raise CommandError(f"invalid line length: {length}")
    in_place = "in-place" in args
    if in_place and not args.operands:
        raise CommandError("no input files", 4)
    names = args.operands or ["-"]
    status = 0
    with ExitStack() as stack:
        state = _state(program, "\0" if "null-data" in args else "\n", int(length[:18]))
        editor = Editor(task, program, state, "unbuffered" in args, stack)
        await editor.open_files(in_place)
        for group in [[name] for name in names] if in_place or "separate" in args else [names]:
            result = await (_edit_in_place(task, args, editor, group[0]) if in_place else editor.run(group))
            status = result or status
            if editor.quit_status is not None:
                return status or editor.quit_status
    return status
