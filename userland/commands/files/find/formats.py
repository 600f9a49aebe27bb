"""The formats of find's `-printf` and `-ls`, compiled to lists of closures."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from stat import S_IFLNK, filemode

from kernel.files import Stat
from userland.commands.files.attributes import NANOSECONDS, USER, USER_ID, disk_usage
from userland.commands.files.find.predicates import KINDS
from userland.commands.files.find.search import Search
from userland.commands.files.times import time_printer
from userland.dates.strftime import format_time
from userland.dates.zones import zone_for
from userland.options import CommandError
from userland.printf.conversions import SPEC_PATTERN, FieldTooWideError, Spec, format_bytewise, format_integer
from userland.printf.escapes import unescape
from userland.printf.quoting import c_escape
from userland.trees.modes import ALL
from userland.trees.walk import Entry

Field = Callable[[Entry], str]

_PIECE = re.compile(SPEC_PATTERN + r"(?P<letters>[ABCT].|.?)|(?P<text>(?:\\.?|[^%\\])+)", re.DOTALL)
_ESCAPES = r"[abcfnrtv\\]|[0-7]{1,3}"
_LETTERS = {kind: letter for letter, kind in KINDS.items()}
_TIMES = {"a": "atime", "c": "ctime", "t": "mtime"}
_TIME_FORMATS = {
    "": "%a %b %e %H:%M:%S.%N0 %Y", "@": "%s.%N0", "+": "%Y-%m-%d+%H:%M:%S.%N0",
    "S": "%S.%N0", "T": "%T.%N0", "X": "%T.%N0",
}  # fmt: skip
_OF_ENTRY: dict[str, Field] = {
    "p": lambda entry: entry.path,
    "f": lambda entry: entry.name if entry.depth else entry.name.rstrip("/") + "/" * entry.path.endswith("/"),
    "h": lambda entry: entry.path.rpartition("/")[0] if "/" in entry.path else ".",
    "y": lambda entry: _LETTERS[entry.kind],
    "%": lambda entry: "%",
    **dict.fromkeys("ug", lambda entry: USER),
    **dict.fromkeys("UG", lambda entry: str(USER_ID)),
}
_OF_STAT: dict[str, Callable[[Stat], object]] = {
    "b": lambda stat: disk_usage(stat) // 512,
    "k": lambda stat: disk_usage(stat) // 1024,
    "D": lambda stat: stat.dev,
    "i": lambda stat: stat.ino,
    "M": lambda stat: filemode(stat.mode),
    "n": lambda stat: stat.nlink,
    "s": lambda stat: stat.size,
    "S": lambda stat: f"{disk_usage(stat) / stat.size if stat.size else 1:g}",
}


@dataclass(slots=True)
class Format:
    """Call `look_through` before `render` if `needs_links`."""

    search: Search
    fields: list[Field]
    needs_links: bool = False
    target: str = ""
    reached: str = ""

    def render(self, entry: Entry) -> str:
        return "".join([field(entry) for field in self.fields])

    async def look_through(self, entry: Entry) -> None:
        self.target, self.reached = "", _LETTERS[entry.kind]
        if entry.kind == S_IFLNK:
            fs = self.search.report.task.fs
            self.target = await fs.readlink(entry.path)
            try:
                self.reached = _LETTERS[(await fs.stat(entry.path)).kind]
            except OSError as failure:
                self.reached = "N" if isinstance(failure, FileNotFoundError | NotADirectoryError) else "L"


async def compile_format(search: Search, text: str) -> Format:
    compiled = Format(search, [])
    for piece in _PIECE.finditer(text):
        if piece["text"]:
            literal = unescape(piece["text"], _ESCAPES)
            compiled.fields.append(_literal(literal.text))
            if literal.stopped:
                break
        elif not piece["letters"]:
            raise CommandError("error: % at end of format string")
        elif field := _directive(compiled, piece):
            compiled.fields.append(field)
        else:
            await search.report.warn(f"warning: unrecognized format directive `%{piece['letters']}'")
            compiled.fields.append(_literal(piece[0]))
    return compiled


def long_format(search: Search) -> Format:
    search.needs_stats = True
    show_time = time_printer(search.report.task, "locale")

    def line(entry: Entry) -> str:
        stat, name = entry.stat, c_escape(entry.path, ' "')
        link = " -> " + c_escape(compiled.target, ' "') if compiled.target else ""
        start = f"{stat.ino:9} {disk_usage(stat) // 1024:6} {filemode(stat.mode)} {stat.nlink:3}"
        return f"{start} {USER:8} {USER:8} {stat.size:8} {show_time(stat.mtime)} {name}{link}\n"

    compiled = Format(search, [line], needs_links=True)
    return compiled


def _literal(text: str) -> Field:
    return lambda entry: text


def _directive(compiled: Format, piece: re.Match[str]) -> Field | None:
    letters = piece["letters"]
    try:
        spec = Spec.from_match(piece, {"d": "d", "m": "o"}.get(letters, "s"))
    except FieldTooWideError as failure:
        raise CommandError(str(failure)) from None
    if letters == "d":
        return lambda entry: format_integer(spec, entry.depth)
    if letters == "m":
        compiled.search.needs_stats = True
        return lambda entry: format_integer(spec, entry.stat.mode & ALL)
    field = _text_field(compiled, letters)
    if field is None or spec.template == "%s":
        return field
    return lambda entry: format_bytewise(spec, field(entry))


def _text_field(compiled: Format, letters: str) -> Field | None:
    search = compiled.search
    if letters in _OF_ENTRY:
        return _OF_ENTRY[letters]
    if letters == "H":
        return lambda entry: search.root
    if letters == "P":
        return lambda entry: entry.path[len(search.root) :].removeprefix("/")
    if letters in "lY":
        compiled.needs_links = True
        return lambda entry: compiled.target if letters == "l" else compiled.reached
    search.needs_stats = True
    if value := _OF_STAT.get(letters):
        return lambda entry: str(value(entry.stat))
    if letters not in _TIMES and not (len(letters) == 2 and letters[0] != "B"):
        return None
    attribute, layout = _TIMES[letters[0].lower()], _TIME_FORMATS.get(letters[1:], "%" + letters[1:])
    zone = zone_for(search.report.task.env.get("TZ"))

    def show_time(entry: Entry) -> str:
        seconds, nanoseconds = divmod(getattr(entry.stat, attribute), NANOSECONDS)
        return format_time(layout, seconds, zone, nanoseconds)

    return show_time
