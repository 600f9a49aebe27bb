"""Puts the values of a word's parts together: as one string, as a pattern, or split into fields."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from userland.glob import escape, has_wildcards
from userland.shell.expansion.lines import ALL_FIELDS, DEFAULT_IFS, delimiter_regex, line_splitter

if TYPE_CHECKING:
    from userland.shell.state import Shell


# How a piece of text takes part in splitting and globbing. BOUNDARY separates the elements of "$@".
LITERAL, QUOTED, EXPANDED, BOUNDARY = range(4)


class Starred(list[str]):
    """The elements of `$*` or `${array[*]}`, which quoting joins into one field."""


class Segments(list[tuple[str, int]]):
    """Pieces of text, each with its own kind of quoting."""


class Glob(str):
    """A field that still has to be matched against paths. As text it is the field to keep if none match."""

    pattern: str


Expanded = str | list[str] | Segments

may_glob = re.compile(r"[*?\[(]").search
needs_care = re.compile(r"[*?\[( \t\n]").search
_default_fields = re.compile(r"[^ \t\n]+").findall


def separators(sh: Shell) -> str:
    ifs = sh.get("IFS")
    return DEFAULT_IFS if ifs is None else ifs


def joined(sh: Shell, value: Expanded) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, Segments):
        return "".join([text for text, _ in value])
    return (separators(sh)[:1] if isinstance(value, Starred) else " ").join(value)


def add_segments(sh: Shell, segments: Segments, value: Expanded, kind: int, splitting: bool) -> None:
    if isinstance(value, str):
        segments.append((value, kind))
    elif isinstance(value, Segments):
        segments += value
    elif kind == QUOTED and isinstance(value, Starred):
        segments.append((joined(sh, value), kind))
    elif kind != QUOTED and splitting and separators(sh):
        segments.append((separators(sh)[0].join(value), kind))
    else:
        boundary = (separators(sh)[:1] if isinstance(value, Starred) else " ", BOUNDARY)
        for index, text in enumerate(value):
            segments += (boundary, (text, kind)) if index else ((text, kind),)


def as_pattern(segments: list[tuple[str, int]], quote: Callable[[str], str] = escape) -> str:
    return "".join([quote(text) if kind == QUOTED else text for text, kind in segments])


def split_blanks(text: str) -> list[str]:
    """Splits as the default IFS does. `str.split` is far quicker, but knows more spaces, none of them printable."""
    plain = text.isprintable() or text.replace("\n", " ").replace("\t", " ").isprintable()
    return text.split() if plain else _default_fields(text)


def split_text(sh: Shell, text: str) -> str | list[str]:
    """Splits a word that is nothing but one unquoted expansion."""
    usual = sh.values.get("IFS", DEFAULT_IFS) == DEFAULT_IFS
    if usual and text.isalnum():
        return text
    if "*" in text or "?" in text or "[" in text or "(" in text:
        return split_segments(sh, [(text, EXPANDED)])
    fields = split_blanks(text) if usual else line_splitter(separators(sh), ALL_FIELDS)(text)
    return fields[0] if len(fields) == 1 else fields


def split_segments(sh: Shell, segments: list[tuple[str, int]]) -> list[str]:
    fields: list[str] = []
    current: list[tuple[str, int]] = []
    ended_by_blank = False
    ifs = separators(sh)
    for text, kind in segments:
        if kind == BOUNDARY:
            if current:
                fields.append(_field(sh, current))
            current, ended_by_blank = [], False
        elif kind == EXPANDED and ifs:
            pieces = delimiter_regex(ifs).split(text)
            for piece, delimiter in zip(pieces[::2], pieces[1::2], strict=False):
                if piece:
                    current.append((piece, kind))
                if current or (delimiter and not ended_by_blank):
                    fields.append(_field(sh, current))
                    current, ended_by_blank = [], not delimiter
                elif delimiter:
                    ended_by_blank = False
            if pieces[-1]:
                current.append((pieces[-1], kind))
        elif text or kind == QUOTED:
            current.append((text, kind))
    if current:
        fields.append(_field(sh, current))
    return fields


def _field(sh: Shell, segments: list[tuple[str, int]]) -> str:
    field, wild = "", False
    for text, kind in segments:
        field += text
        wild = wild or (kind != QUOTED and may_glob(text) is not None)
    if not wild or "noglob" in sh.options:
        return field
    pattern = as_pattern(segments)
    if not has_wildcards(pattern, "extglob" in sh.options):
        return field
    glob = Glob(field)
    glob.pattern = pattern
    sh.has_globs = True
    return glob
