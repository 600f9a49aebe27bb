"""grep's options, and the settings that they come to."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from kernel.task import Task
from kernel.text import encode
from userland import regex
from userland.choices import choose
from userland.commands.search.grep.printer import Colour, Layout
from userland.commands.search.grep.scanner import Extent
from userland.commands.search.reading import read_lines
from userland.options import Arguments, CommandError, Option

OPTIONS = (
    Option("-E, --extended-regexp", "PATTERNS are extended regular expressions"),
    Option("-F, --fixed-strings", "PATTERNS are strings"),
    Option("-G, --basic-regexp", "PATTERNS are basic regular expressions"),
    Option("-P, --perl-regexp", "PATTERNS are Perl regular expressions"),
    Option("-e, --regexp=PATTERNS", "match PATTERNS"),
    Option("-f, --file=FILE", "take PATTERNS from FILE"),
    Option("-i, -y, --ignore-case", "treat upper and lower case alike"),
    Option("--no-ignore-case", "tell upper from lower case (the default)"),
    Option("-w, --word-regexp", "match only whole words"),
    Option("-x, --line-regexp", "match only whole lines"),
    Option("-z, --null-data", "lines end with NUL, not newline"),
    Option("-s, --no-messages", "say nothing about unreadable files"),
    Option("-v, --invert-match", "select the lines that do not match"),
    Option("-V, --version", "show the version"),
    Option("-m, --max-count=NUM", "stop after NUM selected lines of a file"),
    Option("-b, --byte-offset", "print the byte offset of each line"),
    Option("-n, --line-number", "print the number of each line"),
    Option("--line-buffered", "write lines as they are found (always so)"),
    Option("-H, --with-filename", "print the file's name on each line"),
    Option("-h, --no-filename", "do not print names"),
    Option("--label=LABEL", "call standard input LABEL"),
    Option("-o, --only-matching", "print only the parts that match"),
    Option("-q, --quiet, --silent", "print nothing; stop at the first match"),
    Option("--binary-files=TYPE", "treat binary files as 'binary', 'text' or 'without-match'"),
    Option("-a, --text", "same as --binary-files=text"),
    Option("-I", "same as --binary-files=without-match"),
    Option("-d, --directories=ACTION", "'read', 'recurse' into or 'skip' directories"),
    Option("-D, --devices=ACTION", "'read' or 'skip' devices and named pipes"),
    Option("-r, --recursive", "search directories"),
    Option("-R, --dereference-recursive", "likewise, following all symbolic links"),
    Option("--include=GLOB", "search only files that match GLOB"),
    Option("--exclude=GLOB", "skip files that match GLOB"),
    Option("--exclude-from=FILE", "skip files that match a glob in FILE"),
    Option("--exclude-dir=GLOB", "skip directories that match GLOB"),
    Option("-L, --files-without-match", "print only the names of files with no selected line"),
    Option("-l, --files-with-matches", "print only the names of files with selected lines"),
    Option("-c, --count", "print only the number of selected lines of each file"),
    Option("-T, --initial-tab", "line up the text after the prefixes"),
    Option("-Z, --null", "print NUL after each name"),
    Option("-B, --before-context=NUM", "print NUM lines before each selected one"),
    Option("-A, --after-context=NUM", "print NUM lines after each selected one"),
    Option("-C, --context=NUM", "print NUM lines on both sides; also -NUM"),
    Option("--group-separator=SEP", "print SEP between groups of lines"),
    Option("--no-group-separator", "print nothing between groups of lines"),
    Option("--color[=WHEN], --colour[=WHEN]", "highlight 'always', 'never' or 'auto'"),
    Option("-U, --binary", "keep carriage returns (always so)"),
)
_SYNTAXES = {
    "basic-regexp": regex.Syntax.BASIC,
    "extended-regexp": regex.Syntax.EXTENDED,
    "fixed-strings": regex.Syntax.FIXED,
    "perl-regexp": regex.Syntax.PERL,
}
_COLOURS = {"ms": "01;31", "mc": "01;31", "fn": "35", "ln": "32", "bn": "32", "se": "36"}


async def given_patterns(task: Task, args: Arguments) -> list[str] | None:
    """The patterns of -e and -f, or else of the first operand, which is then removed."""
    if "regexp" not in args and "file" not in args:
        return args.operands.pop(0).split("\n") if args.operands else None
    patterns = []
    for key, value in args.given:
        if key == "regexp":
            patterns += (value or "").split("\n")
        elif key == "file":
            patterns += await read_lines(task, value or "")
    return patterns


def _number(text: str) -> int | None:
    digits = text.strip().removeprefix("+").removeprefix("-")
    if not (digits.isascii() and digits.isdigit()):
        return None
    value = min(int(digits[:30]), sys.maxsize)
    return -value if text.strip().startswith("-") else value


def _extent(args: Arguments) -> Extent:
    lengths = []
    for key in ("before-context", "after-context"):
        text = args.get(key, args.get("context", "0"))
        length = _number(text)
        if length is None or length < 0:
            raise CommandError(f"{text}: invalid context length argument")
        lengths.append(length)
    most = _number(args.get("max-count", "-1"))
    if most is None:
        raise CommandError("invalid max count")
    return Extent(lengths[0], lengths[1], sys.maxsize if most < 0 else most)


def _choose(args: Arguments, key: str, shorthands: dict[str, str], default: str) -> str:
    return shorthands.get(args.last_of(key, *shorthands) or key) or args.get(key, default)


@dataclass(frozen=True, slots=True)
class Settings:
    syntax: regex.Syntax
    flags: int
    extent: Extent
    summary: str | None
    """The key of -l, -L or -c."""
    naming: str | None
    """The key of -H or -h."""
    binary: str
    directories: str
    has_globs: bool


@lru_cache(maxsize=64)
def settings(given: tuple[tuple[str, str | None], ...]) -> Settings:
    """Cached, because scripts run grep in loops, on a line at a time."""
    args = Arguments(list(given), [])
    syntaxes = {_SYNTAXES[key] for key, _ in given if key in _SYNTAXES} or {regex.Syntax.BASIC}
    if len(syntaxes) > 1:
        raise CommandError("conflicting matchers specified")
    flags = regex.WHOLE if "line-regexp" in args else regex.WORDS if "word-regexp" in args else 0
    if args.last_of("ignore-case", "no-ignore-case") == "ignore-case":
        flags |= regex.IGNORE_CASE
    binary = _choose(args, "binary-files", {"text": "text", "I": "without-match"}, "binary")
    if binary not in ("binary", "text", "without-match"):
        raise CommandError("unknown binary-files type")
    directories = _choose(
        args, "directories", {"recursive": "recurse", "dereference-recursive": "recurse"}, "read"
    )
    if args.get("devices", "read") not in ("read", "skip"):
        raise CommandError("unknown devices method")
    return Settings(
        syntaxes.pop(),
        flags | regex.GREP,
        _extent(args),
        summary=args.last_of("files-with-matches", "files-without-match") or args.last_of("count"),
        naming=args.last_of("with-filename", "no-filename"),
        binary=binary,
        directories=choose(
            "--directories", directories, {word: word for word in ("read", "recurse", "skip")}
        ),
        has_globs=any(key.startswith(("include", "exclude")) for key, _ in given),
    )


def layout(task: Task, args: Arguments) -> Layout:
    result = Layout(
        numbers="line-number" in args,
        offsets="byte-offset" in args,
        only_matching="only-matching" in args,
        null="null" in args,
        tabs="initial-tab" in args,
    )
    if args.last_of("context", "before-context", "after-context") and (
        args.last_of("group-separator", "no-group-separator") != "no-group-separator"
    ):
        result.group_separator = encode(args.get("group-separator", "--"))
    if "color" in args:
        when = args.get("color", "auto").lower()
        if when in ("auto", "tty", "if-tty"):
            when = "always" if task.file(1).terminal and task.env.get("TERM", "dumb") != "dumb" else "never"
        if when in ("always", "yes", "force"):
            result.colours = _colours(task.env)
        elif when not in ("never", "no", "none"):
            raise CommandError(f"invalid argument '{when}' for '--color'")
    return result


def _colours(env: Mapping[str, str]) -> dict[str, Colour]:
    codes = dict(_COLOURS)
    settings = [f"mt={env['GREP_COLOR']}"] if env.get("GREP_COLOR") else []
    for setting in settings + env.get("GREP_COLORS", "").split(":"):
        key, _, value = setting.partition("=")
        if not value.strip("0123456789;"):
            codes.update(dict.fromkeys(("ms", "mc") if key == "mt" else (key,), value))
    erase = b"" if "ne" in codes else b"\33[K"
    return {
        key: Colour(b"\33[%bm%b" % (code.encode(), erase), b"\33[m" + erase)
        for key, code in codes.items()
        if code
    }
