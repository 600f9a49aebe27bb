"""git grep: grep's own scanner and printer, over the files that git knows."""

import sys

from kernel.files import Stat
from kernel.text import decode
from userland import regex
from userland.commands.search.grep.printer import Colour, Layout, Printer
from userland.commands.search.grep.scanner import Extent, Scanner
from userland.diff.merge import is_binary
from userland.git.diff.options import COLOUR_OPTIONS
from userland.git.errors import GitError
from userland.git.log.selection import SYNTAXES
from userland.git.paths import in_order, relative
from userland.git.pathspec import Pathspec
from userland.git.repository import Repository
from userland.git.revisions import lookup, require_paths
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.git.trees import read_files
from userland.regex.lines import LineFinder, line_finder

_OPTIONS = f"""
    -e PATTERN  match PATTERN; may be repeated
    -f FILE  take patterns from FILE
    -G, --basic-regexp  patterns are basic regular expressions (the default)
    -E, --extended-regexp  patterns are extended regular expressions
    -F, --fixed-strings  patterns are plain text
    -P, --perl-regexp  patterns are Perl's
    -i, --ignore-case  ignore case
    -w, --word-regexp  match only whole words
    -v, --invert-match  select the lines that do not match
    --all-match  search only files in which every pattern matches
    --cached  search the index instead of the work tree
    --untracked  search untracked files too
    -a, --text  treat binary files as text
    -I  skip binary files
    -r, --recursive  search directories (always so)
    -n, --line-number  print line numbers
    -h  print no file names
    -H  print file names (the default)
    --full-name  name files from the top of the work tree
    -o, --only-matching  print only the parts that match
    -l, --files-with-matches, --name-only  print only the names of files that match
    -L, --files-without-match  print only the names of the others
    -c, --count  print the number of matching lines of each file
    -m, --max-count=NUMBER  stop after this many lines of a file
    -A, --after-context=NUMBER  print this many lines after each
    -B, --before-context=NUMBER  print this many lines before each
    -C, --context=NUMBER  print this many on both sides; also -NUMBER
    -z, --null  print NUL after names
    -q, --quiet  print nothing{COLOUR_OPTIONS}"""
_COLOURS = {"ms": b"1;31", "mc": b"1;31", "fn": b"35", "ln": b"32", "se": b"36"}


@Subcommand("grep", "[OPTION]... PATTERN [TREE]... [[--] PATH...]", _OPTIONS, digits="context", paged=True)
async def grep(repo: Repository, args: Args) -> int:
    patterns = args.all("e") + [
        line for name in args.all("f") for line in decode(await repo.session.read(name)).splitlines()
    ]
    words, paths = list(args.before), list(args.after or ())
    if not args.last_of("e", "f"):
        if not args.operands:
            raise GitError("no pattern given")
        patterns.append((words or paths).pop(0))
    trees = []
    while words and (tree := await lookup(repo, words[0], "tree")):
        trees.append((words.pop(0) + ":", tree))
    await require_paths(repo, words)
    search, pathspec = (
        _Search(repo, args, "\n".join(patterns).split("\n")),
        repo.pathspec(words + paths or ["."]),
    )
    if not trees and "cached" not in args:
        await search.work_tree(pathspec)
    for label, tree in trees or [("", "")] * ("cached" in args):
        files = await read_files(repo.objects, tree, pathspec) if tree else (await repo.index()).files
        regular = [path for path in in_order(pathspec.select(files)) if files[path].is_regular]
        await repo.objects.prefetch(files[path].id for path in regular)
        for path in regular:
            await search.file(label, path, await repo.objects.blob(files[path].id))
    return int(not search.found)


def _finder(args: Args, patterns: list[str]) -> LineFinder:
    syntax = regex.Syntax[SYNTAXES.get(args.last_of("basic-regexp", *SYNTAXES) or "", "BASIC")]
    flags = regex.GREP | regex.IGNORE_CASE * ("ignore-case" in args) | regex.WORDS * ("word-regexp" in args)
    try:
        return line_finder(tuple(patterns), syntax, flags)
    except regex.RegexError as failure:
        raise GitError(f"command line, '{patterns[-1]}': {failure}") from None


class _Search:
    def __init__(self, repo: Repository, args: Args, patterns: list[str]) -> None:
        self._repo, self._args = repo, args
        self.found = False
        both, most = args.number("context", 0), args.number("max-count", -1)
        self._extent = Extent(
            args.number("before-context", both),
            args.number("after-context", both),
            sys.maxsize if most < 0 else most,
        )
        layout = Layout(
            names=args.last_of("h", "H") != "h",
            numbers="line-number" in args or repo.config.flag("grep.linenumber"),
            only_matching="only-matching" in args,
            null="null" in args,
            separators=(b"\0", b"\0") if "null" in args else (b"-", b":"),
            group_separator=b"--" if self._extent.before or self._extent.after else None,
            colours={
                role: Colour(b"\x1b[%bm" % code, b"\x1b[m")
                for role, code in _COLOURS.items()
                if repo.session.coloured
            },
        )
        self._printer = Printer(_finder(args, patterns), layout, "invert-match" in args)
        self._required = [_finder(args, [pattern]) for pattern in patterns] if "all-match" in args else []
        self._summary = args.last_of("quiet") or args.last_of(
            "files-with-matches", "files-without-match", "count"
        )

    async def work_tree(self, pathspec: Pathspec) -> None:
        repo, index = self._repo, await self._repo.index()
        paths = [
            path
            for path in pathspec.select(index.paths())
            if path in index.conflicts or index.files[path].is_regular
        ]
        if "untracked" in self._args:
            found = await survey(repo, index, pathspec, untracked=True)
            paths = in_order(
                [
                    *paths,
                    *(path for path in found.untracked if path in found.stats and found.stats[path].is_file),
                ]
            )
        for path in paths:
            if (data := await repo.work.directory.read(path)) is not None:
                await self.file("", path, data)

    async def file(self, label: str, path: str, data: bytes) -> None:
        repo, args, printer = self._repo, self._args, self._printer
        binary = "text" not in args and is_binary(data)
        block = data + b"\n" if data and not data.endswith(b"\n") else data
        scanner = Scanner(printer, self._extent)
        searched = (
            block and not (binary and "I" in args) and all(finder.occurs(block) for finder in self._required)
        )
        matches = bool(searched and scanner.tally(block, first_only=self._summary != "count"))
        if matches == (self._summary == "files-without-match"):
            return
        self.found = True
        name = path if "full-name" in args else relative(path, repo.prefix)
        printer.begin(label + (name if "null" in args else repo.quote(name)), Stat(0))
        if self._summary == "count":
            printer.count(scanner.count)
        elif self._summary and self._summary != "quiet":
            printer.file_name()
        elif binary and not self._summary:
            printer.pieces += b"Binary file ", printer.name, b" matches\n"
        elif not self._summary:
            Scanner(printer, self._extent).feed(block)
        repo.session.write(printer.take())
        await repo.session.drain()
