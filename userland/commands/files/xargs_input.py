"""How xargs cuts its input into items: at blanks with quoting, at line ends, or at a delimiter."""

import re
from dataclasses import dataclass

_AWKWARD = re.compile(rb"""['"\\\r\v\f\0]""").search
_QUOTED = rb"""\\.|\\\Z|'[^'\n]*'|"[^"\n]*\""""
_WORD = re.compile(rb"""[ \t\r\v\f]*+((?:[^ \t\n'"\\]++|%b)*+)([ \t]*\n|['"]?)""" % _QUOTED, re.DOTALL)
_LINE = re.compile(rb"""[ \t\r\v\f]*+((?:[^\n'"\\]++|%b)*+)(\n|['"]?)""" % _QUOTED, re.DOTALL)
_QUOTING = re.compile(rb"""\\(.?)|'([^']*)'|"([^"]*)\"""", re.DOTALL)


@dataclass(slots=True)
class Splitter:
    """Is fed blocks that end where a line does. In its results, `None` ends a line if `marks_lines`."""

    delimiter: bytes | None
    whole_lines: bool
    marks_lines: bool
    unmatched: str = ""
    """Which kind of quote was left open; nothing after it is read."""
    _continued: bytes = b""

    def split(self, block: bytes) -> list[bytes | None]:
        """The items in `block`; an empty one is the end of the input."""
        items: list[bytes | None] = []
        if self.delimiter is not None:
            found = block.removesuffix(self.delimiter).split(self.delimiter) if block else []
            items += [item.partition(b"\0")[0] for item in found] if self.delimiter != b"\0" else found
            return [part for item in items for part in (item, None)] if self.marks_lines else items
        if block.endswith(b"\\\n"):
            self._continued += block
            return items
        block, self._continued = self._continued + block, b""
        if not (self.marks_lines or _AWKWARD(block)):
            items += (
                filter(None, map(bytes.lstrip, block.split(b"\n"))) if self.whole_lines else block.split()
            )
            return items
        for word, ending in (_LINE if self.whole_lines else _WORD).findall(block):
            if ending in (b"'", b'"'):
                self.unmatched = "single" if ending == b"'" else "double"
                break
            if word:
                items.append(_QUOTING.sub(rb"\1\2\3", word).partition(b"\0")[0] if _AWKWARD(word) else word)
                if ending == b"\n" and self.marks_lines:
                    items.append(None)
        return items
