"""`declare`, `local`, `export` and `readonly`."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from userland.shell.builtins.arguments import for_each, parse_options
from userland.shell.builtins.output import write_with_status
from userland.shell.builtins.settings import variable_listing
from userland.shell.errors import ShellError
from userland.shell.execution.assignments import ArrayArgument, entries_code
from userland.shell.execution.functions import Function, set_function
from userland.shell.execution.steps import Outcome
from userland.shell.expansion.code import value_now
from userland.shell.state import Shell
from userland.shell.syntax.printer import function_text
from userland.shell.syntax.scanner import NAME
from userland.shell.syntax.words import parse_array, parse_reference
from userland.shell.variables.describe import declaration
from userland.shell.variables.store import SAVED_OPTIONS
from userland.shell.variables.values import (
    ARRAY,
    ASSOCIATIVE,
    ATTRIBUTE_LETTERS,
    CASE,
    EXPORT,
    INDEXED,
    NAMEREF,
    READONLY,
    TRACE,
    Reference,
)

_match_operand = re.compile(
    rf"({NAME})(?:\[((?:[^][]|\[[^][]*\])*|.*?)\])?(?:(\+?)=(.*))?", re.DOTALL
).fullmatch
_FUNCTION_ATTRIBUTES = {"readonly": READONLY, "traced": TRACE, "exported": EXPORT}


@dataclass(slots=True)
class _Request:
    """What one command asks for each of its names. `scope` is "local", "global" or "visible"."""

    command: str
    on: int
    off: int
    scope: str
    inherit: bool = False


@lru_cache(maxsize=64)
def _request(command: str, in_function: bool, *options: str) -> _Request:
    on = sum(ATTRIBUTE_LETTERS.get(key, 0) for key in options)
    off = sum(ATTRIBUTE_LETTERS.get(key[1:], 0) for key in options)
    if on & CASE:
        off |= CASE if (on & CASE).bit_count() > 1 else CASE & ~on
    scope = "global" if "g" in options else "local" if in_function else "visible"
    return _Request(command, on & ~off, off, scope, "I" in options)


def declare(sh: Shell, arguments: list[str], command: str = "declare") -> Outcome:
    options, operands = parse_options(arguments, "aAcfFgiIlnprtux", plus=True)
    request = _request(command, sh.function_scope >= 0, *options)
    if "f" in options or "F" in options:
        return _functions(sh, request, operands, options)
    if operands and "p" not in options:
        return _declare_each(sh, request, operands)
    if command == "local" and not operands:
        return _show(sh, request, sorted(sh.scopes[sh.function_scope].keys() - {SAVED_OPTIONS}))
    if not (operands or request.on or "p" in options):
        return sh.write(variable_listing(sh))
    return _show(sh, request, operands or _names_with(sh, request.on))


def local(sh: Shell, arguments: list[str]) -> Outcome:
    if sh.function_scope < 0:
        raise ShellError("can only be used in a function")
    return declare(sh, arguments, "local")


def export(sh: Shell, arguments: list[str]) -> Outcome:
    return _mark(sh, "export", EXPORT, arguments)


def readonly(sh: Shell, arguments: list[str]) -> Outcome:
    return _mark(sh, "readonly", READONLY, arguments)


def _mark(sh: Shell, command: str, flag: int, arguments: list[str]) -> Outcome:
    options, operands = parse_options(arguments, "aAfnp")
    kind = ASSOCIATIVE if "A" in options else INDEXED if "a" in options else 0
    on, off = (0, flag & EXPORT) if "n" in options else (flag, 0)
    request = _Request(command, on | kind, off, "visible")
    if "f" in options:
        return _functions(sh, request, operands, {})
    if operands:
        return _declare_each(sh, request, operands)
    return _show(sh, request, _names_with(sh, flag | kind))


def _names_with(sh: Shell, wanted: int) -> list[str]:
    kind, others = wanted & ARRAY, wanted & ~ARRAY
    return [
        name
        for name in sh.names()
        if (flags := sh.flags.get(name, 0)) & kind == kind
        and (not others or flags & others)
        and name.isidentifier()
    ]


def _show(sh: Shell, request: _Request, names: list[str]) -> Outcome:
    lines, status = [], 0
    for name in names:
        if not sh.is_declared(name):
            sh.warn(f"{request.command}: {name}: not found")
            status = 1
        elif "posix" in sh.options and request.command in ("export", "readonly"):
            lines.append(f"{request.command} {declaration(sh, name).split(' ', 2)[2]}\n")
        else:
            lines.append(declaration(sh, name) + "\n")
    return write_with_status(sh, "".join(lines), status)


def _function_flags(function: Function) -> int:
    return sum(flag for attribute, flag in _FUNCTION_ATTRIBUTES.items() if getattr(function, attribute))


def _functions(sh: Shell, request: _Request, names: list[str], options: dict[str, str]) -> Outcome:
    changing = bool(names and (request.on or request.off)) and "p" not in options
    text, status = "", 0
    for name in names or sorted(sh.functions):
        function = sh.functions.get(name)
        if function is None:
            if request.command in ("export", "readonly") or "p" in options:
                sh.warn(f"{request.command}: {name}: {'not found' if options else 'not a function'}")
            status = 1
        elif changing:
            flags = _function_flags(function) & ~(request.off & ~READONLY) | request.on
            set_function(
                sh,
                name,
                replace(
                    function,
                    readonly=bool(flags & READONLY),
                    traced=bool(flags & TRACE),
                    exported=bool(flags & EXPORT),
                ),
            )
        elif not request.on or _function_flags(function) & request.on:
            text += _function_listing(sh, name, function, "F" in options, bool(names) and "p" not in options)
    return write_with_status(sh, text, status)


def _function_listing(sh: Shell, name: str, function: Function, brief: bool, by_name: bool) -> str:
    flags = _function_flags(function)
    letters = "".join(letter for letter in "rtx" if flags & ATTRIBUTE_LETTERS[letter])
    marking = f"declare -f{letters} {name}\n"
    if not brief:
        return (
            function_text(name, function.definition.body)
            + "\n"
            + (marking if letters and not by_name else "")
        )
    if by_name and "extdebug" in sh.options:
        return f"{name} {function.definition.line} {function.source}\n"
    return name + "\n" if by_name else marking


def _declare_each(sh: Shell, request: _Request, operands: list[str]) -> int:
    if len(operands) == 1:
        _declare_one(sh, request, operands[0])
        return 0
    return for_each(sh, request.command, operands, lambda operand: _declare_one(sh, request, operand))


def _declare_one(sh: Shell, request: _Request, operand: str) -> None:
    if operand == "-" and request.command == "local":
        sh.scopes[sh.function_scope].setdefault(SAVED_OPTIONS, (sh.get("SHELLOPTS"), 0))
        return
    match = _match_operand(operand)
    if not match or match[2] == "" or (match[2] and request.command in ("export", "readonly")):
        raise ShellError(f"`{operand}': not a valid identifier")
    name = match[1]
    if request.scope == "local":
        _make_local(sh, name, request)
    if not (request.on | request.off) & NAMEREF and isinstance(sh.values.get(name), Reference):
        target, subscript = sh.resolve(name)
        name = name if subscript or not target else target
    if request.scope == "global":
        with sh.outer_binding(name):
            _apply(sh, request, name, match, operand)
    else:
        _apply(sh, request, name, match, operand)
    if request.on & (EXPORT | READONLY) and request.scope == "visible":
        sh.outlast_command(name)


def _make_local(sh: Shell, name: str, request: _Request) -> None:
    scope = sh.scopes[sh.function_scope]
    if name in scope:
        return None
    if scope is sh.scopes[-1] and name not in sh.values and name not in sh.flags:
        return sh.hide(scope, name)
    value, flags = sh.values.get(name), sh.flags.get(name, 0)
    temporary = sh.is_temporary(name)
    with sh.outer_binding(name, sh.function_scope + 1):
        sh.hide(scope, name)
        if temporary or request.inherit or "localvar_inherit" in sh.options:
            if value is not None:
                sh.values[name] = value
                sh.share_arrays()
            sh.set_flags(name, flags & ~NAMEREF)
    return None


def _apply(sh: Shell, request: _Request, name: str, match: re.Match[str], operand: str) -> None:
    _, subscript, plus, value = match.groups()
    old, on = sh.flags.get(name, 0), request.on
    if request.command in ("export", "readonly") and value is None:
        on &= ~ARRAY
    if value is not None or request.off & READONLY or on & NAMEREF:
        sh.writable(name)
    if subscript is not None and not (old | on) & ASSOCIATIVE:
        on |= INDEXED
    _check_kinds(name, old, on, request.off)
    if on & NAMEREF:
        return _make_reference(sh, name, value, (old | on) & ~request.off, request.scope == "local")
    stored = sh.values.get(name)
    if request.off & NAMEREF and isinstance(stored, Reference):
        sh.values[name] = stored.target
    flags = (old | on) & ~request.off
    if flags or sh.is_declared(name) or request.command != "export":
        sh.set_flags(name, flags & ~READONLY)
    try:
        if on & ARRAY and stored is not None and not old & ARRAY:
            sh.writable_array(name)
        if value is not None:
            _assign(
                sh,
                name,
                subscript,
                operand,
                value,
                bool(plus),
                bool(on & ARRAY) or (bool(old & ARRAY) and request.command != "export"),
            )
    finally:
        if flags & READONLY or (not flags and name in sh.values):
            sh.set_flags(name, sh.flags.get(name, 0) | flags & READONLY)
    return None


def _check_kinds(name: str, old: int, on: int, off: int) -> None:
    if old & off & ARRAY:
        raise ShellError(f"{name}: cannot destroy array variables in this way")
    if (old | on) & ARRAY == ARRAY:
        kinds = "indexed to associative" if on & ASSOCIATIVE else "associative to indexed"
        raise ShellError(f"{name}: cannot convert {kinds} array")
    if on & NAMEREF and (old | on) & ARRAY:
        raise ShellError(f"{name}: reference variable cannot be an array")


def _make_reference(sh: Shell, name: str, value: str | None, flags: int, is_local: bool) -> None:
    stored = sh.values.get(name)
    target = str(stored) if value is None and isinstance(stored, str | int) else value
    if target is not None:
        reference = parse_reference(target)
        if not reference:
            raise ShellError(f"`{target}': invalid variable name for name reference")
        if target == name and is_local:
            sh.warn(f"warning: {name}: circular name reference")
            return sh.uncover(name)
        if reference[0] == name and not is_local:
            raise ShellError(f"{name}: nameref variable self references not allowed")
        sh.bind_reference(name, target)
    return sh.set_flags(name, flags)


def _assign(
    sh: Shell, name: str, subscript: str | None, operand: str, value: str, append: bool, as_array: bool
) -> None:
    if isinstance(operand, ArrayArgument):
        sh.assign_array(name, operand.entries, append)
    elif as_array and subscript is None and value.startswith("(") and value.endswith(")"):
        code = entries_code(parse_array(value), lambda sh: sh.attributes(name) & ASSOCIATIVE)
        sh.assign_array(name, value_now(code, sh), append)
    elif subscript is None:
        sh.assign(name, value, append)
    else:
        sh.assign_element(name, sh.key(name, subscript), value, append)
