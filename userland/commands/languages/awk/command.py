"""The awk command: its options, its sources, and how it reports errors."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from types import TracebackType

from kernel.task import Task
from kernel.text import decode
from userland.command import Command
from userland.commands.languages.awk.compiler import FILENAME, Settings, compile_program
from userland.commands.languages.awk.instant import instant_filter
from userland.commands.languages.awk.lexer import BUILTINS, KEYWORDS
from userland.commands.languages.awk.machine import Machine
from userland.commands.languages.awk.runtime import ASSIGNMENT
from userland.commands.languages.awk.syntax import ProgramError
from userland.commands.languages.awk.values import Fatal
from userland.commands.languages.driver import TooDeep, drive
from userland.instant import Filter, Result
from userland.locale import in_c_locale
from userland.options import Arguments, CommandError, Option, UsageError
from userland.streams import Reader, open_input

OPTIONS = (
    Option("-F, --field-separator=FS", "split records at FS"),
    Option("-v, --assign=NAME=VALUE", "set a variable before BEGIN"),
    Option("-f, --file=FILE", "read the program from FILE"),
    Option("-e, --source=TEXT", "use TEXT as part of the program"),
    Option("-i, --include=FILE", "read a library, found on AWKPATH; `inplace` edits the files"),
    Option("-k, --csv", "read records and fields as CSV"),
    Option("-b, --characters-as-bytes", "treat each byte as a character, as LC_ALL=C does"),
    Option("-r, --re-interval", "allow intervals in regular expressions, as is always done"),
    Option("-V, --version", "show the version"),
)
_INCLUDE = re.compile(r'^[ \t]*@include[ \t]*"([^"\n]*)"[ \t;]*$', re.MULTILINE)


@dataclass(slots=True)
class _Sources:
    task: Task
    names: list[str]
    texts: list[str]
    in_place: bool = False

    async def add(self, name: str, text: str) -> None:
        for library in _INCLUDE.findall(text) if "@" in text else ():
            await self.include(library)
        self.names.append(name)
        self.texts.append(_INCLUDE.sub("", text))

    async def include(self, name: str) -> None:
        if name in ("inplace", "inplace.awk"):
            self.in_place = True
        elif (path := await self._find(name)) not in self.names:
            # Listed before it is read, so that files may include each other.
            await self.add(path, "")
            await self.read(path)

    async def read(self, name: str) -> None:
        try:
            with await open_input(self.task, await self._find(name)) as file:
                text = decode(await Reader(self.task, file).read_all())
        except OSError as failure:
            raise CommandError(
                f"fatal: cannot open source file `{name}' for reading: {failure.strerror}"
            ) from None
        await self.add(name, text)

    async def _find(self, name: str) -> str:
        directories = [""] if "/" in name else self.task.env.get("AWKPATH", "").split(":")
        for path in (f"{directory}/{name}" if directory else name for directory in directories):
            for candidate in (path, path + ".awk"):
                if await self.task.fs.try_stat(candidate):
                    return candidate
        return name

    def locate(self, line: int) -> str:
        for name, text in zip(self.names, self.texts, strict=True):
            if 0 < line <= text.count("\n") + 1:
                return f"{name}:{line}: "
            line -= text.count("\n") + 1
        return ""


async def _read_sources(task: Task, args: Arguments, operands: list[str]) -> _Sources:
    sources = _Sources(task, [], [])
    for option, value in args.given:
        if option == "source":
            await sources.add("cmd. line", value or "")
        elif option in ("file", "include"):
            await (sources.read if option == "file" else sources.include)(value or "")
    if "file" not in args and "source" not in args:
        if not operands:
            raise UsageError("no program given", 1)
        await sources.add("cmd. line", operands.pop(0))
    return sources


def _early_assignments(args: Arguments) -> list[tuple[str, str]]:
    assignments = []
    for option, value in args.given:
        if option == "field-separator":
            assignments.append(("FS", value or ""))
        elif option == "assign":
            name, equals, text = (value or "").partition("=")
            if not equals:
                raise UsageError(f"`{value}' argument to `-v' not in `var=value' form", 1)
            if not ASSIGNMENT.match(name + "=") or name in KEYWORDS or name in BUILTINS:
                raise CommandError(f"fatal: `{name}' is not a legal variable name")
            assignments.append((name, text))
    return assignments


def _failing_line(traceback: TracebackType | None) -> int:
    line = 0
    while traceback:
        if traceback.tb_frame.f_code.co_filename == FILENAME:
            line = traceback.tb_lineno
        traceback = traceback.tb_next
    return line


async def _run(task: Task, machine: Machine, assignments: list[tuple[str, str]], sources: _Sources) -> int:
    channels = machine.channels
    try:
        for name, text in assignments:
            machine.assign(name, text)
        await drive(task, machine.run(), channels.flush_some)
        await channels.finish()
        return machine.status
    except (Fatal, TooDeep, ZeroDivisionError, RecursionError) as error:
        wording = {
            ZeroDivisionError: "division by zero attempted",
            RecursionError: "calls are nested too deeply",
        }
        where = sources.locate(_failing_line(error.__traceback__)) + machine.position()
        await channels.flush_all()
        await task.warn(f"{machine.name}: {where}fatal: {wording.get(type(error), error)}")
        await channels.finish()
        return 2
    finally:
        machine.release()
        channels.release()
        machine.variables.clear()  # Its functions refer back to it, which would keep every array alive.


def _filter(args: Arguments, bytewise: bool, has_input: bool = True) -> Filter | None:
    if (
        bytewise
        or not args.operands
        or any(key not in ("field-separator", "assign") for key, _ in args.given)
    ):
        return None
    return instant_filter(args.operands.pop(0), _early_assignments(args), has_input)


def _printer(args: Arguments, env: Mapping[str, str]) -> Result | None:
    """For a program that is all BEGIN, which is how scripts work with fractions."""
    run = _filter(args, in_c_locale(env), has_input=False) if len(args.operands) == 1 else None
    return run(b"", "") if run else None


@Command(
    "awk",
    "Scan and process text with a program in POSIX awk, with gawk's extensions.",
    usage="[OPTION]... PROGRAM [FILE | NAME=VALUE]...\n[OPTION]... -f PROGRAM-FILE [FILE | NAME=VALUE]...",
    options=OPTIONS,
    permute=False,
    failure=2,
    filter=_filter,
    printer=_printer,
    differences=(
        "`for (key in array)` ascends over whole numbers, and otherwise goes in order of creation.",
        "`rand` gives other numbers than gawk for the same seed.",
        "There are no namespaces, SYMTAB, FUNCTAB, `@load`, network files, arbitrary precision or `--posix`.",
        "An indirect call reaches only the program's own functions.",
        "`typeof` says untyped for an unassigned variable, and number for the result of `mkbool`.",
        "Expressions may nest 150 deep, loops 18, arrays 300 and function calls 200,000.",
        "NF holds only whole numbers.",
        "`--csv` is from gawk 5.3.",
    ),
)
async def awk(task: Task, args: Arguments) -> int:
    operands, assignments = list(args.operands), _early_assignments(args)
    sources = await _read_sources(task, args, operands)
    later = [match[1] for word in operands if (match := ASSIGNMENT.match(word))]
    bytewise = "characters-as-bytes" in args or in_c_locale(task.env)
    settings = Settings(frozenset(later).union(name for name, _ in assignments), bytewise, "csv" in args)
    try:
        program = compile_program(tuple(sources.texts), settings)
    except ProgramError as error:
        for line in str(error).split("\n"):
            await task.warn(f"awk: {sources.locate(error.line)}{line}")
        return error.status
    except RecursionError:
        raise CommandError("program is nested too deeply", 1) from None
    machine = Machine(task, program, settings, operands, sources.in_place)
    for warning in program.warnings:
        machine.channels.warn(warning)
    return await _run(task, machine, assignments, sources)
