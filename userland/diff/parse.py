"""Reads patches in the unified, context and normal formats, with git's extended headers."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from stat import S_ISLNK
from typing import Literal

from userland.diff.changes import split_lines
from userland.diff.hunks import DELETE, INSERT, KEEP, Hunk

_NUMBER = rb"(\d{1,15})"
_RANGE = _NUMBER + rb"(?:," + _NUMBER + rb")?"
_UNIFIED = re.compile(rb"@@ -" + _RANGE + rb" \+" + _RANGE + rb" ?@@? ?(.*)")
_CONTEXT = re.compile(rb"(?:\*\*\*|---) " + _RANGE + rb"(?: \*{4}| -{4})?\r?$")
_NORMAL = re.compile(_RANGE + rb"([acd])" + _RANGE + rb"\r?$")
_QUOTED = rb'"(?:[^"\\]|\\.)*"'
_GIT_HEADER = re.compile(rb"(old mode|new mode|deleted file mode|new file mode|(?:rename|copy) from) (.*)")
_EPOCH = re.compile(rb"19(?:70-01-01|69-12-31) \d\d:\d\d:00(?:\.0+)?(?: |$)|Thu Jan  1 00:00:00 1970")

Marked = list[tuple[bytes, bytes]]


class PatchError(ValueError):
    """A malformed patch."""


@dataclass(slots=True)
class Side:
    """The old or the new file, as a patch's header describes it."""

    name: str | None = None
    stamp: bytes = b""
    absent: bool = False
    mode: int | None = None


@dataclass(slots=True)
class FilePatch:
    old: Side = field(default_factory=Side)
    new: Side = field(default_factory=Side)
    index_name: str | None = None
    hunks: list[Hunk] = field(default_factory=list)
    style: Literal["unified", "context", "normal"] = "unified"
    git: bool = False
    transfer: Literal["", "rename", "copy"] = ""
    binary: bool = False
    crlf: bool = False
    """The patch's own lines, and not only those of the file, end in CR LF."""
    preamble: list[bytes] = field(default_factory=list)
    first_line: int = 0

    @property
    def is_link(self) -> bool:
        return any(S_ISLNK(side.mode or 0) for side in (self.old, self.new))

    def reverse(self) -> None:
        self.old, self.new = self.new, self.old
        self.hunks = [hunk.reversed() for hunk in self.hunks]


def _name(text: bytes) -> str:
    if re.fullmatch(_QUOTED, text):
        text = codecs.escape_decode(re.sub(rb"\\([^\\\"abfnrtv0-3])", rb"\1", text[1:-1]))[0]
    return text.decode("utf-8", "surrogateescape")


def _describe(side: Side, text: bytes) -> None:
    found = re.match(rb"\s*(" + _QUOTED + rb"|[^\t]*(?=\t)|\S*)\s*(.*)", text.rstrip(b"\r\n"))
    assert found is not None
    side.stamp = found[2]
    side.name = None if found[1] in (b"/dev/null", b"") else _name(found[1])
    side.absent = side.absent or found[1] == b"/dev/null" or _EPOCH.match(side.stamp) is not None


def _hunk(old_start: int, new_start: int, marked: Marked, heading: bytes = b"") -> Hunk:
    """The starts are line numbers as a patch gives them."""
    hunk = Hunk(old_start, new_start, heading=heading.rstrip(b"\r\n"))
    hunk.runs += [
        (marker, [line for _, line in run]) for marker, run in groupby(marked, lambda pair: pair[0])
    ]
    hunk.old_start = max(0, old_start - bool(hunk.old))
    hunk.new_start = max(0, new_start - bool(hunk.new))
    return hunk


def parse_patch(data: bytes, *, keep_cr: bool = False) -> Iterator[FilePatch]:
    """The patch of each file in turn. Text around them is skipped."""
    reader = _Reader(data, keep_cr)
    while (patch := reader.file_patch()) is not None:
        yield patch


class _Reader:
    def __init__(self, data: bytes, keep_cr: bool) -> None:
        self._lines = split_lines(data)
        self._position = 0
        self._keep_cr = keep_cr
        self._strip_cr = False

    def _peek(self, ahead: int = 0) -> bytes:
        at = self._position + ahead
        return self._lines[at] if at < len(self._lines) else b""

    def _malformed(self) -> PatchError:
        line = self._lines[min(self._position, len(self._lines)) - 1].decode("utf-8", "surrogateescape")
        return PatchError(f"malformed patch at line {self._position}: {line}")

    def _style(self) -> Literal["unified", "context", "normal"] | None:
        line = self._peek()
        if line.startswith(b"@@ -"):
            return "unified"
        if line.startswith(b"********") and self._peek(1).startswith(b"*** "):
            return "context"
        return "normal" if _NORMAL.match(line) and self._peek(1).startswith((b"<", b">")) else None

    def file_patch(self) -> FilePatch | None:
        patch = FilePatch()
        while (line := self._peek()) and (style := self._style()) is None:
            if line.startswith(b"diff --git ") and patch.git:
                return patch
            self._header(patch, line)
            patch.preamble.append(line)
            self._position += 1
        if not line or style is None:
            return patch if patch.git else None
        patch.style, patch.first_line = style, self._position + 1
        header = patch.preamble[-1] if patch.preamble and style != "normal" else line
        patch.crlf = self._strip_cr = header.endswith(b"\r\n") and not self._keep_cr
        read = {"unified": self._unified, "context": self._context, "normal": self._normal}[style]
        while self._style() == style:
            patch.hunks.append(read())
            if all(marker == KEEP for marker, _ in patch.hunks[-1].runs):
                raise self._malformed()
        patch.old.absent &= not patch.hunks[0].old
        patch.new.absent &= not patch.hunks[0].new
        return patch

    def _header(self, patch: FilePatch, line: bytes) -> None:
        text = line.rstrip(b"\r\n")
        if text.startswith(b"diff --git "):
            patch.git = True
            names = re.fullmatch(rb"(%b|\S+|a/.*?) (%b|\S+|b/.*)" % (_QUOTED, _QUOTED), text[11:])
            if names:
                patch.old.name, patch.new.name = _name(names[1]), _name(names[2])
        elif text.startswith(b"*** "):
            _describe(patch.old, text[4:])
        elif text.startswith(b"--- "):
            after_stars = patch.preamble and patch.preamble[-1].startswith(b"*** ")
            _describe(patch.new if after_stars and self._peek(1)[:1] == b"*" else patch.old, text[4:])
        elif text.startswith(b"+++ "):
            _describe(patch.new, text[4:])
        elif text.startswith(b"Index:"):
            patch.index_name = _name(text[6:].strip())
        elif patch.git and text.startswith((b"GIT binary patch", b"Binary files ")):
            patch.binary = True
        elif patch.git and (found := _GIT_HEADER.match(text)):
            if found[1].endswith(b"from"):
                patch.transfer = "rename" if found[1].startswith(b"rename") else "copy"
            elif re.fullmatch(b"[0-7]{6}", found[2]):
                (patch.new if found[1].startswith(b"new") else patch.old).mode = int(found[2], 8)
                patch.old.absent |= found[1] == b"new file mode"
                patch.new.absent |= found[1] == b"deleted file mode"

    def _body_line(self, marker_width: int) -> tuple[bytes, bytes]:
        """A line's marker and text. Mailers and editors strip the blank from an empty line of context."""
        line = self._peek()
        self._position += 1
        if self._strip_cr and line.endswith(b"\r\n"):
            line = line[:-2] + b"\n"
        if line and not line.endswith(b"\n"):
            line += b"\n"
        if line.startswith((b"\n", b"\t")):
            marker, text = KEEP, line
        else:
            marker, text = line[:1], line[marker_width:] or b"\n"
        if self._peek().startswith(b"\\"):
            self._position += 1
            text = text[:-1]
        return marker, text

    def _unified(self) -> Hunk:
        header = _UNIFIED.match(self._peek())
        self._position += 1
        if header is None:
            raise self._malformed()
        old_left, new_left = int(header[2] or 1), int(header[4] or 1)
        marked: Marked = []
        while old_left > 0 or new_left > 0:
            if not self._peek():
                if old_left != new_left or new_left > 3:
                    raise PatchError("unexpected end of file in patch")
                marked += [(KEEP, b"\n")] * new_left
                break
            marked.append(self._body_line(1))
            marker = marked[-1][0]
            old_left -= marker != INSERT
            new_left -= marker != DELETE
            if marker not in (KEEP, DELETE, INSERT) or old_left < 0 or new_left < 0:
                raise self._malformed()
        return _hunk(int(header[1]), int(header[3]), marked, header[5])

    def _context_half(self, markers: bytes) -> tuple[int, Marked]:
        header = _CONTEXT.match(self._peek())
        self._position += 1
        if header is None:
            raise self._malformed()
        first, last = int(header[1]), int(header[2] or header[1])
        marked: Marked = []
        while len(marked) <= last - first and re.match(rb"[%b][ \t\n]" % markers, self._peek()):
            marked.append(self._body_line(2))
        if marked and len(marked) != last - first + 1:
            raise self._malformed()
        return first, marked

    def _context(self) -> Hunk:
        heading = self._peek().lstrip(b"*").lstrip()
        self._position += 1
        old_start, old = self._context_half(b"- !")
        new_start, new = self._context_half(b"+ !")
        old = old or [pair for pair in new if pair[0] == KEEP]
        new = new or [pair for pair in old if pair[0] == KEEP]
        marked: Marked = []
        remaining = iter(new)
        for marker, text in [*old, (KEEP, None)]:
            if marker == KEEP:
                for new_marker, new_text in remaining:
                    if new_marker == KEEP:
                        break
                    marked.append((INSERT, new_text))
            if text is not None:
                marked.append((KEEP if marker == KEEP else DELETE, text))
        return _hunk(old_start, new_start, marked, heading)

    def _normal(self) -> Hunk:
        header = _NORMAL.match(self._peek())
        assert header is not None
        self._position += 1
        marked: Marked = []
        for skipped_by, expected, marker, first, last in (
            (b"a", b"<", DELETE, header[1], header[2]),
            (b"d", b">", INSERT, header[4], header[5]),
        ):
            if marked and header[3] == b"c" and self._peek().startswith(b"---"):
                self._position += 1
            for _ in range(0 if header[3] == skipped_by else int(last or first) - int(first) + 1):
                found, text = self._body_line(2)
                if found != expected:
                    raise self._malformed()
                marked.append((marker, text))
        return _hunk(int(header[1]), int(header[4]), marked)
