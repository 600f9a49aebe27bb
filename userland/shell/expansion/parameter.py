"""Compiles `$name` and `${...}`.

A source gives a parameter's value: a string, None if it is unset, or a list for `@` and `*`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from userland.printf.quoting import double_quote, reusable_quote
from userland.shell.errors import FatalError, ShellError
from userland.shell.expansion import arithmetic, operators, word
from userland.shell.expansion.code import (
    Code,
    Piece,
    applied,
    choice,
    constant,
    staged,
    value_now,
    value_of,
    waits,
)
from userland.shell.expansion.fields import EXPANDED, Expanded, Starred, joined
from userland.shell.expansion.plain import variable_code
from userland.shell.syntax.scanner import is_name
from userland.shell.syntax.words import Context, Parameter, parse_reference
from userland.shell.variables.describe import assignment_text, attribute_letters, declaration, quoted_key
from userland.shell.variables.values import AssociativeArray, IndexedArray, Reference

if TYPE_CHECKING:
    from userland.shell.state import Shell

_SPECIAL: dict[str, Code] = {
    "@": lambda sh: sh.positional,
    "*": lambda sh: Starred(sh.positional),
    "#": lambda sh: str(len(sh.positional)),
    "?": lambda sh: str(sh.status),
    "-": lambda sh: sh.option_letters(),
    "$": lambda sh: str(sh.family.process_id),
    "!": lambda sh: str(sh.last_background) if sh.last_background else None,
    "0": lambda sh: sh.name,
}
_NUMBERS: dict[str, Code] = {"#": lambda sh: len(sh.positional), "?": lambda sh: sh.status}
_is_special = re.compile(r"[0-9]{1,9}|[-@*#?$!]").fullmatch


def parameter_piece(parameter: Parameter, quoted: bool) -> Piece:
    name, operator = parameter.name, parameter.operator
    if not (parameter.prefix or operator) and parameter.subscript is None and name.isidentifier():
        return Piece(variable_code(name), True, EXPANDED, None, name)
    if name in _NUMBERS and not (parameter.prefix or operator):
        return Piece(_SPECIAL[name], number=_NUMBERS[name])
    if operator.startswith("names"):
        return Piece(_names(name, operator[-1]), scalar=False)
    if parameter.prefix == "#":
        length = _length(parameter)
        return Piece(staged(lambda code: lambda sh: str(code(sh)), length), number=length)
    if parameter.prefix == "!":
        if _is_list(parameter) and parameter.subscript and not operator:
            return Piece(_keys(name, parameter.subscript), scalar=False)
        return Piece(_indirect(parameter, quoted), scalar=False)
    if operator and operator[-1] in "-=?+":
        return _with_default(parameter, quoted)
    if name.isdigit() and not operator and len(name) < 9:
        return Piece(_required(parameter), position=int(name))
    if (
        operator
        and parameter.subscript is None
        and name.isidentifier()
        and (change := _fixed_change(parameter))
    ):
        return Piece(_changed(parameter, change), change=(name, change))
    if quoted and "*" in (name, parameter.subscript) and operator in ("", ":"):
        return Piece(applied(joined, _operation(parameter)))
    if parameter.subscript and not (operator or _is_list(parameter)):
        return Piece(_operation(parameter), element=(name, parameter.subscript))
    return Piece(_operation(parameter), scalar=not _is_list(parameter))


def _is_list(parameter: Parameter) -> bool:
    return parameter.name in "@*" or parameter.subscript in ("@", "*")


def _label(parameter: Parameter) -> str:
    if parameter.subscript is not None:
        return f"{parameter.name}[{parameter.subscript}]"
    return parameter.name if is_name(parameter.name) else "$" + parameter.name


def _source(parameter: Parameter) -> Code:
    name, subscript = parameter.name, parameter.subscript
    if name.isdigit() and name.strip("0"):
        index = int(name[:18]) - 1
        return lambda sh: sh.positional[index] if index < len(sh.positional) else None
    if not is_name(name):
        return _SPECIAL[name[0]]
    if subscript is None:
        return lambda sh: sh.get(name)
    if subscript == "@":
        return lambda sh: sh.elements(name)
    if subscript == "*":
        return lambda sh: Starred(sh.elements(name))

    key = arithmetic.key_code(name, subscript)
    return (
        applied(lambda sh, key: sh.element(name, key), key) if waits(key) else _element(name, subscript, key)
    )


def _element(name: str, subscript: str, key_code: Code, label: str = "") -> Code:
    """With a `label`, an element that is not set is empty or an error."""
    # Keys are numbers in one kind of array and text in the other, so a variable's value that is one is the key.
    counter = word.string_piece(subscript).variable or ""

    def element(sh: Shell) -> str | None:
        array = sh.values.get(name)
        if type(array) is IndexedArray or type(array) is AssociativeArray:
            if counter and (text := array.items.get(sh.values.get(counter))) is not None:
                return text
            key = key_code(sh)
            if sh.values.get(name) is array and (text := array.items.get(key)) is not None:
                return text
        else:
            key = key_code(sh)
        text = sh.element(name, key)
        return sh.unbound(label) if text is None and label else text

    return element


def _required(parameter: Parameter) -> Code:
    """Like a source, but an unset parameter is empty or, under `set -u`, an error."""
    name, label = parameter.name, _label(parameter)
    if parameter.subscript is None and is_name(name):
        return variable_code(name)
    if name.isdigit() and name[0] != "0" and len(name) < 9:
        index = int(name) - 1
        return lambda sh: sh.positional[index] if index < len(sh.positional) else sh.unbound(label)
    if _is_list(parameter) or name in "?#":
        return _source(parameter)
    if parameter.subscript is not None and not waits(key := arithmetic.key_code(name, parameter.subscript)):
        return _element(name, parameter.subscript, key, label)
    return choice(_source(parameter), lambda sh: sh.unbound(label))


def _names(prefix: str, mark: str) -> Code:
    def names(sh: Shell) -> list[str]:
        found = sorted(name for name in sh.values if name.startswith(prefix))
        return Starred(found) if mark == "*" else found

    return names


def _keys(name: str, mark: str) -> Code:
    def keys(sh: Shell) -> list[str]:
        value = sh.lookup(name)
        found = [] if value is None else ["0"] if isinstance(value, str) else list(map(str, value.ordered()))
        return Starred(found) if mark == "*" else found

    return keys


def _length(parameter: Parameter) -> Code:
    name = parameter.name
    if name in "@*":
        return lambda sh: len(sh.positional)
    if not _is_list(parameter):
        source = _required(parameter) if parameter.subscript is None else _measured_element(parameter)
        return applied(operators.length, source)

    def count(sh: Shell) -> int:
        value = sh.lookup(name)
        if value is None:
            return len(sh.unbound(name))
        return 1 if isinstance(value, str) else len(value.items)

    return count


def _measured_element(parameter: Parameter) -> Code:
    name, subscript = parameter.name, parameter.subscript or ""

    def element(sh: Shell, key: int | str) -> str | None:
        array = sh.lookup(name)
        if isinstance(array, IndexedArray) and isinstance(key, int) and key < -array.end:
            raise ShellError(f"{subscript}]: bad array subscript")
        return sh.element(name, key)

    return applied(element, arithmetic.key_code(name, subscript)) if is_name(name) else _source(parameter)


def _indirect(parameter: Parameter, quoted: bool) -> Code:
    name, label = parameter.name, _label(parameter)
    operands = tuple(parameter.operands)

    def resolve(sh: Shell, value: Expanded | None) -> Code:
        stored = sh.values.get(name)
        if isinstance(stored, Reference) and parameter.subscript is None and not parameter.operator:
            final, subscript = sh.resolve(name)
            return constant(f"{final}[{subscript}]" if subscript else final)
        if value is None and is_name(name) and not sh.is_declared(name):
            raise ShellError(f"{label}: invalid indirect expansion")
        target = "!" + label if value is None or value == [] else joined(sh, value)
        return _target_code(target, target == "!" + label, parameter.operator, operands, quoted)

    resolved = applied(resolve, _source(parameter))

    bare = parameter.subscript is None and not parameter.operator

    def run(sh: Shell) -> Any:
        if bare and type(target := sh.values.get(name)) is str and target.isidentifier() and target.isascii():
            value = sh.values.get(target)
            if type(value) is str or type(value) is int:
                return str(value)
        with sh.expanding(label):
            return value_now(resolved(sh), sh)

    async def run_waiting(sh: Shell) -> Any:
        with sh.expanding(label):
            return await value_of(await value_of(resolved, sh), sh)

    return run_waiting if waits(parameter_piece(replace(parameter, prefix=""), quoted).code) else run


@lru_cache(maxsize=256)
def _target_code(target: str, unset: bool, operator: str, operands: tuple[str, ...], quoted: bool) -> Code:
    if unset:
        if operator[-1:] not in ("-", "+", "?"):
            return lambda sh: sh.unbound(target)
        reference: tuple[str, str | None] | None = ("9" * 9, None)  # A parameter that is never set.
    else:
        reference = (target, None) if _is_special(target) else parse_reference(target)
    if not reference:
        raise ShellError(f"{target}: invalid variable name")
    return parameter_piece(Parameter(reference[0], "", reference[1], operator, list(operands)), quoted).code


def _with_default(parameter: Parameter, quoted: bool) -> Piece:
    operator, text = parameter.operator, parameter.operands[0]
    null_counts, is_list = operator[0] == ":", _is_list(parameter)

    def if_set(sh: Shell, value: Expanded | None) -> Expanded | None:
        if type(value) is str:
            return value if value or not null_counts else None
        if value is None or value == []:
            return None
        if null_counts and not (joined(sh, value) if quoted else value != [""]):
            return None
        return value

    def if_unset(sh: Shell, value: Expanded | None) -> Expanded | None:
        if if_set(sh, value) is not None:
            return None
        return value if value == [] else ""

    present = applied(if_unset if operator[-1] == "+" else if_set, _source(parameter))
    if operator[-1] in "-+":
        operand = word.operand_piece(text, quoted)
        if operator == ":-" and not (is_list or waits(present) or waits(operand.code)):
            source, default = _source(parameter), operand.code
            return Piece(lambda sh: source(sh) or default(sh), operand.scalar)
        return Piece(choice(present, operand.code), scalar=operand.scalar and not is_list)
    value = word.string_piece(text, Context.QUOTED_OPERAND if quoted else Context.WORD).code
    action = _assigner(parameter) if operator[-1] == "=" else _complainer(parameter)
    return Piece(choice(present, applied(action, value)), scalar=not is_list)


def _assigner(parameter: Parameter) -> Callable[[Shell, str], str]:
    def assign(sh: Shell, value: str) -> str:
        if not is_name(parameter.name) or _is_list(parameter):
            raise ShellError(f"{_label(parameter)}: cannot assign in this way")
        sh.assign_reference(_label(parameter), value)
        return value if parameter.subscript else sh.get(parameter.name) or ""

    return assign


def _complainer(parameter: Parameter) -> Callable[[Shell, str], str]:
    def complain(sh: Shell, message: str) -> str:
        usual = "parameter null or not set" if parameter.operator == ":?" else "parameter not set"
        raise FatalError(f"{_label(parameter).lstrip('$')}: {message or usual}")

    return complain


def _fixed_change(parameter: Parameter) -> Callable[[str], str] | None:
    """What the operator does to ASCII text, if no option and no expansion has a say in that."""
    operator, texts = parameter.operator, parameter.operands
    if operator == ":":
        return operators.fixed_substring(*texts)
    if operator[0] == "@":
        return None
    pattern = word.pattern_piece(texts[0]).constant
    if pattern is None or "(" in pattern:
        return None
    if operator[0] != "/":
        return operators.fixed_change(operator, pattern)
    replacement = word.pattern_piece(texts[1], operators.quote_replacement).constant if texts[1:] else ""
    return None if replacement is None else operators.fixed_replacement(operator, pattern, replacement)


def _changed(parameter: Parameter, change: Callable[[str], str]) -> Code:
    name = parameter.name
    general: Code | None = None

    def run(sh: Shell) -> Any:
        nonlocal general
        value = sh.values.get(name)
        if type(value) is str and value.isascii():
            return change(value)
        general = general or _operation(parameter)
        return general(sh)

    return run


def _operation(parameter: Parameter) -> Code:
    operator, texts = parameter.operator, parameter.operands
    if not operator:
        return _required(parameter)
    function: Callable[..., Any]
    if operator == ":":
        operands = [arithmetic.arithmetic_code(text) for text in texts]
        if _is_list(parameter):
            return applied(_slicer(parameter), *operands)
        return applied(operators.substring, _required(parameter), *operands)
    if operator[0] == "@":
        return _transformation(parameter, operator[1])
    pattern = word.pattern_piece(texts[0])
    operands = [pattern.code]
    if operator[0] in "#%" and not _is_list(parameter) and (trim := _fixed_change(parameter)):
        return staged(lambda source: lambda sh: trim(source(sh)), _required(parameter))
    if operator[0] == "/":
        function = operators.replacer(operator)
        operands += [word.pattern_piece(text, operators.quote_replacement).code for text in texts[1:]]
    else:
        function = operators.trimmer(operator) if operator[0] in "#%" else operators.case_changer(operator)
    if operator[0] == "/" and (texts[1:] or operator != "//"):
        return applied(_mapped(function, _label(parameter)), _source(parameter), *operands)
    return applied(
        _mapped(function, "") if _is_list(parameter) else function, _required(parameter), *operands
    )


def _mapped(function: Callable[..., str], label: str) -> Callable[..., Expanded]:
    """Applies an operator to a source: to each element of a list, and not at all to an unset parameter."""

    def apply(sh: Shell, value: str | list[str] | None, *operands: str) -> Expanded:
        if isinstance(value, str):
            return function(sh, value, *operands)
        if value is None:
            return sh.unbound(label)
        return type(value)([function(sh, text, *operands) for text in value])

    return apply


def _slicer(parameter: Parameter) -> Callable[..., Expanded]:
    name = parameter.name
    result = Starred if "*" in (name, parameter.subscript) else list

    def take(sh: Shell, offset: int, count: int | None = None) -> Expanded:
        value = None if name in "@*" else sh.lookup(name)
        if isinstance(value, str):
            return operators.substring(sh, value, offset, count)
        if (
            isinstance(value, IndexedArray)
            and value.end == len(value.items)
            and min(offset, count or -1) >= 0
        ):
            return result(
                [value.items[index] for index in range(offset, min(offset + (count or 0), value.end))]
            )
        items = [sh.name, *sh.positional] if name in "@*" else sh.elements(name)
        end = value.end if isinstance(value, IndexedArray) else len(items)
        if offset < 0:
            offset += end + isinstance(value, AssociativeArray)
        if not 0 <= offset <= end:
            return result()
        if count is not None and count < 0:
            raise ShellError(f"{count}: substring expression < 0")
        if isinstance(value, AssociativeArray):
            offset = max(offset - 1, 0)
        elif value and end != len(items):
            offset = sum(index < offset for index in value.items)
        return result(items[offset : None if count is None else offset + count])

    return take


def _transformation(parameter: Parameter, letter: str) -> Code:
    name, label, source = parameter.name, _label(parameter), _source(parameter)
    if letter == "P":
        return _prompt(source, label)
    if letter in "aA" or (letter in "Kk" and parameter.subscript in ("@", "*")):

        def describe(sh: Shell, value: str | list[str] | None) -> Expanded:
            if value is None:
                sh.unbound(label)
            if not is_name(name):
                if letter == "A" and isinstance(value, list) and value:
                    return ["set", "--", *map(reusable_quote, value)]
                return [""] * len(value) if isinstance(value, list) else ""
            return _description(sh, sh.resolve(name)[0], letter, value)

        return applied(describe, source)
    return applied(_mapped(operators.transformer(letter), label), source)


def _description(sh: Shell, name: str, letter: str, value: str | list[str] | None) -> str | Any:
    """Works out `@a`, `@A`, `@K` or `@k`. The result is a list only if `value` is."""
    letters, stored = attribute_letters(sh.flags.get(name, 0)), sh.lookup(name)
    if letter == "a":
        return type(value)([letters] * (len(value) or bool(letters))) if isinstance(value, list) else letters
    if not isinstance(value, list):
        text = name if value is None else f"{name}={reusable_quote(value)}"
        return f"declare -{letters} {text}" if letters else "" if value is None else text
    if letter == "A":
        if letters:
            return type(value)(declaration(sh, name, reusable_quote).split(" ", 2))
        return [assignment_text(sh, name, reusable_quote)] if value else []
    if stored is None or isinstance(stored, str):
        return list(map(reusable_quote, value))
    pairs = stored.ordered().items()
    if letter == "k":
        return type(value)(str(item) for pair in pairs for item in pair)
    text = " ".join(f"{quoted_key(key)} {double_quote(item)}" for key, item in pairs)
    return [text + " " * isinstance(stored, AssociativeArray)] if pairs else []


def _prompt(source: Code, label: str) -> Code:
    async def run(sh: Shell) -> Expanded:
        value: str | list[str] | None = await value_of(source, sh)
        if value is None:
            return sh.unbound(label)
        if isinstance(value, str):
            return await sh.expand_prompt(value)
        return type(value)([await sh.expand_prompt(text) for text in value])

    return run
