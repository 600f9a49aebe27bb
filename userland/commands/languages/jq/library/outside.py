"""The builtins that reach outside the filter: inputs, the environment, standard error and exit."""

from collections.abc import Callable, Iterator
from typing import Any

from userland.commands.languages.jq.code import SLOW
from userland.commands.languages.jq.library.native import Native, NativeLike
from userland.commands.languages.jq.machine import PAUSE, Halt, Runtime, wait
from userland.commands.languages.jq.operators import position
from userland.commands.languages.jq.values import NOTHING, NUMERIC, JqError, Value
from userland.commands.languages.jq.writer import dump, to_string, type_error


def _inputs(runtime: Runtime, _: Value) -> Iterator[Value]:
    inputs = runtime.inputs
    for due in runtime.beat:
        if due:
            yield PAUSE
        if not inputs.ready():
            yield from wait(inputs.fill)
        if (value := inputs.take()) is NOTHING:
            return
        yield value


def _input(runtime: Runtime, _: Value) -> Iterator[Value]:
    if not runtime.inputs.ready():
        yield from wait(runtime.inputs.fill)
    if (value := runtime.inputs.take()) is NOTHING:
        raise JqError("break")
    yield value


def _reporting(show: Callable[[Value], str]) -> Native:
    def report(runtime: Runtime, value: Value) -> Value:
        runtime.report(show(value))
        return value

    return Native(report, needs_runtime=True)


def _halt(value: Value) -> None:
    raise Halt(0)


def _halt_error(value: Value, status: Value) -> None:
    if type(status) not in NUMERIC:
        raise type_error(value, "halt_error/1: number required")
    raise Halt(
        position(status) or 0, value if type(value) is str else "" if value is None else dump(value) + "\n"
    )


def _module_metadata(runtime: Runtime, name: Value) -> Iterator[Value]:
    if type(name) is not str:
        raise JqError("modulemeta input module name must be a string")
    yield (yield from wait(lambda: runtime.module_metadata(name)))


def _fact(read: Callable[[Runtime], Any]) -> Native:
    return Native(lambda runtime, value: read(runtime), needs_runtime=True)


FUNCTIONS: dict[str, NativeLike] = {
    "input/0": Native(_input, SLOW, needs_runtime=True),
    "inputs/0": Native(_inputs, SLOW, needs_runtime=True),
    "input_filename/0": _fact(lambda runtime: runtime.inputs.filename()),
    "input_line_number/0": _fact(lambda runtime: runtime.inputs.line()),
    "env/0": _fact(lambda runtime: runtime.environment),
    "debug/0": _reporting(lambda value: dump(["DEBUG:", value]) + "\n"),
    "stderr/0": _reporting(to_string),
    "halt/0": _halt,
    "halt_error/1": _halt_error,
    "modulemeta/0": Native(_module_metadata, SLOW, needs_runtime=True),
    "get_search_list/0": _fact(lambda runtime: runtime.search_list),
    "get_prog_origin/0": _fact(lambda runtime: runtime.origin),
    "get_jq_origin/0": lambda value: "/usr/bin",
    "have_decnum/0": lambda value: True,
    "have_literal_numbers/0": lambda value: True,
}
