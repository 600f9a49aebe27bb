"""diff's options, and the settings that they come to."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass

from kernel.task import Task
from kernel.text import decode
from userland import regex
from userland.options import Arguments, CommandError, Option, UsageError

GROUP_FORMATS = tuple(f"{kind}-group-format" for kind in ("old", "new", "changed", "unchanged"))
LINE_FORMATS = tuple(f"{kind}-line-format" for kind in ("old", "new", "unchanged"))
OPTIONS = (
    Option("--normal", "use the default format"),
    Option("-q, --brief", "say only whether files differ"),
    Option("-s, --report-identical-files", "say when two files are the same"),
    Option("-c, --context[=NUM]", "show NUM (3) lines of copied context"),
    Option("-C NUM", "same as --context=NUM"),
    Option("-u, --unified[=NUM]", "show NUM (3) lines of unified context"),
    Option("-U NUM", "same as --unified=NUM"),
    Option("-e, --ed", "write an ed script"),
    Option("-n, --rcs", "use the RCS format"),
    Option("-y, --side-by-side", "write two columns"),
    Option("-W, --width=NUM", "use at most NUM (130) columns"),
    Option("--left-column", "show common lines only on the left"),
    Option("--suppress-common-lines", "do not show common lines"),
    Option("-p, --show-c-function", "show which C function each change is in"),
    Option("-F, --show-function-line=RE", "show the last line before each change that matches RE"),
    Option("-L, --label=LABEL", "show LABEL for a file's name and time; may be given twice"),
    Option("-t, --expand-tabs", "expand tabs in the output"),
    Option("-T, --initial-tab", "put a tab before each line's text"),
    Option("--tabsize=NUM", "set tab stops every NUM (8) columns"),
    Option("--suppress-blank-empty", "put no blank before an empty line"),
    Option("-r, --recursive", "compare subdirectories too"),
    Option("--no-dereference", "do not follow symbolic links"),
    Option("-N, --new-file", "treat absent files as empty"),
    Option("-P, --unidirectional-new-file", "treat absent first files as empty"),
    Option("-x, --exclude=GLOB", "skip files that match GLOB"),
    Option("-X, --exclude-from=FILE", "skip files that match a glob in FILE"),
    Option("-S, --starting-file=FILE", "start with FILE when comparing directories"),
    Option("--from-file=FILE", "compare FILE with each operand"),
    Option("--to-file=FILE", "compare each operand with FILE"),
    Option("-i, --ignore-case", "ignore differences of case"),
    Option("-E, --ignore-tab-expansion", "ignore whether tabs are expanded"),
    Option("-Z, --ignore-trailing-space", "ignore white space at the end of lines"),
    Option("-b, --ignore-space-change", "ignore changes in the amount of white space"),
    Option("-w, --ignore-all-space", "ignore all white space"),
    Option("-B, --ignore-blank-lines", "ignore changes whose lines are all blank"),
    Option("-I, --ignore-matching-lines=RE", "ignore changes whose lines all match RE"),
    Option("-a, --text", "treat all files as text"),
    Option("--strip-trailing-cr", "drop the carriage return before each newline"),
    Option("-D, --ifdef=NAME", "merge the files with #ifdef NAME"),
    *(
        Option(f"--{key}=FORMAT", f"write {key.partition('-')[0]} groups with FORMAT")
        for key in GROUP_FORMATS
    ),
    Option("--line-format=FORMAT", "write all lines with FORMAT"),
    *(Option(f"--{key}=FORMAT", f"write {key.partition('-')[0]} lines with FORMAT") for key in LINE_FORMATS),
    Option("-d, --minimal", "try hard to find the fewest changes"),
    Option("--horizon-lines=NUM", "keep NUM lines of the common start and end in the search"),
    Option("-H, --speed-large-files", "settle for a good answer on large files (always so)"),
    Option("--color[=WHEN]", "use colour 'always', 'never' or 'auto'"),
    Option("-v, --version", "show the version"),
)
_STYLES = {
    **{style: style for style in ("normal", "context", "unified", "ed", "rcs", "side-by-side")},
    "C": "context",
    "U": "unified",
    **dict.fromkeys(("ifdef", "line-format", *GROUP_FORMATS, *LINE_FORMATS), "merged"),
}


@dataclass(frozen=True, slots=True)
class Settings:
    args: Arguments
    style: str
    context: int
    horizon: int
    width: int
    tab_size: int
    colour: bool
    keys: list[Callable[[bytes], bytes]]
    """Applied in turn to a line, they give what is compared."""
    ignored: regex.Regex | None
    function: regex.Regex | None

    def is_trivial(self, line: bytes) -> bool:
        """Whether -B or -I says that adding or removing the line is no change."""
        text = line.removesuffix(b"\n")
        loose = self.args.last_of("ignore-all-space", "ignore-space-change", "ignore-trailing-space")
        if "ignore-blank-lines" in self.args and not (text.strip() if loose else text):
            return True
        return self.ignored is not None and self.ignored.test(decode(text))


def _number(text: str, what: str, least: int = 0) -> int:
    if not re.fullmatch("[0-9]+", text) or int(text[:30]) < least:
        raise UsageError(f"invalid {what} '{text}'")
    return min(int(text[:30]), sys.maxsize // 4)


def _expression(patterns: list[str]) -> regex.Regex | None:
    try:
        return regex.compile(tuple(patterns), regex.Syntax.BASIC, regex.GREP) if patterns else None
    except regex.RegexError as failure:
        raise CommandError(f"{patterns[-1]}: {failure}") from None


def _keys(args: Arguments, tab_size: int) -> list[Callable[[bytes], bytes]]:
    keys: list[Callable[[bytes], bytes]] = [bytes.lower] if "ignore-case" in args else []
    if "ignore-all-space" in args:
        return [*keys, lambda line: b"".join(line.split())]
    if "ignore-space-change" in args:
        return [*keys, lambda line: b" ".join((b"." + line).split())]
    if "ignore-tab-expansion" in args:
        keys.append(lambda line: line.expandtabs(tab_size))
    return [*keys, bytes.rstrip] if "ignore-trailing-space" in args else keys


def read_settings(task: Task, args: Arguments) -> Settings:
    styles = {_STYLES[key] for key, _ in args.given if key in _STYLES}
    if len(styles) > 1:
        raise UsageError("conflicting output style options")
    if len(args.all("label")) > 2:
        raise CommandError("too many file label options")
    style = styles.pop() if styles else "context" if "show-c-function" in args else "normal"
    lengths = [
        _number(value, "context length")
        for key, value in args.given
        if value is not None and key in ("context", "unified", "C", "U", "lines")
    ]
    context = max(lengths, default=3) if style in ("context", "unified") else 0
    when = args.get("color", "auto") if "color" in args else "never"
    if when not in ("always", "never", "auto"):
        raise UsageError(f"invalid color '{when}'")
    tab_size = min(_number(args.get("tabsize", "8"), "tabsize", 1), 1 << 16)
    return Settings(
        args,
        style,
        context,
        horizon=max(context, _number(args.get("horizon-lines", "0"), "horizon length")),
        width=min(_number(args.get("width", "130"), "width", 1), 1 << 20),
        tab_size=tab_size,
        colour=when == "always" or (when == "auto" and task.file(1).terminal is not None),
        keys=_keys(args, tab_size),
        ignored=_expression(args.all("ignore-matching-lines")),
        function=_expression(
            args.all("show-function-line") + ["^[[:alpha:]$_]"] * ("show-c-function" in args)
        ),
    )
