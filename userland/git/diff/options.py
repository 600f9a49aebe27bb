"""The options that every command which shows differences takes."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from userland.git.diff.changes import SIMILAR, configured_similarity
from userland.git.errors import GitError
from userland.git.repository import Repository
from userland.git.subcommand import Args

COLOUR_OPTIONS = """
    --color[=WHEN]  colour the output: always, never or auto
    --no-color  do not colour the output
"""
DIFF_OPTIONS = f"""{COLOUR_OPTIONS}
    -p, -u, --patch  show a patch
    -s, --no-patch  show no differences
    -U, --unified=LINES  show a patch with this much context
    -W, --function-context  show whole functions as context
    --raw  list modes, ids and status
    --stat[=WIDTH]  show a histogram of changed lines
    --numstat  count added and removed lines for each file
    --shortstat  count them for all files together
    --summary  list creations, deletions, renames and changes of mode
    --name-only  list names
    --name-status  list names with their status
    --check  look for whitespace errors and conflict markers
    --word-diff[=MODE]  mark changed words: plain or color
    --color-words  the same as --word-diff=color
    -z  end names with NUL, and do not quote them
    -M[PERCENT], --find-renames[=PERCENT]  detect renames
    --no-renames  do not detect renames
    --diff-filter=LETTERS  keep files of these statuses; lower case excludes
    -S STRING  keep files in which the number of occurrences of STRING changed
    -G REGEX  keep files with a changed line that matches
    -R  swap the two sides
    --relative[=DIRECTORY]  keep to a directory, and name files from there
    -a, --text  treat binary files as text
    --binary  show patches for binary files that `git apply` can use
    -w, --ignore-all-space  ignore white space
    -b, --ignore-space-change  ignore changes in the amount of white space
    --ignore-space-at-eol  ignore white space at the ends of lines
    --ignore-cr-at-eol  ignore carriage returns at the ends of lines
    --ignore-blank-lines  ignore changes that only add or remove blank lines
    --ignore-submodules[=WHEN]  all leaves submodules out; changes within one are never shown
    --minimal  search for the very shortest patch
    --histogram  use the histogram algorithm
    --diff-algorithm=NAME  myers, minimal or histogram
    --full-index  show whole ids in a patch
    --abbrev[=DIGITS]  shorten ids to this length
    --no-abbrev  show whole ids
    --no-prefix  show no a/ and b/
    --src-prefix=PREFIX  show this instead of a/
    --dst-prefix=PREFIX  show this instead of b/
    --no-ext-diff  run no external program (none ever is)
    --no-textconv  convert no file to text (none ever is)
"""
_FORMATS = ("patch", "raw", "stat", "numstat", "shortstat", "summary", "name-only", "name-status", "check")
_KEYS: dict[str, Callable[[bytes], bytes]] = {
    "ignore-all-space": lambda line: b"".join(line.split()),
    "ignore-space-change": lambda line: re.sub(rb"\s+", b" ", line.rstrip()),
    "ignore-space-at-eol": bytes.rstrip,
    "ignore-cr-at-eol": lambda line: line.removesuffix(b"\n").removesuffix(b"\r"),
}


@dataclass
class DiffOptions:
    formats: set[str] = field(default_factory=lambda: {"patch"})
    context: int = 3
    whole_functions: bool = False
    similarity: int | None = SIMILAR
    statuses: str = ""
    pickaxe: str | None = None
    grep: str | None = None
    reverse: bool = False
    directory: str = ""
    """For `--relative`: empty, or ending in a slash."""
    as_text: bool = False
    binary: bool = False
    key: Callable[[bytes], bytes] | None = None
    ignore_blank_lines: bool = False
    ignore_submodules: bool = False
    algorithm: str = "myers"
    words: str = ""
    nul: bool = False
    full_index: bool = False
    abbrev: int | None = None
    prefixes: tuple[str, str] = ("a/", "b/")
    width: int | None = None
    margin: int = 0
    """Columns that a graph takes on the left."""


def diff_options(repo: Repository, args: Args, default: str = "patch") -> DiffOptions:
    """`default` is the format if none is asked for; it may be empty."""
    config = repo.config
    formats = {name for name in _FORMATS if name in args} | (
        {"patch"} if "unified" in args or "binary" in args else set()
    )
    formats = formats & {"name-only", "name-status", "check"} or formats or set(default.split())
    words = (
        "color" if "color-words" in args else args.get("word-diff", "plain") if "word-diff" in args else ""
    )
    algorithm = args.last_of("minimal", "histogram") or args.get(
        "diff-algorithm", "histogram" if config.get("diff.algorithm") == "histogram" else "myers"
    )
    if words not in ("", "plain", "color") or algorithm not in ("myers", "default", "minimal", "histogram"):
        raise GitError(f"'{words if words not in ('', 'plain', 'color') else algorithm}' is not supported")
    repo.session.coloured |= words == "color"
    similarity = configured_similarity(repo)
    if renames := args.last_of("find-renames", "no-renames"):
        similarity = None if renames == "no-renames" else _percentage(args.get("find-renames", "5"))
    directory = args.get("relative", repo.prefix).strip("/") if "relative" in args else ""
    bare = "no-prefix" in args or config.flag("diff.noprefix")
    return DiffOptions(
        formats=set() if "no-patch" in args else formats,
        context=max(0, args.number("unified", config.number("diff.context", 3))),
        whole_functions="function-context" in args,
        similarity=similarity,
        statuses=args.get("diff-filter", ""),
        pickaxe=args.get("S"),
        grep=args.get("G"),
        reverse="R" in args,
        directory=directory and directory + "/",
        as_text="text" in args,
        binary="binary" in args,
        key=next((key for name, key in _KEYS.items() if name in args), None),
        ignore_blank_lines="ignore-blank-lines" in args,
        ignore_submodules="ignore-submodules" in args and args.get("ignore-submodules", "all") == "all",
        algorithm=algorithm,
        words=words,
        nul="z" in args,
        full_index="full-index" in args,
        abbrev=40 if "no-abbrev" in args else args.number("abbrev", 0) or None,
        prefixes=(args.get("src-prefix", "" if bare else "a/"), args.get("dst-prefix", "" if bare else "b/")),
        width=args.number("stat", 0) or None,
    )


def _percentage(text: str) -> int:
    """`75%`, or the digits of a fraction: `5` is a half."""
    if not re.fullmatch("[0-9]{1,9}%?", text):
        raise GitError(f"invalid argument to find-renames: {text}", 129)
    return int(text[:-1]) if text.endswith("%") else int(text.ljust(2, "0")[:2])
