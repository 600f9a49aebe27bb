"""Splits awk source into tokens."""

import re
from typing import NamedTuple

from userland.commands.languages.awk.syntax import ProgramError
from userland.printf.escapes import byte_character, join_bytes

KEYWORDS = frozenset(
    {"BEGIN", "END", "BEGINFILE", "ENDFILE", "function", "func", "if", "else", "while", "for", "do", "in"}
    | {"break", "continue", "next", "nextfile", "exit", "return", "delete", "getline", "print", "printf"}
    | {"switch", "case", "default"}
)
MANY = 1000
BUILTINS = {
    **dict.fromkeys(("sin", "cos", "exp", "log", "sqrt", "int", "tolower", "toupper", "system"), (1, 1)),
    **dict.fromkeys(("compl", "strtonum", "isarray", "typeof", "mkbool"), (1, 1)),
    **dict.fromkeys(("atan2", "index", "lshift", "rshift"), (2, 2)),
    **dict.fromkeys(("length", "srand", "fflush"), (0, 1)),
    **dict.fromkeys(("rand", "systime"), (0, 0)),
    **dict.fromkeys(("close", "mktime"), (1, 2)),
    **dict.fromkeys(("substr", "sub", "gsub", "match"), (2, 3)),
    **dict.fromkeys(("split", "patsplit"), (2, 4)),
    **dict.fromkeys(("asort", "asorti"), (1, 3)),
    **dict.fromkeys(("and", "or", "xor"), (2, MANY)),
    "gensub": (3, 4),
    "strftime": (0, 3),
    "sprintf": (1, MANY),
}
"""The fewest and the most arguments of each."""

_TOKEN = re.compile(
    r"""(?:[ \t\r\f\v]|\\\r?\n|\#[^\n]*)*+
    (?:(?P<number>0[xX][0-9a-fA-F]+|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)
      |(?P<name>[A-Za-z_]\w*)
      |(?P<string>"(?:[^"\\\n]|\\(?s:.))*+")
      |(?P<mark>\*\*=?|[-+*/%^=!<>]=|\+\+|--|&&|\|[|&]|>>|!~|(?s:.))
      |(?P<end>\Z))""",
    re.VERBOSE | re.ASCII,
)
_REGEX = re.compile(r"/((?:\[\^?\]?(?:\[:\w+:\]|\\.|[^]\n])*+\]|\\(?s:.)|[^/\\\n])*+)/")
_ESCAPE = re.compile(r"\\([0-7]{1,3}|x[0-9A-Fa-f]{1,2}|.)", re.DOTALL)
_LETTERS = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"', strict=True)) | {"\n": ""}
_OPERAND_ENDS = frozenset({"number", "string", "regex", "name", "builtin", ")", "]", "++", "--", "getline"})
_LINE_GOES_ON = frozenset({"{", "&&", "||", ",", "?", ":", "do", "else", "\n"})


class Token(NamedTuple):
    kind: str
    """A keyword or mark itself, or one of number, string, regex, name, call, builtin and end."""
    text: str
    line: int
    start: int


def unescape(text: str, warnings: list[str] | None = None) -> str:
    """The value of a string constant, or of an assignment on the command line."""

    def expand(match: re.Match[str]) -> str:
        code = match[1]
        if code[0] in "01234567" or len(code) > 1:
            return byte_character(int(code[1:], 16) if code[0] == "x" else int(code, 8))
        if code not in _LETTERS and warnings is not None:
            warnings.append(f"escape sequence `\\{code}' treated as plain `{code}'")
        return _LETTERS.get(code, code)

    return join_bytes(_ESCAPE.sub(expand, text)) if "\\" in text else text


def tokenize(source: str, first_line: int) -> list[Token]:
    tokens: list[Token] = []
    position, line, previous = 0, first_line, "\n"
    while match := _TOKEN.match(source, position):
        kind = str(match.lastgroup)
        text, start, end = match[kind], match.start(kind), match.end()
        if kind == "name":
            is_call = source.startswith("(", end)
            kind = (
                text if text in KEYWORDS else "builtin" if text in BUILTINS else "call" if is_call else kind
            )
        elif text == '"':
            raise ProgramError("unterminated string", line)
        elif text in ("/", "/=") and previous not in _OPERAND_ENDS:
            if not (regex := _REGEX.match(source, start)):
                raise ProgramError("unterminated regexp", line)
            kind, text, end = "regex", regex[1].replace("\\\n", ""), regex.end()
        elif kind == "mark":
            kind = text.replace("**", "^")
        if kind != "\n" or previous not in _LINE_GOES_ON:
            tokens.append(Token(kind, text, line + source.count("\n", position, start), start))
            previous = kind
        if kind == "end":
            break
        line += source.count("\n", position, end)
        position = end
    return tokens
