"""Compiles assignments, alone or as the arguments of `declare` and its kin."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from userland.printf.quoting import single_quote, trace_quote
from userland.shell.errors import ShellError
from userland.shell.execution.tracing import trace
from userland.shell.expansion.arithmetic import key_code
from userland.shell.expansion.braces import expand_braces, has_braces
from userland.shell.expansion.code import Code, Piece, applied, choice_by, constant, staged, value_of
from userland.shell.expansion.globbing import expand_fields
from userland.shell.expansion.tilde import Tildes
from userland.shell.expansion.word import fields_piece, list_code, string_piece
from userland.shell.syntax import tree
from userland.shell.syntax.words import Context, is_all_quoted, parse_assignment
from userland.shell.variables.values import ASSOCIATIVE, Entry

if TYPE_CHECKING:
    from userland.shell.state import Shell


class ArrayArgument(str):
    """An argument written `name=(...)`, with its items already expanded."""

    entries: Sequence[str | Entry]


@dataclass(slots=True)
class CompiledAssignment:
    """`perform` makes the assignment. `value` gives the right-hand side as one string."""

    node: tree.Assignment
    value: Piece
    perform: Code

    @property
    def head(self) -> str:
        node = self.node
        return f"{node.name}{'' if node.subscript is None else f'[{node.subscript}]'}{'+=' if node.append else '='}"

    async def perform_traced(self, sh: Shell) -> None:
        node = self.node
        if node.items is not None:
            await trace(sh, self.head + node.value)
            await value_of(self.perform, sh)
            return
        value = await value_of(self.value.code, sh)
        await trace(sh, self.head + (trace_quote(value) if value else ""))
        await value_of(_scalar_code(node, constant(value)), sh)


@lru_cache(maxsize=4096)
def compile_assignment(word: str) -> CompiledAssignment | None:
    node = parse_assignment(word)
    if node is None:
        return None
    if node.items is None:
        value = string_piece(node.value, Context.WORD, Tildes.ASSIGNMENT)
        return CompiledAssignment(node, value, _scalar_code(node, value.code))
    name, append = node.name, node.append

    def assign(sh: Shell, entries: list[str | Entry]) -> None:
        if node.subscript is not None:
            raise ShellError(f"{name}[{node.subscript}]: cannot assign list to array member")
        sh.assign_array(name, entries, append)

    entries = entries_code(node.items, lambda sh: sh.attributes(name) & ASSOCIATIVE)
    return CompiledAssignment(node, Piece(constant(node.value)), applied(assign, entries))


def _scalar_code(node: tree.Assignment, value: Code) -> Code:
    name, append = node.name, node.append
    if node.subscript is None:
        return applied(lambda sh, text: sh.assign(name, text, append), value)

    names_one = node.subscript not in ("", "@", "*")

    def build(value: Code, key: Code) -> Code:
        def assign_element(sh: Shell) -> None:
            text = value(sh)
            if not (names_one or sh.attributes(name) & ASSOCIATIVE):
                raise ShellError(f"{name}[{node.subscript}]: bad array subscript")
            sh.assign_element(name, key(sh), text, append)

        return assign_element

    return staged(build, value, key_code(name, node.subscript))


def entries_code(items: list[str], is_associative: Callable[[Shell], object]) -> Code:
    """Returns code for the items of an array literal. Those of an associative array are not split."""
    keyed = [_keyed_entry(item) for item in items]
    unsplit = [entry or string_piece(item) for entry, item in zip(keyed, items, strict=True)]
    split = [
        fields_piece(item) if entry is None or has_braces(item) else entry
        for entry, item in zip(keyed, items, strict=True)
    ]
    indexed = list_code(split)
    if any(_may_glob(piece, item) for piece, item in zip(split, items, strict=True)):
        fields = indexed

        async def indexed(sh: Shell) -> list[str]:
            return await expand_fields(sh, fields)

    return choice_by(is_associative, list_code(unsplit), indexed)


def _may_glob(piece: Piece, item: str) -> bool:
    return not (piece.scalar or (piece.unsplit and piece.unsplit.number) or is_all_quoted(item))


def _keyed_entry(item: str) -> Piece | None:
    node = parse_assignment("_" + item) if item[0] == "[" else None
    if node is None or node.subscript is None:
        return None
    append = node.append
    key, value = string_piece(node.subscript), string_piece(node.value, Context.WORD, Tildes.ASSIGNMENT)
    return Piece(applied(lambda sh, key, value: [Entry(key, value, append)], key.code, value.code))


def declaration_piece(word: str, associative: bool) -> Piece:
    """Compiles an argument of a declaration builtin, where an assignment is neither split nor globbed."""
    compiled = compile_assignment(word)
    if compiled is None:
        return fields_piece(word)
    head, node = compiled.head, compiled.node
    if node.items is None:
        if has_braces(word):
            return Piece(list_code([fields_piece(text) for text in expand_braces(word)]), False)
        return Piece(applied(lambda sh, value: head + value, compiled.value.code))

    def argument(sh: Shell, entries: list[str | Entry]) -> list[str]:
        result = ArrayArgument(head)
        result.entries = entries
        return [result]

    entries = entries_code(node.items, lambda sh: associative or sh.attributes(node.name) & ASSOCIATIVE)
    return Piece(applied(argument, entries), False)


def traced_array(argument: ArrayArgument) -> str:
    items = [
        single_quote(entry)
        if isinstance(entry, str)
        else f"[{single_quote(entry.key or '')}]={single_quote(entry.value)}"
        for entry in argument.entries
    ]
    return f"{argument}({' '.join(items)})"
