"""git clean."""

from userland.git.errors import GitError
from userland.git.paths import ancestors, directories_of, in_order
from userland.git.repository import Repository
from userland.git.subcommand import Args, Subcommand
from userland.git.survey import survey
from userland.ignore import Ignore, parse_rules

_OPTIONS = """
    -f, --force  really remove; twice, nested repositories too
    -n, --dry-run  only name what would be removed
    -d  remove untracked directories too
    -x  remove ignored files too
    -X  remove only ignored files
    -e, --exclude=PATTERN  ignore these files too, even with -x
    -q, --quiet  do not name what is removed
"""


@Subcommand("clean", "[OPTION]... [--] [PATH]...", _OPTIONS)
async def clean(repo: Repository, args: Args) -> int:
    if not args.last_of("force", "dry-run") and repo.config.flag("clean.requireforce", True):
        raise GitError(
            "clean.requireForce defaults to true and neither -i, -n, nor -f given; refusing to clean"
        )
    if "x" in args and "X" in args:
        raise GitError("-x and -X cannot be used together")
    pathspec = repo.pathspec(args.operands or ["."])
    found = await survey(
        repo, await repo.index(), pathspec, untracked=True, enter_ignored=bool(args.last_of("x", "X"))
    )
    extra = Ignore().below("", parse_rules("\n".join(args.all("exclude"))))
    ignored = set() if "x" in args else set(found.ignored)
    doomed, spared = list[str](), [repo.prefix]
    for path in [*found.untracked, *found.ignored, *found.empty]:
        hidden = path in ignored or (
            path in found.empty and "x" not in args and await repo.work.is_ignored(path[:-1], True)
        )
        if extra:
            hidden = (
                hidden
                or extra.ignores(path, False)
                or any(extra.ignores(above, True) for above in ancestors(path))
            )
        nested = (
            path.endswith("/") and len(args.all("force")) < 2 and await repo.work.directory.has(path + ".git")
        )
        (doomed if hidden == ("X" in args) and not nested else spared).append(path)
    targets = found.collapsed(doomed, spared)
    if "d" not in args and not args.operands:
        reachable = found.tracked_directories | directories_of([repo.prefix]) | {""}
        reachable |= directories_of(spared) if "X" in args else set()
        targets = [
            path for path in targets if not path.endswith("/") and path.rpartition("/")[0] in reachable
        ]
    for path in in_order(targets):
        if "quiet" not in args:
            repo.session.print(f"{'Would remove' if 'dry-run' in args else 'Removing'} {repo.shown(path)}")
        if "dry-run" not in args:
            await (
                repo.work.directory.remove_tree(path[:-1])
                if path.endswith("/")
                else repo.work.directory.remove(path)
            )
    return 0
