"""git log, show, rev-list, shortlog and reflog."""

from userland.git.dates import show_date
from userland.git.diff.options import DIFF_OPTIONS, DiffOptions, diff_options
from userland.git.errors import GitError, UnknownRevision
from userland.git.history import Walk
from userland.git.log.pretty import Pretty, ReflogNote
from userland.git.log.printer import FORMAT_OPTIONS, Printer, pretty_for
from userland.git.log.selection import SELECTION_OPTIONS, Selection, keep_places, read_operands
from userland.git.objects import TREE
from userland.git.repository import Repository
from userland.git.revisions import Range, full_ref_name, lookup, matcher, require_head, split_operands
from userland.git.subcommand import Args, Subcommand
from userland.options import UsageError

_USAGE = "[OPTION]... [REVISION]... [[--] PATH...]"
_SHOW_OPTIONS = f"{SELECTION_OPTIONS}{FORMAT_OPTIONS}{DIFF_OPTIONS}-q, --quiet  show no differences\n"
_LOG_OPTIONS = f"""{_SHOW_OPTIONS}
    --graph  draw the history beside the commits
    --follow  follow one file through renames
    -g, --walk-reflogs  list where a ref has been, instead of its ancestors
"""


def _printer(repo: Repository, args: Args, diff: DiffOptions, merges: str = "", style: str = "") -> Printer:
    if "quiet" in args:
        diff.formats = set()
    merges = args.last_of("m", "cc", "first-parent") or merges
    return Printer(repo, pretty_for(repo, args, style), diff, merges, "graph" in args)


async def _left_side(repo: Repository, args: Args, revisions: Range) -> set[str]:
    if "left-right" not in args:
        return set()
    return {commit.id async for commit in Walk(repo.objects, revisions.left, revisions.exclude)}


@Subcommand("log", _USAGE, _LOG_OPTIONS, digits="max-count", paged=True, prepare=keep_places)
async def log(repo: Repository, args: Args) -> int:
    if "graph" in args and ("reverse" in args or "walk-reflogs" in args):
        raise GitError("option '--graph' cannot be used with '--reverse' or '--walk-reflogs'")
    diff = diff_options(repo, args, "patch" if "cc" in args else "")
    printer = _printer(repo, args, diff)
    return await (
        _print_reflog(repo, args, printer)
        if "walk-reflogs" in args
        else _print_log(repo, args, printer, diff)
    )


async def _print_log(repo: Repository, args: Args, printer: Printer, diff: DiffOptions) -> int:
    revisions, pathspec = await read_operands(repo, args)
    selection, left = (
        Selection(repo, args, revisions, pathspec, diff),
        await _left_side(repo, args, revisions),
    )
    async for commit in selection:
        mark = ("< " if commit.id in left else "> ") if "left-right" in args else ""
        parents = selection.graph_parents(commit) if "graph" in args else ()
        await printer.print(commit, selection.paths_for(commit), mark=mark, graph_parents=parents)
    return 0


async def _print_reflog(repo: Repository, args: Args, printer: Printer) -> int:
    allowed = {"max-count", "skip", "grep", "first-parent"}
    if others := [
        key
        for key, _ in args.given
        if f"--{key}" in SELECTION_OPTIONS.replace("=", " ").split() and key not in allowed
    ]:
        raise UsageError(f"option '--{others[0]}' is not supported for a reflog")
    name = (args.expect(0, 1) or ["HEAD"])[0]
    if name == "HEAD":
        await require_head(repo)
    if not (ref := await full_ref_name(repo, name)):
        raise UnknownRevision(name)
    matches, skip, count = (
        matcher(args.get("grep", ""), "BASIC"),
        args.number("skip", 0),
        args.number("max-count", -1),
    )
    entries = [(n, e, await repo.objects.commit(e.new)) for n, e in enumerate(await repo.refs.log(ref))]
    for number, entry, commit in [row for row in entries if matches(row[2].message)][skip:][
        : None if count < 0 else count
    ]:
        dated = "date" in args or "relative-date" in args
        which = (
            show_date(entry.who, printer.pretty.date, repo.task.kernel.now(), repo.task.env)
            if dated
            else number
        )
        await printer.print(commit, note=ReflogNote(f"{name}@{{{which}}}", entry.who, entry.message))
    return 0


@Subcommand("reflog", "[show] [OPTION]... [REF]", _SHOW_OPTIONS, digits="max-count", paged=True)
async def reflog(repo: Repository, args: Args) -> int:
    if args.operands[:1] in (["expire"], ["delete"], ["exists"]):
        raise GitError(f"'git reflog {args.operands[0]}' is not supported")
    args.operands = args.operands[args.operands[:1] == ["show"] :]
    return await _print_reflog(
        repo, args, _printer(repo, args, diff_options(repo, args, ""), style="oneline")
    )


@Subcommand(
    "show",
    "[OPTION]... [OBJECT]... [[--] PATH...]",
    _SHOW_OPTIONS,
    digits="max-count",
    paged=True,
    prepare=keep_places,
)
async def show(repo: Repository, args: Args) -> int:
    diff = diff_options(repo, args)
    printer = _printer(repo, args, diff, "cc")
    named = [(word, await lookup(repo, word)) for word in args.before]
    if "max-count" in args or any(not id and (".." in word or word.startswith("^")) for word, id in named):
        return await _print_log(repo, args, printer, diff)
    paths = (await split_operands(repo, args.before, args.after, kind=""))[1]
    for word, id in [(word, id) for word, id in named if id] or [("HEAD", await require_head(repo))]:
        kind, data = await repo.objects.read(id)
        while kind == "tag":
            id = await _print_tag(repo, printer, id)
            kind, data = await repo.objects.read(id)
        if kind == "commit":
            await printer.print(await repo.objects.commit(id), repo.pathspec(paths))
        elif kind == "tree":
            repo.session.print("\n" * printer.started + repo.session.paint("33", f"tree {word}") + "\n")
            for name, entry in (await repo.objects.tree(id)).items():
                repo.session.print(name + "/" * (entry.mode == TREE))
            printer.started = True
        else:
            repo.session.write(data)
    return 0


async def _print_tag(repo: Repository, printer: Printer, id: str) -> str:
    tag, session = await repo.objects.tag(id), repo.session
    session.print("\n" * printer.started + session.paint("33", f"tag {tag.name}"))
    for line in (
        printer.pretty.person_lines("Tagger", tag.tagger)
        if tag.tagger and printer.pretty.style != "oneline"
        else ()
    ):
        session.print(line)
    session.print("\n" + tag.message, end="")
    printer.started = True
    return tag.target


_REV_LIST_OPTIONS = f"""{SELECTION_OPTIONS}{FORMAT_OPTIONS}
    --count  print only how many there are
    --no-commit-header  with a format, print no line with the id
"""


@Subcommand(
    "rev-list",
    "[OPTION]... REVISION... [[--] PATH...]",
    _REV_LIST_OPTIONS,
    digits="max-count",
    prepare=keep_places,
)
async def rev_list(repo: Repository, args: Args) -> int:
    args.expect(1)
    revisions, pathspec = await read_operands(repo, args, default_head=False)
    selection, left = Selection(repo, args, revisions, pathspec), await _left_side(repo, args, revisions)
    session, pretty = repo.session, pretty_for(repo, args)
    if "count" in args:
        sides = [commit.id in left async for commit in selection]
        session.print(f"{sum(sides)}\t{sides.count(False)}" if "left-right" in args else str(len(sides)))
        return 0
    async for commit in selection:
        mark = ("<" if commit.id in left else ">") if "left-right" in args else ""
        if args.last_of("pretty", "oneline"):
            header = "" if pretty.style or "no-commit-header" in args else f"commit {commit.id}\n"
            session.print(header + await pretty.format(commit, mark=mark))
        else:
            first = await repo.abbreviate(commit.id) if pretty.abbreviated else commit.id
            session.print(
                " ".join([mark + first, *(await repo.objects.parents(commit) if "parents" in args else ())])
            )
        await session.drain()
    return 0


_SHORTLOG_OPTIONS = f"""{SELECTION_OPTIONS.replace("-n, --max", "--max")}
    -n, --numbered  sort by the number of commits
    -s, --summary  show only that number
    -e, --email  show addresses
    -c  group by committer
    --format=FORMAT  describe each commit so
"""


@Subcommand("shortlog", _USAGE, _SHORTLOG_OPTIONS, digits="max-count", paged=True, prepare=keep_places)
async def shortlog(repo: Repository, args: Args) -> int:
    groups: dict[str, list[str]] = {}
    pretty = Pretty(repo, args.get("format", "%s"))
    async for commit in Selection(repo, args, *await read_operands(repo, args)):
        mapped = await pretty.mapped(commit)
        who = mapped.committer if "c" in args else mapped.author
        groups.setdefault(who.person if "email" in args else who.name, []).append(await pretty.format(commit))
    for name in sorted(groups, key=lambda name: (-len(groups[name]) * ("numbered" in args), name)):
        if "summary" in args:
            repo.session.print(f"{len(groups[name]):6}\t{name}")
        else:
            repo.session.print(
                "\n      ".join([f"{name} ({len(groups[name])}):", *reversed(groups[name])]) + "\n"
            )
    return 0
