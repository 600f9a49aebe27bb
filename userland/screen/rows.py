"""Lays a line of any text out in rows of a screen, keeping its colours and showing what cannot be printed."""

import re
from collections.abc import Sequence

from userland.width import character_width

COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
INVERSE, NOT_INVERSE, PLAIN = "\x1b[7m", "\x1b[27m", "\x1b[m"
_PIECE = re.compile(rf"{COLOUR.pattern}|.", re.DOTALL)


def visible(character: str) -> str:
    """`^A` for a control character, `<FF>` for a byte that is not UTF-8, and otherwise the character."""
    code = ord(character)
    if code < 0x20 or code == 0x7F:
        return "ESC" if code == 0x1B else "^" + chr(code ^ 0x40)
    if 0xDC80 <= code <= 0xDCFF:
        return f"<{code & 0xFF:02X}>"
    return f"<U+{code:04X}>" if 0x80 <= code < 0xA0 else character


def lay_out(
    line: str,
    width: int,
    *,
    colours: bool,
    marks: Sequence[tuple[int, int]] = (),
    tab: int = 8,
    skip: int = 0,
) -> list[str]:
    """At least one row. `marks` are spans of the text without its colours; `skip` columns are left out."""
    if not marks and line.isascii() and line.isprintable():
        return [line[start : start + width] for start in range(skip, len(line), width)] or [""]
    marked = {index for start, end in marks for index in range(start, end)}
    rows, row, used = [], [], 0
    style, column, index = "", 0, 0
    for piece in _PIECE.findall(line) if colours else line:
        if len(piece) > 1:
            if piece[-1] == "m":
                style = "" if piece in (PLAIN, "\x1b[0m") else (style + piece)[-200:]
                row.append(piece)
            continue
        shown = " " * (tab - column % tab) if piece == "\t" else visible(piece)
        inverse = index in marked or (piece not in (shown, "\t"))
        index += 1
        for character in shown:
            cells = character_width(character)
            column += cells
            if skip and column - cells < skip:
                continue
            if used + cells > width and used:
                rows.append("".join(row) + (PLAIN if style else ""))
                row, used = [style], 0
            row.append(INVERSE + character + NOT_INVERSE if inverse else character)
            used += cells
    rows.append("".join(row) + (PLAIN if style else ""))
    return [row.replace(NOT_INVERSE + INVERSE, "") for row in rows]
