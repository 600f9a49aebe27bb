"""awk's instant form, for programs that only read records and print. One machine serves every run."""

import re
from functools import lru_cache, partial
from types import CodeType

from kernel.text import decode, encode
from userland.commands.languages.awk.analysis import ARRAY_SPECIALS
from userland.commands.languages.awk.compiler import Compiled, Settings, compile_program
from userland.commands.languages.awk.runtime import ASSIGNMENT, Next, Runtime
from userland.commands.languages.awk.syntax import ProgramError
from userland.commands.languages.awk.values import Fatal
from userland.commands.languages.driver import Steps, TooDeep
from userland.instant import Filter, Result

# What would outlast one run, or needs a task.
_UNSUITED = frozenset(
    {"writers", "open_writer", "read_record", "set_special", "read_main", "terminator", "leave", "NextFile"}
    | {"builtin_" + name for name in ("system", "close", "fflush", "rand", "srand", "strftime", "mktime")}
    | {"v_" + name for name in (*ARRAY_SPECIALS, "ARGC", "ARGIND", "FILENAME", "RT")}
    | {"BEGINFILE", "ENDFILE"}
)
_MOST_PAUSES = 8
_NUMBER = r"(?:(?:0|[1-9][0-9]{0,14})(?:\.[0-9]*)?|\.[0-9]+)(?![0-9.])"
_OPERAND = rf"[ (]*+-?{_NUMBER}[ )]*+"
_match_formula = re.compile(
    rf'( *BEGIN *{{ *print(?:f *"(?:[^"\\]|\\[nt])*" *,| |(?=\()))({_OPERAND}(?:[-+*/%^,]{_OPERAND}){{0,50}})(;? *}} *)'
).fullmatch
_around_numbers = re.compile(f"({_NUMBER})").split
Assignments = tuple[tuple[str, str], ...]


def _suits(program: Compiled) -> bool:
    pending = [program.code]
    for code in pending:
        if not _UNSUITED.isdisjoint(code.co_names):
            return False
        pending += (each for each in code.co_consts if isinstance(each, CodeType))
    return not program.warnings


class _InstantMachine(Runtime):
    def __init__(self, program: Compiled, settings: Settings, assignments: Assignments) -> None:
        super().__init__(program, settings)
        self.reads_input = program.reads_input
        self._output: list[str] = []
        self.variables["output"] = self._output
        for name, text in assignments:
            self.assign(name, text)
        self._fresh = {
            name: value for name, value in self.variables.items() if name.startswith(("v_", "range"))
        }
        self._arrays = [value for value in self._fresh.values() if isinstance(value, dict)]

    def filter(self, assignments: Assignments, data: bytes, name: str) -> Result | None:
        variables = self.variables
        if variables["v_RS"] != "\n" or (name and ASSIGNMENT.match(name)):
            return None
        variables.update(self._fresh, line="", fields=[], assigned={})
        try:
            for variable, text in assignments:
                self.assign(variable, text)
            for pauses, request in enumerate(self._steps(decode(data))):
                if request is not None or pauses > _MOST_PAUSES:
                    return None
            return encode("".join(self._output)), 0
        except (Fatal, Next, TooDeep, ZeroDivisionError, RecursionError):
            return None
        finally:
            self._output.clear()
            for array in self._arrays:
                array.clear()

    def _steps(self, text: str) -> Steps[None]:
        variables, lines = self.variables, text.split("\n")
        if not lines[-1]:
            lines.pop()
        if "BEGIN" in variables:
            yield from variables["BEGIN"]()
        if not self.reads_input:
            return
        if not (wanted := self._program.columns):
            self._record.inspect(text)
        yield from variables["rules"](zip(lines, self._record.rows(lines, None, wanted)) if wanted else lines)  # noqa: B905
        if "END" in variables:
            yield from variables["END"]()


@lru_cache(maxsize=64)
def _machine(text: str, names: frozenset[str], specials: Assignments) -> _InstantMachine | None:
    settings = Settings(names)
    try:
        program = compile_program((text,), settings)
        return _InstantMachine(program, settings, specials) if _suits(program) else None
    except (ProgramError, Fatal, RecursionError):
        return None


def _without_numbers(before: str, formula: str, after: str) -> tuple[str, list[tuple[str, str]]]:
    """`awk "BEGIN { print $a / $b }"` is a new program for each pair of values, unless they become variables."""
    parts = _around_numbers(formula)
    assignments = [(f"n{place}", number) for place, number in enumerate(parts[1::2])]
    parts[1::2] = [f"(+{name})" for name, _ in assignments]
    return "".join([before, *parts, after]), assignments


def instant_filter(text: str, assignments: list[tuple[str, str]], has_input: bool) -> Filter | None:
    """A loop may give `-v` another value each time, so only awk's own variables, in capitals, choose the machine."""
    if formula := not (has_input or assignments) and _match_formula(text):
        text, assignments = _without_numbers(*formula.groups())
    specials = tuple(each for each in assignments if each[0].isupper())
    machine = _machine(text, frozenset(name for name, _ in assignments), specials)
    others = tuple(each for each in assignments if each not in specials)
    return partial(machine.filter, others) if machine and has_input == machine.reads_input else None
