"""Takes the text of a word apart into literals, quotations and expansions."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum, auto

from userland.printf.escapes import ansi_c
from userland.shell.errors import AbortError, ShellSyntaxError
from userland.shell.syntax.parser import Parser
from userland.shell.syntax.scanner import IN_FLAT_ARITHMETIC, IN_FLAT_BRACES, IN_FLAT_QUOTES, NAME
from userland.shell.syntax.tree import Assignment


class Context(IntEnum):
    """Where a text stands, which decides what its quotes and backslashes mean."""

    WORD = auto()
    DOUBLE_QUOTED = auto()
    QUOTED_OPERAND = auto()  # the `word` of "${name:-word}"
    DOCUMENT = auto()
    ARITHMETIC = auto()


@dataclass(slots=True)
class Text:
    text: str
    quoted: bool


@dataclass(slots=True)
class DoubleQuoted:
    parts: "list[Part]"


@dataclass(slots=True)
class Parameter:
    """`${name[subscript] operator operands}`. `prefix` is `#` for a length, `!` for indirection."""

    name: str
    prefix: str = ""
    subscript: str | None = None
    operator: str = ""
    operands: Sequence[str] = ()


@dataclass(slots=True)
class Substitution:
    """`kind` is `$` or a backquote for commands, `<` or `>` for a process, `+` for arithmetic."""

    kind: str
    source: str


@dataclass(slots=True)
class Malformed:
    """Text that is an error only if it is ever expanded."""

    message: str


Part = Text | DoubleQuoted | Parameter | Substitution | Malformed

# What has nothing nested in it comes whole, in a named group. For the rest there is only the first character.
_EXPANSION = (
    rf"\$(?:(?P<name>{NAME}|[-0-9@*#?$!])|\{{(?:(?P<braced_name>{NAME})|(?P<braced>{IN_FLAT_BRACES}))\}}"
    rf"|\(\((?P<arithmetic>{IN_FLAT_ARITHMETIC})\)\)|)"
)
_QUOTATION = rf"\"(?P<double>{IN_FLAT_QUOTES})\"|'(?P<single>[^']*+)'"
_search_in_document = re.compile(rf"{_EXPANSION}|[\\`]").search
_search_in_operand = re.compile(rf'{_EXPANSION}|[\\"`]').search
_SPECIAL = {
    Context.WORD: re.compile(rf"""{_EXPANSION}|{_QUOTATION}|[\\'"`]|[<>]\(""", re.DOTALL).search,
    Context.DOUBLE_QUOTED: _search_in_document,
    Context.QUOTED_OPERAND: _search_in_operand,
    Context.DOCUMENT: _search_in_document,
    Context.ARITHMETIC: _search_in_operand,
}
_ESCAPABLE = {
    Context.DOUBLE_QUOTED: '$`"\\',
    Context.QUOTED_OPERAND: '$`"\\}',
    Context.DOCUMENT: "$`\\",
    Context.ARITHMETIC: '$`"\\',
}
_PARAMETER_NAME = rf"{NAME}|[0-9]+|[-@*#?$!]"
_match_length = re.compile(rf"#({_PARAMETER_NAME})(?:\[(.+)\])?", re.DOTALL).fullmatch
_match_head = re.compile(rf"(!(?=[\w@*#?]))?({_PARAMETER_NAME})").match
_match_operator = re.compile(
    r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|~~?|:(?=.)|@[QEPAaKkUuL]\Z|\Z", re.DOTALL
).match
is_all_quoted = re.compile(r'"[^"]*"').fullmatch
_match_reference = re.compile(rf"({NAME})(?:\[(.+)\])?", re.DOTALL).fullmatch


def parse_assignment(word: str) -> Assignment | None:
    name, equals, value = word.partition("=")
    if equals and value[:1] != "(" and name.isidentifier() and name.isascii():
        return Assignment(name, None, False, value, None)
    try:
        return Parser(word).assignment()
    except ShellSyntaxError:
        return None


def parse_reference(text: str) -> tuple[str, str | None] | None:
    """Splits `name` or `name[subscript]`; returns None for anything else."""
    if text.isidentifier() and text.isascii():
        return text, None
    match = _match_reference(text)
    return (match[1], match[2]) if match else None


def parse_word(text: str, context: Context = Context.WORD) -> list[Part]:
    parts: list[Part] = []
    position, quoted = 0, context is not Context.WORD
    search = _SPECIAL[context]
    scanner = None
    while found := search(text, position):
        start, end = found.span()
        if start > position:
            _append(parts, Text(text[position:start], quoted))
        position, flat = end, found.lastgroup
        if flat == "name" or flat == "braced_name":
            parts.append(Parameter(found[flat]))
        elif flat == "double":
            parts.append(DoubleQuoted(parse_word(found[flat], Context.DOUBLE_QUOTED)))
        elif flat == "single":
            _append(parts, Text(found[flat], True))
        elif flat == "arithmetic":
            parts.append(Substitution("+", found[flat]))
        elif flat == "braced":
            parts.append(_braced(found[flat]))
        else:
            scanner = scanner or Parser(text)
            try:
                part, position = _construct(scanner, start, context)
            except ShellSyntaxError as error:
                return [*parts, Malformed(str(error))]
            if part:
                _append(parts, part)
    if position < len(text):
        _append(parts, Text(text[position:], quoted))
    return parts


def _braced(inner: str) -> Part:
    return parse_parameter(inner) or Malformed(f"${{{inner}}}: bad substitution")


def _append(parts: list[Part], part: Part) -> None:
    last = parts[-1] if parts else None
    if type(last) is Text and type(part) is Text and last.quoted == part.quoted:
        last.text += part.text
    else:
        parts.append(part)


def _construct(scanner: Parser, start: int, context: Context) -> tuple[Part | None, int]:
    text = scanner.text
    char, following = text[start], text[start + 1 : start + 2]
    quoted = context is not Context.WORD
    if char == "\\":
        if following == "\n":
            return None, start + 2
        if following and (not quoted or following in _ESCAPABLE[context]):
            return Text(following, True), start + 2
        return Text(char, True), start + 1
    if char in "<>":
        end = scanner.commands_end(start + 2)
        return Substitution(char, text[start + 2 : end - 1]), end
    dollar_quotes = context in (Context.WORD, Context.QUOTED_OPERAND)
    if char == "$" and following == '"' and dollar_quotes:
        return None, start + 1
    end = scanner.construct_end(start, quoted=not dollar_quotes)
    inner = text[start + 1 : end - 1]
    if char == "'":
        return Text(inner, True), end
    if char == '"':
        inner_context = context if context is Context.QUOTED_OPERAND else Context.DOUBLE_QUOTED
        return DoubleQuoted(parse_word(inner, inner_context)), end
    if char == "`":
        escapable = r'\\([$`\\"])' if context is Context.DOUBLE_QUOTED else r"\\([$`\\])"
        return Substitution(char, re.sub(escapable, r"\1", inner)), end
    return (_expansion(scanner, start, end) if inner else Text(char, quoted)), end


def _expansion(scanner: Parser, start: int, end: int) -> Part:
    opener, inner = scanner.text[start + 1], scanner.text[start + 2 : end - 1]
    if opener == "'":
        return Text(ansi_c(inner), True)
    if opener == "{":
        return _braced(inner)
    if opener == "[":
        return Substitution("+", inner)
    if inner[:1] == "(" and scanner.arithmetic_end(start + 3) == end:
        return Substitution("+", inner[1:-1])
    return Substitution("$", inner)


def parse_parameter(text: str) -> Parameter | None:
    """Parses what stands between `${` and `}`."""
    if (length := _match_length(text)) and _subscript_end(text, length.end(1)) == len(text):
        return Parameter(length[1], "#", length[2])
    head = _match_head(text.replace("\\\n", ""))
    if not head:
        return None
    if not text.startswith(head[0]) or text.startswith("\\\n", head.end()):
        return parse_parameter(text.replace("\\\n", "", 1))
    parameter = Parameter(head[2], head[1] or "")
    position = head.end()
    if text.startswith("[", position) and parse_reference(parameter.name):
        end = _subscript_end(text, position)
        if end <= position + 2:
            return None
        parameter.subscript, position = text[position + 1 : end - 1], end
    elif parameter.prefix and text[position:] in ("@", "*") and parse_reference(parameter.name):
        parameter.operator = "names" + text[position:]
        return parameter
    operator = _match_operator(text, position)
    if not operator:
        return None
    parameter.operator, rest = operator[0], text[operator.end() :]
    if parameter.operator == ":":
        parameter.operands = Parser(rest).split_at(":", 1)
    elif parameter.operator.startswith("/"):
        # A slash straight after `//` is the pattern's first character.
        lead = "/" if parameter.operator == "//" and rest.startswith("/") else ""
        pattern, *replacement = Parser(rest[len(lead) :]).split_at("/", 1)
        parameter.operands = [lead + pattern, *replacement]
    else:
        parameter.operands = [rest]
    return parameter


def _subscript_end(text: str, position: int) -> int:
    if not text.startswith("[", position):
        return position
    try:
        return Parser(text).bracketed_end(position + 1, "]")
    except ShellSyntaxError:
        return -1


def parse_array(text: str) -> list[str]:
    """Returns the words of `(...)` that was put together at run time."""
    try:
        return Parser(text).array_items()
    except ShellSyntaxError as error:
        raise AbortError(str(error)) from None
