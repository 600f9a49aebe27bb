"""Compiles a word for each of the places where one can stand: a string, a pattern, or a list of fields."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from userland.glob import escape, has_wildcards
from userland.shell.errors import ShellError
from userland.shell.expansion import arithmetic, parameter
from userland.shell.expansion.braces import expand_braces, has_braces
from userland.shell.expansion.code import Code, Piece, applied, choice_by, constant, staged
from userland.shell.expansion.fields import (
    EXPANDED,
    LITERAL,
    QUOTED,
    Expanded,
    Segments,
    Starred,
    add_segments,
    as_pattern,
    joined,
    may_glob,
    needs_care,
    split_segments,
    split_text,
)
from userland.shell.expansion.lines import DEFAULT_IFS
from userland.shell.expansion.plain import is_plainly_quoted, is_plainly_unquoted, plain_piece
from userland.shell.expansion.tilde import Tildes, mark_tildes, tilde_directory
from userland.shell.limits import MAX_STRING_LENGTH, string_too_long
from userland.shell.syntax.words import Context, DoubleQuoted, Parameter, Part, Substitution, Text, parse_word

if TYPE_CHECKING:
    from userland.shell.state import Shell

_is_special = re.compile(r"""[\\'"$`~*?\[({]""").search
_FEW_WORDS = 256
_is_special_after_braces = re.compile(r"""[\\'"$`~*?\[(]|[A-Z]\.\.[a-z]|[a-z]\.\.[A-Z]""").search


def fixed(text: str, kind: int = QUOTED) -> Piece:
    return Piece(constant(text), True, kind, text)


@lru_cache(maxsize=4096)
def string_piece(text: str, context: Context = Context.WORD, tildes: Tildes = Tildes.LEADING) -> Piece:
    """Compiles a word that is neither split nor globbed."""
    if not _is_special(text):
        return fixed(text)
    if context is Context.WORD:
        if is_plainly_quoted(text):
            return _quotation(text)
        if "$" in text and is_plainly_unquoted(text):
            return plain_piece(text)
    return _concatenation(_word_pieces(text, context, tildes))


def _quotation(text: str) -> Piece:
    return plain_piece(text[1:-1], QUOTED) if text[0] == '"' and "$" in text else fixed(text[1:-1])


@lru_cache(maxsize=1024)
def pattern_piece(text: str, quote: Callable[[str], str] = escape) -> Piece:
    """Compiles a word to a string in which `quote` has protected whatever was quoted."""

    def protected(piece: Piece) -> Piece:
        if piece.constant is not None:
            return fixed(quote(piece.constant)) if piece.kind == QUOTED else piece
        if not piece.scalar:
            return Piece(applied(lambda sh, segments: as_pattern(segments, quote), _segments([piece], False)))
        return Piece(applied(lambda sh, value: quote(value), piece.code)) if piece.kind == QUOTED else piece

    return _concatenation([protected(piece) for piece in _word_pieces(text)])


def operand_piece(text: str, quoted: bool) -> Piece:
    """Compiles the word of `${name:-word}`, whose own quotes survive into splitting."""
    pieces = _word_pieces(text, Context.QUOTED_OPERAND if quoted else Context.WORD)
    if all(piece.scalar and (quoted or piece.kind != QUOTED) for piece in pieces):
        return _concatenation(pieces)
    for piece in pieces:
        piece.kind = EXPANDED if piece.kind == LITERAL else piece.kind
    return Piece(_segments([fixed(""), *pieces] if quoted else pieces, False), scalar=False)


@lru_cache(maxsize=8192)
def fields_piece(text: str) -> Piece:
    """Compiles an argument. Its code gives one field as a `str`, or a list; a field may be a Glob."""
    if not _is_special(text):
        return fixed(text)
    if is_plainly_quoted(text):
        return _quotation(text)
    if not has_braces(text):
        return _fields(text)
    if _is_special_after_braces(text):
        expanded = list_code([_fields(word, Tildes.LEADING) for word in expand_braces(text)])
    else:
        expanded = _plain_braces(text)
    return Piece(choice_by(lambda sh: "braceexpand" in sh.options, expanded, _fields(text).code), False)


def _plain_braces(text: str) -> Code:
    kept: list[str] = []

    def expand(sh: Shell) -> list[str]:
        if kept:
            return kept
        fields = list(filter(None, expand_braces(text)))
        kept.extend(fields if len(fields) <= _FEW_WORDS else ())
        return fields

    return expand


def list_code(pieces: Sequence[Piece]) -> Code:
    """Returns code for the fields of several words, as a new list."""
    template = [piece.constant for piece in pieces]
    places = [index for index, text in enumerate(template) if text is None]
    if not places:
        return lambda sh: template.copy()

    def build(*codes: Code) -> Code:
        holes = list(zip(places, codes, strict=True))
        if len(holes) == 1:
            return _with_one_hole(template[: places[0]], codes[0], template[places[0] + 1 :])

        def run(sh: Shell) -> list[str | None]:
            fields = template.copy()
            shift = 0
            for index, code in holes:
                value = code(sh)
                if type(value) is str:
                    fields[index + shift] = value
                else:
                    fields[index + shift : index + shift + 1] = value
                    shift += len(value) - 1
            return fields

        return run

    return staged(build, *[pieces[index].code for index in places])


def _with_one_hole(before: list[str | None], code: Code, after: list[str | None]) -> Code:
    if before or after:
        return lambda sh: (
            [*before, value, *after] if type(value := code(sh)) is str else [*before, *value, *after]
        )
    return lambda sh: [value] if type(value := code(sh)) is str else [*value]


def _fields(text: str, tildes: Tildes = Tildes.ARGUMENT) -> Piece:
    pieces = _word_pieces(text, Context.WORD, tildes)
    if not pieces:
        return Piece(constant([]), False)
    literals = "".join(piece.constant or "x" for piece in pieces if piece.kind == LITERAL)
    wild = bool(may_glob(literals)) and (len(pieces) > 1 or has_wildcards(literals, True))
    if not wild and all(piece.scalar and piece.kind != EXPANDED for piece in pieces):
        return _concatenation(pieces)
    first = pieces[0]
    if len(pieces) == 1 and first.scalar and not wild:
        return Piece(applied(split_text, first.code), False, unsplit=first)
    if len(pieces) == 1 and first.kind == QUOTED:
        return Piece(applied(_quoted_fields, first.code), False)
    if wild or not all(piece.scalar for piece in pieces):
        return Piece(applied(split_segments, _segments(pieces, True)), False)
    kinds = [piece.kind for piece in pieces]

    def split(sh: Shell, *values: str) -> Expanded:
        whole = "".join(values)
        if whole and not needs_care(whole) and sh.values.get("IFS", DEFAULT_IFS) == DEFAULT_IFS:
            return whole
        return split_segments(sh, list(zip(values, kinds, strict=True)))

    return Piece(applied(split, *[piece.code for piece in pieces]), False)


def _quoted_fields(sh: Shell, value: Expanded) -> Expanded:
    if isinstance(value, Segments):
        return split_segments(sh, value)
    return joined(sh, value) if isinstance(value, Starred) else value


def _segments(pieces: list[Piece], splitting: bool) -> Code:
    kinds = [piece.kind for piece in pieces]

    def gather(sh: Shell, *values: Expanded) -> Segments:
        segments = Segments()
        for value, kind in zip(values, kinds, strict=True):
            add_segments(sh, segments, value, kind, splitting)
        return segments

    return applied(gather, *[piece.code for piece in pieces])


def _concatenation(pieces: list[Piece]) -> Piece:
    if len(pieces) == 1 and pieces[0].scalar:
        return pieces[0]
    codes = [p.code if p.scalar else applied(joined, p.code) for p in pieces if p.constant is None]
    if not codes:
        return fixed("".join([piece.constant or "" for piece in pieces]))
    texts = [""]
    for piece in pieces:
        if piece.constant is None:
            texts.append("")
        else:
            texts[-1] += piece.constant

    def build(first: Code, *others: Code) -> Code:
        head, middle = texts[:2]
        if not others:
            return lambda sh: f"{head}{first(sh)}{middle}"
        rest = list(zip(others, texts[2:], strict=True))

        def run(sh: Shell) -> str:
            result = f"{head}{first(sh)}{middle}"
            for code, text in rest:
                result += code(sh) + text
                if len(result) > MAX_STRING_LENGTH:
                    raise string_too_long()
            return result

        return run

    return Piece(
        staged(build, *codes),
        True,
        QUOTED,
        parts=[p if p.scalar else Piece(applied(joined, p.code)) for p in pieces],
    )


def _word_pieces(text: str, context: Context = Context.WORD, tildes: Tildes = Tildes.LEADING) -> list[Piece]:
    parts = parse_word(text, context)
    if "~" in text and context is Context.WORD:
        parts = mark_tildes(parts, tildes)
    return _pieces(parts, context is not Context.WORD)


def _pieces(parts: list[Part], quoted: bool) -> list[Piece]:
    pieces = []
    for part in parts:
        if isinstance(part, Text):
            pieces.append(fixed(part.text, QUOTED if part.quoted else LITERAL))
        elif isinstance(part, DoubleQuoted):
            pieces += _double_quoted(_pieces(part.parts, True))
        else:
            if isinstance(part, Parameter):
                piece = parameter.parameter_piece(part, quoted)
            else:
                piece = _substitution(part) if isinstance(part, Substitution) else _failure(part.message)
            if quoted:
                piece.kind = QUOTED
            pieces.append(piece)
    return pieces


def _double_quoted(pieces: list[Piece]) -> list[Piece]:
    """Quotes make a field even when empty, unless they hold an empty "$@"."""
    if len(pieces) <= 1 or all(piece.scalar for piece in pieces):
        return pieces or [fixed("")]

    def gather(sh: Shell, *values: Expanded) -> Segments:
        segments = Segments()
        for value in values:
            add_segments(sh, segments, value, QUOTED, False)
        vanishes = any(type(value) is list and not value for value in values)
        return Segments() if vanishes and not joined(sh, segments) else segments

    return [Piece(applied(gather, *[piece.code for piece in pieces]), False, QUOTED)]


def _substitution(part: Substitution) -> Piece:
    kind, source = part.kind, part.source
    if kind == "+":
        number = arithmetic.arithmetic_code(source)
        return Piece(staged(lambda code: lambda sh: str(code(sh)), number), expression=source, number=number)
    if kind == "~":
        return Piece(lambda sh: tilde_directory(sh, source), kind=QUOTED)

    if kind not in "<>":
        from userland.shell.execution.substitutions import substitution_code  # Commands hold words in turn.

        return Piece(substitution_code(source))

    async def path(sh: Shell) -> str:
        return sh.substitute_process(source, kind)

    return Piece(path, kind=QUOTED)


def _failure(message: str) -> Piece:
    def fail(sh: Shell) -> str:
        raise ShellError(message)

    return Piece(fail)
