"""diff -D and the line and group formats: both files merged into one text."""

import re
from collections.abc import Iterator

from kernel.text import encode
from userland.commands.search.diff.formats import Comparison
from userland.diff.changes import Change
from userland.options import Arguments, CommandError

_CHARACTER = rb"c'(?P<char>[^'\\]|\\[0-7]{1,3})'"
_NUMBER = rb"(?P<spec>[-0]*[0-9]{0,4}(?:\.[0-9]{0,4})?[doxX])"
_LINE_DIRECTIVE = re.compile(rb"%(?:[%lL]|" + _CHARACTER + b"|" + _NUMBER + b"n)")
_GROUP_TOKEN = re.compile(
    rb"(?s)%(?:[%<>=]|" + _CHARACTER + b"|" + _NUMBER + rb"(?P<name>[eflmnEFLMN])"
    rb"|\((?P<left>[0-9]{1,18}|[eflmnEFLMN])=(?P<right>[0-9]{1,18}|[eflmnEFLMN])\?)|[^%:)]+|."
)
_MAX_DEPTH = 50


def _character(spelling: bytes) -> bytes:
    return bytes([int(spelling[1:], 8) & 255]) if len(spelling) > 1 else spelling


def _group_formats(args: Arguments) -> dict[str, bytes]:
    given = {kind: args.get(f"{kind}-group-format") for kind in ("old", "new", "changed", "unchanged")}
    if (name := args.get("ifdef")) is not None:
        name = name.replace("%", "%%")
        given = {
            "old": f"#ifndef {name}\n%<#endif /* ! {name} */\n",
            "new": f"#ifdef {name}\n%>#endif /* {name} */\n",
            "changed": f"#ifndef {name}\n%<#else /* {name} */\n%>#endif /* {name} */\n",
        }
    formats = {kind: encode(text) for kind, text in given.items() if text is not None}
    old, new = (
        formats.get("old", formats.get("changed", b"%<")),
        formats.get("new", formats.get("changed", b"%>")),
    )
    return {"old": old, "new": new, "changed": old + new, "unchanged": b"%="} | formats


class _Group:
    def __init__(self, comparison: Comparison, span: Change) -> None:
        self._comparison = comparison
        self._span = span

    def _value(self, name: bytes) -> int:
        span = self._span
        start, end = (span.new_start, span.new_end) if name.isupper() else (span.old_start, span.old_end)
        values = {b"e": start, b"f": start + 1, b"l": end, b"m": end + 1, b"n": end - start}
        return int(name) if name.isdigit() else values[name.lower()]

    def _lines(self, kind: str) -> bytes:
        args, span = self._comparison.settings.args, self._span
        template = encode(args.get(f"{kind}-line-format", args.get("line-format", "%l\n")))
        lines, start, end = self._comparison.old, span.old_start, span.old_end
        if kind == "new":
            lines, start, end = self._comparison.new, span.new_start, span.new_end
        return b"".join([_format_line(template, lines[index], index + 1) for index in range(start, end)])

    def expand(self, tokens: Iterator[re.Match[bytes]], closer: bytes = b"", depth: int = 0) -> bytes:
        if depth > _MAX_DEPTH:
            raise CommandError(f"format is nested more than {_MAX_DEPTH} deep")
        text = b""
        for token in tokens:
            if token[0] == closer:
                break
            if token["left"]:
                then, otherwise = self.expand(tokens, b":", depth + 1), self.expand(tokens, b")", depth + 1)
                text += then if self._value(token["left"]) == self._value(token["right"]) else otherwise
            elif token["spec"]:
                text += (b"%" + token["spec"]) % self._value(token["name"])
            elif token["char"]:
                text += _character(token["char"])
            elif kind := {b"%<": "old", b"%>": "new", b"%=": "unchanged"}.get(token[0]):
                text += self._lines(kind)
            else:
                text += b"%" if token[0] == b"%%" else token[0]
        return text


def _format_line(template: bytes, line: bytes, number: int) -> bytes:
    def directive(found: re.Match[bytes]) -> bytes:
        if found["spec"]:
            return (b"%" + found["spec"]) % number
        if found["char"]:
            return _character(found["char"])
        return {b"%L": line, b"%l": line.removesuffix(b"\n"), b"%%": b"%"}[found[0]]

    return _LINE_DIRECTIVE.sub(directive, template)


def merged(comparison: Comparison) -> Iterator[bytes]:
    formats = _group_formats(comparison.settings.args)
    for changed, span in comparison.stretches():
        removes, adds = span.old_start < span.old_end, span.new_start < span.new_end
        if removes or adds:
            kind = (
                "unchanged" if not changed else "changed" if removes and adds else "old" if removes else "new"
            )
            yield _Group(comparison, span).expand(_GROUP_TOKEN.finditer(formats[kind]))
