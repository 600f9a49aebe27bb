"""Parses the expression inside `[[ ]]`."""

from userland.shell.errors import ShellSyntaxError
from userland.shell.syntax.simple import SimpleParser
from userland.shell.syntax.tree import Check, Logic

UNARY_OPERATORS = frozenset(f"-{letter}" for letter in "abcdefghknoprstuvwxzGLNORS")
BINARY_OPERATORS = frozenset({"=", "==", "!=", "<", ">", "-nt", "-ot", "-ef"}) | {
    f"-{name}" for name in ("eq", "ne", "lt", "le", "gt", "ge")
}


def parse_conditional(parser: SimpleParser) -> Check | Logic:
    """Parses up to and including `]]`."""
    expression = _chain(parser, "||")
    if parser.next_token() != "]]":
        raise _error(parser, "syntax error in conditional expression")
    parser.position += 2
    return expression


def _chain(parser: SimpleParser, operator: str) -> Check | Logic:
    operands = []
    while True:
        operands.append(_chain(parser, "&&") if operator == "||" else _term(parser))
        parser.skip_newlines()
        if not parser.take(operator):
            return Logic(operator, operands) if len(operands) > 1 else operands[0]


def _term(parser: SimpleParser) -> Check | Logic:
    parser.skip_newlines()
    token = parser.next_token()
    if token in ("(", "!") and not parser.text.startswith("!(", parser.position if parser.extglob else -1):
        parser.position += 1
        parser.descend()
        inner = _chain(parser, "||") if token == "(" else _term(parser)
        parser.ascend()
        if token == "(" and not parser.take(")"):
            raise _error(parser, "expected `)'")
        return Logic(token, [inner])
    left = _operand(parser, "unexpected token in conditional command")
    if left in UNARY_OPERATORS:
        return Check(left, [_operand(parser, "unexpected argument to conditional unary operator")])
    operator = parser.next_token()
    if operator in ("]]", "&&", "||", ")", "\n"):
        return Check("-n", [left])
    if operator not in BINARY_OPERATORS and operator != "=~":
        raise _error(parser, "conditional binary operator expected")
    parser.position += len(operator)
    extglob, parser.extglob = parser.extglob, True
    right = _operand(parser, "unexpected argument to conditional binary operator", regex=operator == "=~")
    parser.extglob = extglob
    return Check(operator, [left, right])


def _operand(parser: SimpleParser, complaint: str, regex: bool = False) -> str:
    word = "" if parser.next_token() == "]]" else _regex_word(parser) if regex else parser.word()
    if not word:
        raise _error(parser, complaint)
    return word


def _regex_word(parser: SimpleParser) -> str:
    """In a regular expression, `|` and balanced parentheses are part of the word."""
    start = parser.position
    while True:
        parser.word()
        if parser.text.startswith("(", parser.position):
            parser.position = parser.bracketed_end(parser.position + 1, ")")
        elif parser.text.startswith("|", parser.position):
            parser.position += 1
        else:
            return parser.text[start : parser.position]


def _error(parser: SimpleParser, complaint: str) -> ShellSyntaxError:
    token = parser.next_token()
    if not token:
        return parser.error("unexpected EOF while looking for `]]'", incomplete=True)
    return parser.error(f"{complaint}: unexpected token `{'newline' if token.isspace() else token}'")
