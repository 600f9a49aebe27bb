"""git blame."""

import re
from collections.abc import Iterator
from dataclasses import replace

from kernel.text import decode
from userland.diff.changes import split_lines
from userland.git.blame import Origin, blame_lines
from userland.git.dates import counted, show_date
from userland.git.diff.options import diff_options
from userland.git.errors import GitError
from userland.git.mailmap import read_mailmap
from userland.git.objects import NULL_ID, Commit, Entry
from userland.git.pathspec import from_top
from userland.git.repository import Repository
from userland.git.revisions import matcher, require_head, resolve
from userland.git.subcommand import Args, Subcommand
from userland.git.trees import entry_at, write_tree

_OPTIONS = """
    -L RANGE  only the lines START,END; each is a number or /REGEX/, and END may be +COUNT
    -w, --ignore-all-space  ignore white space
    -s  show no author and no date
    -e, --show-email  show addresses instead of names
    -l  show whole ids
    -f, --show-name  show the name that the file had
    -n, --show-number  show the number that the line had
    --date=STYLE  as for git log
    --root  do not mark first commits with ^
    -p, --porcelain  a form for scripts
    --line-porcelain  the same, with every detail for each line
"""


@Subcommand("blame", "[OPTION]... [COMMIT] [--] FILE", _OPTIONS, paged=True)
async def blame(repo: Repository, args: Args) -> int:
    *revision, name = args.expect(1, 2)
    path = from_top(name, repo.prefix, repo.top)
    start = await repo.objects.commit(
        await resolve(repo, revision[0]) if revision else await require_head(repo)
    )
    entry = await entry_at(repo.objects, start.tree, path)
    if not (revision or repo.bare) and (entry or path in await repo.index()):
        start, entry = await _uncommitted(repo, start, path)
    if not entry or entry.kind != "blob":
        raise GitError(f"no such path '{path}' in {revision[0] if revision else 'HEAD'}")
    lines = [decode(line).removesuffix("\n") for line in split_lines(await repo.objects.blob(entry.id))]
    wanted = sorted(
        {line for text in args.all("L") for line in _span(text, lines, path)}
        if "L" in args
        else range(len(lines))
    )
    origins = await blame_lines(repo, start, path, entry, wanted, diff_options(repo, args))
    mailmap = await read_mailmap(repo)
    rows = [(at, replace(origins[at], commit=mailmap.commit(origins[at].commit)), lines[at]) for at in wanted]
    for text in (
        _porcelain(repo, args, rows)
        if args.last_of("porcelain", "line-porcelain")
        else await _table(repo, args, rows, path)
    ):
        repo.session.print(text)
    return 0


async def _uncommitted(repo: Repository, head: Commit, path: str) -> tuple[Commit, Entry | None]:
    """A stand-in commit for the work tree."""
    index = await repo.index()
    who = replace(repo.signature(), name="Not Committed Yet", email="not.committed.yet")
    tree = (
        await write_tree(repo.objects, index.files)
        if not await entry_at(repo.objects, head.tree, path)
        else head.tree
    )
    parents = head.id, *(await repo.directory.text("MERGE_HEAD")).split()
    return Commit(
        NULL_ID, tree, parents, who, who, f"Version of {path} from {path}"
    ), await repo.work.current(index, path, "hold")


def _span(text: str, lines: list[str], path: str) -> range:
    found = re.fullmatch(r"(/[^/]*/|[0-9]{0,9})(?:,(/[^/]*/|[-+]?[0-9]{1,9})?)?", text)
    if not found:
        raise GitError(f"-L {text}: expected START,END", 129)

    def number(part: str, after: int) -> int:
        if not part.startswith("/"):
            return int(part)
        matches = matcher(part[1:-1], "BASIC")
        if not (line := next((at + 1 for at in range(after, len(lines)) if matches(lines[at])), 0)):
            raise GitError(f"-L parameter '{part[1:-1]}' starting at line {after + 1}: No match")
        return line

    start, end = number(found[1] or "1", 0), found[2] or str(len(lines))
    if not 0 < start <= len(lines):
        raise GitError(f"file {path} has only {counted(len(lines), 'line')}")
    last = start + int(end) - int(end[0] + "1") if end[0] in "+-" else number(end, start)
    return range(max(min(start, last) - 1, 0), min(max(start, last), len(lines)))


def _is_first(repo: Repository, args: Args, commit: Commit) -> bool:
    return (not commit.parents or commit.id in repo.objects.shallow) and "root" not in args


async def _table(repo: Repository, args: Args, rows: list[tuple[int, Origin, str]], path: str) -> list[str]:
    commits = {origin.commit.id: origin.commit for _, origin, _ in rows}
    digits = 40 if "l" in args else max([len(await repo.abbreviate(id)) + 1 for id in commits], default=0)
    style, now = args.get("date", repo.config.get("blame.date", "iso")), repo.task.kernel.now()
    people = {
        id: f"<{c.author.email}>" if "show-email" in args else c.author.name for id, c in commits.items()
    }
    dates = {id: show_date(commit.author, style, now, repo.task.env) for id, commit in commits.items()}
    named = "show-name" in args or any(origin.path != path for _, origin, _ in rows)
    cells = [
        (origin.path, str(origin.line + 1), people[origin.commit.id], dates[origin.commit.id], str(line + 1))
        for line, origin, _ in rows
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    table = []
    for (_, origin, text), (name, old, who, date, new) in zip(rows, cells, strict=True):
        lead = ("^" * _is_first(repo, args, origin.commit) + origin.commit.id)[:digits]
        lead += f" {name:{widths[0]}}" * named + f" {old:>{widths[1]}}" * ("show-number" in args)
        lead += "" if "s" in args else f" ({who:{widths[2]}} {date:{widths[3]}}"
        table.append(f"{lead} {new:>{widths[4]}}) {text}")
    return table


def _porcelain(repo: Repository, args: Args, rows: list[tuple[int, Origin, str]]) -> Iterator[str]:
    groups: list[list[tuple[int, Origin, str]]] = []
    for line, origin, text in rows:
        if not groups or groups[-1][-1][:2] != (line - 1, replace(origin, line=origin.line - 1)):
            groups.append([])
        groups[-1].append((line, origin, text))
    described = set()
    for group in groups:
        for line, origin, text in group:
            commit = origin.commit
            yield f"{commit.id} {origin.line + 1} {line + 1}" + (
                f" {len(group)}" if line == group[0][0] else ""
            )
            if commit.id not in described or "line-porcelain" in args:
                described.add(commit.id)
                for role, who in (("author", commit.author), ("committer", commit.committer)):
                    yield f"{role} {who.name}\n{role}-mail <{who.email}>\n{role}-time {who.time}\n{role}-tz {who.zone}"
                yield f"summary {commit.message.partition(chr(10))[0]}" + "\nboundary" * _is_first(
                    repo, args, commit
                )
                yield (
                    f"previous {origin.previous}\n" * bool(origin.previous)
                    + f"filename {repo.quote(origin.path)}"
                )
            yield "\t" + text
