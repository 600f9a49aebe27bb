"""The options of ls, and what they come to once those that override each other are settled."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from kernel.files import Stat
from kernel.task import Task
from userland.choices import choose
from userland.commands.files import units
from userland.commands.files.colors import Palette
from userland.commands.files.times import time_field
from userland.commands.files.units import Unit, unit_from
from userland.options import Arguments, CommandError, Option
from userland.printf.quoting import c_escape, gnu_quote, is_printable, locale_quote

OPTIONS = (
    Option("-a, --all", "show names that start with a dot"),
    Option("-A, --almost-all", "the same, without . and .."),
    Option("--author", "with -l, show each file's author"),
    Option("-b, --escape", "show unprintable characters as C escapes"),
    Option("--block-size=SIZE", "show sizes in units of SIZE"),
    Option("-B, --ignore-backups", "leave out names that end with ~"),
    Option("-c", "show and sort by the time of the last change of status"),
    Option("-C", "list in columns"),
    Option("--color[=WHEN]", "colour names always, never or, with auto, on a terminal"),
    Option("-d, --directory", "list directories themselves, not their contents"),
    Option("-f", "the same as -aU"),
    Option("-F, --classify[=WHEN]", "add one of */@| to names, to show their kind"),
    Option("--file-type", "the same, without *"),
    Option("--format=WORD", "across, commas, long, single-column or vertical"),
    Option("--full-time", "the same as -l --time-style=full-iso"),
    Option("-g", "like -l, without the owner"),
    Option("--group-directories-first", "put directories before files"),
    Option("-G, --no-group", "with -l, leave out the group"),
    *units.OPTIONS,
    Option("-H, --dereference-command-line", "follow symbolic links that are named"),
    Option("--dereference-command-line-symlink-to-dir", "follow those that lead to directories"),
    Option("--hide=PATTERN", "leave out names that match, unless -a or -A is given"),
    Option("--indicator-style=WORD", "none, slash, file-type or classify"),
    Option("-i, --inode", "show each file's number"),
    Option("-I, --ignore=PATTERN", "leave out names that match"),
    Option("-k, --kibibytes", "count blocks of 1024 bytes (the default)"),
    Option("-l", "use the long format"),
    Option("-L, --dereference", "show what symbolic links point at"),
    Option("-m", "separate names with commas"),
    Option("-n, --numeric-uid-gid", "like -l, with numbers for owner and group"),
    Option("-N, --literal", "do not quote names"),
    Option("-o", "like -l, without the group"),
    Option("-p", "add / to directories"),
    Option("-q, --hide-control-chars", "show unprintable characters as ?"),
    Option("--show-control-chars", "show unprintable characters as they are"),
    Option("-Q, --quote-name", "put names in double quotes"),
    Option("--quoting-style=WORD", "literal, locale, shell[-escape][-always], c or escape"),
    Option("-r, --reverse", "reverse the order"),
    Option("-R, --recursive", "list subdirectories too"),
    Option("-s, --size", "show each file's size in blocks"),
    Option("-S", "sort by size, largest first"),
    Option("--sort=WORD", "none, size, time, version, extension or width"),
    Option("--time=WORD", "show and sort by this time: atime, ctime or mtime"),
    Option("--time-style=STYLE", "full-iso, long-iso, iso, locale or +FORMAT"),
    Option("-t", "sort by time, newest first"),
    Option("-T, --tabsize=COLS", "assume tab stops at every COLS columns"),
    Option("-u", "show and sort by the time of last access"),
    Option("-U", "do not sort"),
    Option("-v", "sort by the version numbers in names"),
    Option("-w, --width=COLS", "set the width of the output; 0 means no limit"),
    Option("-x", "list in rows"),
    Option("-X", "sort by extension"),
    Option("--zero", "end each line with NUL"),
    Option("-1", "list one name on each line"),
)

_WHEN = {
    "always": "always", "yes": "always", "force": "always", "never": "never", "no": "never", "none": "never",
    "auto": "auto", "tty": "auto", "if-tty": "auto",
}  # fmt: skip
_FORMATS = {
    "verbose": "long", "long": "long", "commas": "commas", "horizontal": "across", "across": "across",
    "vertical": "columns", "single-column": "lines",
}  # fmt: skip
_FORMAT_FLAGS = {"C": "columns", "x": "across", "m": "commas"} | dict.fromkeys(
    ("l", "g", "o", "numeric-uid-gid", "full-time"), "long"
)
_SORT_FLAGS = {"f": "none", "U": "none", "S": "size", "t": "time", "v": "version", "X": "extension"}
_SORTS = {word: word for word in ("none", "time", "size", "extension", "version", "width")}
_INDICATORS = {"none": "", "slash": "/", "file-type": "/@|", "classify": "/@|*"}
_QUOTING_FLAGS = {"escape": "escape", "literal": "literal", "quote-name": "c", "zero": "literal"}
_QUOTERS: dict[str, Callable[[str], str]] = {
    "literal": str,
    "shell": lambda name: _shell_quote(name, False),
    "shell-always": lambda name: _shell_quote(name, True),
    "shell-escape": gnu_quote,
    "shell-escape-always": lambda name: gnu_quote(name, always=True),
    "c": lambda name: '"' + c_escape(name, '"') + '"',
    "escape": lambda name: c_escape(name, " "),
    "locale": locale_quote,
}


@dataclass(slots=True)
class Settings:
    args: Arguments
    format: str
    sort: str
    time: Callable[[Stat], int]
    indicators: str
    quote: Callable[[str], str]
    aligns_quotes: bool
    """Names without quotes are indented, to line up with those that have them."""
    palette: Palette | None
    width: int
    tab: int
    unit: Unit | None
    end: str

    @property
    def plain(self) -> bool:
        """Whether names are all that is shown."""
        decorated = self.indicators or self.palette or "inode" in self.args or "size" in self.args
        return not decorated and self.format != "long"


def settle(task: Task, args: Arguments) -> Settings:
    terminal = task.file(1).terminal
    layout, sort, indicators = "columns" if terminal else "lines", "", ""
    quoting = task.env.get("QUOTING_STYLE") or ("shell-escape" if terminal else "literal")
    time, colored = "mtime", False
    for key, value in args.given:
        layout, sort = _FORMAT_FLAGS.get(key, layout), _SORT_FLAGS.get(key, sort)
        quoting = _QUOTING_FLAGS.get(key, quoting)
        if key in ("1", "zero") and layout != "long":
            layout = "lines"
        elif key == "format":
            layout = choose("--format", value or "", _FORMATS)
        elif key == "sort":
            sort = choose("--sort", value or "", _SORTS)
        elif key == "quoting-style":
            quoting = value or ""
        elif key in ("c", "u", "time"):
            time = {"c": "ctime", "u": "atime"}.get(key) or value or ""
        elif key in ("p", "file-type", "indicator-style"):
            indicators = choose("--indicator-style", "slash" if key == "p" else value or key, _INDICATORS)
        elif key in ("color", "classify"):
            when = choose(f"--{key}", "always" if value is None else value, _WHEN)
            wanted = when == "always" or (when == "auto" and terminal is not None)
            colored = wanted if key == "color" else colored
            indicators = _INDICATORS[key] if key == "classify" and wanted else indicators
    if (
        not (task.env.get("LS_COLORS") or task.env.get("COLORTERM"))
        and task.env.get("TERM", "dumb") == "dumb"
    ):
        colored = False
    sort = sort or ("time" if time != "mtime" and layout != "long" else "name")
    quote = quoter = choose("--quoting-style", quoting, _QUOTERS)
    hiding = args.last_of("hide-control-chars", "show-control-chars", "zero")
    if hiding == "hide-control-chars" or (terminal and not hiding):
        quote = lambda name: _hide_controls(quoter(name))  # noqa: E731
    columns = task.env.get("COLUMNS", "")
    width = _count(
        args, "width", terminal.columns if terminal else int(columns) if columns.isdecimal() else 80
    )
    aligns = quoting in ("shell", "shell-escape") and (
        layout == "long" or (layout in ("columns", "across") and width)
    )
    return Settings(
        args,
        layout,
        sort,
        time_field(time),
        indicators,
        quote,
        bool(aligns),
        Palette(task.env) if colored else None,
        width,
        0 if colored else _count(args, "tabsize", 8),
        unit_from(args, task.env, "LS_BLOCK_SIZE"),
        "\0" if "zero" in args else "\n",
    )


def _count(args: Arguments, key: str, default: int) -> int:
    text = args.get(key)
    if text is not None and not re.fullmatch("[0-9]{1,18}", text):
        raise CommandError(f"invalid {'line width' if key == 'width' else 'tab size'}: {locale_quote(text)}")
    return default if text is None else int(text)


def _hide_controls(name: str) -> str:
    return name if is_printable(name) else "".join(letter if is_printable(letter) else "?" for letter in name)


def _shell_quote(name: str, always: bool) -> str:
    if is_printable(name):
        return gnu_quote(name, always=always)
    return "'" + name.replace("'", "'\\''") + "'"
