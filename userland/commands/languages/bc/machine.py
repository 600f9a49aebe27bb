"""The stack machine. Calls use a stack of its own, so recursion is limited only by a count."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal, DecimalException
from typing import Any

from userland.commands.languages.bc import numbers
from userland.commands.languages.bc.numbers import EXACT, ONE, ZERO, RunError
from userland.commands.languages.driver import MAX_DEPTH, Steps, TooDeep
from userland.commands.languages.pacing import heartbeat

MAX_INDEX = 16_777_215
_SETTINGS = {"scale": (0, numbers.MAX_DIGITS), "ibase": (2, 36), "obase": (2, 2**31 - 1)}

Instruction = tuple[Callable[["Machine", Any], Any], Any]
"""A method of `Machine` and its operand. One that must wait returns the steps that do so."""


@dataclass(slots=True)
class Function:
    """An array's name ends with `[]`, and begins with `*` if it is a parameter passed by reference."""

    name: str
    parameters: list[str] = field(default_factory=list)
    autos: list[str] = field(default_factory=list)
    code: list[Instruction] = field(default_factory=list)
    is_void: bool = False


@dataclass(slots=True)
class _Frame:
    function: Function
    position: int
    base: int
    hidden: dict[str, Any]
    """The variables that the call has shadowed: bc's scope is dynamic."""


class Machine:
    def __init__(self, line_length: int, read_line: Callable[[], Steps[str]]) -> None:
        self.functions: dict[str, Function] = {}
        self.output: list[str] = []
        self.warnings: list[str] = []
        self.halted = False
        self.settings = {"scale": 0, "ibase": 10, "obase": 10}
        self._variables: dict[str, Any] = {}
        self._line_length = line_length
        self._read_line = read_line
        self._column = 0
        self._stack: list[Any] = []
        self._frames: list[_Frame] = []
        self._function = Function("(main)")
        self._position = 0
        self._base = 10
        """Inside a function, constants are read in the base that held when it was called."""
        self._beat = heartbeat()

    def run(self, code: list[Instruction]) -> Steps[None]:
        self._function, self._position = Function("(main)", code=[*code, (Machine.leave, None)]), 0
        try:
            for due in self._beat:
                if due:
                    yield None
                operation, operand = self._function.code[self._position]
                self._position += 1
                if waiting := operation(self, operand):
                    yield from waiting
        except _Finished:
            pass
        except (RunError, TooDeep, DecimalException) as error:
            too_big = f"a number may have at most {numbers.MAX_DIGITS} digits"
            self._complain("error", too_big if isinstance(error, DecimalException) else str(error))
        while self._frames:
            self.leave(None)
        self._stack.clear()

    def _complain(self, severity: str, message: str) -> None:
        self.warnings.append(
            f"Runtime {severity} (func={self._function.name}, adr={self._position}): {message}"
        )

    # Values

    def constant(self, text: str) -> None:
        self._stack.append(numbers.parse(text, self._base if self._frames else self.settings["ibase"]))

    def push(self, value: Decimal) -> None:
        self._stack.append(value)

    def drop(self, _: None) -> None:
        self._stack.pop()

    def duplicate(self, _: None) -> None:
        self._stack.append(self._stack[-1])

    def load(self, name: str) -> None:
        self._stack.append(self._variables.get(name, ZERO))

    def store(self, name: str) -> None:
        self._variables[name] = self._stack[-1]

    def load_setting(self, name: str) -> None:
        self._stack.append(Decimal(self.settings[name]))

    def store_setting(self, name: str) -> None:
        wanted, (least, most) = numbers.small_integer(self._stack[-1]), _SETTINGS[name]
        self.settings[name] = value = max(least, min(wanted, most))
        if value != wanted:
            self._complain("warning", f"{name} too {'small' if wanted < least else 'large'}, set to {value}")

    def _array(self, name: str) -> dict[int, Decimal]:
        array: dict[int, Decimal] = self._variables.setdefault(name, {})
        return array

    def _index(self, name: str, number: Decimal) -> int:
        if not 0 <= (index := numbers.small_integer(number)) <= MAX_INDEX:
            raise RunError(f"Array {name[:-2]} subscript out of bounds.")
        return index

    def load_array(self, name: str) -> None:
        self._stack.append(self._array(name))

    def load_element(self, name: str) -> None:
        self._stack[-1] = self._array(name).get(self._index(name, self._stack[-1]), ZERO)

    def store_element(self, name: str) -> None:
        self._array(name)[self._index(name, self._stack.pop(-2))] = self._stack[-1]

    # Arithmetic

    def exact(self, function: Callable[[Decimal, Decimal], Decimal]) -> None:
        right = self._stack.pop()
        self._stack[-1] = function(self._stack[-1], right)

    def scaled(self, function: Callable[[Decimal, Decimal, int], Decimal]) -> None:
        right = self._stack.pop()
        self._stack[-1] = function(self._stack[-1], right, self.settings["scale"])

    def compare(self, test: Callable[[Decimal, Decimal], bool]) -> None:
        right = self._stack.pop()
        self._stack[-1] = ONE if test(self._stack[-1], right) else ZERO

    def power(self, _: None) -> None:
        exponent = self._stack.pop()
        if numbers.scale_of(exponent):
            self._complain("warning", "non-zero scale in exponent")
        self._stack[-1] = numbers.power(
            self._stack[-1], numbers.small_integer(exponent), self.settings["scale"]
        )

    def unary(self, function: Callable[[Decimal], Decimal | int]) -> None:
        self._stack[-1] = Decimal(function(self._stack[-1]))

    def square_root(self, _: None) -> None:
        self._stack[-1] = numbers.square_root(self._stack[-1], self.settings["scale"])

    # Control

    def jump(self, label: list[int]) -> None:
        self._position = label[0]

    def jump_if_zero(self, label: list[int]) -> None:
        if not self._stack.pop():
            self._position = label[0]

    def halt(self, _: None) -> None:
        self.halted = True
        raise _Finished

    def call(self, signature: tuple[str, int]) -> None:
        name, count = signature
        if not (function := self.functions.get(name)):
            raise RunError(f"Function {name} not defined.")
        if count != len(function.parameters):
            raise RunError("Parameter number mismatch")
        if len(self._frames) >= MAX_DEPTH:
            raise TooDeep
        fresh: dict[str, Any] = {auto: {} if auto.endswith("]") else ZERO for auto in function.autos}
        for parameter in reversed(function.parameters):
            value = self._stack.pop()
            if parameter.endswith("]") != isinstance(value, dict):
                raise RunError(f"Parameter type mismatch, parameter {parameter.strip('*[]')}.")
            fresh[parameter.lstrip("*")] = (
                dict(value) if isinstance(value, dict) and parameter[0] != "*" else value
            )
        hidden = {variable: self._variables.get(variable) for variable in fresh}
        self._frames.append(_Frame(self._function, self._position, self._base, hidden))
        self._variables |= fresh
        self._function, self._position, self._base = function, 0, self.settings["ibase"]

    def leave(self, _: None) -> None:
        if not self._frames:
            raise _Finished
        frame = self._frames.pop()
        self._function, self._position, self._base = frame.function, frame.position, frame.base
        for name, value in frame.hidden.items():
            if value is None:
                del self._variables[name]
            else:
                self._variables[name] = value

    # Input and output

    def read(self, _: None) -> Steps[None]:
        text = yield from self._read_line()
        number = numbers.parse(text.lstrip("-") or "0", self.settings["ibase"])
        self._stack.append(EXACT.minus(number) if text.startswith("-") else number)

    def show(self, ending: str) -> None:
        self._variables["last"] = number = self._stack.pop()
        self.write(numbers.show(number, self.settings["obase"]) + ending)

    def write(self, text: str) -> None:
        """A line that is too long is broken with a backslash."""
        room = self._line_length - 2
        for number, line in enumerate(text.split("\n")):
            if number:
                self.output.append("\n")
                self._column = 0
            if room > 0 and self._column + len(line) > room:
                first = room - self._column
                pieces = [line[:first], *(line[at : at + room] for at in range(first, len(line), room))]
                line, self._column = "\\\n".join(pieces), len(pieces[-1])
            else:
                self._column += len(line)
            self.output.append(line)


class _Finished(Exception):
    pass
