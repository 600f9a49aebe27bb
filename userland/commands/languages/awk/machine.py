"""Runs a compiled program: its surroundings, and the walk through the input files."""

from collections.abc import Callable, Iterable, Mapping
from operator import length_hint

from kernel.files import File
from kernel.task import Task
from userland.commands.languages.awk.channels import Channels
from userland.commands.languages.awk.compiler import Compiled, Settings
from userland.commands.languages.awk.library import DEFAULT_TIME_FORMAT
from userland.commands.languages.awk.runtime import ASSIGNMENT, Next, NextFile, Runtime, public
from userland.commands.languages.awk.sources import Source
from userland.commands.languages.awk.values import (
    Fatal,
    Value,
    new_array,
    to_int,
    to_number,
)
from userland.commands.languages.driver import Steps
from userland.printf.escapes import join_bytes


class Exit(Exception):
    pass


class Machine(Runtime):
    def __init__(
        self, task: Task, program: Compiled, settings: Settings, operands: list[str], in_place: bool
    ) -> None:
        super().__init__(program, settings)
        self.name = task.argv[0].rpartition("/")[2]
        self._in_place = in_place
        self._task = task
        variables = self.variables
        self.channels = Channels(task, variables, self._make_source, self._environment, in_place)
        self._source: Source | None = None
        self._next_operand = 1
        self._any_file = False
        self.status = 0
        variables |= public(self.channels, "writers open_writer read_record")
        variables |= public(self.channels, "system close fflush", "builtin_")
        variables |= public(self, "read_main terminator leave")
        variables["output"] = self.channels.stdout.pending
        self._describe_process(operands)

    def _describe_process(self, operands: list[str]) -> None:
        variables, task = self.variables, self._task
        variables.update(v_ARGC=len(operands) + 1.0, v_ARGV=new_array(), v_ENVIRON=new_array())
        variables["v_ARGV"].update(
            {str(at): self._input(word) for at, word in enumerate([self.name, *operands])}
        )
        variables["v_ENVIRON"].update({name: self._input(text) for name, text in task.env.items()})
        parent = task.parent.pid if task.parent else 0
        variables["v_PROCINFO"].update(pid=float(task.pid), ppid=float(parent), pgrpid=float(task.pgid))
        variables["v_PROCINFO"].update(
            version="5.2.1", FS="FS", platform="posix", strftime=DEFAULT_TIME_FORMAT
        )

    def _recut(self) -> None:
        for source in (self._source, *self.channels.sources.values()):
            if source:
                source.give_back()

    def _make_source(self, file: File) -> Source:
        encoding = "ascii" if self._settings.bytewise else "utf-8"
        return Source(self._task, file, self.variables, encoding, self._settings.csv)

    def _environment(self) -> Mapping[str, str]:
        return {
            str(name): join_bytes(str(self._text(it))) for name, it in self.variables["v_ENVIRON"].items()
        }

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
            self._source.inspect = (
                self._record.inspect if self._program.uses_fields and not self._program.columns else None
            )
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
