"""`$0`, its fields, and the variables that say how it is split."""

import re
from collections.abc import Callable, Iterable
from operator import methodcaller

from userland.commands.languages.awk import columns, strings
from userland.commands.languages.awk.values import Fatal, StrNum, Value, to_int

MAX_FIELDS = 1 << 24
_ODD_ASCII_SPACES = "\r\v\f\x1c\x1d\x1e\x1f"
"""`str.split` splits at these, and at Unicode's spaces, where awk does not."""


class Record:
    """Keeps these entries of the program's namespace, which compiled code reads directly.

    `line` is `$0`, or None when a field has changed. `fields` holds the fields' text, and `assigned` the
    value of each that was set. While `quick` holds, `line.split(separator)` is right for any line but "".
    """

    def __init__(
        self, variables: dict[str, Value], text: Callable[[Value], str], csv: bool, uses_fields: bool
    ) -> None:
        self._uses_fields = uses_fields
        self._variables = variables
        self._text = text
        self.method = "CSV" if csv else "FS"
        self._separator: strings.Separator = " "
        self._widths: list[tuple[int, int | None]] = []
        self._plain_spaces = False
        self._regular = True
        variables.update(line="", fields=[], assigned={}, quick=False, separator=None)

    def configure(self, method: str | None = None) -> None:
        """Take up a change to FS, FIELDWIDTHS or FPAT, which `method` names, or to RS or IGNORECASE."""
        variables = self._variables
        if method and self.method != "CSV":
            self.method = method
        if self.method == "FIELDWIDTHS":
            self._widths = _parse_widths(variables["v_FIELDWIDTHS"])
        elif self.method == "FPAT":
            self._separator = strings.compile_regex(variables["v_FPAT"], variables["regex_flags"])
        elif not variables["v_RS"] and len(text := variables["v_FS"]) == 1 and text != " ":
            # In a paragraph, a newline separates fields too.
            either = "\n|" + ("\\" + text if text in "^\\" else f"[{text}]")
            self._separator = strings.compile_regex(either, variables["regex_flags"])
        else:
            self._separator = strings.separator_for(variables["v_FS"], variables["regex_flags"])
        self._choose_quick()

    def inspect(self, block: str) -> None:
        """Look once at a block of input, so that its lines need no looking at."""
        if self._separator != " ":
            self._plain_spaces = False
        elif len(block) < 256 and block[:-1].isprintable() and block[-1:] == "\n":
            self._plain_spaces = True
        elif block.isascii():
            self._plain_spaces = not any(character in block for character in _ODD_ASCII_SPACES)
        else:
            self._plain_spaces = block.replace("\n", " ").replace("\t", " ").isprintable()
        self._choose_quick()

    def _choose_quick(self) -> None:
        separator = self._separator if self.method == "FS" else ""
        simple = isinstance(separator, str) and bool(separator) and (separator != " " or self._plain_spaces)
        self._variables.update(quick=simple, separator=None if separator == " " else separator)

    def split(self, line: str) -> list[str]:
        separator = self._separator
        if self.method == "FS":
            return strings.split(line, separator)
        if self.method == "CSV":
            return strings.split_csv(line)
        if self.method == "FPAT" and not isinstance(separator, str):
            return [match[0] for match in strings.find_fields(line, separator)]
        return [line[start:end] for start, end in self._widths if start < len(line)]

    def rows(self, lines: list[str], block: str | None, wanted: tuple[int, ...]) -> Iterable[Value]:
        """The wanted fields of each line. `block` is their text, if each ends with a newline."""
        separator = self._separator if self.method == "FS" else ""
        if block and self._regular and len(lines) >= columns.WORTHWHILE_LINES and isinstance(separator, str):
            if separator and (rows := columns.pick_from_block(block, len(lines), separator, wanted)):
                return rows
            self._regular = False
        self.inspect(block or " ".join(lines))
        if not self._variables["quick"]:
            return columns.pick_from_lines(lines, self.split, wanted)
        limit = -1 if columns.LAST in wanted else wanted[-1]
        return columns.pick_from_lines(
            lines, methodcaller("split", self._variables["separator"], limit), wanted
        )

    def resplit(self) -> None:
        self._variables["fields"] = self.split(self._variables["line"])

    def rebuild(self) -> str:
        variables = self._variables
        if variables["line"] is None:
            variables["line"] = variables["assigned"][0] = variables["v_OFS"].join(variables["fields"])
        return variables["line"]  # type: ignore[no-any-return]

    def field(self, number: float) -> str:
        fields: list[str] = self._variables["fields"]
        if number >= 1:
            return fields[int(number) - 1] if number < len(fields) + 1 else ""
        if not number > -1:
            raise Fatal(f"attempt to access field {to_int(number)}")
        return self.rebuild()

    def field_value(self, number: float) -> Value:
        text = self.field(number)
        value = self._variables["assigned"].get(to_int(number))
        return StrNum(text) if value is None else value

    def set_line(self, value: Value) -> Value:
        variables = self._variables
        variables["line"] = text = value if isinstance(value, str) else self._text(value)
        variables["assigned"] = {0: value}
        if self._uses_fields:
            variables["fields"] = self.split(text)
        return value

    def set_field(self, value: Value, number: float) -> Value:
        variables, position = self._variables, number if type(number) is int else to_int(number)
        if position < 1:
            self.field(number)
            return self.set_line(value)
        if position > len(variables["fields"]):
            self.set_field_count(position)
        variables["fields"][position - 1] = value if type(value) is str else self._text(value)
        variables["assigned"][position] = value
        variables["line"] = None
        return value

    def set_field_count(self, number: float) -> float:
        variables, count = self._variables, to_int(number)
        if not 0 <= count <= MAX_FIELDS:
            raise Fatal("NF set to negative value" if count < 0 else f"more than {MAX_FIELDS} fields")
        fields = variables["fields"]
        if count < len(fields):
            variables["assigned"] = {at: it for at, it in variables["assigned"].items() if at <= count}
        fields[count:] = [""] * (count - len(fields))
        variables["line"] = None
        return number


def _parse_widths(text: str) -> list[tuple[int, int | None]]:
    spans: list[tuple[int, int | None]] = []
    position, words = 0, text.split()
    for word in words:
        match = re.fullmatch(r"(?:([0-9]{1,9}):)?(?:([0-9]{1,9})|\*)", word)
        if not match or (match[2] is None and len(spans) < len(words) - 1):
            raise Fatal(f"invalid FIELDWIDTHS value, for field {len(spans) + 1}, near `{word}'")
        start = position + int(match[1] or 0)
        position = start + int(match[2] or 0)
        spans.append((start, position if match[2] else None))
    return spans
