"""The output modes: each turns column names and rows into text."""

import html
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain, zip_longest
from types import MappingProxyType

Value = str | bytes | int | float | None
Rows = Iterable[Sequence[Value]]

_needs_csv_quotes = re.compile(r"""[^!-~]|["']|\A\Z""").search
_SEPARATORS = {"csv": (",", "\r\n"), "tabs": ("\t", "\n"), "list": ("|", "\n"), "quote": (",", "\n")}
_SEPARATORS |= {"ascii": ("\x1f", "\x1e")}


@dataclass
class Style:
    mode: str = "list"
    headers: bool | None = None
    separator: str = "|"
    newline: str = "\n"
    null: str = ""
    table: str = "table"
    widths: Sequence[int] = ()

    def choose(self, mode: str, by_option: bool = False) -> None:
        self.mode = mode
        self.separator, newline = _SEPARATORS.get(mode, (self.separator, "\n"))
        self.newline = "\n" if by_option and mode == "csv" else newline
        if mode == "column" and self.headers is None and not by_option:
            self.headers = True

    def text(self, value: Value) -> str:
        if isinstance(value, bytes):
            return value.decode("utf-8", "surrogateescape")
        if isinstance(value, float):
            return _real(f"{value:.15g}")
        return self.null if value is None else str(value)


def _real(digits: str) -> str:
    """SQLite always shows a decimal point."""
    if digits.endswith("inf"):
        return digits.replace("inf", "Inf")
    mantissa, letter, exponent = digits.partition("e")
    return digits if "." in mantissa else f"{mantissa}.0{letter}{exponent}"


def _exact(value: float) -> str:
    return _real(repr(value)).replace("Inf", "1e999")


def literal(value: Value) -> str:
    if isinstance(value, str):
        if "\0" in value or (not value.isascii() and re.search("[\udc80-\udcff]", value)):
            return f"CAST({literal(value.encode('utf-8', 'surrogateescape'))} AS TEXT)"
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes):
        return f"X'{value.hex()}'"
    return "NULL" if value is None else _exact(value) if isinstance(value, float) else str(value)


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def plain_identifier(name: str) -> str:
    """Quoted only if it has to be. SQLite itself says which words are keywords."""
    if re.fullmatch(r"[A-Za-z_]\w*", name, re.ASCII):
        with closing(sqlite3.connect(":memory:")) as scratch, suppress(sqlite3.Error):
            scratch.execute(f"SELECT 1 AS {name}")
            return name
    return identifier(name)


def _separated(cell: Callable[[Style, Value], str]) -> Callable[[Style, list[str], Rows], Iterator[str]]:
    def lines(style: Style, names: list[str], rows: Rows) -> Iterator[str]:
        for row in chain([names] if style.headers else [], rows):
            yield style.separator.join([cell(style, value) for value in row]) + style.newline

    return lines


def _csv_cell(style: Style, value: Value) -> str:
    text = style.text(value)
    return (
        identifier(text)
        if value is not None and (_needs_csv_quotes(text) or style.separator in text)
        else text
    )


def _line(style: Style, names: list[str], rows: Rows) -> Iterator[str]:
    width = max(5, *map(len, names))
    for index, row in enumerate(rows):
        yield "\n" if index else ""
        yield from (
            f"{name:>{width}} = {style.text(value)}\n" for name, value in zip(names, row, strict=True)
        )


def _json(style: Style, names: list[str], rows: Rows) -> Iterator[str]:
    def cell(value: Value) -> str:
        if isinstance(value, float):
            return _exact(value)
        return json.dumps(style.text(value) if isinstance(value, bytes) else value, ensure_ascii=False)

    for index, row in enumerate(rows):
        members = ",".join(f"{cell(name)}:{cell(value)}" for name, value in zip(names, row, strict=True))
        yield (",\n{" if index else "[{") + members + "}"
    yield "]\n"


def _insert(style: Style, names: list[str], rows: Rows) -> Iterator[str]:
    columns = f"({','.join(map(plain_identifier, names))})" if style.headers else ""
    start = f"INSERT INTO {plain_identifier(style.table)}{columns} VALUES("
    return (f"{start}{','.join(map(literal, row))});\n" for row in rows)


def _html(style: Style, names: list[str], rows: Rows) -> Iterator[str]:
    for tag, row in chain([("TH", names)] if style.headers else [], (("TD", row) for row in rows)):
        cells = (html.escape(style.text(value)).replace("&#x27;", "&#39;") for value in row)
        yield "<TR>" + "".join(f"<{tag}>{cell}</{tag}>\n" for cell in cells) + "</TR>\n"


@dataclass(frozen=True)
class _Grid:
    """A mode that lines its columns up. A rule is its left end, fill, crossing and right end."""

    edge: str
    top: str | None
    middle: str
    bottom: str | None

    def __call__(self, style: Style, names: list[str], rows: Rows) -> Iterator[str]:
        records = [[style.text(value).expandtabs().splitlines() or [""] for value in row] for row in rows]
        asked = [*style.widths, *[0] * len(names)]
        widths = [
            max(abs(asked[index]), len(name), *(len(line) for record in records for line in record[index]))
            for index, name in enumerate(names)
        ]

        def rule(parts: str | None) -> str:
            if not self.edge:
                return "  ".join("-" * width for width in widths) + "\n" if parts else ""
            return (
                f"{parts[0]}{parts[2].join(parts[1] * (w + 2) for w in widths)}{parts[3]}\n" if parts else ""
            )

        def line(cells: Iterable[str]) -> str:
            padded = [
                c.rjust(w) if a < 0 else c.ljust(w) for c, w, a in zip(cells, widths, asked, strict=False)
            ]
            return (
                f"{self.edge} {f' {self.edge} '.join(padded)} {self.edge}\n"
                if self.edge
                else "  ".join(padded) + "\n"
            )

        if self.edge:
            yield rule(self.top) + line(
                " " * ((w - len(n)) // 2) + n for n, w in zip(names, widths, strict=True)
            )
            yield rule(self.middle)
        elif style.headers:
            yield line(names) + rule(self.middle)
        tall = any(len(cell) > 1 for record in records for cell in record)
        for index, record in enumerate(records):
            if index and tall:
                yield rule(self.top and self.middle) if self.edge else "\n"
            yield from map(line, zip_longest(*record, fillvalue=""))
        yield rule(self.bottom)


MODES: Mapping[str, Callable[[Style, list[str], Rows], Iterator[str]]] = MappingProxyType(
    {
        "ascii": _separated(Style.text),
        "box": _Grid("│", "┌─┬┐", "├─┼┤", "└─┴┘"),
        "column": _Grid("", None, "-", None),
        "csv": _separated(_csv_cell),
        "html": _html,
        "insert": _insert,
        "json": _json,
        "line": _line,
        "list": _separated(Style.text),
        "markdown": _Grid("|", None, "|-||", None),
        "quote": _separated(lambda _, value: literal(value)),
        "table": _Grid("|", "+-++", "+-++", "+-++"),
        "tabs": _separated(Style.text),
    }
)
