"""git pull."""

from userland.git.checkout import switch_files
from userland.git.commands.merge import FAVOUR_OPTION
from userland.git.commands.rebase import fork_point
from userland.git.committing import require_resolved
from userland.git.errors import GitError, Refusal, Stop, hint
from userland.git.history import is_ancestor
from userland.git.main import run_subcommand
from userland.git.refs import HEADS, short_name
from userland.git.remote.addresses import default_remote, remote_names
from userland.git.remote.fetch import SHARED_OPTIONS, fetch_each, fetch_from, refspecs_of
from userland.git.remote.fetching import FetchOptions, Wish
from userland.git.repository import Repository
from userland.git.status import read_status
from userland.git.subcommand import Args, Subcommand
from userland.git.tracking import set_upstream, tracking_ref
from userland.git.trees import differing_files

_OPTIONS = f"""
    -r, --rebase[=BOOLEAN]  replay local commits on top of what is fetched
    --no-rebase  merge instead, as is the default
    --ff  fast-forward where possible
    --no-ff  always make a merge commit
    --ff-only  refuse unless a fast-forward is possible
    --autostash  set local changes aside meanwhile
    --no-autostash  do not
    --squash  stage the result as an ordinary change
    --commit  commit the merge
    --no-commit  stop before committing
    -e, --edit  edit the merge's message
    --no-edit  do not edit it
    {FAVOUR_OPTION}
    --allow-unrelated-histories  merge even without a common ancestor
    --no-verify  skip the hooks
    --stat  show what changed
    -n, --no-stat  do not show what changed
    --set-upstream  make the branch follow what is pulled
{SHARED_OPTIONS}"""
_FOR_MERGE = (
    "ff", "no-ff", "ff-only", "squash", "commit", "no-commit", "edit", "no-edit", "allow-unrelated-histories",
    "no-verify", "stat", "no-stat",
)  # fmt: skip
_FOR_BOTH = ("autostash", "no-autostash", "strategy-option", "quiet")
_DETAILS = "See git-pull(1) for details.\n\n    git pull <remote> <branch>\n"


def _passed(args: Args, keys: tuple[str, ...]) -> list[str]:
    return [f"--{key}" + ("" if value is None else f"={value}") for key, value in args.given if key in keys]


def _rebases(repo: Repository, args: Args, branch: str | None) -> bool:
    choice = repo.config.choice(f"branch.{branch}.rebase", repo.config.choice("pull.rebase", "false"))
    if given := args.last_of("rebase", "no-rebase"):
        choice = args.get("rebase", "true") if given == "rebase" else "false"
    if choice not in ("true", "false"):
        raise GitError(f"rebasing with '{choice}' is not supported")
    return choice == "true"


async def _require_ready(repo: Repository, clean: bool) -> None:
    require_resolved(await repo.index(), "Pulling")
    if await repo.directory.has("MERGE_HEAD"):
        advice = hint("Please, commit your changes before merging.")
        problem = "You have not concluded your merge (MERGE_HEAD exists)."
        raise Refusal(f"{problem}\n{advice}\nfatal: Exiting because of unfinished merge.", 128)
    if clean and await repo.head():
        status = await read_status(repo, untracked="no", renames=False)
        if status.staged or status.unstaged:
            what = (
                "You have unstaged changes."
                if status.unstaged
                else "Your index contains uncommitted changes."
            )
            raise Refusal(f"cannot pull with rebase: {what}\nerror: please commit or stash them.", 128)


@Subcommand("pull", "[OPTION]... [REMOTE [REFSPEC]]", _OPTIONS)
async def pull(repo: Repository, args: Args) -> int:
    config, branch, before = repo.config, await repo.branch(), await repo.head()
    _ = repo.work  # Refuses in a bare repository.
    rebasing = _rebases(repo, args, branch)
    stashing = args.switch("autostash", config.flag("rebase.autostash" if rebasing else "merge.autostash"))
    await _require_ready(repo, clean=rebasing and not stashing)
    name, specs = next(iter(args.operands), default_remote(config, branch)), refspecs_of(args.operands[1:])
    if name is None or not (specs or branch or name not in remote_names(config)):
        problem = (
            "There is no tracking information for the current branch."
            if branch
            else "You are not currently on a branch."
        )
        raise Stop(
            f"{problem}\n"
            f"Please specify which branch you want to {'rebase against' if rebasing else 'merge with'}.\n"
            + _DETAILS
        )
    follows = config.get(f"branch.{branch}.remote") == name and config.all(f"branch.{branch}.merge")
    merge = follows or ([f"{HEADS}{branch}"] if name in remote_names(config) else [])
    action = " ".join(repo.task.argv[repo.task.argv.index("pull") :]) if "pull" in repo.task.argv else "pull"
    if "all" in args and await fetch_each(
        repo, args, [other for other in remote_names(config) if other != name]
    ):
        return 1
    try:
        fetched = await fetch_from(
            repo, args, name, specs, FetchOptions(merge=merge, move_current=True, action=action)
        )
    except GitError as failure:
        raise Stop(f"{failure.label}{failure}") from None
    if fetched.status or "dry-run" in args:
        return fetched.status
    await _follow_head(repo, before)
    wish = _chosen([wish for wish in fetched.wishes if wish.merge], merge, name, bool(follows))
    tracked = tracking_ref(repo, name, wish.source)
    if "set-upstream" in args and branch and tracked:
        await set_upstream(repo, branch, tracked, quiet=True, needed=False)
    repo.task.env = {"GIT_REFLOG_ACTION": action, **repo.task.env}
    await repo.objects.flush()
    return await _integrate(repo, args, wish.id, tracked, rebasing, stashing)


def _chosen(wishes: list[Wish], merge: list[str], remote: str, configured: bool) -> Wish:
    if len(wishes) > 1:
        raise GitError("merging several branches at once is not supported: pull them one at a time")
    if wishes:
        return wishes[0]
    if configured:
        raise Stop(
            f"Your configuration specifies to merge with the ref '{merge[0]}'\n"
            "from the remote, but no such ref was fetched."
        )
    lacking = f", and '{remote}' has no branch '{short_name(merge[0])}'" if merge else ""
    raise Stop(f"There is no tracking information for the current branch{lacking}.\n{_DETAILS}")


async def _follow_head(repo: Repository, before: str | None) -> None:
    """A refspec such as `main:main` has moved the current branch, so the files must follow."""
    if (after := await repo.head()) != before:
        await repo.session.warn(
            "warning: fetch updated the current branch head.\nfast-forwarding your working tree"
        )
        sides = await differing_files(repo.objects, await repo.tree_of(before), await repo.tree_of(after))
        try:
            await switch_files(repo, await repo.index(), *sides, "merge")
        except GitError:
            if before:
                await repo.refs.set("HEAD", before, "pull: the work tree could not follow")
            raise


async def _integrate(
    repo: Repository, args: Args, theirs: str, tracked: str | None, rebasing: bool, stashing: bool
) -> int:
    head, theirs = await repo.head(), (await repo.objects.peel(theirs))[1]
    shared = [*_passed(args, _FOR_BOTH), *["--autostash"] * (stashing and head is not None)]
    setting = {"only": "ff-only", "false": "no-ff"}.get(repo.config.choice("pull.ff"))
    if setting == "ff-only" and args.last_of("rebase", "no-rebase"):
        setting = None
    forward = args.last_of("ff", "no-ff", "ff-only") or setting
    if rebasing and head and forward != "ff-only":
        if not await is_ancestor(repo.objects, head, theirs):
            since = await fork_point(repo, tracked, theirs, head) if tracked else theirs
            return await run_subcommand(repo.session, ["rebase", *shared, "--onto", theirs, since])
        forward = "ff-only"
    words = [
        "merge",
        *shared,
        *_passed(args, _FOR_MERGE),
        *([f"--{forward}"] if forward else []),
        "FETCH_HEAD",
    ]
    return await run_subcommand(repo.session, words)
