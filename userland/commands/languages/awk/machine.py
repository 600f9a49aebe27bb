"""Runs a compiled program: its namespace, its special variables, and the walk through the input files."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import count
from operator import length_hint

from kernel.files import File
from kernel.task import Task
from kernel.text import encode
from userland.commands.languages.awk import arrays, strings, values
from userland.commands.languages.awk.analysis import NUMERIC_SPECIALS, TEXT_SPECIALS
from userland.commands.languages.awk.channels import Channels
from userland.commands.languages.awk.compiler import Compiled, Settings
from userland.commands.languages.awk.formatting import Formatter
from userland.commands.languages.awk.kinds import Kind
from userland.commands.languages.awk.lexer import unescape
from userland.commands.languages.awk.library import DEFAULT_TIME_FORMAT, PURE, Library
from userland.commands.languages.awk.record import Record
from userland.commands.languages.awk.sources import Source
from userland.commands.languages.awk.values import (
    Fatal,
    StrNum,
    Value,
    new_array,
    to_int,
    to_number,
)
from userland.commands.languages.driver import Steps, through_driver
from userland.commands.languages.floats import COMPARISONS, power
from userland.commands.languages.pacing import heartbeat
from userland.locale import decode_bytewise
from userland.printf.escapes import join_bytes
from userland.regex import IGNORE_CASE

KNOWN_NUMBERS = 4096
ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=(.*)", re.DOTALL)


class Next(Exception):
    pass


class NextFile(Exception):
    pass


class Exit(Exception):
    pass


def _fatal(message: str) -> None:
    raise Fatal(message)


def _public(owner: object, names: str) -> dict[str, Value]:
    return {name: getattr(owner, name) for name in names.split()}


def _remembering(name: str, convert: Callable[[str], float | None]) -> dict[str, Value]:
    """A conversion, with a table of its first answers for compiled code to try first: input repeats itself."""
    known: dict[str, float | None] = {}

    def learn(text: str) -> float | None:
        number = float(text) if text.isdigit() and text.isascii() else convert(text)
        if len(text) < 24 and len(known) < KNOWN_NUMBERS:
            known[text] = number
        return number

    return {name: learn, "known_" + name: known.get}


_SUPPORT = {
    **_public(values, "UNSET UNSET_TEXT TypedRegex new_array strnum to_number"),
    **_public(values, "as_number truth modulo type_of"),
    **_public(arrays, "as_array subarray store fill"),
    **{"builtin_" + name: function for name, function in PURE.items()},
    "__builtins__": {it.__name__: it for it in (len, zip, next, str, int, type, count)},
    "split_text": strings.split,
    "substitute": strings.substitute,
    "power": power,
    "fatal": _fatal,
    "through_driver": through_driver,
    "Next": Next,
    "NextFile": NextFile,
}
"""All that compiled code can name, besides what `Machine` binds to one run."""


class Machine:
    def __init__(
        self, task: Task, program: Compiled, settings: Settings, operands: list[str], in_place: bool
    ) -> None:
        self.name = task.argv[0].rpartition("/")[2]
        self._in_place = in_place
        self._task = task
        self._program = program
        self._settings = settings
        self.variables = variables = {**_SUPPORT, **program.constants, "ignoring_case": False}
        variables["regex_flags"] = settings.regex_flags
        self._formatter = Formatter(variables, settings.bytewise)
        self._text = self._formatter.text
        self._record = Record(variables, self._text, settings.csv, program.uses_fields)
        self.channels = Channels(task, variables, self._make_source, self._environment, in_place)
        self._source: Source | None = None
        self._next_operand = 1
        self._any_file = False
        self.status = 0
        self._bind_runtime()
        exec(program.code, variables)
        self._set_up_variables(operands)

    def _bind_runtime(self) -> None:
        variables, library = self.variables, Library(self.variables, self._text)
        orders = arrays.Orders(variables, self._text)
        variables |= _public(self._formatter, "text output_text sprintf quick_sprintf")
        variables |= _public(self._record, "split resplit rebuild field field_value set_line set_field")
        variables |= _public(self._record, "set_field_count") | _public(orders, "keys ordered_keys")
        variables |= _public(self.channels, "writers open_writer read_record")
        variables |= _public(self, "set_special read_main terminator leave")
        variables |= {"regex": library.regex, "separator_of": library.separator, "beat": heartbeat()}
        variables |= {f"compare {operator}": self._formatter.comparison(operator) for operator in COMPARISONS}
        variables |= _remembering("parse_number", values.parse_number)
        variables |= _remembering("looks_numeric", values.looks_numeric)
        variables["output"] = self.channels.stdout.pending
        builtins = _public(library, "length index match gensub split patsplit rand srand strftime mktime")
        builtins |= _public(self.channels, "system close fflush")
        builtins |= {"asort": partial(orders.sort, False), "asorti": partial(orders.sort, True)}
        variables |= {"builtin_" + name: function for name, function in builtins.items()}

    def _set_up_variables(self, operands: list[str]) -> None:
        variables, task = self.variables, self._task
        variables |= {"v_" + name: text for name, text in TEXT_SPECIALS.items()}
        variables |= {"v_" + name: 0.0 for name in NUMERIC_SPECIALS}
        variables["v_ARGC"] = len(operands) + 1.0
        words = [self.name, *operands]
        process = {"pid": task.pid, "ppid": task.parent.pid if task.parent else 0, "pgrpid": task.pgid}
        contents = {
            "ARGV": {str(number): self._input(word) for number, word in enumerate(words)},
            "ENVIRON": {name: self._input(text) for name, text in task.env.items()},
            "PROCINFO": {name: float(number) for name, number in process.items()}
            | {"version": "5.2.1", "FS": "FS", "platform": "posix", "strftime": DEFAULT_TIME_FORMAT},
        }
        for name, entries in contents.items():
            variables["v_" + name] = new_array()
            variables["v_" + name].update(entries)

    def _input(self, text: str) -> str:
        return StrNum(decode_bytewise(encode(text)) if self._settings.bytewise else text)

    def _make_source(self, file: File) -> Source:
        encoding = "ascii" if self._settings.bytewise else "utf-8"
        return Source(self._task, file, self.variables, encoding, self._settings.csv)

    def _environment(self) -> Mapping[str, str]:
        return {
            str(name): join_bytes(str(self._text(it))) for name, it in self.variables["v_ENVIRON"].items()
        }

    def set_special(self, value: Value, name: str) -> Value:
        variables = self.variables
        if name == "OFS":
            self._record.rebuild()
        changed = variables["v_" + name] != value
        variables["v_" + name] = value
        if name == "IGNORECASE":
            variables["ignoring_case"] = values.truth(value)
            variables["regex_flags"] = self._settings.regex_flags | IGNORE_CASE * values.truth(value)
            self._record.configure()
        elif name == "RS" and changed:
            self._record.configure()
            for source in (self._source, *self.channels.sources.values()):
                if source:
                    source.give_back()
        elif name in ("FS", "FIELDWIDTHS", "FPAT"):
            self._record.configure(name)
            variables["v_PROCINFO"]["FS"] = self._record.method
        return value

    def assign(self, name: str, escaped: str) -> None:
        """An assignment from the command line."""
        value, kind = self._input(unescape(escaped)), self._program.kinds.get(name)
        if name in TEXT_SPECIALS or name == "IGNORECASE":
            self.set_special(value if name == "IGNORECASE" else str(value), name)
        elif name == "NF":
            self._record.set_field_count(to_number(value))
        elif name in NUMERIC_SPECIALS:
            self.variables["v_" + name] = to_number(value)
        elif isinstance(self.variables.get("v_" + name), dict):
            raise Fatal(f"attempt to use array `{name}' in a scalar context")
        elif kind is not None:
            self.variables["v_" + name] = str(value) if kind is Kind.INPUT else value

    def leave(self, status: float | None = None) -> None:
        if status is not None:
            self.status = to_int(status) & 255
        raise Exit

    def terminator(self) -> str:
        return self._source.terminator() if self._source else ""

    def position(self) -> str:
        """Where in the input the program is, for an error message."""
        variables = self.variables
        if not self._source or not variables["v_FNR"]:
            return ""
        return f"(FILENAME={variables['v_FILENAME']} FNR={self._text(variables['v_FNR'])}) "

    def _block(self, name: str) -> Steps[None]:
        block: Callable[[], Steps[None]] | None = self.variables.get(name)
        if block:
            yield from block()

    def run(self) -> Steps[None]:
        for stage in (self._begin_and_read(), self._block("END")):
            try:
                yield from stage
            except Exit:
                pass
            except (Next, NextFile) as jump:
                raise Fatal(f"`{type(jump).__name__.lower()}' cannot be called from BEGIN or END") from None
            self._next_operand, self._any_file = 1 << 62, True
            if self._in_place:
                yield from self._end_file()

    def _begin_and_read(self) -> Steps[None]:
        yield from self._block("BEGIN")
        while self._program.reads_input and (source := (yield from self._advance())):
            records: Iterable[Value] = source.records
            if wanted := self._program.columns:
                records = zip(records, self._record.rows(*source.remaining(), wanted), strict=False)
            try:
                yield from self.variables["rules"](records)
            except NextFile:
                yield from self._end_file()

    def read_main(self) -> Steps[str | int]:
        """Plain `getline`: the next record, or 0."""
        source = self._source
        if not (source and length_hint(source.records)) and not (source := (yield from self._advance())):
            return 0
        record, variables = next(source.records), self.variables
        variables["v_NR"] = to_number(variables["v_NR"]) + 1
        variables["v_FNR"] = to_number(variables["v_FNR"]) + 1
        variables["v_RT"] = source.terminator()
        return record

    def _advance(self) -> Steps[Source | None]:
        """The current file, or a later one, with a record waiting in it."""
        while True:
            if self._source and (yield from self._source.fill()):
                return self._source
            yield from self._end_file()
            if (name := self._next_file()) is None:
                return None
            yield from self._begin_file(name)

    def _next_file(self) -> str | None:
        variables = self.variables
        arguments = variables["v_ARGV"]
        while self._next_operand < to_number(variables["v_ARGC"]):
            number, self._next_operand = self._next_operand, self._next_operand + 1
            if str(number) not in arguments and number > len(arguments) + 1000:
                break
            word = str(self._text(arguments.get(str(number), "")))
            if match := ASSIGNMENT.fullmatch(word):
                self.assign(match[1], match[2])
            elif word:
                variables["v_ARGIND"], self._any_file = float(number), True
                return word
        had_file, self._any_file = self._any_file, True
        return None if had_file else "-"

    def _begin_file(self, name: str) -> Steps[None]:
        variables, problem = self.variables, None
        try:
            self._source = self._make_source((yield self.channels.open_input(name)))
            self._source.inspect = self._record.inspect if self._program.uses_fields else None
        except OSError as failure:
            problem = failure
        if self._in_place and not problem and name != "-":
            yield self.channels.begin_edit(name)
        variables.update(v_FILENAME=name, v_FNR=0.0, v_ERRNO=str(problem.strerror) if problem else "")
        try:
            yield from self._block("BEGINFILE")
        except NextFile:
            self.release()
            self.channels.abandon_edit()
            return
        if isinstance(problem, IsADirectoryError):
            self.channels.warn(f"command line argument `{name}' is a directory: skipped")
        elif problem:
            raise Fatal(f"cannot open file `{name}' for reading: {problem.strerror}")

    def _end_file(self) -> Steps[None]:
        if self._source:
            self.release()
            yield from self._block("ENDFILE")
            if self._in_place:
                yield self.channels.end_edit(self._text(self.variables.get("v_INPLACE_SUFFIX", "")))

    def release(self) -> None:
        if self._source:
            self._source.file.release()
            self._source = None
