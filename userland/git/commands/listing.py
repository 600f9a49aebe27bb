"""git ls-files, ls-tree, check-ignore and check-attr."""

from kernel.text import decode
from userland.git.errors import GitError
from userland.git.index import ASSUME_UNCHANGED, SKIP_WORK_TREE, Index
from userland.git.objects import TREE, Entry
from userland.git.paths import directories_of, in_order, relative
from userland.git.pathspec import Pathspec, from_top
from userland.git.repository import Repository
from userland.git.revisions import lookup
from userland.git.staging import require_matches
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import Survey, survey

_NAMING = """
    --full-name  name files from the top of the work tree
    --abbrev[=DIGITS]  shorten ids
    -z  end lines with NUL, and do not quote names
"""
_FILES_OPTIONS = f"""
    -c, --cached  files in the index (the default)
    -s, --stage  the same, with their modes, ids and stages
    -u, --unmerged  the stages of files in conflict
    -m, --modified  files that differ from the index
    -d, --deleted  files that have gone
    -o, --others  untracked files
    -i, --ignored  only files that are ignored
    --exclude-standard  apply the usual rules for ignoring files
    --directory  name an untracked directory instead of its files
    --no-empty-directory  but not an empty one
    -t  tag each file with its state
    -v  the same, in lower case for files assumed unchanged
    --deduplicate  name each file once
    --error-unmatch  fail if a path matches nothing{_NAMING}"""


def _print(repo: Repository, args: Args, lead: str, path: str) -> None:
    name = path if args.last_of("full-name", "full-tree") else relative(path, repo.prefix)
    repo.session.print(lead + (name if "z" in args else repo.quote(name)), "\0" if "z" in args else "\n")


async def _id(repo: Repository, args: Args, entry: Entry) -> str:
    return await repo.abbreviate(entry.id, args.number("abbrev", 0) or None) if "abbrev" in args else entry.id


@Subcommand("ls-files", "[OPTION]... [--] [PATH]...", _FILES_OPTIONS)
async def ls_files(repo: Repository, args: Args) -> int:
    if "ignored" in args and not ("exclude-standard" in args and args.last_of("others", "cached")):
        raise GitError("ls-files -i must be used with --exclude-standard, and either -o or -c")
    index, pathspec = await repo.index(), repo.pathspec(args.operands or ["."])
    found = Survey(pathspec, set())
    if args.last_of("others", "modified", "deleted"):
        hidden = "ignored" in args or "exclude-standard" not in args
        found = await survey(repo, index, pathspec, untracked="others" in args, enter_ignored=hidden)
    tagged = bool(args.last_of("t", "v"))
    listed = _others(args, found)
    for path in listed:
        _print(repo, args, "? " * tagged, path)
    for path in pathspec.select(index.paths()):
        if "ignored" in args and not await repo.work.is_ignored(path):
            continue
        leads = [
            f"{tag} " * tagged
            + (
                f"{entry.mode:06o} {await _id(repo, args, entry)} {stage}\t"
                if args.last_of("stage", "unmerged")
                else ""
            )
            for stage, entry in enumerate([index.files.get(path), *index.conflicts.get(path, ())])
            if entry
            for tag in _tags(args, index, found, path)
        ]
        for lead in dict.fromkeys(leads) if "deduplicate" in args else leads:
            _print(repo, args, lead, path)
            listed.append(path)
    if "error-unmatch" in args and args.operands:
        require_matches(pathspec, listed)
    return 0


def _others(args: Args, found: Survey) -> list[str]:
    paths = (
        found.ignored
        if "ignored" in args
        else found.untracked + ([] if "exclude-standard" in args else found.ignored)
    )
    if "directory" not in args:
        return in_order(paths)
    if "ignored" in args:
        return found.collapsed(paths, found.untracked)
    holders = directories_of(path.rstrip("/") for path in found.ignored) - found.tracked_directories
    hollow = found.empty + [directory + "/" for directory in holders]
    return found.collapsed(paths + ([] if "no-empty-directory" in args else hollow))


def _tags(args: Args, index: Index, found: Survey, path: str) -> list[str]:
    """One for each time that an entry is to be listed."""
    tags, flags = [], index.flags.get(path, 0)
    asked = args.last_of("cached", "stage", "unmerged") or not args.last_of("others", "modified", "deleted")
    if asked and ("unmerged" not in args or path in index.conflicts):
        tags.append("M" if path in index.conflicts else "S" if flags & SKIP_WORK_TREE else "H")
    if path in found.changed:
        tags += "R" * ("deleted" in args and not found.changed[path]) + "C" * ("modified" in args)
    return [tag.lower() for tag in tags] if "v" in args and flags & ASSUME_UNCHANGED else tags


_TREE_OPTIONS = f"""
    -r  go into subtrees
    -t  list the subtrees that are gone into as well
    -d  list only subtrees
    -l, --long  show sizes
    --name-only, --name-status  show only names
    --object-only  show only ids
    --full-tree  list from the top, whatever the current directory{_NAMING}"""


@Subcommand("ls-tree", "[OPTION]... TREE [PATH]...", _TREE_OPTIONS)
async def ls_tree(repo: Repository, args: Args) -> int:
    name, *texts = args.expect(1)
    if not (tree := await lookup(repo, name, "tree")):
        raise GitError(f"Not a valid object name {name}")
    prefix = "" if "full-tree" in args else repo.prefix
    # A path that ends in a slash means what is inside it.
    paths = [
        from_top(text, prefix, repo.top) + "/" * (text.rpartition("/")[2] in ("", ".", ".."))
        for text in texts or ["."]
    ]
    wanted = Pathspec([path.lstrip("/") or "." for path in paths], literal=True)
    waiting = list((await repo.objects.tree(tree)).items())[::-1]
    while waiting:
        path, entry = waiting.pop()
        leads_on = entry.mode == TREE and any(other.startswith(path + "/") for other in paths)
        if not (leads_on or wanted.matches(path)):
            continue
        enters = leads_on or (entry.mode == TREE and "r" in args)
        if enters:
            waiting += [
                (f"{path}/{name}", inner) for name, inner in (await repo.objects.tree(entry.id)).items()
            ][::-1]
        if (
            ("t" in args or ("d" in args and "r" in args))
            if enters
            else "d" not in args or entry.kind != "blob"
        ):
            await _print_entry(repo, args, path, entry)
    return 0


async def _print_entry(repo: Repository, args: Args, path: str, entry: Entry) -> None:
    lead = f"{entry.mode:06o} {entry.kind} {await _id(repo, args, entry)}"
    if "long" in args:
        lead += f" {len(await repo.objects.blob(entry.id)) if entry.kind == 'blob' else '-':>7}"
    if "object-only" in args:
        repo.session.print(await _id(repo, args, entry))
    else:
        _print(repo, args, "" if "name-only" in args else lead + "\t", path)
    await repo.session.drain()


_IGNORE_OPTIONS = """
    -v, --verbose  show the rule that decides
    -n, --non-matching  with -v, show the paths that no rule matches too
    -q, --quiet  print nothing
    --stdin  read the paths from standard input
    --no-index  answer for tracked files too
"""


@Subcommand("check-ignore", "[OPTION]... PATH...", _IGNORE_OPTIONS)
async def check_ignore(repo: Repository, args: Args) -> int:
    texts = decode(await repo.session.read("-")).splitlines() if "stdin" in args else args.operands
    if not texts and "stdin" not in args:
        raise GitError("no path specified")
    index, status, verbose = await repo.index(), 1, "verbose" in args
    for text in texts:
        path, rule = from_top(text, repo.prefix, repo.top), None
        if path and (path not in index or "no-index" in args):
            stat = await repo.work.stat(path)
            rule = (await repo.work.ignoring_rule(path, text.endswith("/") or bool(stat and stat.is_dir)))[1]
        matched = rule and (verbose or not rule.negated)
        status = 0 if matched else status
        if (matched or "non-matching" in args) and "quiet" not in args:
            source = f"{repo.work.ignore_sources[id(rule)]}:{rule.line}:{rule.text}\t" if rule else "::\t"
            repo.session.print(source * verbose + repo.quote(text))
    return status


@Subcommand("check-attr", "(-a | NAME... --) PATH...", "-a, --all  show every attribute that is given")
async def check_attr(repo: Repository, args: Args) -> int:
    count = 0 if "all" in args else 1 if args.after is None else len(args.before)
    for text in args.expect(count + 1)[count:]:
        values = await repo.attributes.of(from_top(text, repo.prefix, repo.top))
        for name in args.operands[:count] or [name for name in values if values[name] is not None]:
            value = values.get(name)
            word = (
                {True: "set", False: "unset", None: "unspecified"}[value]
                if not isinstance(value, str)
                else value
            )
            repo.session.print(f"{repo.quote(text)}: {name}: {word}")
    return 0
