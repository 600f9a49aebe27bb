"""rg's options, and the settings that they come to."""

import re
import sys

from kernel.task import Task
from kernel.text import encode
from userland import regex
from userland.commands.search.grep.printer import Colour, Layout
from userland.commands.search.grep.scanner import Extent
from userland.commands.search.rg.multiline import MultilineFinder
from userland.commands.search.rg.printer import Extras
from userland.options import Arguments, CommandError, Option
from userland.regex.lines import LineFinder, line_finder
from userland.regex.syntax import Char, descendants

OPTIONS = (
    Option("-e, --regexp=PATTERN", "search for PATTERN"),
    Option("-f, --file=FILE", "search for the patterns in FILE"),
    Option("-F, --fixed-strings", "patterns are strings"),
    Option("-P, --pcre2", "allow look-around and back-references"),
    Option("--engine=NAME", "'default', 'pcre2' or 'auto'"),
    Option("-i, --ignore-case", "treat upper and lower case alike"),
    Option("-s, --case-sensitive", "tell upper from lower case"),
    Option("-S, --smart-case", "ignore case unless the pattern has capitals"),
    Option("-w, --word-regexp", "match only whole words"),
    Option("-x, --line-regexp", "match only whole lines"),
    Option("-v, --invert-match", "select the lines that do not match"),
    Option("-U, --multiline", "let matches span lines"),
    Option("--multiline-dotall", "with -U, let . match a newline"),
    Option("--null-data", "lines end with NUL"),
    Option("-m, --max-count=NUM", "stop after NUM matching lines of a file"),
    Option("-a, --text", "search binary files as text"),
    Option("--binary", "report matches in binary files instead of skipping them"),
    Option("-g, --glob=GLOB", "search only files that match GLOB, or with !GLOB skip them"),
    Option("--iglob=GLOB", "likewise, ignoring case"),
    Option("--glob-case-insensitive", "ignore case in all globs"),
    Option("-t, --type=TYPE", "search only files of TYPE"),
    Option("-T, --type-not=TYPE", "skip files of TYPE"),
    Option("--type-add=TYPE:GLOB", "add GLOB to TYPE"),
    Option("--type-clear=TYPE", "forget TYPE"),
    Option("--type-list", "list the types"),
    Option("-., --hidden", "search hidden files and directories"),
    Option("--no-hidden", "skip them"),
    Option("-L, --follow", "follow symbolic links"),
    Option("-d, --max-depth=NUM, --maxdepth=NUM", "descend at most NUM levels"),
    Option("--max-filesize=SIZE", "skip larger files; SIZE may end in K, M or G"),
    Option("-u, --unrestricted", "--no-ignore; twice adds --hidden; three times adds --binary"),
    Option("--no-ignore", "disregard ignore files"),
    Option("--ignore", "honour ignore files"),
    Option("--no-ignore-dot", "disregard .ignore and .rgignore"),
    Option("--no-ignore-exclude", "disregard .git/info/exclude"),
    Option("--no-ignore-files", "disregard --ignore-file"),
    Option("--no-ignore-global", "disregard ~/.config/git/ignore"),
    Option("--no-ignore-parent", "disregard the ignore files of parent directories"),
    Option("--no-ignore-vcs", "disregard git's ignore files"),
    Option("--no-require-git", "honour .gitignore outside repositories too"),
    Option("--ignore-file=FILE", "also ignore what FILE lists"),
    Option("--files", "list the files that would be searched"),
    Option("-l, --files-with-matches", "print only the names of files with a match"),
    Option("--files-without-match", "print only the names of files with none"),
    Option("-c, --count", "print the number of matching lines of each file"),
    Option("--count-matches", "print the number of matches of each file"),
    Option("--include-zero", "print counts of zero too"),
    Option("-q, --quiet", "print nothing; stop at the first match"),
    Option("--json", "print results as JSON Lines"),
    Option("-o, --only-matching", "print only the parts that match"),
    Option("-r, --replace=TEXT", "print TEXT for each match; $1 and ${name} are groups"),
    Option("-A, --after-context=NUM", "print NUM lines after each match"),
    Option("-B, --before-context=NUM", "print NUM lines before each match"),
    Option("-C, --context=NUM", "print NUM lines on both sides"),
    Option("--passthru, --passthrough", "print every line"),
    Option("--context-separator=SEP", "print SEP between groups of lines"),
    Option("--no-context-separator", "print nothing between groups of lines"),
    Option("--field-context-separator=SEP", "print SEP after the fields of a context line"),
    Option("--field-match-separator=SEP", "print SEP after the fields of a matching line"),
    Option("-n, --line-number", "print line numbers"),
    Option("-N, --no-line-number", "do not print line numbers"),
    Option("--column", "print the column of the first match"),
    Option("-b, --byte-offset", "print byte offsets"),
    Option("-H, --with-filename", "print names"),
    Option("-I, --no-filename", "do not print names"),
    Option("--heading", "print each name once, above its lines"),
    Option("--no-heading", "print the name on each line"),
    Option("-p, --pretty", "same as --color=always --heading -n"),
    Option("--vimgrep", "print each match on a line of its own, with its column"),
    Option("-0, --null", "print NUL after each name"),
    Option("--trim", "drop white space from the start of lines"),
    Option("-M, --max-columns=NUM", "omit lines longer than NUM bytes"),
    Option("--max-columns-preview", "print the start of omitted lines"),
    Option("--color=WHEN", "highlight 'always', 'never' or 'auto'"),
    Option("--sort=KEY", "order files by 'path', 'modified', 'accessed' or 'created'"),
    Option("--sortr=KEY", "likewise, in reverse"),
    Option("--sort-files", "same as --sort=path"),
    Option("--no-messages", "say nothing about unreadable files"),
    Option("--line-buffered", "write lines as they are found (always so)"),
    Option("--no-config", "read no configuration file (always so)"),
    Option("-j, --threads=NUM", "use at most NUM threads (there is only one)"),
    Option("-h, --help", "show this help"),
    Option("-V, --version", "show the version"),
)
_COLOURS = {"ms": b"\33[1m\33[31m", "fn": b"\33[35m", "ln": b"\33[32m", "cn": b"", "bn": b""}


def number(args: Arguments, key: str) -> int | None:
    text = args.get(key)
    if text is not None and not re.fullmatch("[0-9]{1,18}", text):
        raise CommandError(f"error parsing flag --{key}: value is not a valid number")
    return None if text is None else min(int(text), sys.maxsize)


def finder(args: Arguments, patterns: tuple[str, ...]) -> LineFinder:
    engine = "pcre2" if "pcre2" in args else args.get("engine", "default")
    if engine not in ("default", "pcre2", "auto"):
        raise CommandError(f"unrecognized regex engine '{engine}'")
    syntax = regex.Syntax.RUST if engine == "default" else regex.Syntax.PERL
    if "fixed-strings" in args:
        syntax = regex.Syntax.FIXED
    flags = {"line-regexp": regex.WHOLE, "word-regexp": regex.WORDS}.get(
        args.last_of("line-regexp", "word-regexp") or "", 0
    )
    case = args.last_of("ignore-case", "case-sensitive", "smart-case")
    letters = re.sub(r"\\[pP]\{\w*\}|\\[pP]?.|\(\?P?<\w+>", "", "".join(patterns))
    if case == "ignore-case" or (case == "smart-case" and letters.islower()):
        flags |= regex.IGNORE_CASE
    try:
        if "multiline" in args:
            return MultilineFinder(patterns, syntax, flags | regex.DOTALL * ("multiline-dotall" in args))
        if "null-data" in args:
            return line_finder(patterns, syntax, flags | regex.MULTILINE, b"\0")
        result = line_finder(patterns, syntax, flags)
    except regex.RegexError as failure:
        advice = "\n\nUse -P for look-around and back-references." * ("supported" in str(failure))
        raise CommandError(
            f"regex parse error:\n    {'|'.join(patterns)}\nerror: {failure}{advice}"
        ) from None
    if syntax is regex.Syntax.RUST and Char("\n", bool(flags & regex.IGNORE_CASE)) in descendants(
        result.regex.tree
    ):
        raise CommandError('the literal "\\n" is not allowed in a regex\n\nUse -U to match across lines.')
    return result


def extent(args: Arguments) -> Extent:
    both, most = number(args, "context") or 0, number(args, "max-count")
    before, after = number(args, "before-context"), number(args, "after-context")
    if "passthru" in args:
        before = after = sys.maxsize
    return Extent(
        both if before is None else before,
        both if after is None else after,
        sys.maxsize if most is None else most,
    )


def layout(task: Task, args: Arguments, only_stdin: bool) -> tuple[Layout, Extras]:
    terminal = task.file(1).terminal is not None
    pretty, vimgrep = "pretty" in args, "vimgrep" in args
    numbering = args.last_of("line-number", "no-line-number")
    column = vimgrep or "column" in args
    result = Layout(
        numbers=numbering == "line-number"
        if numbering
        else pretty or column or (terminal and not only_stdin),
        offsets="byte-offset" in args,
        only_matching="only-matching" in args,
        null="null" in args,
        separators=(
            encode(args.get("field-context-separator", "-")),
            encode(args.get("field-match-separator", ":")),
        ),
    )
    context = extent(args)
    if (context.before or context.after) and not args.last_of("no-context-separator", "passthru"):
        result.group_separator = encode(args.get("context-separator", "--"))
    when = args.get("color", "always" if pretty else "never" if vimgrep else "auto")
    if when not in ("always", "ansi", "never", "auto"):
        raise CommandError(f"error parsing flag --color: choice '{when}' is unrecognized")
    if when in ("always", "ansi") or (when == "auto" and terminal and "NO_COLOR" not in task.env):
        result.colours = {role: Colour(b"\33[0m" + code, b"\33[0m") for role, code in _COLOURS.items()}
    heading = args.last_of("heading", "no-heading")
    return result, Extras(
        heading=not vimgrep and (heading == "heading" if heading else pretty or terminal),
        column=column,
        line_per_match=vimgrep,
        trim="trim" in args,
        max_columns=number(args, "max-columns") or 0,
        preview="max-columns-preview" in args,
        replacement=args.get("replace"),
    )
